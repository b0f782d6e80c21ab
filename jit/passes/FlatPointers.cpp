// Prepares specialized IR for the code generator. That already widens odd
// integers, promotes small floats and splits vectors; this covers what it does
// too late. PinSelection.cpp covers what it does wrongly.

#include "jit/passes/Memory.h"
#include "jit/passes/Passes.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Support/AMDGPUAddrSpace.h"

using namespace llvm;

namespace hone {

// A pointer that sat in a private array until it was unrolled is still flat.
// The back end would find its address space, but only after formAddresses.
void resolveFlatPointers(Job &J) {
  if (any_of(instructions(J.Kernel), [](Instruction &I) {
        Use *Address = addressOf(I);
        return Address && (*Address)->getType()->getPointerAddressSpace() ==
                              AMDGPUAS::FLAT_ADDRESS;
      }))
    J.runLlvm("infer-address-spaces");
}

} // namespace hone
