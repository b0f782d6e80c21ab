// The steps of pins/Pins.h that a variant goes through, as passes.

#include "jit/passes/Passes.h"
#include "jit/passes/pins/Opaque.h"
#include "jit/passes/pins/Pins.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace hone {

// Inlining folds too, so callees are covered as well.
PreservedAnalyses hideOperandsOfKernel(KernelView &K) {
  for_each(*K.Kernel.getParent(), hidePartialOperands);
  return keptBranches(true);
}

PreservedAnalyses dropKernelPromises(KernelView &K) {
  for (Function &F : *K.Kernel.getParent()) {
    dropPromises(F, KeepPromises::OfPureIndices);
    // A null base with a whole address as its offset is valid on the device.
    F.addFnAttr(Attribute::NullPointerIsValid);
  }
  return keptBranches(true);
}

PreservedAnalyses revealHarmless(KernelView &K) {
  return keptBranches(revealHarmlessOperands(K.Kernel));
}

PreservedAnalyses guardVectorizer(KernelView &K) {
  avoidVectorizerFaults(K.Kernel);
  return keptBranches(true);
}

PreservedAnalyses revealAll(KernelView &K) {
  revealOperands(*K.Kernel.getParent());
  return changedAnything(true);
}

PreservedAnalyses pinAllDivisions(KernelView &K) {
  for (Function &F : *K.Kernel.getParent())
    pinDivisions(F, Expand::All);
  return changedAnything(true);
}

PreservedAnalyses pinAllSelection(KernelView &K) {
  for (Function &F : *K.Kernel.getParent())
    pinSelection(F, K.analyses());
  return changedAnything(true);
}

} // namespace hone
