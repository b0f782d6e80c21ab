// Runs a kernel's integer and address arithmetic for some threads, to see where
// they go. Data is made up, so this may guide a choice but proves nothing.

#ifndef HONE_JIT_PASSES_COST_THREADSAMPLE_H
#define HONE_JIT_PASSES_COST_THREADSAMPLE_H

#include "jit/passes/KernelView.h"
#include "llvm/ADT/BitVector.h"
#include <unordered_map>

namespace llvm {
class Loop;
} // namespace llvm

namespace hone {

/// The coordinates of element \p Index of a box, in which x varies fastest.
template <typename N> std::array<N, 3> coordinatesOf(N Index, Dim3 Box) {
  return {Index % Box[0], Index / Box[0] % Box[1], Index / Box[0] / Box[1]};
}

/// The ids that one thread sees.
struct ThreadPlace {
  Dim3 Block, Thread;
  bool Works = true;
};

/// The kernel must not change while this is in use.
class ThreadSample {
public:
  /// One value in each thread.
  struct Column {
    std::vector<uint64_t> Values;
    /// Whether it follows from something that was made up.
    bool IsData = false;
  };

  /// The threads on the first trip of every loop.
  ThreadSample(KernelView &K, llvm::ArrayRef<ThreadPlace> Threads)
      : K(K), Threads(Threads) {}
  /// The threads of \p Before, one trip of \p Stepped later.
  ThreadSample(ThreadSample &Before, const llvm::Loop &Stepped)
      : K(Before.K), Threads(Before.Threads), Before(&Before),
        Stepped(&Stepped) {}

  /// Pointers into different arrays differ in the bits from this one up.
  static constexpr unsigned ArrayBit = 40;

  const Column &valuesOf(llvm::Value &V, unsigned Depth = 0);
  /// The threads that reach \p Block. They take both ways at a test of data.
  const llvm::BitVector &running(const llvm::BasicBlock &Block);
  /// The mean trips of \p L, if a counter that is not data ends it.
  std::optional<double> tripsOf(const llvm::Loop &L);

private:
  Column compute(llvm::Value &V, unsigned Depth);
  Column ofPhi(llvm::PHINode &Phi, unsigned Depth);
  Column ofAddress(llvm::Value &Pointer, unsigned Depth);
  std::optional<Column> ofInput(llvm::Value &V);
  Column madeUp(llvm::Value &V, unsigned Depth);
  Column same(uint64_t Value, bool IsData = false) const;

  KernelView &K;
  llvm::ArrayRef<ThreadPlace> Threads;
  ThreadSample *Before = nullptr;
  const llvm::Loop *Stepped = nullptr;
  std::unordered_map<const llvm::Value *, Column> Columns;
  std::unordered_map<const llvm::BasicBlock *, llvm::BitVector> Running;
  llvm::DenseMap<const llvm::Value *, uint64_t> Variables;
};

} // namespace hone

#endif
