// The proofs and the regions of runtime/core/fusion/, against brute force.

#include "runtime/core/fusion/Planner.h"
#include "llvm/ADT/Sequence.h"
#include <gtest/gtest.h>
#include <map>
#include <random>
#include <set>

using namespace llvm;

namespace hone {
namespace {

struct Dice {
  int64_t between(int64_t Least, int64_t Most) {
    return Least + int64_t(Random() % (Most - Least + 1));
  }
  int64_t anyOf(std::initializer_list<int64_t> Values) {
    return Values.begin()[between(0, int64_t(Values.size()) - 1)];
  }
  ScaledIndex index() {
    int64_t Min = between(-3, 3);
    return {between(-9, 9), Min, Min + between(0, 3)};
  }

  std::mt19937 Random{1};
};

/// Calls \p Visit with each sum, and whether any of its indices is not 0.
void forEachSum(ArrayRef<ScaledIndex> Terms,
                function_ref<void(int64_t, bool)> Visit) {
  if (Terms.empty())
    return Visit(0, false);
  for (int64_t Value = Terms[0].Min; Value <= Terms[0].Max; ++Value)
    forEachSum(Terms.drop_front(), [&](int64_t Rest, bool IsOther) {
      Visit(Rest + Value * Terms[0].Scale, IsOther || Value);
    });
}

TEST(Dependence, SolvesSmallEquationsExactly) {
  Dice D;
  for (int Round = 0; Round < 5000; ++Round) {
    std::vector<ScaledIndex> Terms(D.between(0, 3)), Owners(D.between(0, 2));
    for (ScaledIndex &T : concat<ScaledIndex>(Terms, Owners))
      T = D.index();
    int64_t Least = D.between(-30, 30), Most = Least + D.between(0, 3);
    bool Exists = false;
    forEachSum(Terms, [&](int64_t Sum, bool) {
      forEachSum(Owners, [&](int64_t More, bool IsOther) {
        Exists |= (IsOther || Owners.empty()) && Sum + More >= Least &&
                  Sum + More <= Most;
      });
    });
    ASSERT_EQ(hasSolution(Terms, Owners, Least, Most), Exists) << Round;
  }
}

/// A launch in one dimension, with one access.
Footprint randomLaunch(Dice &D, const Geometry &Shape, bool Writes) {
  uint32_t Size = Shape.Block[0], All = Shape.Grid[0] * Size;
  Footprint Launch;
  Launch.Code.Shape = Shape;
  Launch.Code.BusyThreads = D.between(All - Size + 1, All);
  AddressPattern Form{D.anyOf({0, 0, 0, 4, 40})};
  Form.PerThread[0] = Size > 1 ? D.anyOf({4, 4, 4, 8, 0, -4}) : 0;
  Form.PerBlock[0] = D.between(0, 3) ? Form.PerThread[0] * Size : 4;
  Form.PerBlock[0] *= Shape.Grid[0] > 1;
  if (!D.between(0, 3))
    Form.Others.push_back({D.anyOf({4, 4LL * All}), 0, 1});
  AccessPattern Access{0, Writes, uint32_t(D.anyOf({4, 4, 8}))};
  Access.Threads = {{{0, Size - 1}, {0, 0}, {0, 0}}};
  Access.Blocks = {{{0, Shape.Grid[0] - 1}, {0, 0}, {0, 0}}};
  Access.GlobalIds = {{{0, Launch.Code.BusyThreads - 1}, {0, 0}, {0, 0}}};
  Access.Patterns = {Form};
  Launch.Accesses = {Access};
  return Launch;
}

/// The blocks and threads of a chain that touch each byte.
auto usersOf(PlacedLaunch Placed, const Geometry &Chain) {
  std::map<int64_t, std::set<std::pair<uint32_t, uint32_t>>> Users;
  const Footprint &Launch = *Placed.Launch.Does;
  const AddressPattern &Form = Launch.Accesses[0].Patterns[0];
  uint32_t Size = Launch.Code.Shape.Block[0],
           Chunk = Placed.Chunk ? Placed.Chunk : Size;
  for (uint32_t Number : seq(Launch.Code.BusyThreads))
    forEachSum(Form.Others, [&](int64_t Sum, bool) {
      Sum += Form.Constant + Form.PerBlock[0] * (Number / Size) +
             Form.PerThread[0] * (Number % Size);
      for (uint32_t Byte : seq(Launch.Accesses[0].Size))
        Users[Sum + Byte].emplace(Number / Chunk % Chain.Grid[0],
                                  Number % Chunk % Chain.Block[0]);
    });
  return Users;
}

TEST(Dependence, NeverClaimsLessSharingThanThereIs) {
  Dice D;
  Allocations Memory;
  Memory.add({1 << 20, 1 << 20});
  uint64_t Address = 3 << 19;
  ArrayRef Arguments(reinterpret_cast<char *>(&Address), sizeof(Address));
  auto RandomShape = [&] {
    return Geometry{{uint32_t(D.between(1, 4)), 1, 1},
                    {uint32_t(D.anyOf({1, 2, 4, 4, 6})), 1, 1}};
  };
  std::map<Sharing, int> Proved;
  for (int Round = 0; Round < 20000; ++Round) {
    Geometry Chain = RandomShape();
    uint32_t Chunks[2];
    Footprint Launches[2];
    for (auto [Number, Chunk, Launch] : enumerate(Chunks, Launches)) {
      Chunk = D.anyOf({0, 0, Chain.Block[0], D.between(1, 9)});
      Launch = randomLaunch(D, Chunk ? RandomShape() : Chain, !Number);
    }
    BoundLaunch A = *BoundLaunch::create(Launches[0], Arguments, Memory),
                B = *BoundLaunch::create(Launches[1], Arguments, Memory);
    Sharing Real = Sharing::None;
    auto OfB = usersOf({B, Chunks[1]}, Chain);
    for (const auto &[Byte, Writers] : usersOf({A, Chunks[0]}, Chain))
      for (auto Writer : Writers)
        for (auto Reader : OfB[Byte])
          Real = std::max(Real, Writer == Reader               ? Sharing::Thread
                                : Writer.first == Reader.first ? Sharing::Block
                                                               : Sharing::Grid);
    Sharing Claimed = sharingOf({A, Chunks[0]}, {B, Chunks[1]}, Chain);
    ASSERT_GE(Claimed, Real) << Round;
    Proved[Claimed] += Claimed == Real;
  }
  for (Sharing Level : {Sharing::None, Sharing::Thread, Sharing::Block})
    EXPECT_GT(Proved[Level], 500);
}

TEST(Regions, WaitForEachOtherAsWholes) {
  Dice D;
  size_t Joined = 0;
  for (int Round = 0; Round < 3000; ++Round) {
    unsigned Count = D.between(1, 10);
    std::vector<std::vector<unsigned>> After(Count);
    std::vector<std::bitset<16>> Reaches(Count);
    std::vector<RegionNode> Nodes;
    for (unsigned Node : seq(Count)) {
      for (unsigned Earlier : seq(Node))
        if (!D.between(0, 2L * (Node - Earlier) - 1)) {
          After[Node].push_back(Earlier);
          (Reaches[Node] |= Reaches[Earlier]).set(Earlier);
        }
      Nodes.push_back({After[Node], 0, D.between(0, 7) > 0, true});
    }
    std::vector<Region> Found = findRegions(Nodes);
    size_t Members = 0;
    for (auto [Index, Later] : enumerate(Found)) {
      Members += Later.size();
      Joined += Later.size() > 1;
      for (unsigned Node : Later)
        ASSERT_TRUE(Later.size() == 1 || Nodes[Node].MayFuse);
      for (const Region &Earlier : ArrayRef(Found).take_front(Index))
        for (unsigned A : Earlier)
          for (unsigned B : Later) {
            ASSERT_FALSE(Reaches[A][B]) << Round;
            ASSERT_EQ(Reaches[B][A], Reaches[Later[0]][Earlier[0]]) << Round;
          }
    }
    ASSERT_EQ(Members, Count);
  }
  EXPECT_GT(Joined, 1000U);
}

} // namespace
} // namespace hone
