// The arithmetic that the device can do on two numbers at once.

#ifndef HONE_JIT_PASSES_FLOATS_PACKED_H
#define HONE_JIT_PASSES_FLOATS_PACKED_H

#include "jit/passes/KernelView.h"
#include "llvm/IR/IRBuilder.h"

namespace hone {

/// Whether the device does two of \p I in one instruction.
bool isPackable(const llvm::Instruction &I, const KernelView &K);

/// The numbers that such an \p I works on.
llvm::SmallVector<llvm::Value *, 3> packedOperandsOf(llvm::Instruction &I);

llvm::Value *createPair(llvm::IRBuilderBase &Builder, llvm::Value *Low,
                        llvm::Value *High);

/// Does what \p I does, on \p Pairs.
llvm::Value *createPacked(llvm::IRBuilderBase &Builder, llvm::Instruction &I,
                          llvm::ArrayRef<llvm::Value *> Pairs);

} // namespace hone

#endif
