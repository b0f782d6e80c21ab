// What HIP does not tell about the nodes of a template, noted as they are made.

#ifndef HONE_RUNTIME_HIP_GRAPHS_NODENOTES_H
#define HONE_RUNTIME_HIP_GRAPHS_NODENOTES_H

#include "runtime/hip/launch/Launch.h"
#include "llvm/ADT/DenseMap.h"

namespace hone {

/// A copy of consecutive bytes, of which hipGraphMemcpyNodeGetParams knows
/// nothing.
struct LinearCopy {
  void *To;
  const void *From;
  size_t Bytes;
  hipMemcpyKind Kind;

  bool operator==(const LinearCopy &) const = default;
};

/// Thread-safe.
class NodeNotes {
public:
  void addCopy(hipGraphNode_t Node, LinearCopy Copy);
  std::optional<LinearCopy> copyOf(hipGraphNode_t Node) const;
  /// These come before HIP changes or frees a node, since the next one may get
  /// its address. They include child graphs.
  void forget(hipGraphNode_t Node);
  void forget(hipGraph_t Graph);
  void forgetCopies();

  /// A captured launch keeps its events, its being cooperative and its partial
  /// blocks where they cannot be read. A clone does too, so this counts for all
  /// nodes of the kernel.
  void addCapture(const Kernel &Target, const Launch &Call);
  /// None if no node of \p Target has such a secret. Otherwise why they cannot
  /// run variants, or null if they can.
  std::optional<const char *> secretOf(const Kernel &Target) const;

private:
  bool hasCopies() const;

  mutable std::mutex Lock;
  llvm::DenseMap<hipGraphNode_t, LinearCopy> Copies;
  llvm::DenseMap<hipFunction_t, const char *> Secrets;
};

} // namespace hone

#endif
