#include "runtime/hip/launch/Timer.h"

using namespace llvm;
using namespace std::chrono_literals;

namespace hone {

static void destroyEvents(Timer::Events Pair) {
  for (hipEvent_t Event : {Pair.Start, Pair.Stop})
    if (Event)
      std::ignore = hip().hipEventDestroy(Event);
}

std::optional<Timer::Events> Timer::acquire(unsigned Device, Fence Kind) {
  constexpr unsigned MaxInUse = 512;
  std::lock_guard Guard(Lock);
  if (InUse == MaxInUse)
    return std::nullopt;
  Events Pair{.Device = Device, .Kind = Kind};
  auto Create = [&](hipEvent_t &Event) {
    return succeeded(hip().hipEventCreateWithFlags(
        &Event, Kind == Fence::None ? hipEventDisableSystemFence : 0));
  };
  auto Found = find_if(
      Idle, [&](Events E) { return E.Device == Device && E.Kind == Kind; });
  if (Found != Idle.end()) {
    Pair = *Found;
    Idle.erase(Found);
  } else if (DeviceScope Scope(Device);
             !Create(Pair.Start) || !Create(Pair.Stop)) {
    destroyEvents(Pair);
    return std::nullopt;
  }
  ++InUse;
  return Pair;
}

void Timer::release(Events Pair) {
  std::lock_guard Guard(Lock);
  --InUse;
  Idle.push_back(Pair);
}

void Timer::watch(Events Pair, bool WasSubmitted, Callback Done) {
  std::lock_guard Guard(Lock);
  Watched.push_back({Pair, WasSubmitted, std::move(Done)});
  if (!std::exchange(IsPolling, true))
    Home.post([this] { poll(1ms); }, 1ms);
}

hipError_t Timer::watchAround(Events Pair, hipStream_t Stream,
                              function_ref<hipError_t()> Submit,
                              Callback Done) {
  auto Record = [&](hipEvent_t Event) {
    return succeeded(hip().hipEventRecord(Event, plainStream(Stream)));
  };
  bool HasBegun = Record(Pair.Start);
  hipError_t Status = Submit();
  watch(Pair, HasBegun && Status == hipSuccess && Record(Pair.Stop),
        std::move(Done));
  return Status;
}

// hipEventQuery would invalidate a capture that the stream has begun since.
bool Timer::collect() {
  std::lock_guard Polling(PollLock);
  std::vector<Sample> Samples, Running;
  std::vector<Events> Free;
  {
    std::lock_guard Guard(Lock);
    Samples.swap(Watched);
  }
  for (Sample &One : Samples) {
    float Ms = 0;
    hipError_t Status =
        One.WasSubmitted
            ? hip().hipEventElapsedTime(&Ms, One.Pair.Start, One.Pair.Stop)
            : hipErrorInvalidValue;
    if (Status == hipErrorNotReady) {
      Running.push_back(std::move(One));
      continue;
    }
    One.Done(Status == hipSuccess && Ms > 0 ? std::optional(1000.0 * Ms)
                                            : std::nullopt);
    Free.push_back(One.Pair);
  }

  std::lock_guard Guard(Lock);
  InUse -= Free.size();
  append_range(Idle, Free);
  Watched.insert(Watched.begin(), std::move_iterator(Running.begin()),
                 std::move_iterator(Running.end()));
  return !Free.empty();
}

void Timer::poll(std::chrono::milliseconds Pause) {
  Pause = collect() ? 1ms : std::min(2 * Pause, 32ms);
  std::lock_guard Guard(Lock);
  // Another thread's collect may be holding the samples that are in use.
  IsPolling = InUse != 0;
  if (IsPolling)
    Home.post([this, Pause] { poll(Pause); }, Pause);
}

void Timer::reset() {
  std::scoped_lock Guard(PollLock, Lock);
  for (Sample &One : Watched) {
    destroyEvents(One.Pair);
    Home.post([Done = std::move(One.Done)]() mutable { Done(std::nullopt); });
  }
  InUse -= Watched.size();
  Watched.clear();
  for_each(Idle, destroyEvents);
  Idle.clear();
}

} // namespace hone
