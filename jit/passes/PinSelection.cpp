// Instruction selection can change results too, depending on what it happens to
// see of an operand. Empty assembly keeps it from seeing that, in the original
// and in variants alike.

#include "jit/passes/Opaque.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/KnownBits.h"

using namespace llvm;

namespace hone {
namespace {

/// The back end may select one instruction for a product and its conversion to
/// half, which rounds once instead of twice and turns -0 into 0. Whether it
/// does depends on how the code around was vectorized.
void separateHalfConversions(Function &F) {
  for (Instruction &I : instructions(F)) {
    if (!isa<FPTruncInst>(I) || !I.getType()->getScalarType()->isHalfTy() ||
        !I.getOperand(0)->getType()->getScalarType()->isFloatTy() ||
        isa<Constant, LoadInst>(I.getOperand(0)))
      continue;
    IRBuilder<> Builder(&I);
    I.setOperand(0, behindAssembly(Builder, I.getOperand(0)));
  }
}

/// LLVM 19 counts sign bits to see whether a division is small, and so takes a
/// negative number in an unsigned division for a small one.
void protectUnsignedDivisions(Function &F) {
  for (Instruction &I : instructions(F)) {
    if ((I.getOpcode() != Instruction::UDiv &&
         I.getOpcode() != Instruction::URem) ||
        isa<Constant>(I.getOperand(1)) ||
        I.getType()->getScalarSizeInBits() > 64)
      continue;
    const DataLayout &Layout = F.getDataLayout();
    if (any_of(I.operand_values(),
               [&](Value *V) { return ComputeNumSignBits(V, Layout) == 1; }))
      continue;
    IRBuilder<> Builder(&I);
    for (Use &Operand : I.operands())
      if (!isKnownNonNegative(Operand, SimplifyQuery(Layout))) {
        Operand = behindAssembly(Builder, Operand);
      }
  }
}

/// For a wide product that the back end would do as a 24-bit one whose factors
/// may lose their masks: whether it reads them as signed.
std::optional<bool> riskyShortProduct(const Instruction &I) {
  constexpr unsigned ShortBits = 24;
  if (I.getOpcode() != Instruction::Mul ||
      I.getType()->getScalarSizeInBits() <= 32)
    return std::nullopt;
  unsigned Unsigned = 0, Signed = 0;
  for (const Value *Factor : I.operand_values()) {
    Unsigned = std::max(
        Unsigned,
        computeKnownBits(Factor, I.getDataLayout()).countMaxActiveBits());
    Signed =
        std::max(Signed, ComputeMaxSignificantBits(Factor, I.getDataLayout()));
  }
  if (Unsigned < ShortBits || (Unsigned > ShortBits && Signed > ShortBits))
    return std::nullopt;
  return Unsigned > ShortBits;
}

/// LLVM 19 drops the masks from `u64(a & 0xffffff) * (b & 0xffffff) + c`, since
/// a 24-bit multiply ignores the top bytes, and then selects a 32-bit
/// multiply-add, which does not.
void protectShortProducts(Function &F) {
  for (Instruction &I : instructions(F))
    if (std::optional<bool> IsSigned = riskyShortProduct(I)) {
      IRBuilder<> Builder(&I);
      Value *Low = Builder.CreateTrunc(I.getOperand(0),
                                       I.getType()->getWithNewBitWidth(32));
      I.setOperand(0, Builder.CreateIntCast(behindAssembly(Builder, Low),
                                            I.getType(), *IsSigned));
    }
}

/// LLVM 19 sinks a load into the block that uses it even past a barrier, unless
/// something that stores lies between. To the back end, this assembly does.
void holdLoadsAtFences(Function &F) {
  for (Instruction &I : instructions(F)) {
    if (!isa<FenceInst>(I) ||
        cast<FenceInst>(I).getOrdering() == AtomicOrdering::Acquire)
      continue;
    IRBuilder<> Builder(&I);
    CallInst *Hold = Builder.CreateCall(
        InlineAsm::get(FunctionType::get(Builder.getVoidTy(), false), "",
                       "~{memory}", /*hasSideEffects=*/true));
    Hold->setOnlyAccessesInaccessibleMemory();
    Hold->setDoesNotThrow();
  }
}

} // namespace

void pinSelection(Module &M) {
  for (Function &F : M) {
    if (!allowsAnyRounding(F))
      separateHalfConversions(F);
    protectUnsignedDivisions(F);
    protectShortProducts(F);
    holdLoadsAtFences(F);
  }
}

} // namespace hone
