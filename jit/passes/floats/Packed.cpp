#include "jit/passes/floats/Packed.h"
#include "jit/passes/analysis/Ids.h"
#include "jit/passes/waves/Shuffle.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace hone {

/// A packed instruction cannot take these for free, as a single one can.
static bool needsModifier(const Value *Operand) {
  const Value *Bits =
      isa<BitCastInst>(Operand) ? cast<User>(Operand)->getOperand(0) : Operand;
  return intrinsicOf(*Operand) == Intrinsic::fabs || isShuffle(*Bits) ||
         intrinsicOf(*Bits) == Intrinsic::amdgcn_update_dpp;
}

/// The library's rsqrtf must keep its shape, for shortenMath to know it.
static bool scalesRareInput(const Instruction &I) {
  const auto *Select =
      I.hasOneUse() ? dyn_cast<SelectInst>(I.user_back()) : nullptr;
  return Select && Select->getFalseValue() == I.getOperand(0) &&
         match(&I, m_FMul(m_Value(), m_CombineOr(m_SpecificFP(0x1p12),
                                                 m_SpecificFP(0x1p24))));
}

bool isPackable(const Instruction &I, const KernelView &K) {
  bool IsArithmetic = I.getOpcode() == Instruction::FAdd ||
                      I.getOpcode() == Instruction::FSub ||
                      I.getOpcode() == Instruction::FMul ||
                      intrinsicOf(I) == Intrinsic::fma;
  if (!IsArithmetic || scalesRareInput(I) ||
      any_of(I.operand_values(), needsModifier))
    return false;
  return (I.getType()->isFloatTy() && K.has("+packed-fp32-ops")) ||
         (I.getType()->isHalfTy() && K.has("+vop3p"));
}

SmallVector<Value *, 3> packedOperandsOf(Instruction &I) {
  return to_vector_of<Value *, 3>(isa<CallInst>(I) ? cast<CallInst>(I).args()
                                                   : I.operands());
}

Value *createPair(IRBuilderBase &Builder, Value *Low, Value *High) {
  if (Low == High)
    return Builder.CreateVectorSplat(2, Low);
  return Builder.CreateInsertElement(
      Builder.CreateInsertElement(FixedVectorType::get(Low->getType(), 2), Low,
                                  uint64_t(0)),
      High, 1);
}

Value *createPacked(IRBuilderBase &Builder, Instruction &I,
                    ArrayRef<Value *> Pairs) {
  IRBuilderBase::FastMathFlagGuard Restore(Builder);
  Builder.setFastMathFlags(I.getFastMathFlags());
  if (auto *Arithmetic = dyn_cast<BinaryOperator>(&I))
    return Builder.CreateBinOp(Arithmetic->getOpcode(), Pairs[0], Pairs[1]);
  return Builder.CreateIntrinsic(Intrinsic::fma, Pairs[0]->getType(), Pairs);
}

} // namespace hone
