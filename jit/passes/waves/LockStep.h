// Keeps the order in which the lanes of a wave access memory.

#ifndef HONE_JIT_PASSES_WAVES_LOCKSTEP_H
#define HONE_JIT_PASSES_WAVES_LOCKSTEP_H

#include "jit/passes/Job.h"
#include "llvm/IR/ValueMap.h"

namespace hone {

/// A number for each access. Those with equal ones differ by just a constant.
using AddressGroups = llvm::ValueMap<const llvm::Value *, size_t>;

/// Must see the kernel before any fact does.
void groupAddresses(Job &J, AddressGroups &Groups);

/// Must see the kernel with its facts, before any pass has moved an access or
/// changed a branch. Fails if the original's order cannot be told.
llvm::Error keepLockStep(Job &J, const AddressGroups &Original);

/// Puts a fence between any accesses at which two lanes may meet, for lanes
/// that are about to become one thread.
void orderAccesses(Job &J);

/// Whether \p I makes the lanes of a wave meet, for keepLockStep or the
/// program.
bool isWaveBarrier(const llvm::Instruction &I);

} // namespace hone

#endif
