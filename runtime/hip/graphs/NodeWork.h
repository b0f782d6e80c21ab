// What one node of a graph does, as far as Hone can read it.

#ifndef HONE_RUNTIME_HIP_GRAPHS_NODEWORK_H
#define HONE_RUNTIME_HIP_GRAPHS_NODEWORK_H

#include "runtime/hip/graphs/NodeNotes.h"
#include "runtime/hip/launch/Kernel.h"

namespace hone {

/// It never changes once it is shared. An update of the node makes a new one.
struct NodeWork {
  using Shared = std::shared_ptr<const NodeWork>;

  NodeWork() = default;
  NodeWork(const NodeWork &) = delete;

  /// These give null if they cannot read the node. \p Before is what it did
  /// until now, if anything.
  static Shared ofKernel(Runtime &Hone, hipGraphNode_t Node,
                         const NodeWork *Before);
  static Shared ofFill(Runtime &Hone, hipGraphNode_t Node);
  static Shared ofCopy(Runtime &Hone, std::optional<LinearCopy> Copy);
  /// A launch of a fused kernel.
  static Shared ofFusion(std::shared_ptr<Kernel> Target,
                         std::vector<char> Arguments);

  bool isKernel() const { return Original.Handle; }
  /// False where that cannot be told.
  bool isSameAs(const NodeWork &Other) const;
  /// Whether a launch on a stream does all that the node does.
  bool canRunAlone() const {
    return Transfer || (Target && !HasSecret && !Original.Obstacle);
  }
  /// A guess at a kernel's time, relative to that of others.
  double weight() const;

  /// Null unless it is a kernel that Hone knows.
  std::shared_ptr<Kernel> Target;
  /// If it is not eligible, the arguments belong to the node that was read.
  Launch Original;
  bool IsEligible = false; ///< For variants.
  bool HasSecret = false;  ///< See NodeNotes.

  std::optional<LinearCopy> Copy;
  std::optional<hipMemsetParams> Fill;
  /// The same as a kernel, if all its bytes are on the device.
  std::optional<TransferKernel> Transfer;

  /// Those of an eligible kernel, or of the transfer.
  std::vector<char> Arguments;

private:
  void ownArguments(std::vector<char> Bytes);
  void setTransfer(Runtime &Hone, TransferKernel What, uint64_t To,
                   uint64_t From, uint64_t Bytes);

  std::vector<void *> Pointers; ///< Into Arguments.
};

} // namespace hone

#endif
