// When threads merge, a shuffle between near neighbours becomes a copy within
// one thread, and any other goes a shorter way.

#include "jit/passes/merge/Steps.h"

using namespace llvm;

namespace hone {

std::optional<MergedShuffle> mergeShuffle(const Instruction &Shuffle,
                                          MergePlan Plan, unsigned Sub,
                                          const KernelView &K) {
  unsigned WaveSize = K.Limits.WaveSize,
           Threads = K.launch().blockSize().value_or(0);
  LaneMap Old = laneMapOf(Shuffle), New(WaveSize);
  std::optional<unsigned> From;
  for (unsigned Thread : seq(Threads)) {
    auto [Reader, ReadingSub] = Plan.placeOf(Thread, K);
    unsigned OldSource = Old.Sources[Thread % WaveSize];
    if (ReadingSub != Sub || OldSource == LaneMap::Unused)
      continue;
    OldSource += alignDown(Thread, WaveSize);
    auto [Source, SourceSub] = Plan.placeOf(OldSource, K);
    if (OldSource >= Threads || From.value_or(SourceSub) != SourceSub ||
        Source / WaveSize != Reader / WaveSize ||
        !New.connect(Reader % WaveSize, Source % WaveSize))
      return std::nullopt;
    From = SourceSub;
  }
  if (!New.isRegular())
    return std::nullopt;
  return MergedShuffle{From.value_or(Sub), New};
}

} // namespace hone
