// Hone's own graphs and their fused kernels, in whole programs.

#include "tests/replay/Recorded.h"
#include "tests/runtime/Matchers.h"

namespace hone::test {
namespace {

using testing::ElementsAre;

const std::string WithChecks = "HONE_VERIFY=on";
/// On a small chip a launch takes no time of its own.
const Words WholeChip = {"--gpu", "mi300a"};

Words changes(Words Scenario) {
  Scenario.insert(Scenario.begin(), program("graph-changes"));
  return Scenario;
}

/// The kernels that ran, without HIP's own.
Words kernelsOf(const Ran &Run) {
  Words Names;
  for (const auto &Dispatch : Run.Dispatches)
    if (llvm::StringRef Name = *Dispatch.getString("kernel");
        Name != "<runtime>" && !Name.starts_with("__amd"))
      Names.push_back(Name.str());
  return Names;
}

/// Those of a workload's last launch.
Words lastLaunchOf(const Ran &Run) {
  Words Names = kernelsOf(Run);
  Names.pop_back();
  return {std::find(Names.rbegin(), Names.rend(), "mark").base(), Names.end()};
}

VariantReport fusedVariantOf(const Ran &Run, llvm::StringRef Name) {
  for (const VariantReport &One : Run.kernel(Name).Variants)
    if (!One.Fused.empty())
      return One;
  ADD_FAILURE() << Name.str() << " has no fused variant";
  return {};
}

TEST(Fusion, WorkloadsKeepTheirBitsWithFewerLaunches) {
  struct Case {
    std::string Name, Size;
    size_t MostLaunches;
  };
  for (const Case &One : {Case{"elementwise", "3000", 1},
                          {"halos", "100", 1},
                          {"conjugate-gradient", "40", 5},
                          {"decode", "128", 20}}) {
    SCOPED_TRACE(One.Name);
    Words Scenario = {program("graph-workloads"), One.Name, One.Size, "3"};
    Site Here({Eager, WithChecks});
    Ran Plain = Here.run(Scenario, {Off}), Cold = Here.run(Scenario),
        Warm = Here.run(Scenario);
    ASSERT_TRUE(right(Plain));
    EXPECT_EQ(Cold.Out, Plain.Out);
    EXPECT_EQ(Warm.Out, Plain.Out);
    EXPECT_LE(lastLaunchOf(Cold).size(), One.MostLaunches);
    EXPECT_EQ(lastLaunchOf(Warm), lastLaunchOf(Cold));
    EXPECT_EQ(Warm.Written.Compiles, 0U);
    EXPECT_EQ(Warm.total("hone_check"), 0U);
    for (const KernelReport &Kernel : Cold.Written.Kernels) {
      EXPECT_EQ(Kernel.SpecializedLaunches, Kernel.Launches) << Kernel.Name;
      for (const VariantReport &Variant : Kernel.Variants)
        EXPECT_TRUE(Variant.IsChecked) << Variant.UncheckedBecause;
    }
  }
}

TEST(Fusion, CanBeTurnedOffForAllKernelsOrOne) {
  Words Scenario = {program("graph-workloads"), "elementwise", "3000", "1"};
  EXPECT_THAT(lastLaunchOf(Site().run(Scenario, {Eager, "HONE_FUSION=off"})),
              ElementsAre("scale", "add", "relu", "square", "shift"));
  EXPECT_THAT(lastLaunchOf(Site().run(Scenario, {Eager, "HONE_KERNELS=-relu"})),
              ElementsAre("scale+add", "relu", "square+shift"));
}

TEST(Fusion, IsCheckedRacedReportedAndRemembered) {
  Site Here({WithChecks});
  Ran Cold = Here.run(changes({"mixed", "120"}), {}, WholeChip);
  ASSERT_TRUE(right(Cold));
  for (const char *Part : {"first", "second"}) {
    VariantReport Fused = fusedVariantOf(Cold, Part);
    EXPECT_THAT(Fused.Fused, ElementsAre("first", "second"));
    EXPECT_EQ(Fused.State, VariantState::Active);
    EXPECT_TRUE(Fused.IsChecked);
    EXPECT_GT(Fused.Launches, 0U);
    EXPECT_EQ(Cold.kernel(Part).Launches, 120U);
  }
  EXPECT_THAT(run({tool("hone"), "report", Here.Home / "report.json"}).Out,
              HasSubstr("fused as first + second"));
  EXPECT_THAT(kernelsOf(Here.run(changes({"mixed", "1"}), {}, WholeChip)),
              ElementsAre("first+second"));
}

TEST(Fusion, ThatIsSlowerOrWrongLeavesTheVariantsOfItsParts) {
  for (auto [Fault, State] :
       {std::pair("SHIM=slow-fusions", VariantState::Slower),
        {"SHIM=wrong-fusions", VariantState::Differs}}) {
    Ran Run =
        Site().run(changes({"mixed", "120"}), {WithChecks, Fault}, WholeChip);
    ASSERT_TRUE(right(Run));
    EXPECT_EQ(fusedVariantOf(Run, "first").State, State);
    EXPECT_EQ(Run.kernel("first").Variants[0].State, VariantState::Active);
    EXPECT_EQ(kernelsOf(Run).back(), "second");
  }
}

TEST(Fusion, EndsWithTheUpdateThatBreaksIt) {
  Ran Run = Site().run(changes({"break-fusion"}), {Eager});
  ASSERT_TRUE(right(Run));
  EXPECT_THAT(kernelsOf(Run), ElementsAre("step+step+step", "step", "step+step",
                                          "step+step+step"));
}

TEST(Fusion, SetsNoFlagBeforeTheWorkThatItAnnounces) {
  Ran Run = Site().run(changes({"signalling"}), {Eager});
  ASSERT_TRUE(right(Run));
  EXPECT_THAT(kernelsOf(Run), ElementsAre("first", "announce"));
}

TEST(OwnGraph, KeepsItsVariantsThroughUpdates) {
  Site Here;
  ASSERT_TRUE(right(Here.run(changes({"tokens", "120"}))));
  Ran Warm = Here.run(changes({"tokens", "120"}));
  ASSERT_TRUE(right(Warm));
  EXPECT_EQ(Warm.kernel("step").Launches, 40U * 120);
  EXPECT_GE(Warm.kernel("step").SpecializedLaunches, 36U * 120);
}

TEST(OwnGraph, StandsBackFromARejectedUpdateUntilTheNext) {
  Ran Run = Site().run(changes({"rejected"}), {Eager});
  ASSERT_TRUE(right(Run));
  EXPECT_THAT(kernelsOf(Run), ElementsAre("step+step+step", "step", "step",
                                          "step", "step+step+step"));
}

TEST(OwnGraph, TakesNoMoreMemoryAsTimeGoesOn) {
  if (getenv("HONE_TEST_SANITIZER"))
    GTEST_SKIP() << "a sanitizer holds freed memory back";
  Ran On = Site().run(changes({"memory"}), {Eager, "HONE_FUSION=off"}),
      Plain = Site().run(changes({"memory"}), {Off});
  ASSERT_TRUE(right(On));
  ASSERT_TRUE(right(Plain));
  EXPECT_EQ(On.kernel("step").SpecializedLaunches, On.kernel("step").Launches);
  // Memory is handed out in pieces of 2 MiB.
  EXPECT_LT(On.figure("settled"), Plain.figure("settled") + 2.2);
  EXPECT_LT(On.figure("updated"), Plain.figure("updated") + 6.4);
}

TEST(OwnGraph, IsNotMadeOfOneThatAllocates) {
  Ran Run = Site().run(changes({"allocating"}), {Eager});
  ASSERT_TRUE(right(Run));
  EXPECT_EQ(Run.kernel("first").Launches, 1U);
  EXPECT_THAT(Run.kernel("first").Reason, HasSubstr("cannot exist twice"));
}

TEST(Record, SavesTheLaunchesOfAGraph) {
  Recorded Graph;
  EXPECT_THAT(Graph.record(changes({"mixed", "2"})),
              SucceedsSaying("recorded 2 launches"));
  EXPECT_THAT(Graph.hone("replay"), SucceedsSaying("2 of 2"));
  EXPECT_THAT(Graph.hone("bench", {"--seconds", "0"}),
              SucceedsSaying("second"));
  EXPECT_THAT(Graph.hone("tune", {"--budget", "0"}), SucceedsSaying("second"));
}

} // namespace
} // namespace hone::test
