// One of the application's executable graphs. Hone never changes it, but
// decides at each launch whether it runs or a graph of Hone's own does.
//
//   GraphModel      follows what the application's graph does
//   GraphPlanner    chooses variants and fused kernels for that
//   GraphBuilder    keeps a graph with the proven ones, and one with new ones
//   GraphTrial      times those two against each other
//   GraphAccounts   tells the kernels' reports

#ifndef HONE_RUNTIME_HIP_GRAPHS_EXECUTABLEGRAPH_H
#define HONE_RUNTIME_HIP_GRAPHS_EXECUTABLEGRAPH_H

#include "runtime/hip/graphs/GraphAccounts.h"
#include "runtime/hip/graphs/GraphBuilder.h"
#include "runtime/hip/graphs/GraphPlanner.h"

namespace hone {

/// Thread-safe.
class ExecutableGraph {
public:
  /// Launches the graph that it is given as the application has asked.
  using Submit = llvm::function_ref<hipError_t(hipGraphExec_t)>;

  /// \p Flags are those that it was instantiated with.
  ExecutableGraph(Runtime &Hone, hipGraphExec_t Executable, hipGraph_t Template,
                  uint64_t Flags);

  /// Costs the same for any number of nodes once they have settled.
  hipError_t launch(hipStream_t Stream, Submit Launch);
  /// Makes one of the application's updates, and lets \p Follow tell the model
  /// whether HIP has accepted it.
  hipError_t update(llvm::function_ref<hipError_t()> Update,
                    llvm::function_ref<void(GraphModel &, bool)> Follow);
  /// Before the code of these kernels is unloaded.
  void forget(llvm::ArrayRef<std::shared_ptr<Kernel>> Gone);
  void flushCounts();

private:
  hipError_t launchSlowly(hipStream_t Stream, Submit Launch, bool IsOurs);
  /// These give none if they have launched nothing.
  std::optional<hipError_t> record(hipStream_t Stream);
  std::optional<hipError_t> check(hipStream_t Stream);
  /// Returns the graph to launch, or null for the application's.
  OwnGraph *chooseGraph(uint64_t Validity, bool MayWait,
                        std::optional<GraphTrial::Turn> &Turn);
  bool isTimeForChange() const;
  hipGraphExec_t executableOf(OwnGraph *Own, hipStream_t Stream) const {
    return Own ? Own->executableOn(Stream) : Original;
  }

  Runtime &Hone;
  hipGraphExec_t Original;
  std::mutex Lock;
  /// While there is nothing to decide, the graph that a launch runs.
  std::optional<OwnGraph *> Settled;
  uint64_t Generation = 0, SlowLaunches = 0;
  bool HasWarned = false;

  GraphModel Model;
  GraphPlanner Planner;
  GraphBuilder Proven, Challenger;
  GraphTrial Contest;
  GraphAccounts Accounts;
  /// The plan of the application's graph, once it has been needed.
  GraphPlan::Shared AsBuilt;
};

} // namespace hone

#endif
