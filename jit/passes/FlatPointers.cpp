// Gives flat accesses their address space, which the back end does too late.
//
// Legality: LLVM changes an access only if all values of its pointer are in one
// address space.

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
