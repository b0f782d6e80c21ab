#include "jit/passes/waves/LaneOverlap.h"
#include "jit/passes/Ids.h"
#include "jit/passes/Memory.h"
#include <numeric>

using namespace llvm;

namespace hone {

std::optional<LaneOverlap::Footprint>
LaneOverlap::footprintOf(const Value &Object,
                         ArrayRef<Instruction *> Accesses) {
  constexpr unsigned MaxBits = 48;
  std::optional<Footprint> All;
  for (Instruction *I : Accesses) {
    auto [Base, Offset] = Forms.address(*(*addressOf(*I))->stripPointerCasts());
    ConstantRange Whole = Forms.rangeOf(Offset);
    if (Base->stripPointerCasts() != &Object ||
        Whole.getMinSignedBits() >
            std::min(MaxBits, J.Kernel.getDataLayout().getIndexTypeSizeInBits(
                                  Base->getType())))
      return std::nullopt;
    Footprint Own;
    LinearForm Rest{{}, Offset.Constant};
    for (const Term &T : Offset.Terms) {
      bool IsOfThread = Threads.valueOf(*T.Variable, 0) ||
                        isa<Argument>(T.Variable) ||
                        is_contained(BlockIds, intrinsicOf(*T.Variable));
      (IsOfThread ? Own.OfThread : Rest.Terms).push_back(T);
    }
    ConstantRange Range = Forms.rangeOf(Rest);
    if (Range.getMinSignedBits() > MaxBits ||
        (All && All->OfThread != Own.OfThread))
      return std::nullopt;
    int64_t Size = sizeOfAccess(*I);
    if (!All)
      All = {Own.OfThread, Offset.Constant};
    All->Low = std::min(All->Low, Range.getSignedMin().getSExtValue());
    All->End = std::max(All->End, Range.getSignedMax().getSExtValue() + Size);
    All->Size = std::max(All->Size, Size);
    All->Period = std::gcd(All->Period, Offset.Constant - All->Sample);
    for (const Term &T : Rest.Terms)
      All->Period = std::gcd(All->Period, T.Scale);
  }
  return All;
}

/// Whether any two of \p Starts differ by at least \p Gap, modulo \p Period
/// unless that is 0.
static bool areSpread(SmallVector<int64_t> Starts, int64_t Gap,
                      int64_t Period) {
  if (Period)
    for (int64_t &Start : Starts)
      Start = mod(Start, Period);
  sort(Starts);
  if (Period)
    Starts.push_back(Starts.front() + Period);
  return all_of(zip(Starts, drop_begin(Starts)), [&](auto Pair) {
    return std::get<1>(Pair) - std::get<0>(Pair) >= Gap;
  });
}

bool LaneOverlap::keepApart(const Value &Object,
                            ArrayRef<Instruction *> Accesses) {
  std::optional<Footprint> Each = footprintOf(Object, Accesses);
  if (!Each)
    return false;
  for (unsigned First = 0; First < Threads.size(); First += J.Limits.WaveSize) {
    SmallVector<int64_t> Starts;
    for (unsigned Thread :
         seq(First, std::min(First + J.Limits.WaveSize, Threads.size()))) {
      int64_t &Start = Starts.emplace_back();
      for (const Term &T : Each->OfThread) {
        ConstantInt *Id = Threads.valueOf(*T.Variable, Thread);
        if (!Id && Threads.valueOf(*T.Variable, 0))
          return false;
        if (Id)
          Start += T.Scale * (T.IsSigned ? Id->getSExtValue()
                                         : int64_t(Id->getZExtValue()));
      }
    }
    if (!areSpread(Starts, Each->End - Each->Low, 0) &&
        !areSpread(Starts, Each->Size, Each->Period))
      return false;
  }
  return true;
}

} // namespace hone
