// Under -fgpu-flush-denormals-to-zero, the device's arithmetic turns denormal
// operands and results into zeros. LLVM ignores that when it folds: `x * 1`
// becomes x, and keeps a denormal. With each flush written as a call of
// llvm.canonicalize, any fold that is right in IEEE arithmetic is right here.

#include "jit/passes/analysis/Ids.h"
#include "jit/passes/pins/Opaque.h"
#include "jit/passes/pins/Pins.h"
#include "llvm/IR/InstIterator.h"

using namespace llvm;

namespace hone {
namespace {

bool isFlushed(const Value &V, const Function &F) {
  Type *Ty = V.getType()->getScalarType();
  return Ty->isFloatingPointTy() &&
         F.getDenormalMode(Ty->isBFloatTy() ? APFloat::IEEEsingle()
                                            : Ty->getFltSemantics()) !=
             DenormalMode::getIEEE();
}

/// The device computes on bfloat in float, and converts it with integers.
bool involvesBfloat(const Instruction &I) {
  auto IsBfloat = [](const Value *V) {
    return V->getType()->getScalarType()->isBFloatTy();
  };
  return IsBfloat(&I) || any_of(I.operand_values(), IsBfloat);
}

/// Whether \p V is one instruction that flushes its operands and its result.
bool isFlushing(const Value &V) {
  const auto *I = dyn_cast<Instruction>(&V);
  return I && !involvesBfloat(*I) &&
         (isa<FCmpInst, FPExtInst, FPTruncInst>(I) ||
          is_contained(
              {Instruction::FAdd, Instruction::FSub, Instruction::FMul},
              I->getOpcode()) ||
          is_contained<Intrinsic::ID>(
              {Intrinsic::fma, Intrinsic::minnum, Intrinsic::maxnum},
              intrinsicOf(V)));
}

/// Whether \p I is other arithmetic, which the back end may build from several
/// instructions.
bool isCompound(const Instruction &I) {
  if (Intrinsic::ID Id = intrinsicOf(I))
    return cast<CallBase>(I).hasFnAttr(Attribute::Speculatable) &&
           !is_contained<Intrinsic::ID>(
               {Intrinsic::fabs, Intrinsic::copysign, Intrinsic::is_fpclass},
               Id);
  return isa<BinaryOperator, FCmpInst, FPExtInst, FPTruncInst>(I);
}

bool isFlush(const Value &V) {
  return intrinsicOf(V) == Intrinsic::canonicalize &&
         !involvesBfloat(cast<Instruction>(V));
}

Instruction *createFlush(Value *V, Instruction *Place) {
  return IRBuilder<>(Place).CreateIntrinsic(Intrinsic::canonicalize,
                                            V->getType(), V);
}

/// The back end splits a vector, and may then fold a lane that is constant. It
/// also folds the flush of a NaN, which the passes before it leave.
bool mayStillFold(const Instruction &I) {
  return any_of(I.operand_values(), [](const Value *V) {
    if (isFlush(*V))
      return isa<Constant>(cast<Instruction>(V)->getOperand(0));
    return isa<ConstantDataVector, ConstantVector>(V) &&
           !cast<Constant>(V)->getSplatValue();
  });
}

} // namespace

bool keepsDenormals(const Function &F) {
  return F.getDenormalMode(APFloat::IEEEsingle()) == DenormalMode::getIEEE();
}

void spellOutFlushes(Function &F) {
  if (keepsDenormals(F))
    return;
  auto IsFlushed = [&](const Value *V) { return isFlushed(*V, F); };
  for (Instruction &I : make_early_inc_range(instructions(F))) {
    if (!isFlushing(I)) {
      if (isCompound(I) && !isFlush(I) && any_of(I.operand_values(), IsFlushed))
        hideOperands(I);
      continue;
    }
    for (Use &Operand : I.operands())
      if (IsFlushed(Operand) && !isFlush(*Operand))
        Operand = createFlush(Operand, &I);
    if (IsFlushed(&I)) {
      Instruction *Flush = createFlush(&I, I.getNextNode());
      I.replaceUsesWithIf(Flush, [&](Use &U) { return U.getUser() != Flush; });
    }
  }
}

void dropRedundantFlushes(Function &F) {
  if (keepsDenormals(F))
    return;
  for (Instruction &I : make_early_inc_range(instructions(F))) {
    if (!isFlush(I) || !isFlushed(I, F))
      continue;
    Value *Input = I.getOperand(0);
    I.replaceUsesWithIf(Input, [&](Use &U) {
      auto &Reader = *cast<Instruction>(U.getUser());
      return isFlushing(*Input) ||
             (isFlushing(Reader) && !mayStillFold(Reader) &&
              !isa<Constant>(Input));
    });
    if (I.use_empty())
      I.eraseFromParent();
  }
}

} // namespace hone
