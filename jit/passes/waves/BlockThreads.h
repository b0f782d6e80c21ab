// With the block's shape known, whatever a kernel computes from thread ids
// alone can be worked out for every thread: who enters `if (threadIdx.x < 32)`,
// and which lane a shuffle reads.

#ifndef HONE_JIT_PASSES_WAVES_BLOCKTHREADS_H
#define HONE_JIT_PASSES_WAVES_BLOCKTHREADS_H

#include "jit/passes/KernelView.h"
#include "jit/passes/analysis/Evaluator.h"
#include "llvm/ADT/BitVector.h"
#include "llvm/IR/Constants.h"

namespace hone {

/// Threads of a block, by flat id.
using ThreadSet = llvm::BitVector;

/// If the block's shape is not known, this describes the lanes of any one wave.
/// The kernel must not change while it is in use.
class BlockThreads {
public:
  explicit BlockThreads(KernelView &K);

  unsigned size() const { return Threads.size(); }

  /// Null if \p V depends on more than the thread's ids.
  llvm::ConstantInt *valueOf(llvm::Value &V, unsigned Thread);

  /// Those of \p Among for which \p Condition may be \p Outcome.
  ThreadSet where(llvm::Value &Condition, bool Outcome, ThreadSet Among,
                  unsigned Depth = 0);

  /// The threads that may run \p Block.
  const ThreadSet &running(const llvm::BasicBlock &Block);

private:
  void followBranches();

  KernelView &K;
  std::vector<Evaluator> Threads;
  llvm::DenseMap<const llvm::BasicBlock *, ThreadSet> Running;
};

/// Whether \p V is a thread's position in its wave.
bool isLaneId(llvm::Value &V, const KernelView &K);

} // namespace hone

#endif
