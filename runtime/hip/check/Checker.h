// Compares a variant with its original on the device, unseen by the
// application.
//
// On the launch's own stream, it copies what the kernel may write to two
// private buffers, runs one kernel on each, and compares the two. Nothing waits
// for that on the host, and the application's launch follows as it would have.

#ifndef HONE_RUNTIME_HIP_CHECK_CHECKER_H
#define HONE_RUNTIME_HIP_CHECK_CHECKER_H

#include "runtime/hip/check/CheckMemory.h"
#include "runtime/hip/launch/Kernel.h"

namespace hone {

class CheckPlan;

/// Thread-safe.
class Checker {
public:
  /// Gets whether the results were the same, unless that was lost, and the time
  /// that the check took on the device.
  using Callback =
      llvm::unique_function<void(std::optional<bool> IsSame, double Us)>;

  explicit Checker(Runtime &Hone) : Hone(Hone) {}

  /// Begins to get what a check of \p Target needs. For the home thread.
  void prepare(const Kernel &Target);

  /// Queues the check of \p Code for \p Call. With \p AgainstItself, both runs
  /// are the original's. Returns false if a later launch may do better, and an
  /// error if the launch cannot be checked.
  llvm::Expected<bool> begin(const LoadedVariant &Code, const Launch &Call,
                             bool AgainstItself, Callback Done);

  /// Waits for the verdicts of the checks that are queued, for a minute at
  /// most.
  void await() const;

  CheckMemory &memory() { return Memory; }

private:
  /// CheckKernel on one device. Both are empty while it is on its way.
  struct Helper {
    std::shared_ptr<Session::Library> Library;
    hipFunction_t Function = nullptr;
    std::string Problem;
  };

  llvm::Expected<hipFunction_t> helperOn(unsigned Device);
  llvm::Error checkOwnership(const CheckPlan &Plan, unsigned Device) const;

  Runtime &Hone;
  CheckMemory Memory;
  std::atomic<unsigned> Queued = 0;
  std::mutex Lock;
  std::map<unsigned, Helper> Helpers;
};

} // namespace hone

#endif
