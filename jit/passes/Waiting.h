// Whether a block can notice the work of others while it runs.

#ifndef HONE_JIT_PASSES_WAITING_H
#define HONE_JIT_PASSES_WAITING_H

#include "llvm/IR/Function.h"

namespace hone {

/// Whether \p I could let a thread see what another block, another kernel or
/// the host writes meanwhile.
bool listensOutside(llvm::Instruction &I);

/// Whether a block of \p Kernel may wait for another. The launch then deadlocks
/// if fewer of its blocks are resident at once than the program counted on. The
/// module must hold no functions but those that the kernel reaches.
bool mayWaitForOtherBlocks(llvm::Function &Kernel);

} // namespace hone

#endif
