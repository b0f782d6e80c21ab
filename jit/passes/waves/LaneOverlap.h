// Proves that no two lanes of a wave touch the same byte of an object, because
// each keeps to a row or a column of its own.

#ifndef HONE_JIT_PASSES_WAVES_LANEOVERLAP_H
#define HONE_JIT_PASSES_WAVES_LANEOVERLAP_H

#include "jit/passes/LinearForm.h"
#include "jit/passes/waves/BlockThreads.h"

namespace hone {

/// The kernel must not change while this is in use.
class LaneOverlap {
public:
  explicit LaneOverlap(Job &J) : J(J), Forms(J), Threads(J) {}

  /// \p Accesses must be all loads and stores that may reach \p Object.
  bool keepApart(const llvm::Value &Object,
                 llvm::ArrayRef<llvm::Instruction *> Accesses);

private:
  /// Where one thread's accesses lie, from a start that its ids give.
  struct Footprint {
    std::vector<Term> OfThread;
    /// Each access starts a multiple of Period from Sample.
    int64_t Sample = 0, Period = 0;
    int64_t Low = INT64_MAX, End = INT64_MIN;
    int64_t Size = 0; ///< Of the widest access.
  };

  std::optional<Footprint>
  footprintOf(const llvm::Value &Object,
              llvm::ArrayRef<llvm::Instruction *> Accesses);

  Job &J;
  LinearForms Forms;
  BlockThreads Threads;
};

} // namespace hone

#endif
