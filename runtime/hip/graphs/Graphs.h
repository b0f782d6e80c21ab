// The application's executable graphs, and what they share.

#ifndef HONE_RUNTIME_HIP_GRAPHS_GRAPHS_H
#define HONE_RUNTIME_HIP_GRAPHS_GRAPHS_H

#include "runtime/core/HandleTable.h"
#include "runtime/hip/graphs/ExecutableGraph.h"

namespace hone {

/// Thread-safe.
class Graphs {
public:
  explicit Graphs(Runtime &Hone) : Fusions(Hone), Disposal(Hone), Hone(Hone) {}

  void add(hipGraphExec_t Executable, hipGraph_t Template, uint64_t Flags);
  void remove(hipGraphExec_t Executable);
  /// Takes no lock.
  ExecutableGraph *find(hipGraphExec_t Executable) const {
    return Handles.find(Executable);
  }

  /// Before the code of these kernels is unloaded. Returns the reports of the
  /// fused kernels that go with them.
  std::vector<KernelReport>
  forget(llvm::ArrayRef<std::shared_ptr<Kernel>> Gone);
  /// Adds graph launches to the counts of their kernels.
  void flushCounts();

  NodeNotes Notes;
  FusedKernels Fusions;
  GraphDisposal Disposal;

private:
  /// A graph's lock is never taken under this class's.
  std::vector<std::shared_ptr<ExecutableGraph>> all();

  Runtime &Hone;
  HandleTable<ExecutableGraph> Handles;
  std::mutex Lock;
  std::map<hipGraphExec_t, std::shared_ptr<ExecutableGraph>> Instances;
};

} // namespace hone

#endif
