// Hashes and random number generators overflow signed integers, and on the
// device they wrap. Once a factor's sign is known, LLVM would conclude from
// `nsw` that the product has it too, and change the result. Only addresses and
// loop counters keep the flag; LLVM infers it again wherever it is true.

#include "jit/passes/Passes.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Operator.h"

using namespace llvm;

namespace hone {

void allowOverflow(Job &J) {
  SetVector<Value *> Indices;
  for (Instruction &I : instructions(J.Kernel))
    if (auto *Step = dyn_cast<GetElementPtrInst>(&I))
      Indices.insert(Step->idx_begin(), Step->idx_end());
  for (Loop *L : J.get<LoopAnalysis>().getLoopsInPreorder())
    if (ICmpInst *Test = L->getLatchCmpInst())
      Indices.insert(Test->op_begin(), Test->op_end());
  for (size_t Next = 0; Next < Indices.size(); ++Next)
    if (auto *I = dyn_cast<Instruction>(Indices[Next]);
        I &&
        isa<OverflowingBinaryOperator, SExtInst, ZExtInst, PHINode, SelectInst>(
            I))
      Indices.insert(I->op_begin(), I->op_end());

  for (Instruction &I : instructions(J.Kernel))
    if (isa<OverflowingBinaryOperator>(I) && !Indices.contains(&I))
      I.setHasNoSignedWrap(false);
  J.forgetAnalyses();
}

} // namespace hone
