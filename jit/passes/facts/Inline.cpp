// Inlines the calls through which facts are worth carrying.
//
// Legality: LLVM's own inliner does it, after the pins have covered the callee.

#include "jit/passes/facts/Inline.h"
#include "jit/passes/Passes.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;

namespace hone {

/// Inlining stops when the kernel has this many IR instructions.
static constexpr unsigned InlineBudget = 6000;

SmallVector<CallBase *> callsOf(Function &F) {
  SmallVector<CallBase *> Calls;
  for (Instruction &I : instructions(F))
    if (auto *Call = dyn_cast<CallBase>(&I))
      if (Call->getCalledFunction() &&
          !Call->getCalledFunction()->isDeclaration())
        Calls.push_back(Call);
  return Calls;
}

PreservedAnalyses inlineCallees(KernelView &K) {
  SmallVector<CallBase *> Calls = callsOf(K.Kernel);
  unsigned Size = K.Kernel.getInstructionCount();
  for (size_t Next = 0; Next < Calls.size(); ++Next) {
    Function &Callee = *Calls[Next]->getCalledFunction();
    // The device library keeps printing, asserting and allocating out of line.
    bool IsService = Callee.getName().starts_with("__ockl_") ||
                     Callee.getName().starts_with("__assert");
    unsigned Grown = Size + Callee.getInstructionCount();
    if (IsService || !Callee.doesNotRecurse() || Grown > InlineBudget ||
        Callee.hasFnAttribute(Attribute::Cold))
      continue;
    InlineFunctionInfo Inlined;
    if (!InlineFunction(*Calls[Next], Inlined, /*MergeAttributes=*/true)
             .isSuccess())
      continue;
    Size = Grown;
    for (CallBase *Call : Inlined.InlinedCallSites)
      if (Call->getCalledFunction() &&
          !Call->getCalledFunction()->isDeclaration())
        Calls.push_back(Call);
  }
  return changedAnything(!Calls.empty());
}

} // namespace hone
