// A private array as a list of accesses, and the steps that build that list.
// Promote.cpp has their order.

#ifndef HONE_JIT_PASSES_ARRAYS_ARRAY_H
#define HONE_JIT_PASSES_ARRAYS_ARRAY_H

#include "jit/passes/arrays/Offset.h"
#include "llvm/IR/IntrinsicInst.h"

namespace hone {

struct ArrayAccess {
  llvm::Use *Address;
  Offset At;
  int64_t Size = 0; ///< In bytes, at most.
  bool Reads = false, Writes = false;
  /// A load or store that can be taken apart. Others only get a new address.
  bool IsPlain = false;
  /// Whether the lanes of a wave may use different offsets.
  bool IsPerLane = false;
  /// Whether At.Range is proved, and not just all that is valid.
  bool IsBounded = true;
  /// How often it runs, as far as trip counts tell.
  double Weight = 1;

  llvm::Instruction &instruction() const {
    return *llvm::cast<llvm::Instruction>(Address->getUser());
  }
  Interval bytes() const { return {At.Range.Low, At.Range.High + Size - 1}; }
};

struct PrivateArray {
  llvm::AllocaInst *Alloca;
  /// In bytes. This and the offsets are those of the shrunk array.
  int64_t Size = 0;
  /// Why it can be neither shrunk nor moved, if so.
  llvm::StringRef Obstacle;
  /// Whether a flat pointer to it goes where it cannot be followed.
  bool Escapes = false;
  /// Whether an access may fall outside the shrunk array, on bytes that hold
  /// nothing. The storage must tolerate such a load.
  bool Strays = false;
  std::vector<ArrayAccess> Accesses;
  /// Stores that no load sees, and loads that no store feeds.
  std::vector<llvm::Instruction *> Dead;
  std::vector<llvm::IntrinsicInst *> Markers; ///< Of its lifetime.

  bool isPlain() const {
    return llvm::all_of(Accesses, std::mem_fn(&ArrayAccess::IsPlain));
  }
  bool isPerLane() const {
    return llvm::any_of(Accesses, std::mem_fn(&ArrayAccess::IsPerLane));
  }
  /// The bytes that its accesses may read.
  Interval readBytes() const;
  /// The alignment that its accesses need.
  llvm::Align alignment() const;
};

// Array.cpp

llvm::SmallVector<llvm::AllocaInst *> allocasOf(llvm::Function &F);
/// The size of \p Alloca in bytes; 0 if that is no constant.
int64_t declaredBytes(const llvm::AllocaInst &Alloca);
/// A new alloca in the entry block.
llvm::AllocaInst *createAlloca(llvm::Function &F, llvm::Type *Ty,
                               llvm::MaybeAlign Alignment = {});
/// The uses of \p Alloca and of the element addresses and casts that derive
/// from it, apart from those that derive another.
llvm::SmallVector<llvm::Use *> finalUsesOf(llvm::AllocaInst &Alloca);
/// The pointer whose lifetime \p Marker starts or ends.
llvm::Value *markedPointerOf(llvm::Instruction &Marker);

// Accesses.cpp

/// Describes each alloca of the kernel. Changes no IR.
std::vector<PrivateArray> findArrays(KernelView &K);

// Vectors.cpp

/// Turns vectors with a variable index into allocas, which it returns.
llvm::SmallVector<llvm::AllocaInst *> demoteVectors(llvm::Function &Kernel);

// Pointers.cpp

/// Moves allocas to the entry block, and turns each phi, select and comparison
/// of pointers into them into one of integers. True if there was such a one.
bool simplifyPointers(KernelView &K);

// Transfers.cpp

/// Turns memset, memcpy and memmove into loads and stores where it can. If it
/// returns true, \p Arrays are out of date.
bool expandTransfers(llvm::ArrayRef<PrivateArray> Arrays);

// Shrink.cpp

/// Renumbers the bytes that matter to be adjacent. Changes no IR.
void shrink(PrivateArray &Array);

} // namespace hone

#endif
