// The application's executable graphs, and the templates that they need.

#ifndef HONE_RUNTIME_HIP_GRAPHS_GRAPHS_H
#define HONE_RUNTIME_HIP_GRAPHS_GRAPHS_H

#include "runtime/core/HandleTable.h"
#include "runtime/hip/graphs/ExecutableGraph.h"

namespace hone {

/// Thread-safe.
class Graphs {
public:
  explicit Graphs(Runtime &Hone) : Hone(Hone) {}

  void add(hipGraphExec_t Executable, hipGraph_t Template);
  void remove(hipGraphExec_t Executable);
  /// Takes no lock.
  ExecutableGraph *find(hipGraphExec_t Executable) const {
    return Handles.find(Executable);
  }

  /// Puts off the destruction of a template until its last executable graph's.
  hipError_t destroyTemplate(hipGraph_t Template);
  void loseNode(hipGraphNode_t Node);
  /// Adds graph launches to the counts of their kernels.
  void flushCounts();

private:
  struct Instance {
    std::unique_ptr<ExecutableGraph> Graph;
    hipGraph_t Template = nullptr; ///< Null if it needs none.
  };
  struct Use {
    unsigned Count = 0;
    bool IsDestroyed = false;
  };

  Runtime &Hone;
  HandleTable<ExecutableGraph> Handles;
  std::mutex Lock;
  std::map<hipGraphExec_t, Instance> Instances;
  std::map<hipGraph_t, Use> Templates;
};

} // namespace hone

#endif
