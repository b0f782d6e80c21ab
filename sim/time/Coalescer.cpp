#include "sim/time/Coalescer.h"
#include <algorithm>
#include <bit>
#include <numeric>

using namespace sim;

namespace {

constexpr unsigned Lanes = 64, QuadLanes = 4, Quads = Lanes / QuadLanes;
constexpr unsigned WordBytes = 4;

template <typename F> void forEachActive(uint64_t Mask, F Visit) {
  for (; Mask; Mask &= Mask - 1)
    Visit(std::countr_zero(Mask));
}

/// Whether each lane's address is \p Stride bytes after the one before.
bool hasStride(const LaneAccess &Access, uint64_t Stride) {
  if (Access.Addresses.back() - Access.Addresses.front() !=
      (Lanes - 1) * Stride)
    return false;
  uint64_t Differences = 0;
  for (unsigned Lane = 1; Lane < Lanes; ++Lane)
    Differences |=
        (Access.Addresses[Lane] - Access.Addresses[Lane - 1]) ^ Stride;
  return !Differences;
}

/// The low words of the addresses, by a lane's place in its quad and then by
/// quad, so that loops over the quads become vector code. An inactive lane
/// repeats an active one of its quad.
struct QuadTable {
  using Column = std::array<uint32_t, Quads>;
  Column Addresses[QuadLanes];
  /// Whether the lanes of each quad are on one address or next to each other.
  bool IsRegular;

  explicit QuadTable(const LaneAccess &Access) {
    uint32_t Irregular = 0;
    for (unsigned Quad = 0; Quad < Quads; ++Quad) {
      const uint64_t *Own = &Access.Addresses[Quad * QuadLanes];
      unsigned Active = Access.Active >> Quad * QuadLanes & 15;
      unsigned Leader = std::countr_zero(Active | 8);
      uint32_t Apart = 0, OutOfLine = 0;
      for (unsigned Lane = 0; Lane < QuadLanes; ++Lane) {
        unsigned From = Active >> Lane & 1 ? Lane : Leader;
        uint32_t Distance = Own[From] - Own[Leader];
        Addresses[Lane][Quad] = Own[From];
        Apart |= Distance;
        OutOfLine |= Distance - (From - Leader) * Access.Bytes;
      }
      Irregular |= std::min(Apart, OutOfLine);
    }
    IsRegular = !Irregular;
  }

  /// Raises each quad's \p Cycles to the most different pieces of
  /// \p PieceBytes that it has in one of \p Banks.
  void addConflicts(unsigned PieceBytes, unsigned Banks, Column &Cycles) const {
    uint32_t PieceMask = -PieceBytes, BankMask = (Banks - 1) * PieceBytes;
    for (unsigned Quad = 0; Quad < Quads; ++Quad) {
      auto Differ = [&](unsigned A, unsigned B, uint32_t Mask) -> uint32_t {
        return ((Addresses[A][Quad] ^ Addresses[B][Quad]) & Mask) != 0;
      };
      uint32_t New1 = Differ(1, 0, PieceMask);
      uint32_t New2 = Differ(2, 0, PieceMask) & Differ(2, 1, PieceMask);
      uint32_t New3 = Differ(3, 0, PieceMask) & Differ(3, 1, PieceMask) &
                      Differ(3, 2, PieceMask);
      auto Joins = [&](uint32_t IsNew, unsigned A, unsigned B) {
        return IsNew & ~Differ(A, B, BankMask);
      };
      uint32_t With0 =
          Joins(New1, 1, 0) + Joins(New2, 2, 0) + Joins(New3, 3, 0);
      uint32_t With1 = Joins(New2, 2, 1) + Joins(New3, 3, 1);
      uint32_t Others = std::max(std::max(With0, With1), Joins(New3, 3, 2));
      Cycles[Quad] = std::max(Cycles[Quad], 1 + Others);
    }
  }
};

/// Collects the requests of one access.
class RequestList {
public:
  explicit RequestList(unsigned L1LineBytes) : L1LineBytes(L1LineBytes) {}

  /// Adds the sectors from \p Start up to \p End.
  void add(uint64_t Start, uint64_t End) {
    while (Start < End) {
      uint64_t Last = std::min(Start | (L1LineBytes - 1), End - 1);
      Sectors[indexOf(Start & -L1LineBytes)] |=
          (2U << Last % LineBytes / SectorBytes) -
          (1U << Start % LineBytes / SectorBytes);
      Start = Last + 1;
    }
  }

  void appendTo(std::vector<Request> &Out, AddressMap *Map) const {
    size_t First = Out.size();
    Out.resize(First + Count);
    for (unsigned Index = 0; Index < Count; ++Index) {
      uint64_t Address = Map ? Map->physical(Lines[Index]) : Lines[Index];
      Out[First + Index] = {Sectors[Index], uint32_t(Address / LineBytes)};
    }
  }

private:
  unsigned indexOf(uint64_t Line) {
    // Lanes mostly go upwards, and then there is nothing to search.
    if (Line <= Highest) {
      if (Count && Lines[Count - 1] == Line)
        return Count - 1;
      for (; Hashed < Count; ++Hashed)
        slotOf(Lines[Hashed]) = Hashed + 1;
      if (unsigned Known = slotOf(Line))
        return Known - 1;
    }
    Highest = std::max(Highest, Line);
    Lines[Count] = Line;
    Sectors[Count] = 0;
    return Count++;
  }

  uint8_t &slotOf(uint64_t Line) {
    uint8_t Slot = Line * 0x9E3779B97F4A7C15 >> 56;
    while (Slots[Slot] && Lines[Slots[Slot] - 1] != Line)
      ++Slot;
    return Slots[Slot];
  }

  const uint64_t L1LineBytes;
  /// Each lane touches at most two lines.
  uint64_t Lines[2 * Lanes], Highest = 0;
  uint32_t Sectors[2 * Lanes];
  unsigned Count = 0, Hashed = 0;
  /// A hash table of the first Hashed lines, which holds their indices plus 1.
  uint8_t Slots[256] = {};
};

} // namespace

unsigned sim::l1Cycles(const LaneAccess &Access, unsigned L1LineBytes) {
  constexpr unsigned TagBanks = 4, ColumnBytes = 16, Columns = 4;
  // Regular accesses pass 16 lanes a cycle if they are narrow, and else a quad.
  bool IsNarrow = Access.Bytes <= WordBytes;
  unsigned Least = IsNarrow ? Quads / 4 : Quads;
  if (hasStride(Access, Access.Bytes) || hasStride(Access, 0))
    return Least;
  QuadTable Table(Access);
  if (Table.IsRegular)
    return Least;

  // Otherwise a quad takes a cycle, or more if its lines share a bank of tags
  // or its elements a bank of data. Those are as wide as the element, and words
  // also conflict by their column.
  unsigned Element = std::bit_ceil(std::max(Access.Bytes, WordBytes));
  QuadTable::Column Cycles = {};
  Table.addConflicts(L1LineBytes, TagBanks, Cycles);
  Table.addConflicts(Element, Element == 8 ? 8 : 4, Cycles);
  if (IsNarrow)
    Table.addConflicts(ColumnBytes, Columns, Cycles);
  return std::reduce(Cycles.begin(), Cycles.end());
}

void sim::appendRequests(const LaneAccess &Access, unsigned L1LineBytes,
                         AddressMap *Map, std::vector<Request> &Out) {
  RequestList List(L1LineBytes);
  const auto &All = Access.Addresses;
  uint64_t Start = 0, End = 0;
  if (!~Access.Active &&
      (hasStride(Access, Access.Bytes) || hasStride(Access, 0))) {
    Start = All.front();
    End = All.back() + Access.Bytes;
  } else {
    // Neighbouring lanes mostly continue each other's range.
    forEachActive(Access.Active, [&](unsigned Lane) {
      if (All[Lane] < Start || All[Lane] > End) {
        List.add(Start, End);
        Start = End = All[Lane];
      }
      End = std::max(End, All[Lane] + Access.Bytes);
    });
  }
  List.add(Start, End);
  List.appendTo(Out, Map);
}

unsigned sim::mostOnOneAddress(const LaneAccess &Access) {
  unsigned Most = 0;
  for (uint64_t Left = Access.Active; Left;) {
    uint64_t Address = Access.Addresses[std::countr_zero(Left)], Same = 0;
    for (unsigned Lane = 0; Lane < Lanes; ++Lane)
      Same |= uint64_t(Access.Addresses[Lane] == Address) << Lane;
    Most = std::max<unsigned>(Most, std::popcount(Same & Left));
    Left &= ~Same;
  }
  return Most;
}

unsigned sim::ldsCycles(const LaneAccess &Access, bool IsAtomic) {
  // A pass serves 32 banks of one word, and so fewer lanes if each takes more.
  unsigned Element = std::bit_ceil(std::max(Access.Bytes, WordBytes));
  unsigned PassLanes = 32 * WordBytes / Element, Cycles = 0;
  if (!IsAtomic && (hasStride(Access, Access.Bytes) || hasStride(Access, 0)))
    return Lanes / PassLanes;
  unsigned Shift = std::countr_zero(Element);
  // Each round serves one word of every bank, and the lanes that want it.
  for (unsigned First = 0; First < Lanes; First += PassLanes) {
    const uint64_t *Own = &Access.Addresses[First];
    uint64_t Left = Access.Active >> First & ((1ULL << PassLanes) - 1);
    do {
      uint64_t Served[32], Done = 0;
      auto KeyOf = [&](unsigned Lane) {
        return IsAtomic ? Lane : Own[Lane] >> Shift;
      };
      auto BankOf = [&](unsigned Lane) {
        return Own[Lane] >> Shift & (PassLanes - 1);
      };
      forEachActive(Left,
                    [&](unsigned Lane) { Served[BankOf(Lane)] = KeyOf(Lane); });
      forEachActive(Left, [&](unsigned Lane) {
        Done |= uint64_t(Served[BankOf(Lane)] == KeyOf(Lane)) << Lane;
      });
      Left &= ~Done;
      ++Cycles;
    } while (Left);
  }
  return Cycles;
}
