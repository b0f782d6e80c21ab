#include "sim/gpu/Deadlock.h"
#include "llvm/ADT/Hashing.h"

using namespace sim;

void DeadlockWatch::reset() {
  Turns = 0;
  States.clear();
  Pages.clear();
  Shared.PagesRead = nullptr;
}

bool DeadlockWatch::mayBeReleased() const {
  const Surroundings &Outside = Shared.Device.Outside;
  return !Outside.WaitingThreads || llvm::any_of(Pages, [&](uint64_t Page) {
    return !Outside.IsGpuMemory(Page * PageTable::PageSize);
  });
}

bool DeadlockWatch::isDeadlocked(
    llvm::ArrayRef<std::unique_ptr<WorkGroup>> Residents) {
  // Hashing every register costs more than a turn of polling does.
  constexpr unsigned TurnsPerLook = 16;
  // One host thread may wait while another is about to queue more work.
  constexpr std::chrono::seconds Patience(3);
  if (Turns++ % TurnsPerLook)
    return false;

  llvm::hash_code State(0);
  for (const std::unique_ptr<WorkGroup> &Group : Residents)
    State = llvm::hash_combine(State, Group->hashState());
  // The set reserves its two largest keys.
  bool IsNew = States.insert(size_t(State) / 2).second;
  uint64_t BusyTurns = Shared.Device.Outside.BusyTurns;
  bool OthersWorked = BusyTurns - LastBusyTurns > TurnsPerLook;
  LastBusyTurns = BusyTurns;

  auto Now = std::chrono::steady_clock::now();
  if (IsNew || OthersWorked || mayBeReleased())
    LastHope = Now;
  if (IsNew)
    Pages.clear();
  Shared.PagesRead = IsNew ? nullptr : &Pages;
  return Now - LastHope > Patience;
}
