// Asks the kernels of one graph, and its fused kernels, what they can run, and
// makes plans of the answers.

#ifndef HONE_RUNTIME_HIP_GRAPHS_GRAPHPLANNER_H
#define HONE_RUNTIME_HIP_GRAPHS_GRAPHPLANNER_H

#include "runtime/hip/graphs/GraphFusion.h"
#include "runtime/hip/graphs/GraphPlan.h"
#include "runtime/hip/graphs/GraphTrial.h"

namespace hone {

/// Used under its graph's lock.
class GraphPlanner {
public:
  GraphPlanner(Runtime &Hone, const GraphModel &Model);

  /// Is called before a launch, which counts towards making the kernels hot.
  /// \p Validity changes whenever earlier answers may have become wrong.
  void refresh(uint64_t Validity, Patience Waits);
  /// Whether that would change nothing, until Runtime::generation changes.
  bool isSettled() const { return IsSettled && Unchecked.empty(); }

  /// The best plan whose code has won its trials; null if that has no variants.
  const GraphPlan::Shared &proven() const { return Proven; }
  /// The same with the entrants of the next trial; null if there are none.
  const GraphPlan::Shared &challenger() const { return Challenger; }
  const GraphTrial::Entrants &entrants() const { return Entrants; }
  /// The share of the graph's time that is theirs.
  double shareOfEntrants() const;

  /// The specializations that are waiting for a launch to be checked with.
  llvm::ArrayRef<VariantSlot *> unchecked() const { return Unchecked; }
  /// A plan with every fused kernel, also those that have no code yet.
  GraphPlan withAllFusions() const;

private:
  struct Node {
    LoadedVariant *Code = nullptr;
    VariantSlot *Slot = nullptr;
    /// Whether asking again would give the same answer.
    bool IsFinal = false;
    bool IsFused = false; ///< Into a kernel that has won its trial.
  };

  void chooseVariants(bool MustFinish);
  void makePlans();
  GraphPlan
  planWith(llvm::function_ref<bool(const GraphFusion::Group &)> IsFused,
           llvm::function_ref<LoadedVariant *(unsigned Node)> CodeOf) const;
  double speedupOf(llvm::ArrayRef<unsigned> Members) const;

  Runtime &Hone;
  const GraphModel &Model;
  const bool WantsFusion;
  GraphFusion Fusion;
  std::vector<Node> Nodes;
  size_t NextNode = 0; ///< Where the last launch ran out of time.
  std::optional<uint64_t> LastValidity;
  uint64_t Generation = 0, Launches = 0;
  bool HasBegunFusion = false, IsSettled = false;

  GraphPlan::Shared Proven, Challenger;
  GraphTrial::Entrants Entrants;
  std::vector<VariantSlot *> Unchecked;
};

} // namespace hone

#endif
