#include "jit/passes/analysis/Cost.h"
#include "jit/passes/pins/Opaque.h"
#include "jit/passes/waves/Shuffle.h"
#include "llvm/IR/IntrinsicInst.h"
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

bool costsMoves(const Value &Operand) {
  const APFloat *Number;
  if (!match(&Operand, m_APFloat(Number)))
    return false;
  // The instruction set has codes for these.
  double Size = std::abs(Number->convertToDouble());
  return !is_contained({0.0, 0.5, 1.0, 2.0, 4.0}, Size);
}

} // namespace hone
