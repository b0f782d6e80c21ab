// The application's live device allocations.

#ifndef HONE_RUNTIME_CORE_ALLOCATIONS_H
#define HONE_RUNTIME_CORE_ALLOCATIONS_H

#include <array>
#include <atomic>
#include <cstdint>
#include <map>
#include <mutex>
#include <vector>

namespace hone {

/// A range of addresses. An empty one stands for none.
struct Allocation {
  uint64_t Begin = 0, Size = 0;
  /// Whether another ends where this begins. Only Allocations::find tells.
  bool FollowsAnother = false;

  explicit operator bool() const { return Size != 0; }
  uint64_t end() const { return Begin + Size; }
  bool contains(uint64_t Address) const { return Address - Begin < Size; }
  /// Whether \p Address is the first byte of this, and the end of no other.
  bool isClearStart(uint64_t Address) const {
    return Address == Begin && !FollowsAnother;
  }
  /// The bytes from \p Address to the end of the last page, which is mapped
  /// whole; 0 if the allocation has 2 GiB or more.
  uint64_t readableFrom(uint64_t Address) const {
    constexpr uint64_t PageMask = 4095;
    // Accesses that share an offset lie up to 1 MiB from it.
    constexpr uint64_t MaxSize = (1ULL << 31) - (2ULL << 20);
    return Size > MaxSize ? 0
                          : ((Begin + Size + PageMask) & ~PageMask) - Address;
  }
  bool operator==(const Allocation &) const = default;
};

/// Thread-safe.
class Allocations {
public:
  /// Replaces any that \p New overlaps, whose release went unseen.
  void add(Allocation New);
  void remove(uint64_t Begin);
  void clear();
  /// By address.
  std::vector<Allocation> all() const;

  /// Changes with every release, and when an allocation gets a neighbour below.
  uint64_t epoch() const { return Epoch; }

  /// The allocation that holds \p Address. Takes no lock if the same page was
  /// found since the last release.
  Allocation find(uint64_t Address) const {
    const Hint &Slot = Hints[hintIndex(Address)];
    uint32_t Version = Slot.Version.load(std::memory_order_acquire);
    Allocation Found{Slot.Begin.load(std::memory_order_acquire),
                     Slot.Size.load(std::memory_order_acquire),
                     Slot.FollowsAnother.load(std::memory_order_acquire)};
    if (Slot.Epoch.load(std::memory_order_acquire) == Epoch &&
        Found.contains(Address) && !(Version & 1) && Slot.Version == Version)
      return Found;
    return search(Address);
  }

private:
  /// A recent answer, under a sequence lock: Version is odd during a write.
  struct alignas(32) Hint {
    std::atomic<uint32_t> Version;
    std::atomic<bool> FollowsAnother;
    std::atomic<uint64_t> Epoch, Begin, Size;
  };
  static constexpr unsigned HintBits = 11;

  static size_t hintIndex(uint64_t Address) {
    return (Address >> 12) * 0x9e3779b97f4a7c15 >> (64 - HintBits);
  }
  Allocation search(uint64_t Address) const;

  mutable std::mutex Lock;
  std::map<uint64_t, Allocation> ByEnd;
  std::atomic<uint64_t> Epoch = 0; ///< A change outdates all hints.
  mutable std::array<Hint, 1 << HintBits> Hints;
};

} // namespace hone

#endif
