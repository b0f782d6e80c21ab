// Two steps take turns. A region joins the one before it if there is no other
// way out of that one or into this. Branches join if they start after the same
// regions and end before the same.

#include "runtime/core/fusion/Regions.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"
#include <map>

using namespace llvm;

namespace hone {
namespace {

class RegionFinder {
public:
  explicit RegionFinder(ArrayRef<RegionNode> Nodes) : Nodes(Nodes) {
    for (auto [Number, Node] : enumerate(Nodes)) {
      Regions.push_back({{unsigned(Number)}, Node.MayWait});
      RegionOf.push_back(Number);
    }
  }

  std::vector<Region> run() {
    constexpr unsigned MaxDepth = 3;
    joinSequences();
    for (unsigned Depth = 0; Depth < MaxDepth && joinBranches(); ++Depth)
      joinSequences();
    std::vector<Region> Found;
    for (Growing &One : Regions)
      if (!One.Members.empty()) {
        sort(One.Members);
        Found.push_back(std::move(One.Members));
      }
    return Found;
  }

private:
  using Neighbours = SmallVector<unsigned, 2>;
  /// Has the number of its first node. It is empty once it has joined another.
  struct Growing {
    Region Members;
    bool MayWait;
    Neighbours Before{}, After{};
  };

  void findNeighbours() {
    for (Growing &One : Regions)
      One.Before.clear(), One.After.clear();
    for (auto [Node, To] : zip(Nodes, RegionOf))
      for (unsigned Earlier : Node.After)
        if (unsigned From = RegionOf[Earlier]; From != To) {
          Regions[To].Before.push_back(From);
          Regions[From].After.push_back(To);
        }
    for (Growing &One : Regions)
      for (Neighbours *List : {&One.Before, &One.After}) {
        sort(*List);
        List->erase(std::unique(List->begin(), List->end()), List->end());
      }
  }

  bool mayGrow(unsigned Number) const {
    return !Regions[Number].Members.empty() && Nodes[Number].MayFuse;
  }

  bool join(unsigned Into, unsigned From) {
    Growing &First = Regions[Into], &Second = Regions[From];
    if (First.Members.size() + Second.Members.size() > MaxRegionNodes)
      return false;
    for (unsigned Node : Second.Members)
      RegionOf[Node] = Into;
    append_range(First.Members, std::exchange(Second.Members, {}));
    First.MayWait &= Second.MayWait;
    return true;
  }

  void joinSequences() {
    findNeighbours();
    for (auto [Number, One] : enumerate(Regions))
      if (mayGrow(Number) && One.Before.size() == 1 &&
          Nodes[One.Before[0]].MayFuse &&
          Regions[One.Before[0]].After.size() == 1)
        join(RegionOf[One.Before[0]], Number);
  }

  bool joinBranches() {
    findNeighbours();
    std::map<std::tuple<int, Neighbours, Neighbours>, unsigned> Firsts;
    bool HasJoined = false;
    for (auto [Number, One] : enumerate(Regions)) {
      if (!mayGrow(Number) || !One.MayWait)
        continue;
      auto [First, IsNew] = Firsts.try_emplace(
          {Nodes[Number].Graph, One.Before, One.After}, Number);
      if (!IsNew && join(First->second, Number))
        HasJoined = true;
      else
        First->second = Number;
    }
    return HasJoined;
  }

  ArrayRef<RegionNode> Nodes;
  std::vector<Growing> Regions;
  std::vector<unsigned> RegionOf;
};

} // namespace

std::vector<Region> findRegions(ArrayRef<RegionNode> Nodes) {
  return RegionFinder(Nodes).run();
}

} // namespace hone
