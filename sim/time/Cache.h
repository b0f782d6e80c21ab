// The tags of a set-associative cache that evicts the least recently used line.

#ifndef HONE_SIM_TIME_CACHE_H
#define HONE_SIM_TIME_CACHE_H

#include <algorithm>
#include <cstdint>

namespace sim {

/// One set, with a \p Line of the user's for each way. No line has the tag 0.
/// The loops have no early exit, so that they become vector code.
template <unsigned Ways, typename Line> class alignas(64) CacheSet {
public:
  CacheSet() {
    for (unsigned Way = 0; Way < Ways; ++Way)
      Used[Way] = -Way;
  }

  /// Null on a miss.
  Line *find(uint32_t Tag) {
    unsigned Found = 0;
    for (unsigned Way = 0; Way < Ways; ++Way)
      Found |= Tags[Way] == Tag ? Way + 1 : 0;
    return Found ? &Lines[Found - 1] : nullptr;
  }

  /// Gives the oldest line to \p Tag, and leaves its contents to the caller.
  Line &replace(uint32_t Tag) {
    uint32_t Oldest = 0;
    for (unsigned Way = 0; Way < Ways; ++Way)
      Oldest = std::max(Oldest, Clock - Used[Way]);
    Tags[Oldest % Ways] = Tag;
    return Lines[Oldest % Ways];
  }

  /// Makes \p Which the last line to be evicted.
  void touch(const Line &Which) {
    unsigned Way = &Which - Lines;
    Clock += Ways;
    Used[Way] = Clock - Way;
  }

private:
  uint32_t Tags[Ways] = {};
  /// Clock less this is a line's age times Ways, plus its way.
  uint32_t Used[Ways];
  uint32_t Clock = 0;
  Line Lines[Ways] = {};
};

/// Spreads the bits of \p Value, for an index that no stride defeats.
constexpr uint32_t scramble(uint32_t Value) {
  Value = (Value ^ Value >> 15) * 0x85EBCA6B;
  Value = (Value ^ Value >> 13) * 0xC2B2AE35;
  return Value ^ Value >> 16;
}

} // namespace sim

#endif
