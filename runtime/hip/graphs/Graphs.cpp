#include "runtime/hip/graphs/Graphs.h"

namespace hone {

void Graphs::add(hipGraphExec_t Executable, hipGraph_t Template) {
  remove(Executable);
  auto New = std::make_unique<ExecutableGraph>(Hone, Executable, Template);
  std::lock_guard Held(Lock);
  if (New->needsTemplate())
    ++Templates[Template].Count;
  else
    Template = nullptr;
  Handles.set(Executable, New.get());
  Instances[Executable] = {std::move(New), Template};
}

void Graphs::remove(hipGraphExec_t Executable) {
  std::unique_lock Held(Lock);
  auto Gone = Instances.extract(Executable);
  if (!Gone)
    return;
  Handles.set(Executable, nullptr);
  hipGraph_t Template = Gone.mapped().Template;
  bool IsDue = Template && !--Templates[Template].Count &&
               Templates.extract(Template).mapped().IsDestroyed;
  // A graph's destruction may call back into the application.
  Held.unlock();
  if (IsDue)
    std::ignore = hip().hipGraphDestroy(Template);
}

hipError_t Graphs::destroyTemplate(hipGraph_t Template) {
  std::unique_lock Held(Lock);
  if (auto Found = Templates.find(Template); Found != Templates.end())
    return std::exchange(Found->second.IsDestroyed, true) ? hipErrorIllegalState
                                                          : hipSuccess;
  Held.unlock();
  return hip().hipGraphDestroy(Template);
}

void Graphs::loseNode(hipGraphNode_t Node) {
  std::lock_guard Held(Lock);
  for (auto &[Executable, One] : Instances)
    One.Graph->loseNode(Node);
}

void Graphs::flushCounts() {
  std::lock_guard Held(Lock);
  for (auto &[Executable, One] : Instances)
    One.Graph->flushCounts();
}

} // namespace hone
