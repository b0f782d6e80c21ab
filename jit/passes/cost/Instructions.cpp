#include "jit/passes/cost/Instructions.h"
#include "jit/passes/analysis/Memory.h"
#include "jit/passes/branches/Mask.h"
#include "jit/passes/cost/Chip.h"
#include "jit/passes/pins/Opaque.h"
#include "jit/passes/waves/Shuffle.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/Analysis/UniformityAnalysis.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/IntrinsicsAMDGPU.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace hone {

double instructionsFor(const Instruction &I) {
  if (isShuffle(I))
    return 1;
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
    return 14;
  if (const auto *Call = dyn_cast<IntrinsicInst>(&I))
    switch (Call->getIntrinsicID()) {
    case Intrinsic::sqrt:
    case Intrinsic::exp:
    case Intrinsic::log:
      return 16;
    case Intrinsic::amdgcn_rcp:
    case Intrinsic::amdgcn_rsq:
    case Intrinsic::amdgcn_sqrt:
    case Intrinsic::amdgcn_exp2:
    case Intrinsic::amdgcn_log:
    case Intrinsic::amdgcn_sin:
    case Intrinsic::amdgcn_cos:
      return 4;
    case Intrinsic::exp2:
    case Intrinsic::log2:
      return 8;
    case Intrinsic::abs:
      return 2;
    case Intrinsic::fabs:
      return 0;
    default:
      break;
    }
  return 1;
}

bool costsMoves(const Value &Operand) {
  const APFloat *Number;
  if (!match(&Operand, m_APFloat(Number)))
    return false;
  // The instruction set has codes for these.
  double Size = std::abs(Number->convertToDouble());
  return !is_contained({0.0, 0.5, 1.0, 2.0, 4.0}, Size);
}

bool isLoopOverhead(Instruction &I, KernelView &K) {
  ScalarEvolution &Evolution = K.get<ScalarEvolutionAnalysis>();
  Loop *L = K.get<LoopAnalysis>().getLoopFor(I.getParent());
  if (!L || !L->isInnermost() || !L->getLoopLatch() ||
      !Evolution.getSmallConstantTripCount(L))
    return false;
  return &I == L->getLatchCmpInst() ||
         &I == L->getLoopLatch()->getTerminator() ||
         (I.getType()->isIntegerTy() &&
          isa<SCEVAddRecExpr>(Evolution.getSCEV(&I)));
}

bool isScalarLoad(const Instruction &I, KernelView &K) {
  return K.get<UniformityInfoAnalysis>().isUniform(&I) && isInvariant(I);
}

JoinedAccesses::JoinedAccesses(KernelView &K, LinearForms &Forms)
    : K(K), Forms(Forms) {
  for (Instruction &I : instructions(K.Kernel))
    if (isPlainAccess(I) && Forms.positionOf(&I))
      Places.insert(placeOf(I));
}

JoinedAccesses::Place JoinedAccesses::placeOf(Instruction &I) {
  auto [Base, Offset] =
      Forms.address(*MaskedPointer::of(*addressOf(I)).Pointer);
  return {I.getParent(), isa<LoadInst>(I), Base, Offset.Terms, Offset.Constant};
}

unsigned JoinedAccesses::countAt(Instruction &I) {
  if (!isPlainAccess(I))
    return 1;
  auto Size = int64_t(sizeOfAccess(I));
  unsigned Most =
      Chip::WidestAccess / std::clamp<uint64_t>(Size, 4, Chip::WidestAccess);
  ScalarEvolution &Evolution = K.get<ScalarEvolutionAnalysis>();
  const auto *Walk = dyn_cast<SCEVAddRecExpr>(Evolution.getSCEV(*addressOf(I)));
  const auto *Step =
      Walk ? dyn_cast<SCEVConstant>(Walk->getStepRecurrence(Evolution))
           : nullptr;
  if (Step && Step->getAPInt() == Size &&
      Evolution.getSmallConstantTripCount(Walk->getLoop()))
    return Most;
  unsigned Count = 1;
  for (int64_t Way : {Size, -Size})
    for (Place Next = placeOf(I);
         Count < Most &&
         (std::get<int64_t>(Next) += Way, Places.contains(Next));)
      ++Count;
  return Count;
}

} // namespace hone
