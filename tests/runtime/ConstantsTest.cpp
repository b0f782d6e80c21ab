// Values in __constant__ variables are folded only while the host knows them.
// The program compares every result with the host's.

#include "tests/replay/Recorded.h"
#include "tests/runtime/Matchers.h"
#include "tools/report/Findings.h"

namespace hone::test {
namespace {

bool isWidth(llvm::StringRef Fact) { return Fact.starts_with("const0+20"); }

/// How many launches ran with a width that was folded, by that fact.
std::map<std::string, uint64_t> foldedWidths(const Ran &Run) {
  std::map<std::string, uint64_t> Launches;
  for (const VariantReport &One : Run.kernel().Variants)
    for (const std::string &Fact : One.Facts)
      if (isWidth(Fact))
        Launches[Fact] += One.Launches;
  return Launches;
}

using testing::ElementsAre;
using testing::Pair;

TEST(Constants, WhatTheHostCopiedIsFolded) {
  Site Here;
  Ran On = Here.run({"constants", "seen"}, {Eager}, {"--gpus", "2"});
  ASSERT_TRUE(right(On));
  EXPECT_THAT(foldedWidths(On),
              ElementsAre(Pair("const0+20=5", 2), Pair("const0+20=6", 2),
                          Pair("const0+20=7", 2)));
  auto Instructions = [](const Ran &Run) {
    for (const auto &Dispatch : Run.Dispatches)
      if (Dispatch.getString("kernel") == "work")
        return *Dispatch.getInteger("instructions");
    return int64_t(0);
  };
  EXPECT_LT(2 * Instructions(On),
            Instructions(Here.run({"constants", "seen"}, {Off})));
}

TEST(Constants, OtherLaunchesGetAVariantThatReadsThem) {
  Site Here;
  for (auto [Scenario, Folded] : {std::pair("unseen", 2),
                                  {"graph", 1},
                                  {"gate", 1},
                                  {"host-node", 1},
                                  {"address", 0},
                                  {"captured", 0},
                                  {"node", 0}}) {
    SCOPED_TRACE(Scenario);
    Ran On = Here.run({"constants", Scenario}, {Eager});
    ASSERT_TRUE(right(On));
    EXPECT_EQ(On.kernel().SpecializedLaunches, On.kernel().Launches);
    auto Widths = foldedWidths(On);
    EXPECT_EQ(Widths["const0+20=5"], uint64_t(Folded));
    EXPECT_EQ(Widths.size(), 1U);
  }
}

TEST(Constants, PinnedCopyOnAnIdleBlockingStreamIsFolded) {
  onEachChipAndCache({"constants", "kokkos"}, [](const Ran &Run) {
    EXPECT_THAT(foldedWidths(Run), ElementsAre(Pair("const0+20=5", 4)));
  });
}

/// Only the launches before and after the hazard have a width of 5.
void expectFivesFolded(const Words &Scenario, uint64_t Count) {
  onEachChipAndCache(Scenario, [&](const Ran &Run) {
    EXPECT_EQ(Run.kernel().SpecializedLaunches, Run.kernel().Launches);
    EXPECT_EQ(foldedWidths(Run)["const0+20=5"], Count);
  });
}

TEST(Constants, SourceMayStillBeFilledByTheNullStream) {
  for (const char *Stream : {"blocking", "per-thread"})
    expectFivesFolded({"constants", "null-stream", Stream}, 1);
}

TEST(Constants, CopyReachesAKernelThatWaitsBehindAPollingOne) {
  for (const char *Way : {"stream", "event", "graph"})
    expectFivesFolded({"constants", "polling", Way}, 2);
}

TEST(Constants, CopyThatIsHeldBackCountsWhenItRuns) {
  for (const char *Scenario : {"overtaken", "changed-source"})
    expectFivesFolded({"constants", Scenario}, 1);
}

TEST(Constants, EachShapeIsRecordedAndTunedWithItsValues) {
  Recorded Three;
  ASSERT_THAT(Three.record({program("runtime-constants"), "seen"}),
              SucceedsSaying(""));
  EXPECT_THAT(Three.hone("tune", {"--budget", "0"}), SucceedsSaying(""));
  Words Widths;
  Findings Stored = llvm::cantFail(Findings::read({Three.Scratch / "tuning"}));
  for (const TuningResult &Result : Stored.Tunings) {
    EXPECT_LT(Result.DefaultUs.Median, Result.OriginalUs.Median);
    llvm::copy_if(Result.Facts, std::back_inserter(Widths), isWidth);
  }
  EXPECT_THAT(Widths, testing::UnorderedElementsAre(
                          "const0+20=5", "const0+20=6", "const0+20=7"));
}

} // namespace
} // namespace hone::test
