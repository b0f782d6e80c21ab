// Two accesses meet if the difference of their addresses can be less than their
// sizes. That is a linear equation in a few bounded integers. Two different
// threads meet if it has a solution in which their ids differ.

#include "runtime/core/fusion/Dependence.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/Support/Endian.h"

using namespace llvm;

namespace hone {
namespace {

using Indices = SmallVector<ScaledIndex, 8>;

int64_t leastOf(const ScaledIndex &T) {
  return std::min(T.Scale * T.Min, T.Scale * T.Max);
}
int64_t mostOf(const ScaledIndex &T) {
  return std::max(T.Scale * T.Min, T.Scale * T.Max);
}

ScaledIndex over(Bounds Ids, int64_t Scale) {
  return {Scale, Ids.Min, Ids.Max};
}

/// Tries the values of the largest term that the smaller ones can make up for.
class EquationSearch {
public:
  void add(ScaledIndex T, bool IsOwner) {
    if (T.Scale < 0)
      T = {-T.Scale, -T.Max, -T.Min};
    auto *Same = find_if(Terms, [&](const Unknown &Old) {
      return !IsOwner && !Old.IsOwner && Old.Scale == T.Scale;
    });
    if (Same != Terms.end())
      Same->Min += T.Min, Same->Max += T.Max;
    else if (T.Scale)
      Terms.push_back({T, IsOwner});
  }

  bool run(int64_t Least, int64_t Most, bool NeedsOwner) {
    sort(Terms, [](auto &A, auto &B) { return A.Scale > B.Scale; });
    Unknown After{};
    for (Unknown &T : reverse(Terms)) {
      T.RestLeast = After.RestLeast + leastOf(After);
      T.RestMost = After.RestMost + mostOf(After);
      T.HasOwnerLeft = T.IsOwner || After.HasOwnerLeft;
      After = T;
    }
    return search(Terms, Least, Most, NeedsOwner);
  }

private:
  struct Unknown : ScaledIndex {
    bool IsOwner = false, HasOwnerLeft = false;
    /// Of the sum of all smaller terms.
    int64_t RestLeast = 0, RestMost = 0;
  };

  bool search(ArrayRef<Unknown> Left, int64_t Least, int64_t Most,
              bool NeedsOwner) {
    if (Left.empty())
      return !NeedsOwner && Least <= 0 && Most >= 0;
    const Unknown &T = Left.front();
    if (NeedsOwner && !T.HasOwnerLeft)
      return false;
    int64_t Last =
        std::min(T.Max, divideFloorSigned(Most - T.RestLeast, T.Scale));
    for (int64_t Value =
             std::max(T.Min, -divideFloorSigned(T.RestMost - Least, T.Scale));
         Value <= Last; ++Value)
      if (--StepsLeft < 0 ||
          search(Left.drop_front(), Least - Value * T.Scale,
                 Most - Value * T.Scale, NeedsOwner && !(T.IsOwner && Value)))
        return true;
    return false;
  }

  SmallVector<Unknown, 12> Terms;
  int StepsLeft = 2000;
};

/// The addresses of an access, by the ids of the threads that make it in a
/// chain.
struct Addresses {
  int64_t Start = 0;
  uint32_t Size = 0;
  std::array<ScaledIndex, 3> Thread{}, Block{};
  /// In a dimension in which the two above appear only as their usual sum.
  std::array<std::optional<ScaledIndex>, 3> Global{};
  Indices Others{};

  /// Makes all ids indices like any other.
  Indices flattened() const {
    Indices All = Others;
    for (unsigned D : seq(3))
      if (Global[D])
        All.push_back(*Global[D]);
      else
        All.append({Thread[D], Block[D]});
    return All;
  }
};

Addresses inOwnLaunch(const AccessPattern &Access, const AddressPattern &Form,
                      int64_t Base, const Geometry &Shape) {
  Addresses Own{Base + Form.Constant, Access.Size};
  append_range(Own.Others, Form.Others);
  for (unsigned D : seq(3)) {
    int64_t Width = Shape.Block[D], PerThread = Form.PerThread[D],
            PerBlock = Form.PerBlock[D];
    // An id that is always 0 has left no trace.
    if (Width == 1)
      PerThread = PerBlock;
    else if (Shape.Grid[D] == 1)
      PerBlock = PerThread * Width;
    Own.Thread[D] = over(Access.Threads[D], PerThread);
    Own.Block[D] = over(Access.Blocks[D], PerBlock);
    if (PerBlock == PerThread * Width)
      Own.Global[D] = over(Access.GlobalIds[D], PerThread);
  }
  return Own;
}

/// The ids of the first \p Count elements of \p Box, in which each element is
/// \p Scale bytes from the last.
std::array<ScaledIndex, 3> spreadOver(Dim3 Box, uint64_t Count, int64_t Scale) {
  std::array<ScaledIndex, 3> Ids;
  for (auto [Id, Side] : zip(Ids, Box)) {
    Id = {Side > 1 ? Scale : 0, 0,
          int64_t(std::min<uint64_t>(Side, Count)) - 1};
    Scale *= Side;
    Count = divideCeil(Count, Side);
  }
  return Ids;
}

Addresses inChunks(const Addresses &Own, const PartCode &Code, int64_t Chunk,
                   const Geometry &Shape) {
  int64_t Blocks = volumeOf(Shape.Grid), Threads = volumeOf(Shape.Block),
          Rounds = divideCeil(Code.BusyThreads, Blocks * Chunk);
  bool IsFlat = volumeOf(Code.Shape.Grid) == Code.Shape.Grid[0] &&
                volumeOf(Code.Shape.Block) == Code.Shape.Block[0];
  bool IsByNumber = IsFlat && Own.Global[0] &&
                    std::abs(Own.Global[0]->Scale) <=
                        AddressPattern::MaxTerm / (Rounds * Blocks * Chunk);
  int64_t Scale = IsByNumber ? Own.Global[0]->Scale : 0;
  Addresses Placed{Own.Start, Own.Size};
  Placed.Others = IsByNumber ? Own.Others : Own.flattened();
  Placed.Block = spreadOver(Shape.Grid, Blocks, Scale * Chunk);
  Placed.Others.push_back({Scale * Chunk * Blocks, 0, Rounds - 1});
  // A last trip that only some threads take would seem to reach the next chunk.
  bool IsRagged = Chunk > Threads && Chunk % Threads;
  Placed.Thread = spreadOver(Shape.Block, Chunk, IsRagged ? 0 : Scale);
  Placed.Others.push_back(
      IsRagged ? ScaledIndex{Scale, 0, Chunk - 1}
               : ScaledIndex{Scale * Threads, 0, (Chunk - 1) / Threads});
  return Placed;
}

/// The equation for A's address minus B's.
class Difference {
public:
  Difference(const Addresses &A, const Addresses &B)
      : Least(B.Start - A.Start - A.Size + 1),
        Most(B.Start - A.Start + B.Size - 1) {}

  void addOthers(ArrayRef<ScaledIndex> OfA, ArrayRef<ScaledIndex> OfB) {
    append_range(Terms, OfA);
    for (const ScaledIndex &T : OfB)
      Terms.push_back({-T.Scale, T.Min, T.Max});
  }

  /// Adds one id of the thread that makes A, and the same of that for B.
  void addId(ScaledIndex A, ScaledIndex B) {
    // An id that has only one value may as well have the other's scale.
    if (A.Min == A.Max)
      shift((A.Scale - B.Scale) * A.Min), A.Scale = B.Scale;
    else if (B.Min == B.Max)
      shift((A.Scale - B.Scale) * B.Min), B.Scale = A.Scale;
    if (A.Scale == B.Scale) {
      Owners.push_back({A.Scale, A.Min - B.Max, A.Max - B.Min});
    } else {
      addOthers(A, B);
      MayAlwaysDiffer = true;
    }
  }

  bool mayBeZero() const {
    if (!MayAlwaysDiffer)
      return hasSolution(Terms, Owners, Least, Most);
    return hasSolution(to_vector(concat<const ScaledIndex>(Terms, Owners)), {},
                       Least, Most);
  }

private:
  void shift(int64_t Constant) { Least -= Constant, Most -= Constant; }

  int64_t Least, Most;
  Indices Terms, Owners;
  bool MayAlwaysDiffer = false;
};

/// Whether \p A and \p B may meet outside the threads of \p Within.
bool mayMeetBeyond(const Addresses &A, const Addresses &B, Sharing Within) {
  Difference Gap(A, B);
  if (Within == Sharing::None) {
    Gap.addOthers(A.flattened(), B.flattened());
    return Gap.mayBeZero();
  }
  Gap.addOthers(A.Others, B.Others);
  for (unsigned D : seq(3)) {
    if (Within == Sharing::Thread && A.Global[D] && B.Global[D]) {
      Gap.addId(*A.Global[D], *B.Global[D]);
      continue;
    }
    Gap.addId(A.Block[D], B.Block[D]);
    if (Within == Sharing::Thread)
      Gap.addId(A.Thread[D], B.Thread[D]);
    else
      Gap.addOthers(A.Thread[D], B.Thread[D]);
  }
  return Gap.mayBeZero();
}

SmallVector<Addresses, 2> addressesOf(PlacedLaunch Placed, size_t Number,
                                      const Geometry &Shape) {
  const Footprint &Does = *Placed.Launch.Does;
  const AccessPattern &Access = Does.Accesses[Number];
  SmallVector<Addresses, 2> All;
  for (const AddressPattern &Form : Access.Patterns) {
    All.push_back(inOwnLaunch(Access, Form, Placed.Launch.Reaches[Number].Base,
                              Does.Code.Shape));
    if (Placed.Chunk)
      All.back() = inChunks(All.back(), Does.Code, Placed.Chunk, Shape);
  }
  return All;
}

/// Any one pair of patterns can prove that two accesses keep to \p Within.
bool keepTo(Sharing Within, PlacedLaunch A, PlacedLaunch B,
            const Geometry &Shape) {
  for (auto [I, First, Here] :
       enumerate(A.Launch.Does->Accesses, A.Launch.Reaches))
    for (auto [J, Second, There] :
         enumerate(B.Launch.Does->Accesses, B.Launch.Reaches)) {
      if ((!First.Writes && !Second.Writes) || Here.End <= There.Begin ||
          There.End <= Here.Begin)
        continue;
      SmallVector<Addresses, 2> Others = addressesOf(B, J, Shape);
      if (all_of(addressesOf(A, I, Shape), [&](const Addresses &One) {
            return all_of(Others, [&](const Addresses &Other) {
              return mayMeetBeyond(One, Other, Within);
            });
          }))
        return false;
    }
  return true;
}

void narrow(BoundLaunch::Reach &To, int64_t Begin, int64_t End) {
  To.Begin = std::max(To.Begin, Begin);
  To.End = std::min(To.End, End);
}

/// An index that nothing bounds is taken to stay in an allocation that its
/// pointer starts or ends, as docs/same-bits.md says.
void keepToAllocation(BoundLaunch::Reach &To, const Allocations &Memory) {
  Allocation Home = Memory.find(To.Base);
  if (!Home || Home.Begin != uint64_t(To.Base))
    return;
  auto Begin = int64_t(Home.FollowsAnother ? Memory.find(To.Base - 1).Begin
                                           : Home.Begin),
       End = int64_t(Home.end());
  if (To.Begin < End && To.End > Begin)
    narrow(To, Begin, End);
}

} // namespace

bool hasSolution(ArrayRef<ScaledIndex> Terms, ArrayRef<ScaledIndex> Owners,
                 int64_t Least, int64_t Most) {
  EquationSearch Search;
  bool NeedsOwner = !Owners.empty();
  for (const ScaledIndex &T : Terms)
    Search.add(T, /*IsOwner=*/false);
  for (const ScaledIndex &T : Owners) {
    Search.add(T, /*IsOwner=*/true);
    NeedsOwner &= T.Scale || (!T.Min && !T.Max);
  }
  return Search.run(Least, Most, NeedsOwner);
}

std::optional<BoundLaunch> BoundLaunch::create(const Footprint &Does,
                                               ArrayRef<char> Arguments,
                                               const Allocations &Memory) {
  BoundLaunch Bound{&Does, {}};
  for (const AccessPattern &Access : Does.Accesses) {
    Reach &New = Bound.Reaches.emplace_back();
    if (!Access.Pointer)
      continue;
    if (*Access.Pointer + sizeof(uint64_t) > Arguments.size())
      return std::nullopt;
    uint64_t Address = support::endian::read64le(&Arguments[*Access.Pointer]);
    if (!isUInt<56>(Address) || (Access.Writes && !Memory.find(Address)))
      return std::nullopt;
    New.Base = int64_t(Address);
    for (const PointerUse &Use : Does.Code.Does.Pointers)
      if (Use.Offset == Access.Pointer && Use.Accessed)
        narrow(New, New.Base + Use.Accessed->Begin,
               New.Base + Use.Accessed->End);
    for (const AddressPattern &Form : Access.Patterns) {
      Addresses All = inOwnLaunch(Access, Form, New.Base, Does.Code.Shape);
      int64_t Begin = All.Start, End = All.Start + All.Size;
      for (const ScaledIndex &T : All.flattened())
        Begin += leastOf(T), End += mostOf(T);
      narrow(New, Begin, End);
    }
    keepToAllocation(New, Memory);
  }
  return Bound;
}

bool areIndependent(const BoundLaunch &A, const BoundLaunch &B) {
  return keepTo(Sharing::None, {A}, {B}, {});
}

Sharing sharingOf(PlacedLaunch A, PlacedLaunch B, const Geometry &Shape) {
  if (areIndependent(A.Launch, B.Launch))
    return Sharing::None;
  bool IsOneBlock = volumeOf(Shape.Grid) == 1;
  if ((IsOneBlock && volumeOf(Shape.Block) == 1) ||
      keepTo(Sharing::Thread, A, B, Shape))
    return Sharing::Thread;
  return IsOneBlock || keepTo(Sharing::Block, A, B, Shape) ? Sharing::Block
                                                           : Sharing::Grid;
}

} // namespace hone
