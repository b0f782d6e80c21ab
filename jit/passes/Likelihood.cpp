#include "jit/passes/Likelihood.h"
#include "jit/passes/Opaque.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ScalarEvolution.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/PatternMatch.h"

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

static double sizeOf(const ConstantRange &Range) {
  if (Range.isFullSet())
    return std::ldexp(1, Range.getBitWidth());
  return (Range.getUpper() - Range.getLower()).roundToDouble();
}

std::optional<double> likelihoodOf(Value &Condition, bool Outcome, Job &J) {
  Value *A, *B;
  if (match(&Condition, m_Not(m_Value(A))))
    return likelihoodOf(*A, !Outcome, J);
  bool IsAnd = match(&Condition, m_LogicalAnd(m_Value(A), m_Value(B)));
  if (IsAnd || match(&Condition, m_LogicalOr(m_Value(A), m_Value(B)))) {
    auto First = likelihoodOf(*A, IsAnd, J),
         Second = likelihoodOf(*B, IsAnd, J);
    if (!First || !Second)
      return std::nullopt;
    return Outcome == IsAnd ? *First * *Second : 1 - *First * *Second;
  }

  auto *Test = dyn_cast<ICmpInst>(&Condition);
  if (!Test || mayDependOnData(*Test))
    return std::nullopt;
  const APInt *Bound;
  if (!match(Test->getOperand(1), m_APInt(Bound)))
    return Test->isEquality() ? std::nullopt : std::optional(0.5);
  ConstantRange Values = J.rangeOf(*Test->getOperand(0));
  ConstantRange Passing = ConstantRange::makeExactICmpRegion(
      Outcome ? Test->getPredicate() : Test->getInversePredicate(), *Bound);
  return sizeOf(Values.intersectWith(Passing)) / std::max(sizeOf(Values), 1.0);
}

double instructionsFor(const Instruction &I) {
  if (isa<PHINode, GetElementPtrInst, FenceInst, BitCastInst, ZExtInst,
          TruncInst, AddrSpaceCastInst, FreezeInst, UnaryOperator,
          ExtractElementInst, InsertElementInst>(I) ||
      isMarkerCall(I) ||
      (isa<CallBase>(I) && cast<CallBase>(I).arg_empty() &&
       !I.getType()->isVoidTy()))
    return 0;
  if (const auto *Branch = dyn_cast<BranchInst>(&I))
    return Branch->isConditional() ? BranchCost : 0;
  if (I.isIntDivRem())
    return isa<Constant>(I.getOperand(1)) ? 2 : 20;
  if (I.getOpcode() == Instruction::FDiv)
    return 10;
  if (const auto *Call = dyn_cast<IntrinsicInst>(&I))
    switch (Call->getIntrinsicID()) {
    case Intrinsic::sqrt:
    case Intrinsic::exp:
    case Intrinsic::log:
      return 12;
    case Intrinsic::abs:
      return 2;
    case Intrinsic::fabs:
      return 0;
    default:
      break;
    }
  return 1;
}

double tripsAround(const BasicBlock &Block, Job &J) {
  constexpr unsigned UnknownTrips = 8, BelievableBound = 4096;
  ScalarEvolution &Evolution = J.get<ScalarEvolutionAnalysis>();
  double Product = 1;
  for (Loop *L = J.get<LoopAnalysis>().getLoopFor(&Block); L;
       L = L->getParentLoop()) {
    unsigned Most = Evolution.getSmallConstantMaxTripCount(L);
    bool IsKnown = Evolution.getSmallConstantTripCount(L) ||
                   (Most && Most <= BelievableBound);
    Product *= IsKnown ? Most : UnknownTrips;
  }
  return Product;
}

} // namespace hone
