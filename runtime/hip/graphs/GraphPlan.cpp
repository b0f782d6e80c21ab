#include "runtime/hip/graphs/GraphPlan.h"
#include "llvm/ADT/Sequence.h"

using namespace llvm;

namespace hone {

bool GraphPlan::Step::isSameAs(const Step &Other) const {
  return Code == Other.Code &&
         (Work == Other.Work ||
          (Work && Other.Work && Work->isSameAs(*Other.Work)));
}

GraphPlan::GraphPlan(const GraphModel &Model, ArrayRef<Replacement> Replaced,
                     function_ref<LoadedVariant *(unsigned Node)> CodeOf)
    : Structure(Model.structure()), Works(Model.works()) {
  // The first step and the last that stand for each node.
  std::vector<std::optional<std::pair<unsigned, unsigned>>> Ends(Model.size());
  Steps.reserve(Model.size());
  for (unsigned Node : seq(Model.size())) {
    unsigned First = Steps.size();
    if (!Model.isEnabled(Node))
      Disabled.push_back(Node);
    if (!Replaced.empty() && Replaced.front().Nodes.front() == Node) {
      append_range(Steps, Replaced.front().Steps);
      for (unsigned Next = First + 1; Next < Steps.size(); ++Next)
        Edges.emplace_back(Next - 1, Next);
      for (unsigned Member : Replaced.front().Nodes)
        Ends[Member] = {First, Steps.size() - 1};
      if (!is_contained(Rewired, Model.places()[Node].Parent))
        Rewired.push_back(Model.places()[Node].Parent);
      Replaced = Replaced.drop_front();
    } else if (!Ends[Node]) {
      Steps.push_back({{Node}, Works[Node], CodeOf(Node)});
      Ends[Node] = {First, First};
    }
  }
  for (auto [Place, Own] : zip(Model.places(), Ends))
    if (is_contained(Rewired, Place.Parent))
      for (unsigned Earlier : Place.After)
        if (Ends[Earlier] != Own)
          Edges.emplace_back(Ends[Earlier]->second, Own->first);
  sort(Edges);
  Edges.erase(std::unique(Edges.begin(), Edges.end()), Edges.end());
}

GraphPlan::GraphPlan(const GraphModel &Model, ArrayRef<unsigned> Nodes)
    : Rewired{NodePlace::TopLevel}, Structure(Model.structure()) {
  for (auto [Position, Node] : enumerate(Nodes)) {
    Steps.push_back({{Node}, nullptr});
    if (Position)
      Edges.emplace_back(Position - 1, Position);
  }
}

bool GraphPlan::hasVariants() const {
  return any_of(Steps, std::mem_fn(&Step::Code));
}

bool GraphPlan::hasShapeOf(const GraphPlan &Other) const {
  return Structure == Other.Structure && Edges == Other.Edges &&
         std::ranges::equal(Steps, Other.Steps, {}, &Step::Nodes, &Step::Nodes);
}

bool GraphPlan::isSameAs(const GraphPlan &Other) const {
  return this == &Other ||
         (hasShapeOf(Other) &&
          std::ranges::equal(Steps, Other.Steps, &Step::isSameAs));
}

double GraphPlan::weightOf(const Step &One) const {
  double Sum = 0;
  for (unsigned Node : One.Nodes)
    Sum += Works[Node] ? Works[Node]->weight() : 0;
  return Sum;
}

} // namespace hone
