#include "sim/time/Coalescer.h"
#include <algorithm>
#include <bit>

using namespace sim;

namespace {

constexpr unsigned Lanes = 64, QuadLanes = 4, WordBytes = 4;

template <typename F> void forEachActive(uint64_t Mask, F Visit) {
  for (; Mask; Mask &= Mask - 1)
    Visit(std::countr_zero(Mask));
}

/// Whether each lane's address is \p Stride bytes after the one before.
bool hasStride(const LaneAccess &Access, uint64_t Stride) {
  uint64_t Differences = 0;
  for (unsigned Lane = 1; Lane < Lanes; ++Lane)
    Differences |=
        (Access.Addresses[Lane] - Access.Addresses[Lane - 1]) ^ Stride;
  return !Differences;
}

/// Narrow accesses pass 16 lanes a cycle if the lanes of each quad are all on
/// one address or next to each other.
bool hasRegularQuads(const LaneAccess &Access) {
  for (unsigned First = 0; First < Lanes; First += QuadLanes) {
    unsigned Active = Access.Active >> First & 15;
    if (!Active)
      continue;
    const uint64_t *Quad = &Access.Addresses[First];
    unsigned Leader = std::countr_zero(Active);
    bool Same = true, Adjacent = true;
    forEachActive(Active, [&](unsigned Lane) {
      uint64_t Distance = Quad[Lane] - Quad[Leader];
      Same &= Distance == 0;
      Adjacent &= Distance == uint64_t(Lane - Leader) * Access.Bytes;
    });
    if (!Same && !Adjacent)
      return false;
  }
  return true;
}

/// The most different pieces of \p PieceBytes that a quad has in one of \p
/// Banks.
unsigned mostInBank(const uint64_t *Quad, unsigned Active, unsigned PieceBytes,
                    unsigned Banks) {
  uint64_t Seen[QuadLanes];
  unsigned Count = 0, Most = 1, Shift = std::countr_zero(PieceBytes);
  uint8_t InBank[8] = {};
  forEachActive(Active, [&](unsigned Lane) {
    uint64_t Piece = Quad[Lane] >> Shift;
    if (std::find(Seen, Seen + Count, Piece) != Seen + Count)
      return;
    Seen[Count++] = Piece;
    Most = std::max<unsigned>(Most, ++InBank[Piece & (Banks - 1)]);
  });
  return Most;
}

/// Adds the sectors from \p Start up to \p End to the requests of one access.
class RequestList {
public:
  RequestList(unsigned L1LineBytes, AddressMap *Map, std::vector<Request> &Out)
      : L1LineBytes(L1LineBytes), Map(Map), Out(Out), First(Out.size()) {}

  void add(uint64_t Start, uint64_t End) {
    while (Start < End) {
      uint64_t Last = std::min(Start | (L1LineBytes - 1), End - 1);
      requestFor(Start).Sectors |= (2U << Last % LineBytes / SectorBytes) -
                                   (1U << Start % LineBytes / SectorBytes);
      Start = Last + 1;
    }
  }

private:
  Request &requestFor(uint64_t Address) {
    uint64_t Key = Address & -uint64_t(L1LineBytes);
    uint8_t Slot = Key * 0x9E3779B97F4A7C15 >> 56;
    for (; Indices[Slot]; ++Slot)
      if (Keys[Slot] == Key)
        return Out[First + Indices[Slot] - 1];
    Out.push_back(
        {0, uint32_t((Map ? Map->physical(Address) : Address) / LineBytes)});
    Keys[Slot] = Key;
    Indices[Slot] = Out.size() - First;
    return Out.back();
  }

  unsigned L1LineBytes;
  AddressMap *Map;
  std::vector<Request> &Out;
  size_t First;
  /// A hash table of the lines so far: each lane touches at most two.
  uint8_t Indices[256] = {};
  uint64_t Keys[256];
};

} // namespace

unsigned sim::l1Cycles(const LaneAccess &Access, unsigned L1LineBytes) {
  constexpr unsigned Quads = Lanes / QuadLanes, TagBanks = 4;
  bool IsNarrow = Access.Bytes <= WordBytes;
  if (hasStride(Access, Access.Bytes) || hasRegularQuads(Access))
    return IsNarrow ? Quads / 4 : Quads;

  // Otherwise a quad takes a cycle, or more if its lines share a bank of tags
  // or its elements a bank of data. Those are as wide as the element, and words
  // also conflict by their column of 16 bytes.
  unsigned Element = std::bit_ceil(std::max(Access.Bytes, WordBytes));
  unsigned Banks = Element == 8 ? 8 : 4, Cycles = 0;
  for (unsigned First = 0; First < Lanes; First += QuadLanes) {
    const uint64_t *Quad = &Access.Addresses[First];
    unsigned Active = Access.Active >> First & 15;
    Cycles += std::max({mostInBank(Quad, Active, Element, Banks),
                        mostInBank(Quad, Active, L1LineBytes, TagBanks),
                        IsNarrow ? mostInBank(Quad, Active, 16, 4) : 1});
  }
  return Cycles;
}

void sim::appendRequests(const LaneAccess &Access, unsigned L1LineBytes,
                         AddressMap *Map, std::vector<Request> &Out) {
  RequestList List(L1LineBytes, Map, Out);
  const auto &All = Access.Addresses;
  if (!~Access.Active &&
      (hasStride(Access, Access.Bytes) || hasStride(Access, 0)))
    return List.add(All.front(), All.back() + Access.Bytes);
  // Neighbouring lanes mostly continue each other's range.
  uint64_t Start = 0, End = 0;
  forEachActive(Access.Active, [&](unsigned Lane) {
    if (All[Lane] < Start || All[Lane] > End) {
      List.add(Start, End);
      Start = End = All[Lane];
    }
    End = std::max(End, All[Lane] + Access.Bytes);
  });
  List.add(Start, End);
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
  for (unsigned First = 0; First < Lanes; First += PassLanes) {
    uint8_t InBank[32] = {}, Most = 1;
    uint32_t Seen[32][32];
    uint64_t Active = Access.Active >> First & ((1ULL << PassLanes) - 1);
    forEachActive(Active, [&](unsigned Lane) {
      uint32_t Index = Access.Addresses[First + Lane] >> Shift;
      unsigned Bank = Index & (PassLanes - 1);
      uint32_t *End = Seen[Bank] + InBank[Bank];
      if (IsAtomic || std::find(Seen[Bank], End, Index) == End) {
        *End = Index;
        Most = std::max(Most, ++InBank[Bank]);
      }
    });
    Cycles += Most;
  }
  return Cycles;
}
