// Runs Hone's passes and LLVM's by name on LLVM's pass manager, for the
// pipeline and the tests alike. It also skips, times and prints them.

#ifndef HONE_JIT_PASSES_PASSRUNNER_H
#define HONE_JIT_PASSES_PASSRUNNER_H

#include "jit/passes/KernelView.h"
#include "llvm/ADT/StringSet.h"

namespace hone {

/// What a pass expects of the kernel. No pass may follow one of a later stage.
enum class Stage : uint8_t {
  /// No fact has been applied.
  Snapshot,
  /// No access has moved, no branch has changed, and nothing has been derived
  /// from the range of an id.
  Facts,
  /// LLVM's passes are of this stage, but for those that only delete.
  Optimize,
  /// The operands that the pins hid are in the open, so nothing may fold or
  /// canonicalize any more.
  Lower,
  /// Nothing may even delete instructions.
  Final
};

class PassRunner {
public:
  /// \p Given must outlive this.
  PassRunner(llvm::Function &Kernel, const Facts &Given,
             CompileOptions Options = {});
  ~PassRunner();

  /// Runs each of \p Passes, which is a name in Passes.def or text for `opt
  /// -passes`, and tells whether any changed the kernel. Those that are not
  /// required are skipped if the tuning or the pass limit says so. After a
  /// refusal, all are.
  bool run(llvm::ArrayRef<llvm::StringRef> Passes);
  /// The same for one of LLVM's module passes, which is never skipped.
  void runOnModule(llvm::StringRef Pass);

  /// Whether the pass of this name has changed the kernel.
  bool hasApplied(llvm::StringRef Name) const { return Applied.contains(Name); }

  /// Valid until the next pass runs.
  KernelView view();

  PassReport Report;
  /// Filled if the options ask for it.
  std::vector<PassRun> Log;

private:
  bool runOne(llvm::StringRef Pass);
  void enter(llvm::StringRef Name);

  llvm::Function &Kernel;
  const Facts &Given;
  const CompileOptions Options;
  struct Managers;
  std::unique_ptr<Managers> Llvm;
  Stage Reached = Stage::Snapshot;
  uint32_t OptionalPasses = 0;
  llvm::StringSet<> Applied;
};

} // namespace hone

#endif
