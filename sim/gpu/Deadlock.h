// Finds a dispatch whose resident work-groups wait for ones that cannot start.

#ifndef HONE_SIM_GPU_DEADLOCK_H
#define HONE_SIM_GPU_DEADLOCK_H

#include "sim/gpu/WorkGroup.h"
#include <chrono>

namespace sim {

/// Watches a dispatch that fills the chip and has work-groups left. It is
/// deadlocked when its waves only return to states that they have been in, and
/// nothing outside can release them: they read no memory of the host, no other
/// queue works, and the host itself waits for a GPU.
class DeadlockWatch {
public:
  explicit DeadlockWatch(Launch &Shared) : Shared(Shared) {}

  /// Forgets what it has seen, because a work-group has started or ended.
  void reset();

  /// To be called after each turn in which no work-group started or ended.
  bool isDeadlocked(llvm::ArrayRef<std::unique_ptr<WorkGroup>> Residents);

private:
  bool mayBeReleased() const;

  Launch &Shared;
  uint64_t Turns = 0, LastBusyTurns = 0;
  llvm::DenseSet<uint64_t> States, Pages;
  std::chrono::steady_clock::time_point LastHope;
};

} // namespace sim

#endif
