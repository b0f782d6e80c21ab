// Takes the launches in order, and puts each into one of the last few groups if
// that is legal and saves time. It may pass the groups that it is independent
// of. In a group it joins the chain of the launches that it depends on, or
// starts one beside the others.

#include "runtime/core/fusion/Planner.h"
#include "runtime/core/fusion/FusionCost.h"
#include "llvm/ADT/Sequence.h"

using namespace llvm;

namespace hone {
namespace {

class GroupPlanner {
public:
  GroupPlanner(ArrayRef<FusionCandidate> Sequence, const FusionTarget &Target)
      : Sequence(Sequence), Target(Target), MayRegroup(Sequence.size()) {}

  std::vector<PlannedGroup> run() {
    for (unsigned Number : seq(Sequence.size()))
      add(Number);
    return std::move(Groups);
  }

private:
  const BoundLaunch &launchOf(unsigned Number) const {
    return Sequence[Number].Launch;
  }
  const Footprint &footprintOf(unsigned Number) const {
    return *launchOf(Number).Does;
  }
  const Geometry &shapeOf(unsigned Number) const {
    return footprintOf(Number).Code.Shape;
  }
  double time(const PlannedGroup &Group) const {
    return timeOf(Group, Sequence, Target);
  }
  bool isHeavyLaunch(unsigned Number) const {
    return isHeavy(footprintOf(Number), Target.ComputeUnits);
  }

  /// Whether its threads may run in any waves, and in any order.
  bool mayRegroup(unsigned Number) {
    std::optional<bool> &Known = MayRegroup[Number];
    if (!Known)
      Known = !footprintOf(Number).NeedsItsWaves &&
              sharingOf({launchOf(Number)}, {launchOf(Number)},
                        shapeOf(Number)) <= Sharing::Thread;
    return *Known;
  }

  /// One thread for each of the chain's, or an equal share for each block.
  SmallVector<uint32_t, 4> chunksFor(unsigned Number, const Geometry &Shape) {
    if (shapeOf(Number) == Shape)
      return {0};
    const Footprint &Does = footprintOf(Number);
    // Nothing promises the order of its atomics, but a new one would show.
    if (Does.NeedsItsBlocks || !Does.Code.Does.Unrepeatable.empty())
      return {};
    uint32_t Threads = volumeOf(Shape.Block),
             Share = divideCeil(Does.Code.BusyThreads, volumeOf(Shape.Grid));
    auto KeepsWaves = [&](uint32_t Chunk) {
      return (Chunk | Threads | volumeOf(Does.Code.Shape.Block)) %
                 Does.WaveSize ==
             0;
    };
    SmallVector<uint32_t, 4> Chunks;
    for (uint32_t One :
         {Threads, Share, bit_ceil(Share), uint32_t(alignTo(Share, Threads))})
      if (!is_contained(Chunks, One) && (KeepsWaves(One) || mayRegroup(Number)))
        Chunks.push_back(One);
    return Chunks;
  }

  /// Where \p Number can follow the members of \p Chain.
  std::optional<PartPlace> placeAfter(const PlannedChain &Chain,
                                      unsigned Number) {
    // Its threads that have skipped a barrier would meet the next part's.
    if (!Chain.Members.empty() &&
        footprintOf(Chain.Members.back().Number).MaySkipBarrier)
      return std::nullopt;
    std::optional<PartPlace> Best;
    for (uint32_t Chunk : chunksFor(Number, Chain.Shape)) {
      PartPlace Place{Chunk};
      bool IsLegal = true, IsBehindBarrier = false;
      for (const auto &[Earlier, Its] : reverse(Chain.Members)) {
        Sharing Shared = Sequence[Number].After[Earlier]
                             ? sharingOf({launchOf(Earlier), Its.Chunk},
                                         {launchOf(Number), Chunk}, Chain.Shape)
                             : Sharing::None;
        IsLegal &= Shared != Sharing::Grid;
        if (!IsLegal)
          break;
        Place.FollowsBarrier |= Shared == Sharing::Block && !IsBehindBarrier;
        IsBehindBarrier |= Its.FollowsBarrier;
      }
      if (IsLegal && !Place.FollowsBarrier)
        return Place;
      if (IsLegal && !Best)
        Best = Place;
    }
    return Best;
  }

  /// Adds \p Numbers to \p Chain; false if one of them has no place there.
  bool extend(PlannedChain &Chain, ArrayRef<unsigned> Numbers) {
    for (unsigned Number : Numbers) {
      std::optional<PartPlace> Place = placeAfter(Chain, Number);
      if (!Place)
        return false;
      Chain.Members.push_back({Number, *Place});
    }
    return true;
  }

  /// The ways to make one chain of \p Joined and \p Number.
  SmallVector<PlannedChain, 2> chainsOf(const PlannedGroup &Joined,
                                        unsigned Number) {
    SmallVector<unsigned> Numbers = Joined.members();
    Numbers.push_back(Number);
    SmallVector<Geometry, 3> Shapes;
    for (const PlannedChain &Chain : Joined.Chains)
      if (!is_contained(Shapes, Chain.Shape))
        Shapes.push_back(Chain.Shape);
    if (!is_contained(Shapes, shapeOf(Number)))
      Shapes.push_back(shapeOf(Number));

    SmallVector<PlannedChain, 2> Ways;
    for (const Geometry &Shape : Shapes) {
      bool Continues =
          Joined.Chains.size() == 1 && Joined.Chains[0].Shape == Shape;
      PlannedChain New = Continues ? Joined.Chains[0] : PlannedChain{Shape, {}};
      if (extend(New, ArrayRef(Numbers).drop_front(New.Members.size())))
        Ways.push_back(std::move(New));
    }
    return Ways;
  }

  /// A heavy launch gains little from one launch less, and may lose what the
  /// compiler could do for it alone. It gains from data that it need not read
  /// again, if the threads stay as they are.
  bool respectsHeavyLaunches(const PlannedGroup &Group) const {
    if (none_of(Group.members(), [&](unsigned N) { return isHeavyLaunch(N); }))
      return true;
    return Group.Chains.size() == 1 &&
           none_of(Group.Chains[0].Members,
                   [](const auto &One) { return One.Place.FollowsBarrier; });
  }

  struct Joining {
    std::optional<PlannedGroup> Result;
    double Saved = 0;
    bool Depends = false;
  };

  /// The best way for \p Number, which takes \p Alone, to join \p Group.
  Joining join(const PlannedGroup &Group, unsigned Number, double Alone) {
    PlannedGroup Needed, Others;
    for (const PlannedChain &Chain : Group.Chains) {
      bool IsNeeded = any_of(Chain.Members, [&](const auto &One) {
        return Sequence[Number].After[One.Number] &&
               !areIndependent(launchOf(One.Number), launchOf(Number));
      });
      (IsNeeded ? Needed : Others).Chains.push_back(Chain);
    }
    // The estimates are rough, so a part of the launch must be saved too.
    constexpr double LeastSaved = 0.2;
    Joining Best{std::nullopt, LeastSaved, !Needed.Chains.empty()};
    double Apart = time(Group) + 1 + Alone;
    auto Try = [&](PlannedGroup Rest, PlannedChain New) {
      Rest.Chains.push_back(std::move(New));
      if (double Saved = Apart - time(Rest);
          Saved > Best.Saved + 1e-6 && respectsHeavyLaunches(Rest))
        Best = {std::move(Rest), Saved, Best.Depends};
    };
    if (Best.Depends) {
      for (PlannedChain &Way : chainsOf(Needed, Number))
        Try(Others, std::move(Way));
      return Best;
    }
    // Launches of one size that fill the chip often read the same arrays.
    if (PlannedChain Last = Others.Chains.back();
        Last.Shape == shapeOf(Number) && extend(Last, Number))
      Try({{Others.Chains.begin(), Others.Chains.end() - 1}}, std::move(Last));
    Try(Others, alone(Number));
    return Best;
  }

  PlannedChain alone(unsigned Number) const {
    return {shapeOf(Number), {{Number, {}}}};
  }

  void add(unsigned Number) {
    constexpr size_t MaxLookBack = 4;
    PlannedGroup Own{{alone(Number)}};
    double Alone = time(Own);
    std::optional<std::pair<size_t, PlannedGroup>> Chosen;
    // An earlier group leaves more room to the launches that need this one.
    for (size_t Back = 1; !Sequence[Number].StartsGroup &&
                          Back <= std::min(MaxLookBack, Groups.size());
         ++Back) {
      size_t Index = Groups.size() - Back;
      Joining Way = join(Groups[Index], Number, Alone);
      if (Way.Result)
        Chosen.emplace(Index, std::move(*Way.Result));
      if (Way.Depends)
        break;
    }
    if (Chosen)
      Groups[Chosen->first] = std::move(Chosen->second);
    else
      Groups.push_back(std::move(Own));
  }

  ArrayRef<FusionCandidate> Sequence;
  const FusionTarget &Target;
  std::vector<std::optional<bool>> MayRegroup;
  std::vector<PlannedGroup> Groups;
};

} // namespace

SmallVector<unsigned> PlannedGroup::members() const {
  SmallVector<unsigned> Numbers;
  for (const PlannedChain &Chain : Chains)
    for (const PlannedChain::Member &One : Chain.Members)
      Numbers.push_back(One.Number);
  sort(Numbers);
  return Numbers;
}

std::vector<PlannedGroup> planFusion(ArrayRef<FusionCandidate> Sequence,
                                     const FusionTarget &Target) {
  return GroupPlanner(Sequence, Target).run();
}

} // namespace hone
