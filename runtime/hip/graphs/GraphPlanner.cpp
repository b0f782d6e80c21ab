#include "runtime/hip/graphs/GraphPlanner.h"
#include "runtime/hip/launch/Select.h"

using namespace llvm;
using namespace std::chrono_literals;

namespace hone {

// HIP 6.3 does not always keep a child graph in order with other branches. New
// edges could bring that to light.
GraphPlanner::GraphPlanner(Runtime &Hone, const GraphModel &Model)
    : Hone(Hone), Model(Model),
      WantsFusion(Hone.Set.Fuses && Model.size() > 1 &&
                  (!Model.hasChildren() || Model.isChain())),
      Fusion(Hone, Model), Nodes(Model.size()) {}

void GraphPlanner::refresh(uint64_t Validity, Patience Waits) {
  bool MayBeWrong = std::exchange(LastValidity, Validity) != Validity;
  uint64_t Now = Hone.generation();
  bool HasNews = std::exchange(Generation, Now) != Now || MayBeWrong;
  if (!HasNews && IsSettled)
    return;
  ++Launches;
  if (MayBeWrong)
    Fusion.observe();
  if (WantsFusion && !HasBegunFusion)
    HasNews |= HasBegunFusion = Hone.Set.Use == Mode::Eager || Model.isWarm() ||
                                Launches >= Hone.Set.HotLaunches;
  if (HasNews) {
    if (HasBegunFusion)
      Fusion.refresh(MayBeWrong, Waits);
    for (Node &One : Nodes)
      One.IsFinal = One.IsFused = false;
    for (const GraphFusion::Sequence &Whole : Fusion.sequences())
      for (const GraphFusion::Group &One : Whole.Groups) {
        const auto &[Code, Slot, Shape] = One.Chosen;
        bool IsProven = Code && !Code->IsOnTrial;
        // In `eager`, this launch brings the verdict of the check.
        if (IsProven || (Waits == Patience::Compiler && Slot &&
                         Slot->is(VariantState::Checking)))
          for (unsigned Member : One.Nodes)
            Nodes[Member] = {.IsFinal = true, .IsFused = IsProven};
      }
  }
  chooseVariants(MayBeWrong || Waits != Patience::Nothing);
  IsSettled = HasBegunFusion == WantsFusion &&
              all_of(Nodes, std::mem_fn(&Node::IsFinal));
  makePlans();
}

/// A large graph is worked through over several launches.
void GraphPlanner::chooseVariants(bool MustFinish) {
  auto Limit = std::chrono::steady_clock::now() + 300us;
  for (size_t Left = Nodes.size(); Left; --Left) {
    Node &One = Nodes[NextNode];
    const NodeWork *Work = Model.works()[NextNode].get();
    if (!One.IsFinal && Work && Work->IsEligible && Model.isEnabled(NextNode)) {
      if (!MustFinish && std::chrono::steady_clock::now() > Limit)
        return;
      Choice Chosen = Work->Target->select(Work->Original, &One.IsFinal);
      One = {Chosen.Code, Chosen.Slot, One.IsFinal || Chosen.Code};
    } else if (!One.IsFinal) {
      One = {.IsFinal = true};
    }
    NextNode = (NextNode + 1) % Nodes.size();
  }
}

GraphPlan GraphPlanner::planWith(
    function_ref<bool(const GraphFusion::Group &)> IsFused,
    function_ref<LoadedVariant *(unsigned Node)> CodeOf) const {
  std::vector<GraphPlan::Replacement> Replaced;
  for (const GraphFusion::Sequence &Whole : Fusion.sequences()) {
    if (none_of(Whole.Groups, IsFused))
      continue;
    std::vector<GraphPlan::Step> Steps;
    for (const GraphFusion::Group &One : Whole.Groups)
      if (IsFused(One))
        Steps.push_back({One.Nodes, One.Work, One.Chosen.Code});
      else
        for (unsigned Member : One.Nodes)
          Steps.push_back({{Member}, Model.works()[Member], CodeOf(Member)});
    Replaced.push_back({Whole.Nodes, std::move(Steps)});
  }
  return {Model, Replaced, CodeOf};
}

GraphPlan GraphPlanner::withAllFusions() const {
  return planWith([](const auto &One) { return One.Work != nullptr; },
                  [](unsigned) { return nullptr; });
}

/// What the variants of some nodes are known to gain together.
double GraphPlanner::speedupOf(ArrayRef<unsigned> Members) const {
  double Before = 0, After = 0;
  for (unsigned Member : Members) {
    double Weight = Model.works()[Member]->weight();
    LoadedVariant *Code = Nodes[Member].Code;
    After += Weight;
    Before += Weight * (Code ? Code->Slot.speedupOf(*Code) : 1);
  }
  return After > 0 ? Before / After : 1;
}

// Variants have their trial first, so that a fused kernel must beat those.
void GraphPlanner::makePlans() {
  Entrants.clear();
  Unchecked.clear();
  auto NoteCheck = [&](VariantSlot *Slot) {
    if (Slot && Slot->is(VariantState::Checking) && Slot->wantsCheck())
      Unchecked.push_back(Slot);
  };
  for (auto [One, Work] : zip(Nodes, Model.works())) {
    NoteCheck(One.Slot);
    if (One.Code && One.Code->IsOnTrial)
      Entrants.try_emplace(One.Code, GraphTrial::Entrant{Work->Target, 1});
  }
  bool AreVariantsProven = Entrants.empty();
  for (const GraphFusion::Sequence &Whole : Fusion.sequences())
    for (const GraphFusion::Group &One : Whole.Groups) {
      NoteCheck(One.Chosen.Slot);
      if (AreVariantsProven && One.Chosen.Code && One.Chosen.Code->IsOnTrial)
        Entrants.try_emplace(
            One.Chosen.Code,
            GraphTrial::Entrant{One.Work->Target, speedupOf(One.Nodes)});
    }

  auto Make = [&](bool HasEntrants) {
    auto Plan = std::make_shared<GraphPlan>(planWith(
        [&](const GraphFusion::Group &One) {
          return Nodes[One.Nodes[0]].IsFused ||
                 (HasEntrants && Entrants.contains(One.Chosen.Code));
        },
        [&](unsigned Number) {
          LoadedVariant *Code = Nodes[Number].Code;
          return HasEntrants || !Entrants.contains(Code) ? Code : nullptr;
        }));
    return Plan->hasVariants() ? Plan : nullptr;
  };
  Proven = Make(/*HasEntrants=*/false);
  Challenger = Entrants.empty() ? nullptr : Make(/*HasEntrants=*/true);
}

double GraphPlanner::shareOfEntrants() const {
  double Theirs = 0, All = 0;
  for (const GraphPlan::Step &One : Challenger->Steps) {
    All += Challenger->weightOf(One);
    Theirs += Entrants.contains(One.Code) ? Challenger->weightOf(One) : 0;
  }
  return Theirs > 0 ? Theirs / All : 1;
}

} // namespace hone
