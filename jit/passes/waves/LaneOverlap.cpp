#include "jit/passes/waves/LaneOverlap.h"
#include "jit/passes/analysis/Memory.h"
#include "jit/passes/analysis/Ranges.h"
#include "jit/passes/branches/Mask.h"
#include "llvm/Analysis/CycleAnalysis.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/UniformityAnalysis.h"
#include <numeric>

using namespace llvm;

namespace hone {
namespace {

/// Offsets below this add up without overflow. It also stands for "unbounded".
constexpr int64_t Far = 1LL << 56;
/// Index arithmetic may wrap at 2^32, which cannot close a gap below this.
constexpr int64_t Near = 1LL << 30;

Value &plainAddressOf(Instruction &Access) {
  return *MaskedPointer::of(*addressOf(Access)).Pointer->stripPointerCasts();
}

} // namespace

/// Takes one address apart.
class LaneOverlap::Builder {
public:
  Builder(LaneOverlap &Owner, Instruction &Access, Span Time)
      : K(Owner.K), Forms(Owner.Forms), Threads(Owner.Threads), Access(Access),
        Time(Time) {}

  Footprint build() {
    Result.Size = sizeOfAccess(Access);
    // An address in LDS wraps as an index does.
    MayWrap = (*addressOf(Access))->getType()->getPointerAddressSpace() ==
              AMDGPUAS::LOCAL_ADDRESS;
    addPointer(plainAddressOf(Access));
    Result.OfIds = OfIds.Terms;
    Result.Common = Common.Terms;
    if (MayWrap && Result.Period && Result.High - Result.Low >= Near)
      Result.Period = std::gcd(Result.Period, 1LL << 32);
    if (MayWrap && Result.High - Result.Low >= Near)
      Result.Low = -Far, Result.High = Far;
    if (HasHugeTerm)
      Result.Base = nullptr;
    return Result;
  }

  /// Adds \p T to the terms of which only the range and the scale are known.
  static void addLoose(Footprint &To, const Term &T, LinearForms &Forms) {
    ConstantRange Range = Forms.rangeOf({{T}, 0});
    bool IsBounded = Range.getMinSignedBits() <= 48;
    To.Period = std::gcd(To.Period, T.Scale);
    // At 64 bits the sum itself may wrap.
    if (Range.getMinSignedBits() > 64)
      To.Period = std::gcd(To.Period, Far);
    To.Low = IsBounded ? To.Low + Range.getSignedMin().getSExtValue() : -Far;
    To.High = IsBounded ? To.High + Range.getSignedMax().getSExtValue() : Far;
  }

private:
  static constexpr unsigned MaxDepth = 6;

  bool isCommon(Value &V) {
    auto *I = dyn_cast<Instruction>(&V);
    if (!I)
      return true;
    // Lanes may leave a loop on different trips.
    const Cycle *Home = K.get<CycleAnalysis>().getCycle(I->getParent());
    return K.get<UniformityInfoAnalysis>().isUniform(I) &&
           (!Home ||
            (Time == Span::Once && Home->contains(Access.getParent())));
  }

  /// The first value of \p V, if that is a loop's counter that all lanes step
  /// alike, or never. Its steps are then added to the footprint.
  Value *startOfCounter(Value &V, int64_t Scale) {
    auto *Phi = dyn_cast<PHINode>(&V);
    Loop *L =
        Phi ? K.get<LoopAnalysis>().getLoopFor(Phi->getParent()) : nullptr;
    if (!L || L->getHeader() != Phi->getParent() || !L->getLoopLatch() ||
        !L->getLoopPredecessor())
      return nullptr;
    Value *Start = Phi->getIncomingValueForBlock(L->getLoopPredecessor());
    if (K.get<RangeAnalysis>().runsOnce(*L)) {
      MayWrap = true;
      return Start;
    }
    if (K.get<UniformityInfoAnalysis>().isUniform(Phi))
      return nullptr;
    Value &Next = *Phi->getIncomingValueForBlock(L->getLoopLatch());
    LinearForm Step;
    if (!Phi->getType()->isPointerTy()) {
      Step = Forms.modular(Next);
      Forms.add(Step, Forms.modular(*Phi), -1);
    } else if (auto [Base, Offset] = Forms.address(Next); Base == Phi) {
      Step = Offset;
    } else {
      return nullptr;
    }
    int64_t Unit = Step.Constant;
    for (const Term &T : Step.Terms) {
      if (!K.get<UniformityInfoAnalysis>().isUniform(T.Variable) ||
          !L->isLoopInvariant(T.Variable) || !isInt<31>(T.Scale))
        return nullptr;
      Unit = std::gcd(Unit, T.Scale);
    }
    if (!isInt<31>(Unit))
      return nullptr;
    if (Time == Span::Always || !L->contains(&Access)) {
      Result.Period = std::gcd(Result.Period, Unit * Scale);
      Result.Low = -Far, Result.High = Far;
    }
    MayWrap = true;
    return Start;
  }

  void addTerm(const Term &T, unsigned Depth) {
    Value &V = *T.Variable;
    if (Threads.valueOf(V, 0))
      return Forms.add(OfIds, {{T}, 0}, 1);
    if (isCommon(V))
      return Forms.add(Common, {{T}, 0}, 1);
    if (Depth < MaxDepth && V.getType()->getIntegerBitWidth() >= 32) {
      if (Value *Start = startOfCounter(V, T.Scale))
        return addForm(Forms.modular(*Start), T.Scale, Depth + 1);
      if (LinearForm Parts = Forms.modular(V);
          Parts.Terms.size() != 1 || Parts.Terms[0].Variable != &V) {
        MayWrap = true;
        return addForm(Parts, T.Scale, Depth + 1);
      }
    }
    addLoose(Result, T, Forms);
  }

  void addForm(const LinearForm &Form, int64_t Scale, unsigned Depth) {
    auto Scaled = [&](int64_t Number) {
      int64_t Product;
      HasHugeTerm |= MulOverflow(Number, Scale, Product) || !isInt<31>(Product);
      return HasHugeTerm ? 0 : Product;
    };
    Result.Constant += Scaled(Form.Constant);
    for (const Term &T : Form.Terms)
      if (int64_t Own = Scaled(T.Scale))
        addTerm({T.Variable, T.IsSigned, Own}, Depth);
  }

  void addPointer(Value &Pointer, unsigned Depth = 0) {
    auto [Base, Offset] = Forms.address(Pointer);
    addForm(Offset, 1, Depth);
    Base = Base->stripPointerCasts();
    if (isCommon(*Base))
      Result.Base = Base;
    else if (Value *Start =
                 Depth < MaxDepth ? startOfCounter(*Base, 1) : nullptr)
      addPointer(*Start, Depth + 1);
  }

  KernelView &K;
  LinearForms &Forms;
  BlockThreads &Threads;
  Instruction &Access;
  const Span Time;
  Footprint Result;
  LinearForm OfIds, Common;
  bool MayWrap = false, HasHugeTerm = false;
};

const LaneOverlap::Footprint &LaneOverlap::footprintOf(Instruction &Access,
                                                       Span Time) {
  auto [Entry, IsNew] = Footprints.try_emplace({&Access, Time});
  Footprint &Own = Entry->second;
  if (!IsNew)
    return Own;
  Own = Builder(*this, Access, Time).build();
  std::pair Pattern(Own.OfIds, Threads.running(*Access.getParent()));
  Own.Pattern = find(Patterns, Pattern) - Patterns.begin();
  if (Own.Pattern == Patterns.size())
    Patterns.push_back(std::move(Pattern));
  return Own;
}

/// The distances from the start of pattern \p Second in one lane to that of \p
/// First in another, in order. Just Far if one is unknown or too large.
ArrayRef<int64_t> LaneOverlap::gapsBetween(unsigned First, unsigned Second) {
  auto [Entry, IsNew] = Gaps.try_emplace({First, Second});
  std::vector<int64_t> &All = Entry->second;
  if (!IsNew)
    return All;
  using Starts = SmallVector<std::pair<unsigned, int64_t>, 64>;
  std::array<Starts, 2> Previous;
  unsigned WaveSize = K.Limits.WaveSize;
  for (unsigned Wave = 0; Wave < Threads.size(); Wave += WaveSize) {
    std::array<Starts, 2> Lanes;
    std::optional<int64_t> Origin;
    for (auto [Number, Own] : zip(std::array{First, Second}, Lanes)) {
      auto &[Terms, Running] = Patterns[Number];
      for (unsigned Thread :
           seq(Wave, std::min(Wave + WaveSize, Threads.size()))) {
        if (!Running[Thread])
          continue;
        int64_t Start = 0;
        for (const Term &T : Terms) {
          ConstantInt *Id = Threads.valueOf(*T.Variable, Thread);
          if (!Id || Id->getValue().getSignificantBits() > 24 ||
              (!T.IsSigned && Id->isNegative() && Id->getBitWidth() > 24))
            return All = {Far};
          Start += T.Scale * (T.IsSigned ? Id->getSExtValue()
                                         : int64_t(Id->getZExtValue()));
        }
        Origin = Origin.value_or(Start);
        Own.emplace_back(Thread - Wave, Start - *Origin);
      }
    }
    // Most waves repeat the one before, further on.
    if (Lanes == std::exchange(Previous, Lanes))
      continue;
    for (auto [Lane, Start] : Lanes[0])
      for (auto [OtherLane, OtherStart] : Lanes[1])
        if (Lane != OtherLane)
          All.push_back(Start - OtherStart);
    sort(All);
    All.erase(std::unique(All.begin(), All.end()), All.end());
  }
  if (!All.empty() && (All.front() <= -Near || All.back() >= Near))
    All = {Far};
  return All;
}

/// Whether \p A in one lane may start from \p Least to \p Most bytes after \p B
/// in another.
bool LaneOverlap::mayDifferBy(Footprint A, const Footprint &B, int64_t Least,
                              int64_t Most) {
  ArrayRef<int64_t> Between = gapsBetween(A.Pattern, B.Pattern);
  if (Between.empty())
    return false;
  if (!A.Base || A.Base != B.Base || Between.back() == Far)
    return true;
  if (A.Common != B.Common) {
    LinearForm Difference{A.Common, 0};
    Forms.add(Difference, {B.Common, 0}, -1);
    for (const Term &T : Difference.Terms)
      Builder::addLoose(A, T, Forms);
    // They may have been read modulo 2^32.
    if (A.High - A.Low >= Near)
      A.Period = std::gcd(A.Period, 1LL << 32), A.Low = -Far, A.High = Far;
  }
  int64_t Shift = A.Constant - B.Constant;
  int64_t Period = std::gcd(A.Period, B.Period);
  if (std::abs(Shift) >= Near)
    return true;
  Least -= Shift, Most -= Shift;
  for (const int64_t *Gap = lower_bound(Between, Least - (A.High - B.Low));
       Gap != Between.end() && *Gap + (A.Low - B.High) <= Most; ++Gap)
    if (!Period || mod(*Gap - Least, Period) <= Most - Least)
      return true;
  return false;
}

bool LaneOverlap::mayOverlap(const Footprint &A, const Footprint &B) {
  return mayDifferBy(A, B, 1 - A.Size, B.Size - 1);
}

bool LaneOverlap::mayComeClose(Instruction &A, Instruction &B, int64_t Bytes) {
  const Footprint &First = footprintOf(A, Span::Once),
                  &Second = footprintOf(B, Span::Once);
  return mayDifferBy(First, Second, 1, Bytes - 1) ||
         mayDifferBy(First, Second, 1 - Bytes, -1);
}

bool LaneOverlap::mayCollide(Instruction &Access) {
  const Footprint &Own = footprintOf(Access, Span::Once);
  return mayOverlap(Own, Own);
}

bool LaneOverlap::mayMeet(Instruction &A, Instruction &B) {
  return mayOverlap(footprintOf(A, Span::Always), footprintOf(B, Span::Always));
}

std::optional<int64_t> LaneOverlap::distance(Instruction &A, Instruction &B) {
  LinearAddress From = Forms.address(plainAddressOf(A)),
                To = Forms.address(plainAddressOf(B));
  if (From.Base != To.Base || From.Offset.Terms != To.Offset.Terms)
    return std::nullopt;
  return To.Offset.Constant - From.Offset.Constant;
}

} // namespace hone
