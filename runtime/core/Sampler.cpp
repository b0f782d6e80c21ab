#include "runtime/core/Sampler.h"
#include "llvm/ADT/STLExtras.h"
#include <mutex>

namespace hone {

/// Samples are rare and samplers many, so they share one lock.
static std::mutex SamplersLock;

std::optional<double> Sampler::plannedUs() const {
  if (Weights > 0)
    return WeightedUs / Weights;
  return ExpectedUs > 0 ? std::optional<double>(ExpectedUs) : std::nullopt;
}

bool Sampler::plan(bool IsUrgent) {
  // Two events cost up to 10 microseconds, which is 0.1% of the usual gap.
  constexpr double UsualGapUs = 10'000, UrgentGapUs = 1000;
  constexpr size_t MaxUnfinished = 16;
  std::lock_guard Held(SamplersLock);
  uint64_t Now = Launches;
  std::optional<double> Us = plannedUs();
  double Gap = Now < (IsUrgent && !Us ? 8 : 3) ? 1 : Now / 2.0;
  if (Us)
    Gap = std::min(Gap, (IsUrgent ? UrgentGapUs : UsualGapUs) / *Us);
  // An even gap could fall into step with the program's own period.
  double Jitter = 0.5 + double(Now * 0x9e3779b97f4a7c15 >> 54) / 1024;
  NextDue = Now + std::max<uint64_t>(1, Gap * Jitter);
  return Unfinished.size() < MaxUnfinished;
}

Sampler::Ticket Sampler::begin(const void *Stream) {
  std::lock_guard Held(SamplersLock);
  uint64_t Index = std::max<uint64_t>(Launches, Covered);
  HasSeveralStreams |= Covered && Stream != LastStream;
  LastStream = Stream;
  Unfinished.push_back(Index);
  return {Index, Index + 1 - std::exchange(Covered, Index + 1)};
}

void Sampler::end(Ticket Timed, std::optional<double> Us) {
  std::lock_guard Held(SamplersLock);
  llvm::erase(Unfinished, Timed.Index);
  if (!Us)
    return;
  Weights += Timed.Weight;
  WeightedUs += Timed.Weight * *Us;
}

void Sampler::expect(std::optional<double> Us) {
  std::lock_guard Held(SamplersLock);
  ExpectedUs = Us.value_or(0);
}

std::optional<double> Sampler::meanUs() const {
  std::lock_guard Held(SamplersLock);
  return Weights > 0 ? plannedUs() : std::nullopt;
}

Sampler::Queue Sampler::queue() const {
  std::lock_guard Held(SamplersLock);
  uint64_t Now = Launches;
  if (HasSeveralStreams || Unfinished.empty() || Unfinished.front() >= Now)
    return {};
  return {Now - Unfinished.front() - 1, plannedUs()};
}

uint64_t ShapeSamplers::launches() const {
  uint64_t Sum = 0;
  for (const Sampler &One : Each)
    Sum += One.launches();
  return Sum;
}

std::optional<double> ShapeSamplers::meanUs() const {
  double Launches = 0, Us = 0;
  for (const Sampler &One : Each)
    if (uint64_t Count = One.launches())
      if (std::optional<double> Mean = One.meanUs()) {
        Launches += Count;
        Us += Count * *Mean;
      }
  return Launches > 0 ? std::optional(Us / Launches) : std::nullopt;
}

} // namespace hone
