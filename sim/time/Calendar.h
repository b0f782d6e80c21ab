// The queue of waves by the time of their next step.

#ifndef HONE_SIM_TIME_CALENDAR_H
#define HONE_SIM_TIME_CALENDAR_H

#include <algorithm>
#include <cstdint>
#include <utility>
#include <vector>

namespace sim {

/// A ring of lists, one for each four cycles, which is several times faster
/// than a heap. An \p Item has the member Time.
template <typename Item> class Calendar {
public:
  bool empty() const { return !Count; }
  double now() const { return Tick * TickCycles; }

  void push(Item &New) {
    Lists[std::max(Tick + 1, tickOf(New)) % Ticks].push_back(&New);
    ++Count;
  }

  /// Takes the earliest item out. There must be one.
  Item &pop() {
    for (;;) {
      for (; Taken == Due.size(); Taken = 0) {
        Due.clear();
        std::swap(Due, Lists[++Tick % Ticks]);
      }
      Item &Next = *Due[Taken++];
      --Count;
      if (tickOf(Next) <= Tick)
        return Next;
      // It belongs to a later turn of the ring.
      push(Next);
    }
  }

  /// An item that comes \p Distance places after the next, or null.
  const Item *peek(size_t Distance) const {
    size_t Place = Taken + Distance;
    if (Place < Due.size())
      return Due[Place];
    const std::vector<Item *> &Following = Lists[(Tick + 1) % Ticks];
    Place -= Due.size();
    return Place < Following.size() ? Following[Place] : nullptr;
  }

private:
  static constexpr uint64_t Ticks = 4096;
  static constexpr double TickCycles = 4;

  static uint64_t tickOf(const Item &Which) {
    return int64_t(Which.Time / TickCycles);
  }

  std::vector<std::vector<Item *>> Lists{Ticks};
  std::vector<Item *> Due;
  size_t Taken = 0;
  uint64_t Tick = 0, Count = 0;
};

} // namespace sim

#endif
