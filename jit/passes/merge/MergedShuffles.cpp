// When threads merge, a shuffle between near neighbours becomes a copy within
// one thread, and any other goes a shorter way.

#include "jit/passes/merge/Steps.h"

using namespace llvm;

namespace hone {

std::optional<MergedShuffle> mergeShuffle(const Instruction &Shuffle,
                                          MergePlan Plan, unsigned Lane,
                                          const Job &J) {
  unsigned WaveSize = J.Limits.WaveSize,
           Threads = J.Spec.blockSize().value_or(0);
  LaneMap Old = laneMapOf(Shuffle), New(WaveSize);
  std::optional<unsigned> From;
  for (unsigned Thread : seq(Threads)) {
    auto [Reader, ReadingLane] = Plan.placeOf(Thread, J);
    unsigned OldSource = Old.Sources[Thread % WaveSize];
    if (ReadingLane != Lane || OldSource == LaneMap::Unused)
      continue;
    OldSource += alignDown(Thread, WaveSize);
    auto [Source, SourceLane] = Plan.placeOf(OldSource, J);
    if (OldSource >= Threads || From.value_or(SourceLane) != SourceLane ||
        Source / WaveSize != Reader / WaveSize ||
        !New.connect(Reader % WaveSize, Source % WaveSize))
      return std::nullopt;
    From = SourceLane;
  }
  if (!New.isRegular())
    return std::nullopt;
  return MergedShuffle{From.value_or(Lane), New};
}

} // namespace hone
