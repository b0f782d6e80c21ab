// Code that takes a linear id apart often writes `id - row * width` for a
// remainder. LLVM knows no range of that difference, so the next division must
// handle a sign, and merged threads seem to disagree on their bounds checks.
//
// Legality: `x - x / c * c` is `x % c` for every x, if c is above 1.

#include "jit/passes/Passes.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace hone {

/// The division whose remainder \p Sum is, or null. InstCombine has made
/// `x + x / c * -c` of it.
static BinaryOperator *divisionBehind(Instruction &Sum) {
  BinaryOperator *Division = nullptr;
  Value *Dividend = nullptr;
  const APInt *Factor = nullptr, *Divisor = nullptr;
  for (unsigned Side = 0; Sum.getOpcode() == Instruction::Add && Side < 2;
       ++Side)
    if (match(Sum.getOperand(Side),
              m_Mul(m_BinOp(Division), m_APInt(Factor))) &&
        match(Division, m_IDiv(m_Value(Dividend), m_APInt(Divisor))) &&
        Dividend == Sum.getOperand(1 - Side) && Divisor->sgt(1) &&
        *Factor == -*Divisor)
      return Division;
  return nullptr;
}

PreservedAnalyses findRemainders(KernelView &K) {
  bool Changed = false;
  for (Instruction &I : make_early_inc_range(instructions(K.Kernel)))
    if (BinaryOperator *Division = divisionBehind(I)) {
      I.replaceAllUsesWith(IRBuilder<>(&I).CreateBinOp(
          Division->getOpcode() == Instruction::SDiv ? Instruction::SRem
                                                     : Instruction::URem,
          Division->getOperand(0), Division->getOperand(1)));
      I.eraseFromParent();
      Changed = true;
    }
  return keptBranches(Changed);
}

} // namespace hone
