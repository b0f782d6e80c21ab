// What `hone compile` and `hone inspect` share: picking kernels from a binary,
// and compiling one for facts from the command line.

#ifndef HONE_TOOLS_COMPILE_KERNELREQUEST_H
#define HONE_TOOLS_COMPILE_KERNELREQUEST_H

#include "jit/session/Worker.h"
#include "tools/Command.h"
#include "tools/compile/Binary.h"

namespace hone {

/// A kernel in one code object.
struct FoundKernel {
  unsigned ObjectNumber; ///< From 1.
  const CodeObject *Object;
  const KernelMetadata *Metadata;
};

struct CompiledKernel {
  std::string Symbol, Target;
  unsigned ObjectNumber = 0;
  std::vector<std::string> Facts;
  Variant Result;
  /// Waves for each execution unit, if the facts give the block size.
  std::optional<double> OccupancyBefore, OccupancyAfter;

  /// The facts, resources, private arrays, remarks and passes, for people.
  void print(llvm::raw_ostream &OS) const;

  static void members(auto &Self, auto &&Visit) {
    Visit("symbol", Self.Symbol);
    Visit("target", Self.Target);
    Visit("object", Self.ObjectNumber);
    Visit("facts", Self.Facts);
    Visit("compiled", Self.Result);
    Visit("occupancy_before", Self.OccupancyBefore);
    Visit("occupancy_after", Self.OccupancyAfter);
  }
};

class KernelRequest {
public:
  /// Declares BINARY, KERNEL, FACT..., the filters and the tuning options.
  void define(CLI::App &App, bool NeedsKernel);

  /// Opens the binary. Gives at least one kernel, in the binary's order.
  llvm::Expected<std::vector<FoundKernel>> find();
  /// Compiles each copy of the one kernel that was named.
  llvm::Expected<std::vector<CompiledKernel>> compile();

  llvm::StringRef path() const { return Path; }
  /// Whether the command line asks for anything that takes a compile.
  bool wantsVariant() const {
    return !Facts.empty() || Options.Listings || TimesPasses ||
           Options.PassLimit || !Options.PrintAfter.empty() ||
           Choices != Tuning();
  }

  CompileOptions Options;

private:
  void defineTuning(CLI::App &App);
  void definePassOptions(CLI::App &App);
  llvm::Error checkPassNames(const FoundKernel &Found, Specialization Spec,
                             Worker &Compiler) const;
  llvm::Expected<std::vector<FoundKernel>> kernelsOfChosenObjects() const;
  llvm::Expected<CompiledKernel> compileOne(const FoundKernel &Found,
                                            Worker &Compiler) const;

  std::string Path, Name, Target;
  std::optional<unsigned> ObjectNumber;
  std::vector<std::string> Facts;
  Tuning Choices;
  uint32_t ComputeUnits = 0;
  bool TimesPasses = false;
  HipBinary Binary;
};

/// The readable name, with the symbol after it if that differs.
std::string kernelTitle(llvm::StringRef Symbol);

} // namespace hone

#endif
