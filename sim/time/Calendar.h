// The queue of waves by the time of their next step.

#ifndef HONE_SIM_TIME_CALENDAR_H
#define HONE_SIM_TIME_CALENDAR_H

#include <algorithm>
#include <cstdint>
#include <utility>
#include <vector>

namespace sim {

/// A ring of lists, one for each four cycles, which is several times faster
/// than a heap. An \p Item has the members Time and Later.
template <typename Item> class Calendar {
public:
  bool empty() const { return !Count; }
  double now() const { return Tick * TickCycles; }

  void push(Item &New) {
    List &Into = Lists[std::max(Tick + 1, tickOf(New)) % Ticks];
    New.Later = nullptr;
    (Into.First ? Into.Last->Later : Into.First) = &New;
    Into.Last = &New;
    ++Count;
  }

  /// Takes the earliest item out. There must be one.
  Item &pop() {
    for (;;) {
      while (!Due)
        Due = std::exchange(Lists[++Tick % Ticks].First, nullptr);
      Item &Next = *std::exchange(Due, Due->Later);
      --Count;
      if (tickOf(Next) <= Tick)
        return Next;
      // It belongs to a later turn of the ring.
      push(Next);
    }
  }

private:
  static constexpr uint64_t Ticks = 4096;
  static constexpr double TickCycles = 4;

  struct List {
    Item *First = nullptr, *Last = nullptr;
  };

  static uint64_t tickOf(const Item &Which) {
    return int64_t(Which.Time / TickCycles);
  }

  std::vector<List> Lists{Ticks};
  Item *Due = nullptr;
  uint64_t Tick = 0, Count = 0;
};

} // namespace sim

#endif
