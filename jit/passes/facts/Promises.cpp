// The snapshot promises that some things never happen, because C++ leaves them
// undefined. Programs do them all the same, and the device has an answer: a
// signed hash wraps, abs(INT_MIN) is INT_MIN, and a false assumption is
// ignored. With the facts, LLVM would see that a promise is broken and change
// that answer. So the promises are dropped; LLVM infers again those that hold.
//
// Legality: dropping a promise only makes the IR say less. Sums that lead to
// nothing but addresses keep theirs, since the original's code generator splits
// those sums too.

#include "jit/passes/Passes.h"
#include "jit/passes/analysis/Ids.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Operator.h"

using namespace llvm;

namespace hone {

/// The arithmetic that leads to nothing but addresses. The original's code
/// generator splits those sums too, and so relies on them not to wrap.
static DenseSet<const Value *> findIndexArithmetic(Function &F) {
  auto IsArithmetic = [](const Value *V) {
    return isa<OverflowingBinaryOperator, PossiblyDisjointInst, SExtInst,
               ZExtInst, PHINode, SelectInst>(V) &&
           V->getType()->isIntegerTy();
  };
  DenseSet<const Value *> Indices;
  SmallVector<const Instruction *> Others;
  for (const Instruction &I : instructions(F))
    if (IsArithmetic(&I))
      Indices.insert(&I);
    else if (!isa<GetElementPtrInst>(I))
      Others.push_back(&I);
  while (!Others.empty())
    for (const Value *Operand : Others.pop_back_val()->operand_values())
      if (Indices.erase(Operand))
        Others.push_back(cast<Instruction>(Operand));
  return Indices;
}

static void dropPromisesOf(Function &F) {
  DenseSet<const Value *> Indices = findIndexArithmetic(F);
  for (Instruction &I : make_early_inc_range(instructions(F))) {
    if (isa<AssumeInst>(I))
      I.eraseFromParent();
    else if (intrinsicOf(I) == Intrinsic::abs)
      I.setOperand(1, ConstantInt::getFalse(I.getContext()));
    else if (I.getType()->isIntOrIntVectorTy() && !Indices.contains(&I))
      I.dropPoisonGeneratingFlags();
  }
  // A null base with a whole address as its offset is valid on the device.
  F.addFnAttr(Attribute::NullPointerIsValid);
}

PreservedAnalyses dropPromises(KernelView &K) {
  for_each(*K.Kernel.getParent(), dropPromisesOf);
  return keptBranches(true);
}

} // namespace hone
