// Thread merging, or coarsening, lets one thread do the work of several
// neighbours, its sub-threads. This analysis tells how each value differs
// between them.

#ifndef HONE_JIT_PASSES_MERGE_SUBTHREADS_H
#define HONE_JIT_PASSES_MERGE_SUBTHREADS_H

#include "jit/passes/analysis/LinearForm.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/IR/Instructions.h"

namespace hone {

/// Which threads merge: Count neighbours in one dimension of the block.
struct MergePlan {
  unsigned Dimension, Count;

  /// The flat id of the merged thread, and the sub-thread, that an original \p
  /// Thread becomes.
  std::pair<unsigned, unsigned> placeOf(unsigned Thread,
                                        const KernelView &K) const {
    unsigned Step = Dimension ? K.launch().Block[0].Min : 1;
    return {Thread / (Step * Count) * Step + Thread % Step,
            Thread / Step % Count};
  }
};

struct Shape {
  bool Varies = false;
  /// Otherwise sub-thread j holds the value of sub-thread 0 plus j * Stride,
  /// modulo 2^width.
  int64_t Stride = 0;
  /// The low KnownBits bits of sub-thread 0's value are those of Low.
  unsigned KnownBits = 0;
  uint64_t Low = 0;

  static Shape varying() { return {true}; }
  bool isShared() const { return !Varies && !Stride; }
  bool operator==(const Shape &) const = default;
};

/// A branch that sub-threads may take differently, and the code that it guards.
struct Fork {
  llvm::BranchInst *Branch;
  llvm::BasicBlock *Join;
  /// For each successor, the blocks before Join; the successor is the first.
  std::array<llvm::SmallVector<llvm::BasicBlock *>, 2> Sides;
};

/// What it says holds for any sub-thread, even one that the source would not
/// run.
class SubThreads {
public:
  SubThreads(KernelView &K, LinearForms &Forms, MergePlan Plan);

  const MergePlan Plan;

  Shape shapeOf(const llvm::Value &V) const;

  /// The base of \p Pointer, and the shape of its distance from there.
  std::pair<llvm::Value *, Shape> offsetOf(llvm::Value &Pointer) const;

  /// The least n for which the sub-threads of \p S differ only in their low n
  /// bits. They then do not wrap, and lie in one aligned window of 2^n values.
  std::optional<unsigned> windowOf(const Shape &S) const;

  /// The forks, outer ones first; none if one of them is not an if or an
  /// if-else without barriers and shuffles, such as a loop that sub-threads
  /// leave at different times.
  std::optional<llvm::SmallVector<Fork>> forks() const;

private:
  Shape transfer(llvm::Instruction &I);
  Shape ofArithmetic(llvm::BinaryOperator &I, Shape A, Shape B);
  Shape ofChoice(llvm::ArrayRef<llvm::Value *> Choices) const;
  Shape ofComparison(const llvm::ICmpInst &I, Shape A, Shape B) const;
  Shape ofAddress(llvm::Value &Pointer);
  Shape extended(llvm::Value &V, bool IsSigned) const;

  KernelView &K;
  LinearForms &Forms;
  llvm::DenseMap<const llvm::Value *, Shape> Shapes;
  /// The reachable blocks, in reverse post-order.
  llvm::SmallVector<llvm::BasicBlock *> Order;
  /// The blocks after which sub-threads may part, and those where they meet
  /// again.
  llvm::SmallPtrSet<const llvm::BasicBlock *, 8> Parting, Meeting;
};

/// Stands for "true in any sub-thread" until the sub-threads are spelled out.
inline constexpr llvm::StringLiteral AnySubThread = "hone.any.";

} // namespace hone

#endif
