#include "runtime/hip/graphs/NodeNotes.h"
#include "runtime/hip/graphs/GraphQueries.h"
#include "runtime/hip/launch/Kernel.h"

namespace hone {

void NodeNotes::addCopy(hipGraphNode_t Node, LinearCopy Copy) {
  std::lock_guard Held(Lock);
  Copies[Node] = Copy;
}

std::optional<LinearCopy> NodeNotes::copyOf(hipGraphNode_t Node) const {
  std::lock_guard Held(Lock);
  auto Found = Copies.find(Node);
  return Found == Copies.end() ? std::nullopt : std::optional(Found->second);
}

bool NodeNotes::hasCopies() const {
  std::lock_guard Held(Lock);
  return !Copies.empty();
}

void NodeNotes::forget(hipGraphNode_t Node) {
  if (!Node || !hasCopies())
    return;
  forget(childOf(Node));
  std::lock_guard Held(Lock);
  Copies.erase(Node);
}

void NodeNotes::forget(hipGraph_t Graph) {
  if (!Graph || !hasCopies())
    return;
  NodeList Nodes(Graph);
  std::lock_guard Held(Lock);
  for (hipGraphNode_t Node : Nodes.Handles)
    Copies.erase(Node);
}

void NodeNotes::forgetCopies() {
  std::lock_guard Held(Lock);
  Copies.clear();
}

void NodeNotes::addCapture(const Kernel &Target, const Launch &Call) {
  if (!Call.Start && !Call.Stop && !Call.IsCooperative && !Call.Obstacle)
    return;
  std::lock_guard Held(Lock);
  const char *&Obstacle = Secrets[Target.original()];
  Obstacle = Obstacle ? Obstacle : Call.Obstacle;
}

std::optional<const char *> NodeNotes::secretOf(const Kernel &Target) const {
  std::lock_guard Held(Lock);
  auto Found = Secrets.find(Target.original());
  return Found == Secrets.end() ? std::nullopt : std::optional(Found->second);
}

} // namespace hone
