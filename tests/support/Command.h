// Runs programs as a user would, for tests and benchmarks.

#ifndef HONE_TESTS_SUPPORT_COMMAND_H
#define HONE_TESTS_SUPPORT_COMMAND_H

#include "llvm/ADT/Twine.h"
#include "llvm/Support/JSON.h"
#include <string>
#include <vector>

namespace hone::test {

using Words = std::vector<std::string>;

/// The path of build/bin/Name.
std::string tool(const llvm::Twine &Name);
/// The path of a program made by hone_hip_program.
std::string program(const llvm::Twine &Name);

/// The contents of a file; empty if there is none.
std::string readFile(const llvm::Twine &Path);
void writeFile(const llvm::Twine &Path, llvm::StringRef Contents);

/// A temporary folder, removed with its contents.
class Folder {
public:
  Folder();
  Folder(const Folder &) = delete;
  ~Folder();
  std::string operator/(const llvm::Twine &Name) const;

private:
  std::string Path;
};

struct Outcome {
  int Status = 0; ///< Negative after a signal or a time-out.
  std::string Out, Err;
  /// From runSimulated: one line of `--stats` for each dispatch.
  std::vector<llvm::json::Object> Dispatches;

  /// Sums a field over the dispatches of kernels whose name holds \p Kernel.
  uint64_t total(llvm::StringRef Kernel,
                 llvm::StringRef Field = "instructions") const;
};

/// Runs \p Command with the NAME=VALUE settings of \p Environment added. Unless
/// those say otherwise, Hone's cache and tuning folders are new and empty, and
/// variants are not checked on first use, which would hide a compiler's fault.
Outcome run(const Words &Command, const Words &Environment = {});

/// Runs \p Command under `hone-sim Options --stats`.
Outcome runSimulated(const Words &Command, const Words &Environment = {},
                     const Words &Options = {});

/// The processor time of all the commands that have ended so far.
double childSeconds();

} // namespace hone::test

#endif
