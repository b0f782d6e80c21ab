// A map from addresses that launches read without a lock.

#ifndef HONE_RUNTIME_CORE_HANDLETABLE_H
#define HONE_RUNTIME_CORE_HANDLETABLE_H

#include <atomic>
#include <cstdint>
#include <memory>
#include <vector>

namespace hone {

/// Writers must exclude each other. A key keeps its cell for good, and replaced
/// tables stay for readers that are still in them, so memory follows the number
/// of different keys.
template <typename T> class HandleTable {
public:
  HandleTable() { grow(); }

  T *find(const void *Key) const {
    return Current.load(std::memory_order_acquire)->cellOf(Key).valueFor(Key);
  }

  /// A null \p Value removes the key, which must not be null itself.
  void set(const void *Key, T *Value) {
    Table &Live = *Tables.back();
    if (Live.put(Key, Value) && ++Keys * 2 > Live.Mask)
      grow();
  }

private:
  struct Cell {
    std::atomic<const void *> Key;
    std::atomic<T *> Value;

    T *valueFor(const void *Wanted) const {
      return Key == Wanted ? Value.load(std::memory_order_acquire) : nullptr;
    }
  };

  struct Table {
    explicit Table(size_t Size) : Cells(new Cell[Size]), Mask(Size - 1) {}

    /// The cell of \p Key, or the free one that it would get.
    Cell &cellOf(const void *Key) const {
      for (size_t I = uintptr_t(Key) * 0x9e3779b97f4a7c15 >> 32;; ++I) {
        const void *Found = Cells[I & Mask].Key.load(std::memory_order_acquire);
        if (Found == Key || !Found)
          return Cells[I & Mask];
      }
    }

    /// Returns whether the key is new.
    bool put(const void *Key, T *Value) {
      Cell &Place = cellOf(Key);
      bool IsNew = !Place.Key;
      Place.Key.store(Key, std::memory_order_release);
      Place.Value.store(Value, std::memory_order_release);
      return IsNew;
    }

    std::unique_ptr<Cell[]> Cells;
    size_t Mask;
  };

  void grow() {
    constexpr size_t FirstSize = 64;
    auto Larger = std::make_unique<Table>(FirstSize << Tables.size());
    Keys = 0;
    if (const Table *Old = Current)
      for (size_t I = 0; I <= Old->Mask; ++I)
        if (T *Value = Old->Cells[I].Value)
          Keys += Larger->put(Old->Cells[I].Key, Value);
    Current = Tables.emplace_back(std::move(Larger)).get();
  }

  std::atomic<const Table *> Current = nullptr;
  std::vector<std::unique_ptr<Table>> Tables;
  size_t Keys = 0;
};

} // namespace hone

#endif
