#include "runtime/hip/graphs/GraphFusion.h"
#include "runtime/core/fusion/FusionCost.h"
#include "runtime/hip/launch/Select.h"

using namespace llvm;

namespace hone {

void GraphFusion::observe() {
  for (auto [One, Now] : zip(Nodes, Model.works())) {
    if (One.Work == Now)
      continue;
    NodeWork::Shared Old = std::exchange(One.Work, Now);
    One.Does = nullptr;
    if (!Old || !Now)
      continue;
    if (Old->Target != Now->Target || Old->Transfer != Now->Transfer ||
        Old->Original.Shape != Now->Original.Shape) {
      ++One.Reshapes;
      One.Varying.clear();
    } else if (Old->IsEligible && Now->IsEligible) {
      const KernelInfo &Info = *Now->Target->info();
      One.Varying.resize(Info.Fields.size());
      for (auto [Index, F] : enumerate(Info.Fields))
        if (!Info.constantBitOf(F) &&
            std::memcmp(&Old->Arguments[F.Offset], &Now->Arguments[F.Offset],
                        F.Size) != 0)
          One.Varying.set(Index);
    }
  }
}

bool GraphFusion::mayFuse(unsigned Number) const {
  // Each geometry costs a compile for each fused kernel that the node is in.
  constexpr unsigned MaxReshapes = 8;
  const NodeWork *Work = Nodes[Number].Work.get();
  if (!Work || !Work->canRunAlone() || !Model.isEnabled(Number) ||
      Nodes[Number].Reshapes > MaxReshapes)
    return false;
  const Geometry &Shape = Work->Original.Shape;
  return Work->Transfer || (Work->IsEligible && !Work->Target->mayPoll() &&
                            !Work->Target->obstacleTo(Work->Original) &&
                            isUInt<30>(SaturatingMultiply(
                                volumeOf(Shape.Grid), volumeOf(Shape.Block))));
}

bool GraphFusion::askForFootprints(Patience Waits) {
  SmallVector<unsigned> Fusable;
  std::shared_ptr<Kernel> Example;
  for (auto [Number, One] : enumerate(Nodes)) {
    if (!mayFuse(Number)) {
      One.Does = nullptr;
      continue;
    }
    Fusable.push_back(Number);
    Example = Example ? Example : One.Work->Target;
  }
  if (!Example || Fusable.size() < 2)
    return false;
  FusedKernels &Shared = Hone.Executables.Fusions;
  for (unsigned Number : Fusable)
    if (Node &One = Nodes[Number]; !One.Does)
      One.Does = Shared.footprintOf(*One.Work, One.Varying, Example);
  return all_of(Nodes, [&](const Node &One) {
    if (One.Does && Waits != Patience::Nothing)
      Shared.await(*One.Does, Waits == Patience::Compiler);
    return !One.Does || One.Does->isAnswered();
  });
}

std::optional<FusionCandidate> GraphFusion::candidateOf(unsigned Number) const {
  const Node &One = Nodes[Number];
  const Footprint *Does = One.Does ? One.Does->Found : nullptr;
  auto Bound =
      Does ? BoundLaunch::create(*Does, One.Work->Arguments, Hone.Memory)
           : std::nullopt;
  if (!Bound)
    return std::nullopt;
  // A small fill sets a flag, unless it clears a sum.
  const std::optional<hipMemsetParams> &Fill = One.Work->Fill;
  bool MayBeSignal =
      Fill ? Fill->value && Fill->width * Fill->elementSize <= sizeof(uint64_t)
           : Does->MayBeSignal;
  return FusionCandidate{std::move(*Bound),
                         Does->UsesVariables ? &One.Does->Target->code()
                                             : nullptr,
                         One.StartsGroup || MayBeSignal};
}

GraphFusion::Sequence
GraphFusion::planRegion(Region Members,
                        ArrayRef<std::optional<FusionCandidate>> Candidates,
                        Sequence *Before) {
  Sequence New{std::move(Members)};
  SmallVector<unsigned> Numbers;
  SmallVector<FusedKernels::Part> Parts;
  // By position in the region, the launches that each node is or waits for.
  SmallVector<FusionCandidate::Set> Reached(New.Nodes.size());
  for (auto [Number, Own] : zip(New.Nodes, Reached)) {
    for (unsigned Earlier : Model.places()[Number].After)
      if (const unsigned *At = lower_bound(New.Nodes, Earlier); *At == Earlier)
        Own |= Reached[At - New.Nodes.begin()];
    if (!Candidates[Number])
      continue;
    New.Candidates.emplace_back(*Candidates[Number]).After = Own;
    Own.set(Numbers.size());
    Numbers.push_back(Number);
    Parts.push_back({Nodes[Number].Work.get(), Nodes[Number].Does});
  }
  if (Parts.size() < 2)
    return New;

  const FootprintRequest &First = *Parts[0].Does;
  New.Planned =
      Before && Before->Candidates == New.Candidates
          ? std::move(Before->Planned)
          : planFusion(New.Candidates,
                       {GpuLimits::of(First.Target->image()->Object.processor(),
                                      First.Found->WaveSize),
                        First.Target->computeUnits()});
  for (const PlannedGroup &Planned : New.Planned) {
    Group &Made = New.Groups.emplace_back();
    for (unsigned Member : Planned.members())
      Made.Nodes.push_back(Numbers[Member]);
    if (Made.Nodes.size() > 1)
      Made.Work = Hone.Executables.Fusions.fuse(Planned, Parts);
  }
  return New;
}

void GraphFusion::plan() {
  std::vector<std::optional<FusionCandidate>> Candidates;
  std::vector<RegionNode> Graph;
  for (auto [Number, Place] : enumerate(Model.places())) {
    const auto &Own = Candidates.emplace_back(candidateOf(Number));
    bool IsEmpty = Place.Type == hipGraphNodeTypeEmpty;
    Graph.push_back({Place.After, Place.Parent, Own || IsEmpty,
                     !Own || !isHeavy(*Own->Launch.Does,
                                      Nodes[Number].Does->Spec.ComputeUnits)});
  }
  std::vector<Sequence> Old = std::exchange(Sequences, {});
  for (Region &Members : findRegions(Graph)) {
    if (Members.size() < 2)
      continue;
    auto Before = partition_point(
        Old, [&](const Sequence &One) { return One.Nodes[0] < Members[0]; });
    Sequence New = planRegion(
        Members, Candidates,
        Before != Old.end() && Before->Nodes == Members ? &*Before : nullptr);
    if (!New.Groups.empty())
      Sequences.push_back(std::move(New));
  }
}

// All groups show their pointers before any asks for a variant, so that one
// variant can serve those that share a kernel.
bool GraphFusion::choose() {
  SmallVector<Group *> Fused;
  for (Sequence &Whole : Sequences)
    for (Group &One : Whole.Groups)
      if (One.Work) {
        One.Chosen = One.Work->Target->select(One.Work->Original);
        Fused.push_back(&One);
      }
  bool Stands = true;
  for (Group *One : Fused) {
    Kernel &Target = *One->Work->Target;
    if (!One->Chosen.Slot && !errorToBool(Target.prepare(One->Work->Original)))
      One->Chosen = Target.selectAgain(One->Work->Original);
    // Its halves may do better.
    if (One->Chosen.Slot && !One->Chosen.Code && One->Chosen.Slot->failure())
      Stands &= std::exchange(
          Nodes[One->Nodes[One->Nodes.size() / 2]].StartsGroup, true);
  }
  return Stands;
}

void GraphFusion::refresh(bool MayBeWrong, Patience Waits) {
  NeedsPlan |= MayBeWrong;
  if (NeedsPlan && !askForFootprints(Waits))
    return Sequences.clear();
  do {
    if (NeedsPlan)
      plan();
    NeedsPlan = !choose();
  } while (NeedsPlan);
}

} // namespace hone
