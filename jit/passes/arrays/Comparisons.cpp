#include "jit/passes/arrays/Comparisons.h"
#include "jit/passes/Compatibility.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace hone {
namespace {

/// Only so many of a value's users are searched, which keeps the work linear.
auto firstUsersOf(Value &V) {
  constexpr unsigned MaxUsers = 24;
  SmallVector<User *, MaxUsers> Users;
  auto All = usersOf(V);
  for (auto U = All.begin(); U != All.end() && Users.size() < MaxUsers;)
    Users.push_back(*U++);
  return Users;
}

bool holdsAt(Value &Condition, bool Outcome, const UseSite &Site,
             const DominatorTree &Dominators, unsigned Depth = 3) {
  if (&Condition == Site.Condition)
    return Outcome == Site.Outcome;
  return Depth && any_of(firstUsersOf(Condition), [&](User *U) {
           if (match(U, m_Not(m_Value())))
             return holdsAt(*U, !Outcome, Site, Dominators, Depth - 1);
           if (Outcome ? match(U, m_LogicalAnd()) : match(U, m_LogicalOr()))
             return holdsAt(*U, Outcome, Site, Dominators, Depth - 1);
           auto *Branch = dyn_cast<BranchInst>(U);
           if (!Branch || Branch->getSuccessor(0) == Branch->getSuccessor(1))
             return false;
           BasicBlockEdge Taken(Branch->getParent(),
                                Branch->getSuccessor(!Outcome));
           return (Taken.getStart() == Site.Block &&
                   Taken.getEnd() == Site.Next) ||
                  Dominators.dominates(Taken, Site.Block);
         });
}

/// What `Counted != Bound` implies if only that test ends the loop that counts:
/// a counter that may not wrap has yet to reach its bound.
CmpInst::Predicate beforeEnd(Value &Counted, Value &Bound, ICmpInst &Test,
                             KernelView &K) {
  Loop *L = K.get<LoopAnalysis>().getLoopFor(Test.getParent());
  if (!L || L->getLatchCmpInst() != &Test ||
      L->getExitingBlock() != L->getLoopLatch() || !L->isLoopInvariant(&Bound))
    return CmpInst::ICMP_NE;
  // The test may see the counter before or after its step.
  Value *Old = &Counted;
  match(&Counted, m_Add(m_Value(Old), m_One()));
  auto *Counter = dyn_cast<PHINode>(Old);
  auto *Latch = cast<BranchInst>(L->getLoopLatch()->getTerminator());
  if (!Counter || Counter->getParent() != L->getHeader() ||
      L->contains(Latch->getSuccessor(Test.getPredicate() == CmpInst::ICMP_NE)))
    return CmpInst::ICMP_NE;
  Value *Next = Counter->getIncomingValueForBlock(L->getLoopLatch());
  if (!match(Next, m_Add(m_Specific(Counter), m_One())) ||
      (&Counted != Counter && &Counted != Next))
    return CmpInst::ICMP_NE;
  auto &Step = *cast<OverflowingBinaryOperator>(Next);
  return Step.hasNoSignedWrap()     ? CmpInst::ICMP_SLT
         : Step.hasNoUnsignedWrap() ? CmpInst::ICMP_ULT
                                    : CmpInst::ICMP_NE;
}

void addComparisons(Value &Tested, const APInt &Shift, const UseSite &Site,
                    KernelView &K, SmallVectorImpl<PassedComparison> &Passed) {
  for (User *U : firstUsersOf(Tested))
    if (auto *Test = dyn_cast<ICmpInst>(U))
      for (bool Outcome : {false, true}) {
        if (!holdsAt(*Test, Outcome, Site, K.get<DominatorTreeAnalysis>()))
          continue;
        bool IsLeft = Test->getOperand(0) == &Tested;
        Value *Bound = Test->getOperand(IsLeft);
        CmpInst::Predicate Relation =
            IsLeft ? Test->getPredicate() : Test->getSwappedPredicate();
        if (!Outcome)
          Relation = CmpInst::getInversePredicate(Relation);
        if (Relation == CmpInst::ICMP_NE)
          Relation = beforeEnd(Tested, *Bound, *Test, K);
        Passed.push_back({Shift, Relation, Bound});
      }
}

} // namespace

SmallVector<PassedComparison, 1>
comparisonsPassedBy(Value &V, const UseSite &Site, KernelView &K) {
  SmallVector<PassedComparison, 1> Passed;
  if (isa<Constant>(V))
    return Passed;
  // A test of one of x, x + 1, x - 1 and so on is a test of them all.
  Value *Base = &V, *Inner;
  APInt Own(V.getType()->getIntegerBitWidth(), 0);
  const APInt *Addend;
  if (match(&V, m_AddLike(m_Value(Inner), m_APInt(Addend))) &&
      !isa<Constant>(Inner)) {
    Base = Inner;
    Own = *Addend;
  }
  addComparisons(*Base, -Own, Site, K, Passed);
  for (User *U : firstUsersOf(*Base))
    if (match(U, m_AddLike(m_Specific(Base), m_APInt(Addend))))
      addComparisons(*U, *Addend - Own, Site, K, Passed);
  return Passed;
}

} // namespace hone
