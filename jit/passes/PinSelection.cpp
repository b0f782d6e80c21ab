// Instruction selection can change results too, depending on what it happens to
// see of an operand. Empty assembly keeps it from seeing that, in the original
// and in variants alike.

#include "jit/passes/Opaque.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace hone {
namespace {

/// The back end may select one instruction for a product and its conversion to
/// half, which rounds once instead of twice and turns -0 into 0. Whether it
/// does depends on how the code around was vectorized.
bool separateHalfConversions(Function &F) {
  bool Changed = false;
  for (Instruction &I : instructions(F)) {
    if (!isa<FPTruncInst>(I) || !I.getType()->getScalarType()->isHalfTy() ||
        !I.getOperand(0)->getType()->getScalarType()->isFloatTy() ||
        isa<Constant, LoadInst>(I.getOperand(0)))
      continue;
    IRBuilder<> Builder(&I);
    I.setOperand(0, behindAssembly(Builder, I.getOperand(0)));
    Changed = true;
  }
  return Changed;
}

/// LLVM 19 counts sign bits to see whether a division is small, and so takes a
/// negative number in an unsigned division for a small one.
bool protectUnsignedDivisions(Function &F) {
  bool Changed = false;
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
        Changed = true;
      }
  }
  return Changed;
}

} // namespace

bool pinSelection(Module &M) {
  bool Changed = false;
  for (Function &F : M) {
    Changed |= !allowsAnyRounding(F) && separateHalfConversions(F);
    Changed |= protectUnsignedDivisions(F);
  }
  return Changed;
}

} // namespace hone
