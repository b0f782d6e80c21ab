#include "jit/passes/cost/Likelihood.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ScalarEvolution.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/PatternMatch.h"
#include <random>

using namespace llvm;
using namespace llvm::PatternMatch;

namespace hone {

bool mayDependOnData(Value &V) {
  constexpr size_t MaxSearched = 64;
  SmallSetVector<Value *, 16> Sources;
  Sources.insert(&V);
  for (size_t Next = 0; Next < Sources.size(); ++Next) {
    auto *I = dyn_cast<Instruction>(Sources[Next]);
    if (Next == MaxSearched || (I && I->mayReadFromMemory()))
      return true;
    if (I)
      Sources.insert(I->op_begin(), I->op_end());
  }
  return false;
}

Likelihoods::Likelihoods(KernelView &K) {
  constexpr unsigned SampleCount = 24, MaxRangeBits = 28;
  for (unsigned N = 0; N < SampleCount; ++N)
    Samples.emplace_back([&K, Random = std::minstd_rand(N * 7919 + 1)](
                             Instruction &I) mutable -> Constant * {
      // Ids and counters take each value of their range about equally often.
      bool IsId = isa<IntrinsicInst>(I) && cast<IntrinsicInst>(I).arg_empty();
      if (!IsId && !(isa<PHINode>(I) &&
                     K.get<LoopAnalysis>().isLoopHeader(I.getParent()) &&
                     !mayDependOnData(I)))
        return nullptr;
      ConstantRange Range = K.rangeOf(I);
      APInt Size = Range.getUpper() - Range.getLower();
      if (Size.isZero() || !Size.isIntN(MaxRangeBits))
        return nullptr;
      return ConstantInt::get(I.getType(), Range.getLower() +
                                               Random() % Size.getZExtValue());
    });
}

std::optional<double> Likelihoods::of(Value &Condition, bool Outcome) {
  double Hits = 0;
  for (Evaluator &Thread : Samples) {
    Constant *Result = Thread.valueOf(Condition);
    if (!Result)
      return std::nullopt;
    Hits += Result->isOneValue() == Outcome;
  }
  return Hits / Samples.size();
}

BasicBlock *rareSuccessorOf(const BasicBlock &Block) {
  // The math library's limit for a small angle.
  constexpr double Huge = 0x1p17;
  auto *Branch = dyn_cast<BranchInst>(Block.getTerminator());
  auto *Test = Branch && Branch->isConditional()
                   ? dyn_cast<FCmpInst>(Branch->getCondition())
                   : nullptr;
  const APFloat *Bound;
  if (!Test || !match(Test->getOperand(0), m_FAbs(m_Value())) ||
      !match(Test->getOperand(1), m_APFloat(Bound)) ||
      !(Bound->convertToDouble() >= Huge))
    return nullptr;
  switch (Test->getOrderedPredicate()) {
  case CmpInst::FCMP_OLT:
    return Branch->getSuccessor(1);
  case CmpInst::FCMP_OGE:
    return Branch->getSuccessor(0);
  default:
    return nullptr;
  }
}

bool isRare(const BasicBlock &Block, KernelView &K) {
  // Such sides are a few blocks deep.
  constexpr unsigned MaxDepth = 4;
  DomTreeNode *Node = K.get<DominatorTreeAnalysis>()[&Block];
  for (unsigned Depth = 0; Node && Depth < MaxDepth;
       ++Depth, Node = Node->getIDom())
    if (BasicBlock *Before = Node->getBlock()->getSinglePredecessor();
        Before && rareSuccessorOf(*Before) == Node->getBlock())
      return true;
  return false;
}

double tripsOf(const Loop &L, KernelView &K) {
  constexpr unsigned UnknownTrips = 8, BelievableBound = 4096;
  ScalarEvolution &Evolution = K.get<ScalarEvolutionAnalysis>();
  unsigned Most = Evolution.getSmallConstantMaxTripCount(&L);
  bool IsKnown = Evolution.getSmallConstantTripCount(&L) ||
                 (Most && Most <= BelievableBound);
  return IsKnown ? Most : UnknownTrips;
}

double tripsAround(const BasicBlock &Block, KernelView &K) {
  double Product = 1;
  for (Loop *L = K.get<LoopAnalysis>().getLoopFor(&Block); L;
       L = L->getParentLoop())
    Product *= tripsOf(*L, K);
  return Product;
}

} // namespace hone
