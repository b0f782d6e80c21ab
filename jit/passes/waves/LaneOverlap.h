// Proves that two lanes of a wave do not touch the same byte, because each
// keeps to a row or a column of its own.

#ifndef HONE_JIT_PASSES_WAVES_LANEOVERLAP_H
#define HONE_JIT_PASSES_WAVES_LANEOVERLAP_H

#include "jit/passes/analysis/LinearForm.h"
#include "jit/passes/waves/BlockThreads.h"
#include <map>

namespace hone {

/// The accesses are loads, stores or atomics. The kernel's instructions and
/// blocks must not change while this is in use, but for new fences.
class LaneOverlap {
public:
  explicit LaneOverlap(KernelView &K) : K(K), Forms(K), Threads(K) {}

  /// Whether two lanes that run \p Access together may touch the same byte.
  bool mayCollide(llvm::Instruction &Access);

  /// Whether \p A in one lane and \p B in another may ever touch the same byte.
  bool mayMeet(llvm::Instruction &A, llvm::Instruction &B);

  /// Whether \p A in one lane and \p B in another, on one trip of their loops,
  /// may start less than \p Bytes apart, other than at one address.
  bool mayComeClose(llvm::Instruction &A, llvm::Instruction &B, int64_t Bytes);

  /// Whether the addresses of \p A and \p B differ by just a constant in each
  /// thread, and by which.
  std::optional<int64_t> distance(llvm::Instruction &A, llvm::Instruction &B);

  BlockThreads &threads() { return Threads; }

private:
  /// An address, with its terms sorted by what they depend on.
  struct Footprint {
    llvm::Value *Base = nullptr; ///< Null if lanes may have different ones.
    std::vector<Term> OfIds;     ///< Known for each thread.
    std::vector<Term> Common;    ///< The same in all lanes.
    int64_t Constant = 0, Size = 0;
    /// All other terms add up to a multiple of Period, from Low to High.
    int64_t Period = 0, Low = 0, High = 0;
    /// A number for OfIds and the threads that may make the access.
    unsigned Pattern = 0;
  };
  /// Whether a footprint covers one execution of its access, or all.
  enum class Span : bool { Once, Always };
  class Builder;

  const Footprint &footprintOf(llvm::Instruction &Access, Span Time);
  llvm::ArrayRef<int64_t> gapsBetween(unsigned First, unsigned Second);
  bool mayDifferBy(Footprint A, const Footprint &B, int64_t Least,
                   int64_t Most);
  bool mayOverlap(const Footprint &A, const Footprint &B);

  KernelView &K;
  LinearForms Forms;
  BlockThreads Threads;
  std::map<std::pair<llvm::Instruction *, Span>, Footprint> Footprints;
  std::vector<std::pair<std::vector<Term>, ThreadSet>> Patterns;
  std::map<std::pair<unsigned, unsigned>, std::vector<int64_t>> Gaps;
};

} // namespace hone

#endif
