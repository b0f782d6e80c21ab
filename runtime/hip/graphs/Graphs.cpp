#include "runtime/hip/graphs/Graphs.h"

using namespace llvm;

namespace hone {

void Graphs::add(hipGraphExec_t Executable, hipGraph_t Template,
                 uint64_t Flags) {
  remove(Executable);
  auto New =
      std::make_shared<ExecutableGraph>(Hone, Executable, Template, Flags);
  std::lock_guard Held(Lock);
  Handles.set(Executable, New.get());
  Instances[Executable] = std::move(New);
}

void Graphs::remove(hipGraphExec_t Executable) {
  std::unique_lock Held(Lock);
  auto Gone = Instances.extract(Executable);
  if (Gone)
    Handles.set(Executable, nullptr);
  // A graph's destruction may call back into the application.
  Held.unlock();
}

std::vector<std::shared_ptr<ExecutableGraph>> Graphs::all() {
  std::lock_guard Held(Lock);
  std::vector<std::shared_ptr<ExecutableGraph>> Each;
  Each.reserve(Instances.size());
  for (const auto &[Executable, Graph] : Instances)
    Each.push_back(Graph);
  return Each;
}

std::vector<KernelReport>
Graphs::forget(ArrayRef<std::shared_ptr<Kernel>> Gone) {
  for (const auto &Graph : all())
    Graph->forget(Gone);
  return Fusions.forget(Gone);
}

// The lock keeps a graph from being destroyed on this thread.
void Graphs::flushCounts() {
  std::lock_guard Held(Lock);
  for (auto &[Executable, Graph] : Instances)
    Graph->flushCounts();
}

} // namespace hone
