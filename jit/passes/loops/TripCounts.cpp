// Finds trip counts that LLVM misses because each thread has its own bounds. In
// `for (i = id; i < n; i += stride)` the ranges often show that all threads
// make the same number of trips. In `for (i = max(x, 0); i < min(x + 3, n);
// ++i)` none makes more than three.
//
// Legality: the counter rises by a constant, and the ranges prove both the
// count and that nothing wraps.

#include "jit/passes/Passes.h"
#include "jit/passes/analysis/LinearForm.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ScalarEvolution.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace hone {
namespace {

/// A loop that goes round while Counter < Limit, as numbers.
struct CountedLoop {
  LinearForm Gap; ///< From the counter at the first test to the limit.
  int64_t Step;
};

class TripCounter {
public:
  explicit TripCounter(KernelView &K) : K(K), Forms(K) {}

  /// The least and the most trips that the latch of \p L allows.
  std::optional<Bounds> tripsOf(Loop &L) {
    std::optional<CountedLoop> Counted = recognize(L);
    if (!Counted)
      return std::nullopt;
    auto Trips = [&](const APInt &Gap) -> uint32_t {
      if (!Gap.isStrictlyPositive())
        return 1;
      return (Gap - 1).udiv(Counted->Step).getLimitedValue(UINT32_MAX - 2) + 2;
    };
    return Bounds{Trips(Forms.rangeOf(Counted->Gap).getSignedMin()),
                  Trips(highest(Counted->Gap))};
  }

private:
  std::optional<CountedLoop> recognize(Loop &L) {
    ICmpInst *Test = L.getLatchCmpInst();
    if (!Test || !L.getLoopPreheader() || !L.isLoopExiting(L.getLoopLatch()) ||
        !Test->getOperand(0)->getType()->isIntegerTy() ||
        Test->getOperand(0)->getType()->getIntegerBitWidth() > 64)
      return std::nullopt;
    CmpInst::Predicate Stays =
        L.getLoopLatch()->getTerminator()->getSuccessor(0) == L.getHeader()
            ? Test->getPredicate()
            : Test->getInversePredicate();
    Value *Counter = Test->getOperand(0), *Limit = Test->getOperand(1);
    if (L.isLoopInvariant(Counter)) {
      std::swap(Counter, Limit);
      Stays = CmpInst::getSwappedPredicate(Stays);
    }
    if (!L.isLoopInvariant(Limit) ||
        !(ICmpInst::isLT(Stays) || ICmpInst::isLE(Stays)))
      return std::nullopt;

    // The counter is a phi plus a constant, and so is the phi's next value.
    LinearForm Tested = Forms.modular(*Counter);
    auto *Phi = Tested.Terms.size() == 1 && Tested.Terms[0].Scale == 1
                    ? dyn_cast<PHINode>(Tested.Terms[0].Variable)
                    : nullptr;
    if (!Phi || Phi->getParent() != L.getHeader() ||
        Phi->getType() != Counter->getType())
      return std::nullopt;
    LinearForm Next =
        Forms.modular(*Phi->getIncomingValueForBlock(L.getLoopLatch()));
    Value &Start = *Phi->getIncomingValueForBlock(L.getLoopPreheader());
    // With room above, and none of them negative if unsigned, nothing wraps.
    auto IsModest = [&](Value &V, int64_t Plus) {
      ConstantRange Range =
          Forms.rangeOf(Forms.exact(V, true))
              .add(APInt(LinearForms::RangeWidth, Plus, true));
      return Range.getMinSignedBits() < V.getType()->getIntegerBitWidth() &&
             (ICmpInst::isSigned(Stays) || Range.isAllNonNegative());
    };
    if (Next.Terms != Tested.Terms || Next.Constant <= 0 ||
        !isIntN(Phi->getType()->getIntegerBitWidth() - 1, Next.Constant) ||
        !IsModest(Start, Tested.Constant) || !IsModest(*Limit, 0))
      return std::nullopt;

    LinearForm Gap = Forms.exact(*Limit, true);
    Gap.Constant += ICmpInst::isLE(Stays) - Tested.Constant;
    Forms.add(Gap, Forms.exact(Start, true), -1);
    return CountedLoop{Gap, Next.Constant};
  }

  /// Forms that \p T is at most, since it adds a minimum or takes away a
  /// maximum.
  SmallVector<LinearForm, 2> ceilingsOf(const Term &T) {
    auto *Call = dyn_cast<IntrinsicInst>(T.Variable);
    if (!Call || Call->arg_size() != 2 ||
        Call->getType() != Call->getArgOperand(1)->getType())
      return {};
    Intrinsic::ID Id = Call->getIntrinsicID();
    Value &A = *Call->getArgOperand(0), &B = *Call->getArgOperand(1);
    bool ArePositive =
        K.rangeOf(A).isAllNonNegative() && K.rangeOf(B).isAllNonNegative();
    SmallVector<LinearForm, 2> Sides = {Forms.exact(A, true),
                                        Forms.exact(B, true)};
    if (Id == (T.Scale > 0 ? Intrinsic::smin : Intrinsic::smax) && T.IsSigned)
      return Sides;
    if (Id == (T.Scale > 0 ? Intrinsic::umin : Intrinsic::umax) && ArePositive)
      return Sides;
    if (Id != Intrinsic::usub_sat || T.Scale > 0 || !ArePositive)
      return {};
    Forms.add(Sides[0], Sides[1], -1);
    return {Sides[0]};
  }

  /// The most that \p Form can be. A clamp's operand may cancel another term.
  APInt highest(const LinearForm &Form, unsigned Depth = 0) {
    constexpr unsigned MaxDepth = 2;
    APInt Least = Forms.rangeOf(Form).getSignedMax();
    for (const Term &T :
         Depth < MaxDepth ? ArrayRef(Form.Terms) : ArrayRef<Term>())
      for (const LinearForm &Ceiling : ceilingsOf(T)) {
        LinearForm Other = Form;
        Forms.add(Other, {{T}, 0}, -1);
        Forms.add(Other, Ceiling, T.Scale);
        Least = APIntOps::smin(Least, highest(Other, Depth + 1));
      }
    return Least;
  }

  KernelView &K;
  LinearForms Forms;
};

void countTrips(Loop &L, Bounds Trips) {
  IRBuilder<> Builder(&L.getHeader()->front());
  PHINode *Done = Builder.CreatePHI(Builder.getInt32Ty(), 2);
  auto *Branch = cast<BranchInst>(L.getLoopLatch()->getTerminator());
  Builder.SetInsertPoint(Branch);
  Value *Next = Builder.CreateAdd(Done, Builder.getInt32(1), "", true, true);
  Done->addIncoming(Builder.getInt32(0), L.getLoopPreheader());
  Done->addIncoming(Next, L.getLoopLatch());
  bool StaysIfTrue = Branch->getSuccessor(0) == L.getHeader();
  Value *Test =
      Builder.CreateICmp(StaysIfTrue ? CmpInst::ICMP_NE : CmpInst::ICMP_EQ,
                         Next, Builder.getInt32(Trips.Max));
  if (!Trips.isExact())
    Test = Builder.CreateBinOp(StaysIfTrue ? Instruction::And : Instruction::Or,
                               Test, Branch->getCondition());
  Branch->setCondition(Test);
}

} // namespace

PreservedAnalyses exposeTripCounts(KernelView &K) {
  // A mere bound costs a test, which only unrolling takes away again.
  constexpr uint32_t MaxUsefulBound = 8;
  ScalarEvolution &Evolution = K.get<ScalarEvolutionAnalysis>();
  TripCounter Counter(K);
  SmallVector<std::pair<Loop *, Bounds>> Counted;
  for (Loop *L : K.get<LoopAnalysis>().getLoopsInPreorder()) {
    if (Evolution.getSmallConstantTripCount(L))
      continue;
    unsigned KnownBound = Evolution.getSmallConstantMaxTripCount(L);
    std::optional<Bounds> Trips = Counter.tripsOf(*L);
    if (Trips && isInt<32>(Trips->Max) &&
        (Trips->isExact() || (Trips->Max <= MaxUsefulBound &&
                              (!KnownBound || Trips->Max < KnownBound))))
      Counted.emplace_back(L, *Trips);
  }
  for (auto [L, Trips] : Counted)
    countTrips(*L, Trips);
  return keptBranches(!Counted.empty());
}

} // namespace hone
