// Runs the programs in programs/ under Hone, on the simulator.

#ifndef HONE_TESTS_RUNTIME_HARNESS_H
#define HONE_TESTS_RUNTIME_HARNESS_H

#include "runtime/core/Report.h"
#include "tests/support/Command.h"

namespace hone::test {

struct Ran : Outcome {
  Report Written; ///< Empty if the program wrote none.

  /// Whether the program ended well, having found all its results right.
  bool isRight() const;
  /// An empty report if the kernel is not there.
  KernelReport kernel(llvm::StringRef Name = "work") const;
  /// The number after \p Name in the program's output.
  double figure(const llvm::Twine &Name) const;
};

/// A cache and settings, which last from one run to the next.
class Site {
public:
  explicit Site(Words Environment = {}) : Environment(std::move(Environment)) {}

  /// \p Scenario is the name of a program without "runtime-", and its
  /// arguments.
  Ran run(Words Scenario, const Words &More = {}, const Words &Simulator = {});
  /// What LD_PRELOAD is set to.
  std::string preload() const;

  /// Runs a copy of the installation whose worker is this shell script. In it
  /// $WORKER is the real one.
  void wrapWorker(llvm::StringRef Script);

  std::string cache() const { return Home / "cache"; }
  /// The paths of the files in the cache whose names end in \p Suffix.
  Words cacheFiles(llvm::StringRef Suffix) const;

  Folder Home;
  Words Environment;

private:
  bool HasOwnWorker = false;
};

} // namespace hone::test

#endif
