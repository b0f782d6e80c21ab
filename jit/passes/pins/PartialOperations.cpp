// LLVM folds a division by zero, a conversion that overflows and a scan for a
// bit in 0 to poison, while the device gives a steady answer. Their operands
// stay hidden until they are proved harmless.

#include "jit/passes/Compatibility.h"
#include "jit/passes/pins/Opaque.h"
#include "jit/passes/pins/Pins.h"
#include "llvm/ADT/APSInt.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Support/KnownBits.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace hone {
namespace {

bool isConversion(const Instruction &I) {
  return isa<FPToSIInst, FPToUIInst>(I);
}

bool isBitScan(const Instruction &I) {
  return match(&I, m_Intrinsic<Intrinsic::ctlz>(m_Value(), m_One())) ||
         match(&I, m_Intrinsic<Intrinsic::cttz>(m_Value(), m_One()));
}

bool isPartial(const Instruction &I) {
  return I.isIntDivRem() || isConversion(I) || isBitScan(I);
}

bool isHidden(const Instruction &I) {
  return any_of(I.operands(), [](Value *V) { return behindOpaque(V) != V; });
}

/// Whether LLVM bounds the result whatever the operand is, and so leaves out
/// the device's answer for 0 or for an infinity.
bool hasNarrowRange(const Instruction &I) {
  return isBitScan(I) ||
         (isConversion(I) &&
          I.getOperand(0)->getType()->getScalarType()->isHalfTy());
}

/// Whether folding the partial operation \p I gives the device's answer.
bool isHarmless(const Instruction &I) {
  Value *First = behindOpaque(I.getOperand(0));
  if (isConversion(I)) {
    const APFloat *Number;
    APSInt Result(I.getType()->getScalarSizeInBits(), isa<FPToUIInst>(I));
    bool IsExact;
    return match(First, m_APFloat(Number)) &&
           Number->convertToInteger(Result, APFloat::rmTowardZero, &IsExact) !=
               APFloat::opInvalidOp;
  }
  const DataLayout &Layout = dataLayoutOf(I);
  if (isBitScan(I))
    return isKnownNonZero(First, SimplifyQuery(Layout));
  Value *Divisor = behindOpaque(I.getOperand(1));
  bool MayOverflow =
      is_contained({Instruction::SDiv, Instruction::SRem}, I.getOpcode()) &&
      computeKnownBits(Divisor, Layout).Zero.isZero() &&
      computeKnownBits(First, Layout).getSignedMinValue().isMinSignedValue() &&
      ComputeNumSignBits(First, Layout) == 1;
  return isKnownNonZero(Divisor, SimplifyQuery(Layout)) && !MayOverflow;
}

} // namespace

void hidePartialOperands(Function &F) {
  for (Instruction &I : instructions(F))
    if (isPartial(I) && !isHarmless(I)) {
      if (hasNarrowRange(I) && !isHidden(I))
        hideResult(I);
      hideOperands(I);
    }
}

bool revealHarmlessOperands(Function &F) {
  bool Changed = false;
  for (Instruction &I : instructions(F)) {
    if (!isPartial(I) || !isHidden(I) || !isHarmless(I))
      continue;
    for (Use &Operand : I.operands())
      Operand = behindOpaque(Operand);
    if (hasNarrowRange(I) && I.hasOneUse() && behindOpaque(I.user_back()) == &I)
      I.user_back()->replaceAllUsesWith(&I);
    Changed = true;
  }
  return Changed;
}

} // namespace hone
