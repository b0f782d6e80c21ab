// Faults in arithmetic on floats; see Faults.h.

#include "jit/passes/analysis/Ids.h"
#include "jit/passes/pins/Opaque.h"
#include "jit/passes/pins/Pins.h"
#include "jit/passes/pins/faults/Faults.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/Analysis/VectorUtils.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace hone {
namespace {

/// Whether \p V or one of its elements is a constant that passes \p Test.
bool holdsConstant(Value *V, function_ref<bool(const APFloat &)> Test) {
  auto *Vector = dyn_cast<FixedVectorType>(V->getType());
  if (!Vector)
    return isa<ConstantFP>(V) && Test(cast<ConstantFP>(V)->getValueAPF());
  return any_of(seq(Vector->getNumElements()), [&](unsigned Lane) {
    Value *Element = findScalarElement(V, Lane);
    return Element && holdsConstant(Element, Test);
  });
}

/// `0 - x` is taken for a negation, which gives -0 where it should give 0
/// (LLVM 19 to 22). The back end moves negations about, so any sum with a zero
/// may become such a difference: `-x + 0`, or `fma(x, -1, 0)`.
void protectDifferenceFromZero(Instruction &I) {
  auto IsUnit = [](const APFloat &N) { return abs(N).isExactlyValue(1); };
  bool IsSum = I.getOpcode() == Instruction::FAdd ||
               I.getOpcode() == Instruction::FSub ||
               (intrinsicOf(I) == Intrinsic::fma &&
                (holdsConstant(I.getOperand(0), IsUnit) ||
                 holdsConstant(I.getOperand(1), IsUnit)));
  if (!IsSum)
    return;
  for (Use &Operand : I.operands())
    if (holdsConstant(Operand, std::mem_fn(&APFloat::isZero)))
      putBehindAssembly(Operand);
}

/// `x < y ? x : y` becomes a minimum once either is known to be a number. But a
/// minimum prefers -0 to 0, and flushes denormals (#210077; LLVM 19 to 22).
void protectChoiceOfZeros(Instruction &I) {
  Value *X, *Y;
  SelectPatternResult Pattern =
      isa<SelectInst>(I) && I.getType()->isFPOrFPVectorTy()
          ? matchSelectPattern(&I, X, Y)
          : SelectPatternResult{SPF_UNKNOWN, SPNB_NA, false};
  if ((Pattern.Flavor != SPF_FMINNUM && Pattern.Flavor != SPF_FMAXNUM) ||
      Pattern.NaNBehavior == SPNB_RETURNS_NAN)
    return;
  auto *Test = cast<FCmpInst>(I.getOperand(0));
  // What it gives for two zeros, which are equal.
  Value *IfEqual = I.getOperand(
      Test->isTrueWhenEqual() || Test->getPredicate() == CmpInst::FCMP_OGE ||
              Test->getPredicate() == CmpInst::FCMP_OLE
          ? 1
          : 2);
  const APFloat *Number;
  bool IsRight = match(Y, m_APFloat(Number)) &&
                 (!Number->isZero() ||
                  (IfEqual == Y &&
                   Number->isNegative() == (Pattern.Flavor == SPF_FMINNUM)));
  // A signalling NaN of bfloat reaches the minimum as it is, and wins.
  if (!IsRight || !keepsDenormals(*I.getFunction()) ||
      I.getType()->getScalarType()->isBFloatTy())
    putBehindAssembly(I.getOperandUse(isa<Constant>(I.getOperand(1)) ? 1 : 2));
}

/// `x != k ? y : k` gives x where that is a NaN (#213029; LLVM 22).
void protectChoiceOfBound(Instruction &I) {
  auto *Test =
      isa<SelectInst>(I) ? dyn_cast<FCmpInst>(I.getOperand(0)) : nullptr;
  if (!Test || !isa<Constant>(Test->getOperand(1)) ||
      !is_contained({CmpInst::FCMP_ONE, CmpInst::FCMP_UEQ},
                    Test->getPredicate()))
    return;
  for (Use &Choice : drop_begin(I.operands()))
    if (Choice == Test->getOperand(1))
      putBehindAssembly(Choice);
}

/// A clamp to [0, 1] of `max(x, -x)` or `max(x, |x|)` is taken for one of x
/// (#224517; LLVM 19 to 22).
void protectMaximumOfOneValue(Instruction &I) {
  auto WithoutSign = [](Value *V) {
    while (match(V, m_CombineOr(m_FNeg(m_Value()), m_FAbs(m_Value()))))
      V = cast<User>(V)->getOperand(isa<BinaryOperator>(V));
    return V;
  };
  if (intrinsicOf(I) == Intrinsic::maxnum &&
      WithoutSign(I.getOperand(0)) == WithoutSign(I.getOperand(1)))
    putBehindAssembly(I.getOperandUse(1));
}

/// A pair of floats is negated by an addition, which may flush a denormal
/// (#195585; LLVM 19 to 22). That shows unless it goes on to more arithmetic.
void protectNegatedPair(Instruction &I) {
  auto Computes = [](const User *U) {
    return isa<BinaryOperator>(U) || intrinsicOf(*U) == Intrinsic::fma;
  };
  if (I.getOpcode() != Instruction::FNeg || !I.getType()->isVectorTy() ||
      !I.getType()->getScalarType()->isFloatTy() ||
      keepsDenormals(*I.getFunction()) || all_of(I.users(), Computes))
    return;
  IRBuilder<> Builder(&I);
  Type *Bits = I.getType()->getWithNewType(Builder.getInt32Ty());
  Value *Signs = behindAssembly(Builder, ConstantInt::get(Bits, 1U << 31));
  I.replaceAllUsesWith(Builder.CreateBitCast(
      Builder.CreateXor(Builder.CreateBitCast(I.getOperand(0), Bits), Signs),
      I.getType()));
}

/// A vector that is cast from two computed words is negated like a double, in
/// its top bit only (LLVM 19 to 22). Any arithmetic may be handed a negation.
void protectCastPair(Instruction &I) {
  if (isa<BitCastInst>(I) && I.getType()->isVectorTy() &&
      I.getType()->isFPOrFPVectorTy() &&
      I.getType()->getPrimitiveSizeInBits() >= 64 &&
      !isa<Argument, Constant, LoadInst>(I.getOperand(0)) &&
      any_of(I.users(), IsaPred<FPMathOperator>))
    putBehindAssembly(I.getOperandUse(0));
}

/// The sign extension of a byte or half word is folded into an operation on
/// floats, where its bit means a negation (#140760; LLVM 19 to 22).
void protectExtendedBits(Instruction &I) {
  auto Extends =
      m_CombineOr(m_AShr(m_Value(), m_Constant()), m_SExt(m_Value()));
  if (isa<BitCastInst>(I) && I.getType()->isFPOrFPVectorTy() &&
      match(I.getOperand(0), m_TruncOrSelf(Extends)))
    putBehindAssembly(I.getOperandUse(0));
}

/// `-sin(x)` becomes `sin(-x)`, but the device's sine of a whole turn is 0 with
/// one sign either way (LLVM 19).
void protectSine(Instruction &I) {
  if (intrinsicOf(I) == Intrinsic::sin ||
      intrinsicOf(I) == Intrinsic::amdgcn_sin)
    putResultBehindAssembly(I);
}

/// Where an atomic becomes a loop around plain arithmetic, a constant amount
/// can fold that away, and with it the flush of a denormal (LLVM 19).
void protectFlushingAtomic(Instruction &I) {
  auto *Update = dyn_cast<AtomicRMWInst>(&I);
  if (Update && Update->isFloatingPointOperation() &&
      isa<Constant>(Update->getValOperand()) &&
      I.getFunction()->getDenormalMode(APFloat::IEEEsingle()) !=
          DenormalMode::getIEEE())
    putBehindAssembly(Update->getOperandUse(1));
}

} // namespace

void avoidFloatFaults(Instruction &I) {
  for (auto *Protect :
       {protectDifferenceFromZero, protectChoiceOfZeros, protectChoiceOfBound,
        protectMaximumOfOneValue, protectNegatedPair, protectCastPair,
        protectExtendedBits, protectSine, protectFlushingAtomic})
    Protect(I);
}

} // namespace hone
