// Lets code run for threads that the source would have kept out of it.
//
// An access that must not happen for them goes through a masked pointer: an
// opaque call that stands for `Mask ? Pointer : a harmless place`. The access
// stays a plain load or store, so LLVM keeps optimizing it. lowerMasks removes
// the calls.

#ifndef HONE_JIT_PASSES_BRANCHES_MASK_H
#define HONE_JIT_PASSES_BRANCHES_MASK_H

#include "jit/passes/analysis/LinearForm.h"
#include "llvm/IR/IRBuilder.h"

namespace hone {

struct MaskedPointer {
  llvm::Value *Pointer;
  llvm::Value *Mask; ///< Null if there is none.

  static MaskedPointer of(llvm::Value *V);
};

/// Makes the load, store or atomic \p Access happen only if \p Mask is true.
void maskAccess(llvm::Instruction &Access, llvm::Value *Mask);

/// Computes \p Address before \p Place in a way that is right for any values of
/// its terms, where the source's way may rely on a condition not to wrap.
llvm::Value *spellAddress(const LinearAddress &Address,
                          llvm::Instruction *Place);

/// Removes what \p I claims of its operands under its old conditions.
void forgetConditions(llvm::Instruction &I);

/// How many bytes from \p Base on can be read without a fault.
uint64_t readableBytes(const llvm::Value &Base, const KernelView &K);

/// Whether \p Size bytes at \p Address can be read by every thread.
bool isReadable(const LinearAddress &Address, uint64_t Size, LinearForms &Forms,
                const KernelView &K);

} // namespace hone

#endif
