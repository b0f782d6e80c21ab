// Instruction selection fuses operations that it finds side by side, and then
// rounds once where the source rounds twice. What lies side by side differs
// between the original and a variant. The plugin has made each choice already;
// here the fused operations are brought together, and all others held apart.

#include "jit/passes/analysis/Ids.h"
#include "jit/passes/pins/Opaque.h"
#include "jit/passes/pins/Pins.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace hone {
namespace {

constexpr StringLiteral HalfProduct = "hone.half.product.",
                        HalfFma = "hone.half.fma.";

/// v_fma_mixlo_f16 does a product and its conversion to half in one step.
void separateHalfConversions(Function &F) {
  for (Instruction &I : instructions(F))
    if (isa<FPTruncInst>(I) && I.getType()->getScalarType()->isHalfTy() &&
        I.getOperand(0)->getType()->getScalarType()->isFloatTy() &&
        !isa<Constant, LoadInst>(I.getOperand(0)))
      putBehindAssembly(I.getOperandUse(0));
}

/// \p V behind assembly, but for a conversion from half, which is free.
Value *hiddenFactor(IRBuilder<> &Builder, Value *V) {
  Value *Half;
  if (!match(V, m_FPExt(m_Value(Half))))
    return behindAssembly(Builder, V, "  ");
  return Builder.CreateFPExt(behindAssembly(Builder, Half, "  "), V->getType());
}

/// The assembly keeps the back end from folding the product, from sharing it
/// with one in another block, and from moving a negation in between.
void joinHalfConversion(CallInst &Marker) {
  IRBuilder<> Builder(&Marker);
  auto Operands = to_vector_of<Value *, 3>(Marker.args());
  bool HasConstant = any_of(Operands, IsaPred<Constant>);
  for (auto [Index, Operand] : enumerate(Operands))
    if (HasConstant ? isa<Constant>(Operand) : Index == 0)
      Operand = hiddenFactor(Builder, Operand);
  Value *Wide = Operands.size() == 2
                    ? Builder.CreateFMul(Operands[0], Operands[1])
                    : Builder.CreateIntrinsic(Intrinsic::fma,
                                              Builder.getFloatTy(), Operands);
  Marker.replaceAllUsesWith(
      behindAssembly(Builder, Builder.CreateFPTrunc(Wide, Marker.getType())));
  Marker.eraseFromParent();
}

/// Whether \p I is an approximation that the back end builds from sums and
/// products, rather than one of the chip's own instructions.
bool isExpanded(const Instruction &I) {
  const auto *Call = dyn_cast<IntrinsicInst>(&I);
  return isApproximate(I) &&
         !(Call && Call->getCalledFunction()->isTargetIntrinsic());
}

/// Whether the back end may find a sum behind this use of a product. It writes
/// `x * 2` and `fma(x, -1, y)` as sums, and some approximations start with one.
bool mayReachSum(const User *U) {
  if (isa<FPExtInst, ExtractElementInst, InsertElementInst, ShuffleVectorInst,
          FreezeInst, UnaryOperator>(U) ||
      (isa<PHINode>(U) && U->getNumOperands() == 1))
    return any_of(U->users(), mayReachSum);
  const auto &I = *cast<Instruction>(U);
  auto Unit = m_CombineOr(m_FPOne(), m_SpecificFP(-1));
  return I.getOpcode() == Instruction::FAdd ||
         I.getOpcode() == Instruction::FSub ||
         intrinsicOf(I) == Intrinsic::vector_reduce_fadd ||
         match(&I, m_Intrinsic<Intrinsic::fma>(Unit)) ||
         match(&I, m_Intrinsic<Intrinsic::fma>(m_Value(), Unit)) ||
         match(&I, m_c_FMul(m_Value(),
                            m_CombineOr(m_SpecificFP(2), m_SpecificFP(-2)))) ||
         isExpanded(I);
}

/// Some approximations end with a product, and `x + x` counts as one.
bool mayEndInProduct(const Instruction &I) {
  const Value *X;
  return I.getOpcode() == Instruction::FMul ||
         intrinsicOf(I) == Intrinsic::vector_reduce_fmul ||
         match(&I, m_FAdd(m_Value(X), m_Deferred(X))) || isExpanded(I);
}

/// Two steps of a sum of products of halves would become v_dot2_f32_f16.
bool mayStartDotProduct(const Instruction &I) {
  auto Step = m_Intrinsic<Intrinsic::fma>(m_FPExt(m_Value()),
                                          m_FPExt(m_Value()), m_Value());
  return match(&I, Step) &&
         any_of(I.users(), [&](const User *U) { return match(U, Step); });
}

void separateProducts(Function &F) {
  for (Instruction &I : make_early_inc_range(instructions(F)))
    if ((mayEndInProduct(I) && any_of(I.users(), mayReachSum)) ||
        mayStartDotProduct(I))
      putResultBehindAssembly(I);
}

} // namespace

void fuseHalfConversion(Instruction &Conversion) {
  auto *Wide = cast<Instruction>(Conversion.getOperand(0));
  auto *Fma = dyn_cast<CallInst>(Wide);
  Conversion.replaceAllUsesWith(createMarkerCall(
      Fma ? HalfFma : HalfProduct,
      to_vector_of<Value *, 3>(Fma ? Fma->args() : Wide->operands()),
      &Conversion, Conversion.getType()));
  Conversion.eraseFromParent();
  if (Wide->use_empty())
    Wide->eraseFromParent();
}

void pinRounding(Function &F) {
  separateHalfConversions(F);
  if (F.hasFnAttribute(FusesAnyProduct))
    separateProducts(F);
  for (Instruction &I : make_early_inc_range(instructions(F)))
    if (isMarkerCall(I, HalfProduct) || isMarkerCall(I, HalfFma))
      joinHalfConversion(cast<CallInst>(I));
}

} // namespace hone
