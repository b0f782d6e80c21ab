#include "runtime/hip/graphs/StepByStep.h"
#include "jit/model/Support.h"

using namespace llvm;

namespace hone {

/// Whether one of its branches may wait for another that would come later.
static bool needsItsBranches(const GraphModel &Model) {
  auto Waits = [](const NodePlace &Place) {
    return mayWaitForHost(Place.Type) ||
           Place.Type == hipGraphNodeTypeWaitEvent;
  };
  return (Model.mayPoll() || any_of(Model.places(), Waits)) && !Model.isChain();
}

Expected<StepByStep> StepByStep::create(const GraphModel &Model,
                                        const GraphPlan &Plan) {
  // Each graph of its own costs a clone of the whole.
  constexpr size_t MaxClonedNodes = 1 << 14;
  if (Model.obstacle())
    return createStringError(Model.obstacle());
  if (needsItsBranches(Model))
    return failure("the branches of its graph may wait for each other");
  StepByStep New(Plan);
  std::vector<std::pair<size_t, SmallVector<unsigned>>> Runs;
  for (const GraphPlan::Step &One : Plan.Steps) {
    unsigned Node = One.Nodes[0];
    const NodePlace &Place = Model.places()[Node];
    if (!Model.isEnabled(Node) || Place.Type == hipGraphNodeTypeEmpty ||
        Place.Type == hipGraphNodeTypeGraph)
      continue;
    if (One.Work && One.Work->canRunAlone()) {
      New.Pieces.push_back({&One});
      continue;
    }
    if (Place.Parent != NodePlace::TopLevel)
      return failure("a child of its graph has a node that Hone cannot launch");
    if (New.Pieces.empty() || New.Pieces.back().Step) {
      Runs.push_back({New.Pieces.size(), {}});
      New.Pieces.emplace_back();
    }
    Runs.back().second.push_back(Node);
  }
  if (Runs.size() * Model.size() > MaxClonedNodes)
    return failure("its graph has too many nodes that Hone cannot launch");
  DeviceScope Scope(Model.device());
  for (const auto &[Position, Nodes] : Runs) {
    New.Pieces[Position].Graph = OwnGraph::build(
        Model.clone(), std::make_shared<GraphPlan>(Model, Nodes), /*Flags=*/0);
    if (!New.Pieces[Position].Graph)
      return failure("HIP refused a part of its graph");
  }
  return New;
}

static hipError_t launchWork(const NodeWork &Work, hipStream_t Stream,
                             StepByStep::Launcher Submit) {
  if (Work.Transfer)
    return submitTransfer(*Work.Transfer, Work.Arguments.data(), Stream);
  Launch Call = Work.Original;
  Call.Stream = Stream;
  std::optional<hipError_t> Status = Submit(*Work.Target, Call);
  return Status ? *Status
                : submitKernel(Work.Target->original(), Call.Shape, Call);
}

hipError_t StepByStep::launch(hipStream_t Stream, Launcher Submit) const {
  auto LaunchStep = [&](const GraphPlan::Step &One) {
    if (One.isFused()) {
      Launch Call = One.Work->Original;
      Call.Stream = Stream;
      if (std::optional<hipError_t> Status = Submit(*One.Work->Target, Call))
        return *Status;
    }
    for (unsigned Node : One.Nodes)
      if (hipError_t Status = launchWork(*Plan->Works[Node], Stream, Submit))
        return Status;
    return hipSuccess;
  };
  for (const Piece &One : Pieces)
    if (hipError_t Status =
            One.Step ? LaunchStep(*One.Step)
                     : hip().hipGraphLaunch(One.Graph->executableOn(Stream),
                                            plainStream(Stream)))
      return Status;
  return hipSuccess;
}

} // namespace hone
