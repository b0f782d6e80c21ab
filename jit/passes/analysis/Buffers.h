// Which accesses to device memory cannot touch the same bytes, by the facts on
// where the launch's pointers lie.
//
// A pointer need not lie in the array that it is used for: programs pass
// `end`, `x - 1` and `x - firstRow`. So an access counts as one to the
// pointer's allocation only if its range proves that, or if the guard has found
// the pointer to be the first byte of its allocation and the end of no other.

#ifndef HONE_JIT_PASSES_ANALYSIS_BUFFERS_H
#define HONE_JIT_PASSES_ANALYSIS_BUFFERS_H

#include "jit/passes/analysis/LinearForm.h"
#include "llvm/ADT/MapVector.h"

namespace hone {

/// The accesses that stay in the allocation of one pointer argument, or that go
/// to one device variable.
struct Buffer {
  const FieldFact *Fact = nullptr; ///< Null for a variable.
  /// Those that can go to no other buffer.
  llvm::SmallVector<llvm::Instruction *> Accesses;
  bool IsWritten = false;
  bool StaysInRoom = true;

  bool isApartFrom(const Buffer &Other) const;
};

/// The kernel must not change while this is in use.
class Buffers {
public:
  explicit Buffers(KernelView &K);

  auto all() const { return llvm::make_second_range(ByOrigin); }

  /// Whether the kernel has a write that may go to any buffer, or may see what
  /// others write while it runs.
  bool mayAnythingChange() const { return AnythingMayChange; }

  /// Whether the loads, stores or atomics \p A and \p B share no byte, in any
  /// threads.
  bool areApart(const llvm::Instruction &A, const llvm::Instruction &B) const;

private:
  Buffer *bufferOf(const llvm::Value *Object);
  bool liesWithin(llvm::Instruction &Access, uint64_t Bytes);
  bool staysInAllocation(llvm::Instruction &I, llvm::Value &Address,
                         const FieldFact &Fact);
  void noteAccess(llvm::Instruction &I, llvm::Value &Address, bool Writes);
  void note(llvm::Instruction &I);

  KernelView &K;
  LinearForms Forms;
  /// By fact or variable.
  llvm::MapVector<const void *, Buffer> ByOrigin;
  llvm::DenseMap<const llvm::Instruction *, const Buffer *> Homes;
  bool AnythingMayChange = false;
};

} // namespace hone

#endif
