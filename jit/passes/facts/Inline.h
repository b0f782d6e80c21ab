// The calls that lead from a kernel to more of its module.

#ifndef HONE_JIT_PASSES_FACTS_INLINE_H
#define HONE_JIT_PASSES_FACTS_INLINE_H

#include "llvm/IR/InstrTypes.h"

namespace hone {

/// The calls in \p F of functions that have a body.
llvm::SmallVector<llvm::CallBase *> callsOf(llvm::Function &F);

} // namespace hone

#endif
