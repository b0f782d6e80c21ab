// Follows what one of the application's executable graphs does. HIP cannot be
// asked for that, so this keeps a clone of the template, and repeats each
// update on it.

#ifndef HONE_RUNTIME_HIP_GRAPHS_GRAPHMODEL_H
#define HONE_RUNTIME_HIP_GRAPHS_GRAPHMODEL_H

#include "runtime/hip/graphs/GraphQueries.h"
#include "runtime/hip/graphs/NodeWork.h"

namespace hone {

/// Used under its graph's lock. Updates come after HIP has accepted them.
class GraphModel {
public:
  GraphModel(Runtime &Hone, hipGraph_t Template);

  int device() const { return Device; }
  size_t size() const { return Places.size(); }
  llvm::ArrayRef<NodePlace> places() const { return Places; }
  /// Null for a node whose work is not known.
  llvm::ArrayRef<NodeWork::Shared> works() const { return Works; }
  bool isEnabled(unsigned Node) const { return !Disabled[Node]; }
  /// Whether no two of its nodes can run at the same time.
  bool isChain() const;
  bool hasChildren() const;
  /// Whether any kernel that it has held may.
  bool mayPoll() const { return MayPoll; }
  /// Whether an earlier run has left a variant for one of those.
  bool isWarm() const { return IsWarm; }

  /// Why only the application's own graph can run; null if another can.
  const char *obstacle() const { return Obstacle; }
  /// A template that does the same. There must be no obstacle.
  OwnedGraph clone() const { return cloneOf(Template.get()); }

  /// Changes with every update.
  uint64_t version() const { return Version; }
  /// Changes with each that does more than replace the work of top-level nodes.
  uint64_t structure() const { return Structure; }

  /// \p Apply makes the same update in the clone. \p Copy is the new work of a
  /// linear copy.
  void updateNode(hipGraphNode_t Handle,
                  llvm::function_ref<hipError_t(hipGraphNode_t)> Apply,
                  std::optional<LinearCopy> Copy = std::nullopt);
  void updateAll(hipGraph_t Source);
  void setEnabled(hipGraphNode_t Handle, bool IsEnabled);
  /// For an update that cannot be followed. The next whole one may mend that.
  /// It makes no call that could replace HIP's last error.
  void lose(const char *Why = "Hone could not follow an update of its graph");

private:
  void readAll(hipGraph_t Source, const NodeList &Nodes);
  /// Returns whether HIP can give an executable graph the new work by itself.
  bool read(unsigned Node, hipGraphNode_t Handle,
            std::optional<LinearCopy> Copy);
  const char *obstacleIn(const NodeList &Nodes) const;
  void leaveAlone(const char *Why);

  Runtime &Hone;
  const int Device;
  OwnedGraph Template;
  std::vector<hipGraphNode_t> Handles; ///< In that.
  /// By the handles in the application's template.
  llvm::DenseMap<hipGraphNode_t, unsigned> Numbers;
  std::vector<NodePlace> Places;
  std::vector<NodeWork::Shared> Works;
  std::vector<bool> Disabled;
  const char *Obstacle = nullptr;
  uint64_t Version = 0, Structure = 0;
  bool MayPoll = false, IsWarm = false;
};

} // namespace hone

#endif
