#include "sim/driver/Events.h"
#include "sim/Driver.h"
#include <algorithm>
#include <cstring>
#include <span>

using namespace sim;

int Events::create(kfd_ioctl_create_event_args &Arguments, uint64_t *Page) {
  std::lock_guard Lock(Mutex);
  if (Page)
    Mailboxes = Page;
  if (FreeIds.empty()) {
    if (All.size() == KFD_SIGNAL_EVENT_LIMIT)
      return ENOMEM;
    FreeIds.push_back(All.size());
    All.emplace_back();
  }
  uint32_t Id = FreeIds.back();
  FreeIds.pop_back();
  All[Id] = {.Live = true,
             .AutoReset = Arguments.auto_reset != 0,
             .IsSignal = Arguments.event_type == KFD_IOC_EVENT_SIGNAL,
             .Waiters = All[Id].Waiters};
  Arguments.event_id = Arguments.event_trigger_data = Id;
  Arguments.event_slot_index = Id;
  Arguments.event_page_offset = All[Id].IsSignal ? DriverOffset : 0;
  return 0;
}

int Events::destroy(uint32_t Id) {
  std::lock_guard Lock(Mutex);
  if (!isLive(Id))
    return EINVAL;
  setLocked(Id);
  All[Id].Live = false;
  FreeIds.push_back(Id);
  return 0;
}

void Events::setLocked(uint32_t Id) {
  Event &E = All[Id];
  E.Pending = !E.AutoReset || !E.Waiters;
  ++E.Age;
  if (Mailboxes)
    Mailboxes[Id] = 0;
  if (E.Waiters)
    WasSet.notify_all();
}

int Events::set(uint32_t Id) {
  std::lock_guard Lock(Mutex);
  if (!isLive(Id))
    return EINVAL;
  setLocked(Id);
  return 0;
}

int Events::reset(uint32_t Id) {
  std::lock_guard Lock(Mutex);
  if (!isLive(Id))
    return EINVAL;
  All[Id].Pending = false;
  return 0;
}

/// The age that the caller last saw, or 0 if it does not track ages. Linux
/// 6.1's headers have no name for this first member of the union.
static uint64_t &lastSeenAge(kfd_event_data &Data) {
  return *reinterpret_cast<uint64_t *>(&Data);
}

int Events::wait(kfd_ioctl_wait_events_args &Arguments) {
  std::span List(reinterpret_cast<kfd_event_data *>(Arguments.events_ptr),
                 Arguments.num_events);
  std::unique_lock Lock(Mutex);
  if (!std::ranges::all_of(List, [&](auto &D) { return isLive(D.event_id); }))
    return EINVAL;

  // An event counts as set once its age differs from the one noted here.
  std::vector<uint64_t> Ages;
  for (kfd_event_data &Data : List) {
    Event &E = All[Data.event_id];
    uint64_t Seen = E.IsSignal && lastSeenAge(Data) ? lastSeenAge(Data) : E.Age;
    Ages.push_back(E.Pending ? 0 : Seen);
    E.Pending &= !E.AutoReset;
    E.AwaitedAge = Ages.back();
    ++E.Waiters;
  }
  WasAwaited.notify_all();
  auto IsOver = [&] {
    size_t Set = 0;
    for (size_t I = 0; I < List.size(); ++I)
      Set += All[List[I].event_id].Age != Ages[I];
    return Arguments.wait_for_all ? Set == List.size() : Set > 0;
  };
  bool Complete = WasSet.wait_for(
      Lock, std::chrono::milliseconds(Arguments.timeout), IsOver);

  for (kfd_event_data &Data : List) {
    Event &E = All[Data.event_id];
    --E.Waiters;
    if (E.IsSignal && lastSeenAge(Data))
      lastSeenAge(Data) = E.Age;
  }
  Arguments.wait_result =
      Complete ? KFD_IOC_WAIT_RESULT_COMPLETE : KFD_IOC_WAIT_RESULT_TIMEOUT;
  return 0;
}

void Events::callHost(uint8_t PartialId) {
  constexpr auto Patience = std::chrono::seconds(1);
  std::unique_lock Lock(Mutex);
  for (uint32_t Id = PartialId; Id < All.size(); Id += 256) {
    if (!isLive(Id) || !Mailboxes || !Mailboxes[Id])
      continue;
    setLocked(Id);
    WasAwaited.wait_for(Lock, Patience,
                        [&] { return All[Id].AwaitedAge == All[Id].Age; });
  }
}
