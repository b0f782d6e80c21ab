#include "runtime/core/Allocations.h"

namespace hone {

void Allocations::add(Allocation New) {
  if (!New)
    return;
  std::lock_guard Guard(Lock);
  uint64_t End = New.Begin + New.Size;
  auto Next = ByEnd.upper_bound(New.Begin);
  for (; Next != ByEnd.end() && Next->second.Begin < End; ++Epoch)
    Next = ByEnd.erase(Next);
  if (Next != ByEnd.end() && Next->second.Begin == End)
    ++Epoch;
  ByEnd.emplace_hint(Next, End, New);
}

void Allocations::remove(uint64_t Begin) {
  std::lock_guard Guard(Lock);
  auto Found = ByEnd.upper_bound(Begin);
  if (Found == ByEnd.end() || !Found->second.contains(Begin))
    return;
  ByEnd.erase(Found);
  ++Epoch;
}

void Allocations::clear() {
  std::lock_guard Guard(Lock);
  ByEnd.clear();
  ++Epoch;
}

std::vector<Allocation> Allocations::all() const {
  std::lock_guard Guard(Lock);
  std::vector<Allocation> All;
  All.reserve(ByEnd.size());
  for (const auto &[End, Live] : ByEnd)
    All.push_back(Live);
  return All;
}

Allocation Allocations::search(uint64_t Address) const {
  std::lock_guard Guard(Lock);
  auto Found = ByEnd.upper_bound(Address);
  if (Found == ByEnd.end() || !Found->second.contains(Address))
    return {};
  Allocation Home = Found->second;
  Home.FollowsAnother =
      Found != ByEnd.begin() && std::prev(Found)->first == Home.Begin;
  Hint &Slot = Hints[hintIndex(Address)];
  ++Slot.Version;
  Slot.FollowsAnother.store(Home.FollowsAnother, std::memory_order_release);
  Slot.Epoch.store(Epoch, std::memory_order_release);
  Slot.Begin.store(Home.Begin, std::memory_order_release);
  Slot.Size.store(Home.Size, std::memory_order_release);
  ++Slot.Version;
  return Home;
}

} // namespace hone
