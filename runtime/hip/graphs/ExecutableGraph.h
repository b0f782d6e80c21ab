// Points the kernel nodes of one executable graph at variants, and back.
// ExecutableGraph.cpp keeps a copy of the nodes through every update, and
// GraphLaunch.cpp decides what each launch runs.

#ifndef HONE_RUNTIME_HIP_GRAPHS_EXECUTABLEGRAPH_H
#define HONE_RUNTIME_HIP_GRAPHS_EXECUTABLEGRAPH_H

#include "runtime/hip/graphs/GraphTimes.h"
#include "runtime/hip/graphs/GraphTrial.h"
#include <deque>

namespace hone {

/// HIP sets a node's function and arguments together, and cannot be asked for
/// those of an executable graph. So this keeps a copy of each kernel node, and
/// must see every update. Thread-safe.
class ExecutableGraph {
public:
  /// One of the application's calls into HIP.
  using Call = llvm::function_ref<hipError_t()>;

  ExecutableGraph(Runtime &Hone, hipGraphExec_t Executable,
                  hipGraph_t Template);
  ~ExecutableGraph();

  /// Nodes are named by their handles in the template, which must then live.
  bool needsTemplate() const { return !IsAbandoned; }

  /// Costs the same for any number of nodes once they have settled.
  hipError_t launch(hipStream_t Stream, Call Submit);
  void flushCounts();

  hipError_t updateKernel(hipGraphNode_t Handle,
                          const hipKernelNodeParams *Params, Call Update);
  hipError_t updateChild(hipGraphNode_t Handle, hipGraph_t Graph, Call Update);
  hipError_t updateAll(hipGraph_t Graph, Call Update);
  void setEnabled(hipGraphNode_t Handle, bool IsEnabled);
  /// Before the application destroys a node of the template.
  void loseNode(hipGraphNode_t Handle);

private:
  struct KernelNode {
    hipGraphNode_t Handle = nullptr; ///< In a child, that of its copy.
    std::shared_ptr<Kernel> Target;
    Launch Original;
    std::vector<char> Bytes;
    std::vector<void *> Pointers; ///< Into Bytes.
    LoadedVariant *Running = nullptr, *Wanted = nullptr;
    LoadedVariant *Tried = nullptr; ///< Its choice, if that was on trial.
    bool IsEligible = false, IsNew = true;

    /// A guess at its time, relative to that of other nodes.
    double weight() const;
  };

  /// A node at the top level: a kernel, a child graph, or something else.
  struct Part {
    hipGraphNode_t Handle = nullptr;
    /// HIP updates a child only as a whole, from another graph.
    hipGraph_t Copy = nullptr;
    std::vector<KernelNode> Kernels;
    uint64_t CountedLaunches = 0;
    bool IsEnabled = true, IsLost = false, IsQueued = false;
  };

  void read(Part &Into, hipGraphNode_t Node);
  void readChild(Part &Into, hipGraph_t Graph);
  void readNested(Part &Into, hipGraph_t Graph, const char *Obstacle);
  void readKernel(Part &Into, hipGraphNode_t Node, hipGraphNode_t Handle,
                  const char *Obstacle = nullptr);
  void addKernel(Part &Into, hipGraphNode_t Handle,
                 const hipKernelNodeParams &Params, bool IsCooperative,
                 const char *Obstacle);
  void clear(Part &Node);
  Part *find(hipGraphNode_t Handle);

  void prepareLaunch();
  bool canLaunchNodeByNode() const;
  hipError_t launchNodeByNode(hipStream_t Stream, Call Submit);
  std::optional<GraphTrial::Turn> planTiming(hipStream_t Stream, bool MayTime);
  std::optional<GraphTrial::Entrants> lineUp();
  /// Sums the weights of the kernels that \p Counts picks.
  double weightOf(llvm::function_ref<bool(const KernelNode &)> Counts) const;
  void flushTime();
  void enqueue(Part &Node);
  void advance();
  void choose(Part &Node);
  void restore(Part &Node);
  void apply(Part &Node);
  bool push(Part &Node, bool AsOneThread);
  void noteLaunch();
  void count(Part &Node);

  Runtime &Hone;
  hipGraphExec_t Executable;
  const int Device;
  std::mutex Lock;
  std::vector<Part> Parts; ///< In the order in which HIP lists the nodes.
  llvm::DenseMap<hipGraphNode_t, size_t> Positions;
  std::vector<size_t> Topology;
  std::deque<Part *> Unsettled;
  GraphTrial Contest;
  uint64_t Launches = 0, HoldUntil = 0, Generation;
  const std::shared_ptr<GraphTimes> Times = std::make_shared<GraphTimes>();
  size_t RunningVariants = 0; ///< How many nodes point at one.
  bool IsAbandoned = false, IsWarm = false, HasTrial = false;
  bool WantsCheck = false; ///< Some node's variant is to be checked now.
  bool MayPoll = false;    ///< Whether any kernel that it has held may.
};

} // namespace hone

#endif
