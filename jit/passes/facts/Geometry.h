// Tells a kernel the shape of its launch.

#ifndef HONE_JIT_PASSES_FACTS_GEOMETRY_H
#define HONE_JIT_PASSES_FACTS_GEOMETRY_H

#include "jit/passes/KernelView.h"
#include "llvm/IR/IRBuilder.h"

namespace hone {

/// Makes \p Launch the kernel's launch, and gives its ids and attributes those
/// bounds. This invalidates all analyses.
void applyGeometry(KernelView &K, LaunchShape Launch);

/// The first instruction of \p Kernel after its arrays, which are moved up.
llvm::Instruction *startOf(llvm::Function &Kernel);

/// The thread's number in its block. A wave has consecutive ones.
llvm::Value *createThreadNumber(llvm::IRBuilderBase &Builder,
                                const LaunchShape &Launch);

/// Ends the threads for which \p Works is false, right after it.
void endThreadsUnless(llvm::Instruction &Works);

} // namespace hone

#endif
