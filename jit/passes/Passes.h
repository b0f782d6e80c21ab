// Declares the function of each pass in Passes.def.

#ifndef HONE_JIT_PASSES_PASSES_H
#define HONE_JIT_PASSES_PASSES_H

#include "jit/passes/KernelView.h"

namespace hone {

#define HONE_PASS(NAME, FUNCTION, STAGE, NEED)                                 \
  llvm::PreservedAnalyses FUNCTION(KernelView &K);
#include "jit/passes/Passes.def"

} // namespace hone

#endif
