// A variant's life, with no GPU: its check, its trials, and what decides when
// launches are timed or held back.

#include "runtime/core/Race.h"
#include "runtime/core/CheckPlan.h"
#include "runtime/core/Heat.h"
#include "runtime/core/Pacer.h"
#include "llvm/Support/Endian.h"
#include <gmock/gmock.h>
#include <random>

using namespace llvm;
using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::HasSubstr;

namespace hone {
namespace {

using State = VariantState;

/// Gives the verdict, and in \p Turn how many launches that took.
std::optional<bool> runTrial(function_ref<double(bool, unsigned)> Time,
                             unsigned &Turn,
                             function_ref<uint64_t(unsigned)> Shape = nullptr) {
  Trial Times;
  for (Turn = 0; Turn < Trial::Turns && !Times.verdict(); ++Turn) {
    bool IsNew = Trial::isFirstSidesTurn(Turn);
    Times.add(IsNew, Shape ? Shape(Turn) : 0, Time(IsNew, Turn));
  }
  return Times.verdict();
}

TEST(Trial, FindsTheWinnerAndDemandsAMargin) {
  unsigned Turns;
  auto Taking = [&](double Us) {
    return runTrial([&](bool New, unsigned) { return New ? Us : 10; }, Turns);
  };
  EXPECT_EQ(Taking(5), true);
  EXPECT_EQ(Turns, 4U);
  EXPECT_EQ(Taking(9.8), true);
  for (double Us : {9.95, 10.0, 11.0})
    EXPECT_EQ(Taking(Us), false) << Us;
}

TEST(Trial, ComparesLikeWithLike) {
  unsigned Turns;
  // A cold first launch, and two shapes that alternate.
  auto Alternating = [](bool New, unsigned Turn) {
    return (Turn ? 100.0 + 900 * (Turn % 2) : 900) * (New ? 0.7 : 1);
  };
  EXPECT_EQ(runTrial(Alternating, Turns, [](unsigned T) { return T % 2; }),
            true);
  auto Growing = [](bool New, unsigned Turn) {
    return (100.0 + Turn) * (New ? 0.9 : 1);
  };
  EXPECT_EQ(runTrial(Growing, Turns, [](unsigned T) { return T; }), true);
}

/// As `hone-sim --noise` varies a time.
double withNoise(double Us, std::mt19937 &Random) {
  auto Around = [&](double Mean) {
    return std::exponential_distribution<double>(1 / Mean)(Random);
  };
  return Us * (1 + Around(0.02)) + Around(0.25) +
         (Random() % 50 ? 0 : Around(7));
}

TEST(Trial, NoiseSeldomKeepsASlowerVariantOrDropsAFasterOne) {
  std::mt19937 Random(1);
  auto Wins = [&](double Us, double Factor) {
    unsigned Count = 0, Turns;
    auto Time = [&](bool New, unsigned) {
      return withNoise(New ? Us * Factor : Us, Random);
    };
    for (int I = 0; I < 2000; ++I)
      Count += *runTrial(Time, Turns);
    return Count / 2000.0;
  };
  for (double Us : {3, 10, 1000}) {
    EXPECT_LT(Wins(Us, 1.001), 0.01) << Us;
    EXPECT_GT(Wins(Us, 0.8), 0.98) << Us;
  }
}

struct Races : testing::Test {
  /// Candidate N is the one that merges N threads.
  static Tuning numbered(uint32_t Number) {
    Tuning Choices;
    Choices.MergeThreads = Number;
    return Choices;
  }

  void SetUp() override {
    Reply.Result.emplace().Alternatives = {numbered(1), numbered(2),
                                           numbered(3)};
  }

  /// Runs the trial that is due. \p Us starts with the original's time.
  static void time(Race &Field, std::vector<double> Us) {
    ASSERT_TRUE(Field.wantsTurn());
    while (Field.wantsTurn()) {
      Race::Turn Turn = Field.takeTurn();
      Field.endTurn(Turn, 0, Us.at(Turn.Runner + 1));
    }
  }

  static void check(Race &Field, std::optional<bool> IsSame) {
    ASSERT_TRUE(Field.wantsCheck());
    EXPECT_EQ(Field.leader(), Race::Original);
    Field.beginCheck();
    EXPECT_FALSE(Field.wantsCheck());
    Field.endCheck(IsSame);
  }

  static std::vector<State> states(const Race &Field) {
    std::vector<State> All;
    for (const VariantReport &One : Field.candidates())
      All.push_back(One.State);
    return All;
  }

  Race loaded() const {
    Race Field(Set);
    Field.load(Reply);
    return Field;
  }

  Settings Set;
  CompileReply Reply;
};

TEST(Lifecycle, NothingLeadsFromPendingToUseButThroughTheCheck) {
  for (unsigned Number = 0; Number <= unsigned(VariantEvent::Failed);
       ++Number) {
    auto Event = VariantEvent(Number);
    EXPECT_THAT(stateAfter(State::Pending, Event),
                testing::AnyOf(std::nullopt, State::Checking, State::Failed));
    EXPECT_FALSE(stateAfter(State::Differs, Event));
    EXPECT_FALSE(stateAfter(State::Failed, Event));
  }
}

TEST_F(Races, VariantIsCheckedThenTriedThenUsed) {
  Race Field = loaded();
  check(Field, true);
  EXPECT_THAT(states(Field), ElementsAre(State::Trial));
  EXPECT_EQ(Field.leader(), 0);
  time(Field, {10, 5});
  EXPECT_THAT(states(Field), ElementsAre(State::Active));
  EXPECT_TRUE(Field.newest().IsChecked);
  EXPECT_EQ(Field.newest().Speedup, 2);
}

TEST_F(Races, DifferenceConvictsOnlyIfTheOriginalRepeatsItself) {
  for (bool Repeats : {true, false}) {
    Race Field = loaded();
    check(Field, false);
    check(Field, Repeats);
    EXPECT_THAT(states(Field),
                ElementsAre(Repeats ? State::Differs : State::Trial));
    EXPECT_EQ(Field.newest().IsChecked, Repeats);
    EXPECT_FALSE(Field.review(1'000'000, 1e9));
  }
  Reply.Does.Unrepeatable = "atomics";
  Race Field = loaded();
  check(Field, false);
  EXPECT_THAT(states(Field), ElementsAre(State::Trial));
  EXPECT_EQ(Field.newest().UncheckedBecause, "atomics");
}

TEST_F(Races, SuspectThatCannotBeClearedIsNotUsed) {
  Race Field = loaded();
  check(Field, false);
  for (int Try = 0; Try < 3; ++Try)
    check(Field, std::nullopt);
  EXPECT_THAT(states(Field), ElementsAre(State::Failed));
}

TEST_F(Races, SettingAndCacheDecideWhatIsChecked) {
  Reply.Does.Obstacle = "it prints";
  EXPECT_THAT(states(loaded()), ElementsAre(State::Trial));
  Set.Checks = Verify::Required;
  EXPECT_THAT(states(loaded()), ElementsAre(State::Failed));
  EXPECT_THAT(loaded().newest().Reason, HasSubstr("it prints"));
  Reply.HasSameBits = true;
  EXPECT_THAT(states(loaded()), ElementsAre(State::Trial));
  Set.Checks = Verify::Off;
  Reply.HasSameBits = false;
  EXPECT_THAT(states(loaded()), ElementsAre(State::Differs));
}

TEST_F(Races, KeepsTheFastestOfThreeAndALaterRunStartsWithIt) {
  Reply.HasSameBits = true;
  const std::vector<double> Us = {10, 20, 8, 5};
  Race Field = loaded();
  time(Field, Us);
  ASSERT_TRUE(Field.review(30, 300)) << "a loss earns the next at once";
  Field.load(Reply);
  time(Field, Us);
  EXPECT_FALSE(Field.review(60, 600));
  ASSERT_TRUE(Field.review(60, 1e6));
  Field.load(Reply);
  EXPECT_EQ(Field.leader(), 1);
  time(Field, Us);
  EXPECT_THAT(states(Field),
              ElementsAre(State::Slower, State::Slower, State::Active));
  EXPECT_DOUBLE_EQ(*Field.newest().Speedup, 2);
  EXPECT_FALSE(Field.review(90, 1e9));

  Remembered Entry;
  Field.save(Entry);
  Race Warm(Set);
  Warm.start({}, &Entry);
  EXPECT_EQ(Warm.newest().Choices, numbered(2));
  Warm.load(Reply);
  EXPECT_THAT(states(Warm), ElementsAre(State::Active));
  EXPECT_DOUBLE_EQ(*Warm.newest().Speedup, 2);
  Race Tuned(Set);
  Tuned.start(numbered(4), &Entry);
  EXPECT_EQ(Tuned.newest().Choices, numbered(4));
}

TEST_F(Races, RematchUndoesAWrongVerdictAndGetsRare) {
  Reply.HasSameBits = true;
  Reply.Result->Alternatives.clear();
  Race Field = loaded();
  time(Field, {10, 10.2});
  unsigned Rematches = 0;
  for (uint64_t Launches = 24; Launches < 1'000'000; Launches += 100) {
    Field.review(Launches, 0);
    if (!Field.wantsTurn())
      continue;
    ++Rematches;
    time(Field, {10, 8});
    EXPECT_EQ(Field.leader(), 0);
  }
  EXPECT_THAT(Rematches, testing::AllOf(testing::Ge(3U), testing::Le(6U)));
}

TEST(Heat, CostlyKernelIsHotSooner) {
  Settings Set;
  for (auto [Us, Launches] :
       {std::pair(1, 32), {100, 10}, {1000, 4}, {50'000, 2}}) {
    Heat Warmth(Set);
    Warmth.setMeanUs(Us);
    EXPECT_FALSE(Warmth.isHot(Launches - 1)) << Us;
    EXPECT_TRUE(Warmth.isHot(Launches)) << Us;
  }
}

TEST(Heat, EachStreakMustBeFourTimesTheLast) {
  Settings Set;
  Heat Warmth(Set);
  for (uint64_t Wanted : {32, 128, 512}) {
    uint64_t Length = 1;
    while (!Warmth.extendStreak(/*Shape=*/Wanted))
      ++Length;
    EXPECT_EQ(Length, Wanted);
    Warmth.raiseBar();
  }
}

TEST(Sampler, FewSamplesFollowShapesAndPhases) {
  ShapeSamplers Times;
  std::mt19937 Random(1);
  double TotalUs = 0;
  unsigned Samples = 0;
  for (uint64_t Launch = 0; TotalUs < 10e6; ++Launch) {
    Sampler &Own = Times[Launch % 2 << 63];
    double Us = (Launch % 2 ? 5 : 80) * (TotalUs < 3e6 ? 1 : 2);
    Us = withNoise(Us, Random);
    if (Own.isDue() && Own.plan(/*IsUrgent=*/false)) {
      Own.end(Own.begin(nullptr), Us);
      ++Samples;
    }
    Own.count();
    TotalUs += Us;
  }
  EXPECT_NEAR(Times.totalUs() / TotalUs, 1, 0.03);
  // At 10 microseconds each, 0.2% of the run.
  EXPECT_LT(Samples, 2000U);
}

TEST(Pacer, WaitsForHalfOfALongQueue) {
  auto MayWait = [](uint64_t Left, uint64_t AtFirst, std::optional<double> Us) {
    return Pacer::mayWait({Left, Us}, {AtFirst, Us});
  };
  EXPECT_TRUE(MayWait(5, 8, 10'000));
  EXPECT_FALSE(MayWait(4, 8, 10'000));
  EXPECT_FALSE(MayWait(1, 1, 10'000));
  EXPECT_FALSE(MayWait(100, 100, 10));
  EXPECT_TRUE(MayWait(3, 3, std::nullopt));
  EXPECT_FALSE(MayWait(2, 2, std::nullopt));
}

TEST(Pacer, KeepsItsBudgetInEveryWindow) {
  Pacer Waits;
  Pacer::Clock::time_point Now;
  Waits.spend(Now, Now + 190ms);
  EXPECT_EQ(Waits.budgetLeft(Now + 1s), 10ms);
  Waits.spend(Now + 1s, Now + 1s + 10ms);
  EXPECT_EQ(Waits.budgetLeft(Now + 10s), 0us);
  EXPECT_EQ(Waits.budgetLeft(Now + 10500ms), 190ms);
}

struct Plans : testing::Test {
  using Pointers = std::vector<std::pair<uint64_t, PointerUse>>;
  static constexpr uint64_t Small = 1 << 20, Next = Small + 8192,
                            Large = 1ULL << 40, Copy = 1ULL << 44;

  void SetUp() override {
    for (Allocation One :
         {Allocation{Small, 8192}, {Next, 100}, {Large, 1ULL << 35}})
      Memory->add(One);
  }

  /// Pointer N lies at byte 8 N of the arguments.
  Expected<CheckPlan> plan(const Pointers &All) {
    Effects Does;
    std::vector<char> Segment(8 * All.size());
    for (auto [Address, Use] : All) {
      Use.Offset = 8 * Does.Pointers.size();
      support::endian::write64le(&Segment[Use.Offset], Address);
      Does.Pointers.push_back(Use);
    }
    return CheckPlan::create(Does, Segment, *Memory);
  }

  static uint64_t moved(const CheckPlan &Plan, unsigned Pointer) {
    return support::endian::read64le(&Plan.argumentsFor(Copy)[8 * Pointer]);
  }

  std::unique_ptr<Allocations> Memory = std::make_unique<Allocations>();
};

TEST_F(Plans, MovesPointersIntoWhatIsWrittenAndKeepsTheirDistances) {
  CheckPlan Plan = cantFail(
      plan({{Small, {.IsWritten = true, .IsCompared = true}},
            {Small + 100, {.IsRead = true, .Accessed = ByteSpan{-4, 400}}},
            {Large, {.IsRead = true}},
            {Next, {.IsCompared = true}},
            {0, {.IsWritten = true}}}));
  ASSERT_EQ(Plan.windows().size(), 1U);
  EXPECT_EQ(Plan.windows()[0].Pages, (Allocation{Small, 8192}));
  uint64_t Start = Copy + Plan.windows()[0].Offset;
  for (auto [Pointer, Wanted] : enumerate(
           std::array<uint64_t, 5>{Start, Start + 100, Large, Start + 8192, 0}))
    EXPECT_EQ(moved(Plan, Pointer), Wanted) << Pointer;
}

TEST_F(Plans, CopiesOnlyTheProvenPartOfAPool) {
  uint64_t Inside = Large + (1ULL << 33) + 16;
  CheckPlan Plan = cantFail(
      plan({{Inside, {.IsWritten = true, .Accessed = ByteSpan{0, 5000}}}}));
  EXPECT_EQ(Plan.windows()[0].Pages, (Allocation{Inside - 16, 8192}));
  EXPECT_EQ(moved(Plan, 0) % 4096, 16U);
}

TEST_F(Plans, RefusesPointersThatMayLeaveTheirCopy) {
  auto Why = [&](const Pointers &All) {
    return toString(plan(All).takeError());
  };
  const PointerUse Anywhere{.IsWritten = true};
  EXPECT_THAT(Why({{64, Anywhere}}), HasSubstr("not from hipMalloc"));
  // `x - 1`, and a pointer that is also the end of another allocation.
  EXPECT_THAT(
      Why({{Next - 4, {.IsWritten = true, .Accessed = ByteSpan{4, 100}}}}),
      HasSubstr("beyond its allocation"));
  EXPECT_THAT(Why({{Next, Anywhere}}), HasSubstr("beyond its allocation"));
  EXPECT_THAT(Why({{Small, Anywhere}, {Small + 4, {.IsRead = true}}}),
              HasSubstr("beyond its allocation"));
  EXPECT_THAT(Why({{Small, {.IsWritten = true, .IsCompared = true}},
                   {Large, {.IsCompared = true}}}),
              HasSubstr("compares pointers"));
}

} // namespace
} // namespace hone
