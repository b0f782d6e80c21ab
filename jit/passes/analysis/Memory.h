// Questions about pointers that several passes ask.

#ifndef HONE_JIT_PASSES_ANALYSIS_MEMORY_H
#define HONE_JIT_PASSES_ANALYSIS_MEMORY_H

#include "jit/passes/KernelView.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/AMDGPUAddrSpace.h"

namespace hone {

/// The static variables in LDS, and the declarations of its dynamic part.
inline auto ldsVariablesOf(llvm::Module &M) {
  return llvm::make_filter_range(
      M.globals(), [](llvm::GlobalVariable &Variable) {
        return Variable.getAddressSpace() == llvm::AMDGPUAS::LOCAL_ADDRESS;
      });
}

llvm::GlobalVariable *createLdsVariable(llvm::Module &M, uint64_t Bytes,
                                        llvm::Align Alignment,
                                        llvm::StringRef Name);

/// At least the bytes that the static variables in LDS take.
uint32_t staticLdsBytes(llvm::Module &M);

/// The operand of a load, store or atomic that holds its address, or null.
llvm::Use *addressOf(llvm::Instruction &I);

/// Whether \p I is a load or store that is neither atomic nor volatile.
bool isPlainAccess(const llvm::Instruction &I);

/// Whether nothing writes what the load \p I reads while the kernel runs.
bool isInvariant(const llvm::Instruction &I);

/// Whether the order of such atomics leaves no trace.
bool commutes(const llvm::AtomicRMWInst &Update);
/// The same for two instructions, which need not be atomics.
bool commuteWithEachOther(const llvm::Instruction &A,
                          const llvm::Instruction &B);

/// The bytes that the load, store or atomic \p I touches.
uint64_t sizeOfAccess(llvm::Instruction &I);

/// The allocas, variables, arguments and opaque pointers that \p Pointer may be
/// derived from.
llvm::SmallVector<const llvm::Value *, 2> objectsOf(const llvm::Value *Pointer);

/// Whether \p Pointer certainly points to memory of this thread alone.
bool isPrivate(const llvm::Value *Pointer);

/// One getelementptr: its base, plus a constant, plus scaled signed indices.
struct AddressStep {
  llvm::Value *Base;
  int64_t Constant;
  llvm::SmallVector<std::pair<llvm::Value *, int64_t>, 2> Indices;
};

/// None unless \p Pointer is one whose numbers fit 64 bits.
std::optional<AddressStep> stepTo(llvm::Value &Pointer,
                                  const llvm::DataLayout &Layout);

/// A pointer as a base and a constant distance in bytes.
std::pair<const llvm::Value *, int64_t>
baseAndOffset(const llvm::Value *Pointer, const KernelView &K);

/// Where in the argument segment \p V comes from, if it is a plain argument or
/// a load from a known place in a struct argument or a constant.
std::optional<uint32_t> argumentOffsetOf(const llvm::Value &V,
                                         const KernelView &K);

/// What the launch tells of such a \p V; null if nothing.
const FieldFact *factOf(const llvm::Value &V, const KernelView &K);

} // namespace hone

#endif
