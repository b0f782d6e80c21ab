// The host computes exp2, rcp, sin and the like with other bits than the device
// does. Their operands are hidden, so they are never folded.

#include "jit/passes/analysis/Ids.h"
#include "jit/passes/pins/Opaque.h"
#include "jit/passes/pins/Pins.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/IntrinsicsAMDGPU.h"

using namespace llvm;

namespace hone {

/// Division and square root are correctly rounded unless something says not.
static bool isLowPrecision(const Instruction &I) {
  return I.hasApproxFunc() || I.hasAllowReciprocal() ||
         I.hasMetadata(LLVMContext::MD_fpmath) ||
         I.getType()->getScalarSizeInBits() < 32;
}

/// Whether \p Call is one of the chip's own instructions on floats. No standard
/// says what they do with zeros, infinities and NaNs, so LLVM's folds of them
/// are not trusted.
static bool isChipArithmetic(const IntrinsicInst &Call) {
  auto IsFloat = [](const Value *V) {
    return V->getType()->isFPOrFPVectorTy();
  };
  return Call.getCalledFunction()->isTargetIntrinsic() &&
         Call.hasFnAttr(Attribute::Speculatable) && !Call.isConvergent() &&
         (IsFloat(&Call) || any_of(Call.args(), IsFloat));
}

bool isApproximate(const Instruction &I) {
  if (I.getOpcode() == Instruction::FDiv)
    return isLowPrecision(I);
  // The device rounds these twice, through float.
  if (isa<SIToFPInst, UIToFPInst>(I))
    return I.getType()->getScalarType()->isBFloatTy();
  const auto *Call = dyn_cast<IntrinsicInst>(&I);
  if (!Call)
    return I.getOpcode() == Instruction::FRem;
  switch (Call->getIntrinsicID()) {
  case Intrinsic::sqrt:
    return isLowPrecision(I);
  // On bfloat these do not ignore a signalling NaN.
  case Intrinsic::maxnum:
  case Intrinsic::minnum:
    return I.getType()->getScalarType()->isBFloatTy();
  case Intrinsic::cos:
  case Intrinsic::exp:
  case Intrinsic::exp10:
  case Intrinsic::exp2:
  case Intrinsic::log:
  case Intrinsic::log10:
  case Intrinsic::log2:
  case Intrinsic::pow:
  case Intrinsic::powi:
  case Intrinsic::sin:
    return true;
  default:
    return isChipArithmetic(*Call);
  }
}

/// Whether a float of \p F may become a shorter one, here or after inlining.
static bool mayShortenFloats(const Function &F) {
  return F.getCallingConv() != CallingConv::AMDGPU_KERNEL ||
         any_of(instructions(F), [](const Instruction &I) {
           if (const auto *Call = dyn_cast<CallInst>(&I))
             return !isa<IntrinsicInst>(Call) && !Call->isInlineAsm() &&
                    !isMarkerCall(I);
           return isa<FPTruncInst>(I) &&
                  I.getType()->getScalarSizeInBits() < 32;
         });
}

void hideApproximateOperands(Function &F) {
  bool MayShorten = mayShortenFloats(F);
  for (Instruction &I : instructions(F)) {
    if (!isApproximate(I)) {
      // LLVM would do `half(1 / float(h))` in halves, where it is approximate.
      if (MayShorten && (I.getOpcode() == Instruction::FDiv ||
                         intrinsicOf(I) == Intrinsic::sqrt))
        hideResult(I);
      continue;
    }
    hideOperands(I);
    // LLVM moves a negation or a phi into a division, which then loses the flag
    // or the metadata that made it quick.
    if (I.getOpcode() == Instruction::FDiv)
      hideResult(I);
  }
}

} // namespace hone
