#include "jit/passes/floats/MathCall.h"
#include "jit/passes/Compatibility.h"
#include "jit/passes/analysis/Ids.h"
#include "jit/passes/floats/Packed.h"
#include "jit/passes/pins/Opaque.h"
#include "jit/passes/pins/Pins.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace hone {
namespace {

constexpr float SmallestNormal = 0x1p-126F;
/// The library's rsqrtf scales a denormal up by the square of this.
constexpr float RootScale = 0x1p12F;

/// The input of the library's rsqrtf that ends in \p I, or null.
Value *inputOfInverseSqrt(Instruction &I) {
  Value *IsTiny, *Root, *Input;
  if (!match(&I, m_Select(m_Value(IsTiny), m_Value(), m_Value(Root))) ||
      intrinsicOf(*Root) != Intrinsic::amdgcn_rsq ||
      !match(I.getOperand(1),
             m_FMul(m_Specific(Root), m_SpecificFP(RootScale))))
    return nullptr;
  Value *Scaled = behindOpaque(cast<User>(Root)->getOperand(0));
  auto *Test = dyn_cast<FCmpInst>(IsTiny);
  if (!Test || Test->getPredicate() != CmpInst::FCMP_OLT ||
      !match(Test->getOperand(1), m_SpecificFP(SmallestNormal)))
    return nullptr;
  Input = Test->getOperand(0);
  return match(Scaled, m_Select(m_Specific(Test),
                                m_FMul(m_Specific(Input),
                                       m_SpecificFP(RootScale * RootScale)),
                                m_Specific(Input)))
             ? Input
             : nullptr;
}

/// Writes arithmetic on floats or on pairs of them.
struct Formula {
  IRBuilderBase &Builder;
  Value *X;

  Value *number(float N) const { return ConstantFP::get(X->getType(), N); }
  Value *product(Value *A, Value *B) const { return Builder.CreateFMul(A, B); }
  Value *plusProduct(Value *C, Value *A, Value *B) const {
    return Builder.CreateIntrinsic(Intrinsic::fma, X->getType(), {A, B, C});
  }
  Value *minusProduct(Value *C, Value *A, Value *B) const {
    return plusProduct(C, Builder.CreateFNeg(A), B);
  }

  /// These instructions have no packed form.
  Value *onEach(Intrinsic::ID Id, Value *Pair) const {
    std::array<Value *, 2> Halves;
    for (auto [Index, Half] : enumerate(Halves))
      Half = Builder.CreateUnaryIntrinsic(
          Id, Builder.CreateExtractElement(Pair, Index));
    return createPair(Builder, Halves[0], Halves[1]);
  }

  /// A * (High + Low), as a rounded product and what that leaves out.
  std::pair<Value *, Value *> longProduct(Value *A, float High,
                                          float Low) const {
    Value *Rounded = product(A, number(High));
    Value *Error = plusProduct(Builder.CreateFNeg(Rounded), A, number(High));
    return {Rounded, plusProduct(Error, A, number(Low))};
  }

  // No standard fixes the bits of the next three, so they take the compiler's
  // steps.
  ShortForm exp() const {
    auto [Power, Rest] = longProduct(X, 0x1.715476p0F, 0x1.4ae0bep-26F);
    Value *Whole = Builder.CreateUnaryIntrinsic(Intrinsic::roundeven, Power);
    Value *Fraction =
        Builder.CreateFAdd(Builder.CreateFSub(Power, Whole), Rest);
    Type *Exponent = X->getType()->getWithNewType(Builder.getInt32Ty());
    Value *Result =
        Builder.CreateIntrinsic(Intrinsic::ldexp, {X->getType(), Exponent},
                                {onEach(Intrinsic::amdgcn_exp2, Fraction),
                                 Builder.CreateFPToSI(Whole, Exponent)});
    return {Result, Power, 127};
  }

  ShortForm log() const {
    Value *Binary = onEach(Intrinsic::amdgcn_log, X);
    auto [Most, Rest] = longProduct(Binary, 0x1.62e42ep-1F, 0x1.efa39ep-25F);
    return {Builder.CreateFAdd(Most, Rest), Binary, 125};
  }

  ShortForm inverseSqrt() const {
    Value *Result = onEach(Intrinsic::amdgcn_rsq, X);
    return {Result, Result, 0x1p62F};
  }

  // The next two are correctly rounded.
  ShortForm sqrt() const {
    Value *Inverse = onEach(Intrinsic::amdgcn_rsq, X);
    Value *Root = product(X, Inverse), *Half = product(Inverse, number(0.5));
    Value *Error = minusProduct(number(0.5), Half, Root);
    Root = plusProduct(Root, Root, Error);
    Half = plusProduct(Half, Half, Error);
    // Below 2^-96 the remainder would underflow. The product tells of infinity.
    return {plusProduct(Root, minusProduct(X, Root, Root), Half),
            plusProduct(Inverse, X, number(0x1p-79F)), 0x1p47F};
  }

  ShortForm reciprocal() const {
    Value *One = number(1), *Guess = onEach(Intrinsic::amdgcn_rcp, X);
    Value *Close = plusProduct(Guess, minusProduct(One, X, Guess), Guess);
    Value *Closer = plusProduct(Close, minusProduct(One, X, Close), Close);
    // Between 2^-90 and 2^90 the device's own division scales nothing.
    return {plusProduct(Closer, minusProduct(One, X, Closer), Close),
            Builder.CreateFAdd(Guess, X), 0x1p90F};
  }
};

} // namespace

std::optional<MathCall> MathCall::endingIn(Instruction &I) {
  if (!I.getType()->isFloatTy() ||
      (isa<FPMathOperator>(I) && I.getFastMathFlags().any()))
    return std::nullopt;
  if (intrinsicOf(I) == Intrinsic::exp)
    return MathCall{MathKind::Exp, I.getOperand(0), &I};
  if (intrinsicOf(I) == Intrinsic::log)
    return MathCall{MathKind::Log, I.getOperand(0), &I};
  if (intrinsicOf(I) == Intrinsic::sqrt && !isApproximate(I))
    return MathCall{MathKind::Sqrt, I.getOperand(0), &I};
  if (match(&I, m_FDiv(m_FPOne(), m_Value())) && !isApproximate(I))
    return MathCall{MathKind::Reciprocal, I.getOperand(1), &I};
  if (Value *Input = inputOfInverseSqrt(I))
    return MathCall{MathKind::InverseSqrt, Input, &I};
  return std::nullopt;
}

Value *MathCall::createWhole(IRBuilderBase &Builder, Value *Short) const {
  Formula F{Builder, Input};
  if (Kind == MathKind::Exp) {
    Value *Finite = Builder.CreateSelect(
        Builder.CreateFCmpOLT(Input, F.number(-0x1.9d1da0p6F)), F.number(0),
        Short);
    return Builder.CreateSelect(
        Builder.CreateFCmpOGT(Input, F.number(0x1.62e430p6F)),
        F.number(INFINITY), Finite);
  }
  if (Kind != MathKind::InverseSqrt)
    return Builder.Insert(Result->clone());
  Value *IsTiny = Builder.CreateFCmpOLT(Input, F.number(SmallestNormal));
  auto Scaled = [&](Value *V, float By) {
    return Builder.CreateSelect(IsTiny, F.product(V, F.number(By)), V);
  };
  return Scaled(
      Builder.CreateUnaryIntrinsic(Intrinsic::amdgcn_rsq,
                                   Scaled(Input, RootScale * RootScale)),
      RootScale);
}

bool hasShortMath(const KernelView &K) {
  return HasKnownMathSteps && K.has("+fast-fmaf") && keepsDenormals(K.Kernel) &&
         !K.Kernel.hasFnAttribute(FusesAnyProduct);
}

ShortForm createShort(IRBuilderBase &Builder, MathKind Kind, Value *Pair) {
  Formula F{Builder, Pair};
  switch (Kind) {
  case MathKind::Exp:
    return F.exp();
  case MathKind::Log:
    return F.log();
  case MathKind::Sqrt:
    return F.sqrt();
  case MathKind::InverseSqrt:
    return F.inverseSqrt();
  case MathKind::Reciprocal:
    return F.reciprocal();
  }
  llvm_unreachable("a kind has no formula");
}

} // namespace hone
