// The process's fused kernels, and the footprints that they are planned from.
// Nodes that repeat, as the layers of a model do, share both.

#ifndef HONE_RUNTIME_HIP_GRAPHS_FUSEDKERNELS_H
#define HONE_RUNTIME_HIP_GRAPHS_FUSEDKERNELS_H

#include "runtime/core/fusion/Planner.h"
#include "runtime/hip/graphs/NodeWork.h"
#include "llvm/ADT/BitVector.h"

namespace hone {

/// The compiler's answer about one kernel with one geometry and some values, or
/// about one transfer.
struct FootprintRequest {
  enum class Progress : uint8_t { Asked, Compiling, Answered };

  bool isAnswered() const { return State == Progress::Answered; }

  /// The kernel, or one that the transfer is built like.
  std::shared_ptr<Kernel> Target;
  std::optional<TransferKernel> Transfer;
  Specialization Spec;
  std::atomic<Progress> State = Progress::Asked;
  /// Once it is answered, null if the launch cannot be fused.
  const Footprint *Found = nullptr;
};

/// Thread-safe.
class FusedKernels {
public:
  using Request = std::shared_ptr<const FootprintRequest>;
  /// A launch of a sequence.
  struct Part {
    const NodeWork *Work;
    Request Does;
  };

  explicit FusedKernels(Runtime &Hone) : Hone(Hone) {}

  /// Folds the values that matter, but for the fields in \p Varying. A transfer
  /// is built like \p Example. Null if there are too many footprints.
  Request footprintOf(const NodeWork &Work, const llvm::BitVector &Varying,
                      const std::shared_ptr<Kernel> &Example);
  /// Waits for the answer. Unless \p EvenForCompile, that is only for one from
  /// the cache.
  void await(const FootprintRequest &Asked, bool EvenForCompile);

  /// The one launch that does the work of \p Group, which is of \p Sequence.
  /// Null if there are too many fused kernels.
  NodeWork::Shared fuse(const PlannedGroup &Group,
                        llvm::ArrayRef<Part> Sequence);

  /// Drops all that has to do with \p Gone, and returns its last reports.
  std::vector<KernelReport>
  forget(llvm::ArrayRef<std::shared_ptr<Kernel>> Gone);
  /// Each fused kernel as a variant of each of its parts.
  std::vector<KernelReport> reports() const;

private:
  using Key = std::vector<uint64_t>;
  struct Fused {
    std::shared_ptr<Kernel> Whole;
    /// Their addresses are in the key.
    std::vector<Request> Footprints;
  };

  void fetch(const std::shared_ptr<FootprintRequest> &Asked);
  void advance(FootprintRequest &Asked, FootprintRequest::Progress To);

  Runtime &Hone;
  mutable std::mutex Lock;
  std::condition_variable Changed;
  std::map<std::shared_ptr<Kernel>, std::map<Key, Request>> Footprints;
  std::map<Key, Fused> Kernels;
};

} // namespace hone

#endif
