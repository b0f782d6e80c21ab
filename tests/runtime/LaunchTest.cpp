// Every way to launch a kernel, and the API.

#include "tests/runtime/Matchers.h"
#include <hip/hip_version.h>

namespace hone::test {
namespace {

/// The programs compare every result with the host's, in both runs.
void expectSpecialized(const Ran &On, const Ran &Plain, const Words &Kernels) {
  ASSERT_TRUE(right(On));
  ASSERT_TRUE(right(Plain));
  for (const std::string &Name : Kernels) {
    KernelReport Kernel = On.kernel(Name);
    EXPECT_GT(Kernel.Launches, 0U) << Name;
    EXPECT_EQ(Kernel.SpecializedLaunches, Kernel.Launches)
        << Name << ": " << Kernel.Reason;
    auto Instructions = [&](const Ran &Run) {
      int64_t Sum = 0;
      for (const auto &Dispatch : Run.Dispatches)
        if (Dispatch.getString("kernel") == Name)
          Sum += *Dispatch.getInteger("instructions");
      return Sum;
    };
    EXPECT_LT(Instructions(On), Instructions(Plain)) << Name;
  }
}

TEST(Launch, EveryPathRunsAVariant) {
  Site Here;
  Words Scenario = {"paths", "every-path", program("runtime-part.co")};
  Ran On = Here.run(Scenario, {Eager});
  expectSpecialized(On, Here.run(Scenario, {Off}),
                    {"chevrons", "macro", "onStream", "extended", "perThread",
                     "cooperative", "gridSync", "cooperativePerThread",
                     "modulePointers", "moduleBuffer", "moduleExtended",
                     "moduleExtendedBuffer", "moduleCooperative", "fromFile",
                     "fromMemory", "configured"});
  EXPECT_THAT(On.kernel("multiDevice").Reason, HasSubstr("several devices"));
}

TEST(Launch, InvalidOnesFailAlike) {
  Site Here;
  Ran On = Here.run({"paths", "invalid"}, {Eager});
  ASSERT_TRUE(right(On));
  EXPECT_EQ(On.kernel("bounded").SpecializedLaunches, 6U);
  EXPECT_EQ(On.Out, Here.run({"paths", "invalid"}, {Off}).Out);
}

TEST(Launch, ChangedFactNeverRunsTheOldVariant) {
  Ran On =
      Site().run({"paths", "changed-facts"}, {Eager, "HONE_EXACT_VARIANTS=16"});
  ASSERT_TRUE(right(On));
  for (auto [Name, Launches] :
       {std::pair("guarded", 9U), {"overlapping", 3U}}) {
    KernelReport Kernel = On.kernel(Name);
    EXPECT_EQ(Kernel.Variants.size(), Launches) << Name;
    for (const VariantReport &One : Kernel.Variants)
      EXPECT_LE(One.Launches, 1U) << Name;
  }
}

TEST(Launch, NamesakesKeepTheirOwnVariablesOnEachGpu) {
  Ran On = Site().run({"life", "namesakes", program("runtime-part.so"),
                       program("runtime-packed.so")},
                      {Eager}, {"--gpus", "2"});
  ASSERT_TRUE(right(On));
  std::vector<uint64_t> Specialized;
  for (const KernelReport &Kernel : On.Written.Kernels)
    if (Kernel.Name == "biased") {
      Specialized.push_back(Kernel.SpecializedLaunches);
      EXPECT_THAT(Kernel.Devices, testing::ElementsAre(0, 1));
    }
  EXPECT_THAT(Specialized, testing::UnorderedElementsAre(5, 4));
}

TEST(Launch, HitTakesFewInstructionsAndNoLockOrAllocation) {
  if (getenv("HONE_TEST_SANITIZER"))
    GTEST_SKIP() << "a sanitizer adds instructions and calls";
  Words Scenario = {"cost", "hits", "hipLaunchKernel", "graph1", "graph1000"};
  Ran On = Site().run(Scenario, {Eager}),
      Plain = Site().run(Scenario, {"LD_PRELOAD="});
  ASSERT_TRUE(right(On));
  EXPECT_EQ(On.kernel().SpecializedLaunches, On.kernel().Launches);
  EXPECT_EQ(On.figure("hipLaunchKernel.called"), 0);
  EXPECT_LE(On.figure("hipLaunchKernel.all"),
            Plain.figure("hipLaunchKernel.all") + 300);
  // A collision in the table of handles takes ten more.
  EXPECT_NEAR(On.figure("graph1.hone"), On.figure("graph1000.hone"), 30);
}

TEST(Launch, FromAConstructorDuringDlopenDoesNotDeadlock) {
  Ran On =
      Site().run({"life", "during-load", program("runtime-part.so")}, {Eager});
  EXPECT_TRUE(right(On));
  EXPECT_EQ(On.kernel().Launches, 2U);
  EXPECT_GE(On.kernel().SpecializedLaunches, 1U);
}

TEST(Launch, FunctionsTakenByNameAreFollowedToo) {
  Ran On = Site().run({"graphs", "by-name"}, {Eager});
  ASSERT_TRUE(right(On));
  EXPECT_EQ(On.kernel("captured").SpecializedLaunches, 1U);
  EXPECT_EQ(On.kernel("byHand").SpecializedLaunches, 1U);
}

TEST(Launch, ToolThatTakesAFunctionByNameGetsHips) {
  EXPECT_TRUE(right(Site().run({"life", "free"}, {"SHIM=nothing"})));
}

/// What each variant of a run assumes, and how often it ran.
auto factsAndLaunches(const Ran &Run) {
  std::vector<std::pair<Words, uint64_t>> All;
  for (const char *Name : {"tapped", "work"})
    for (const VariantReport &One : Run.kernel(Name).Variants)
      All.emplace_back(One.Facts, One.Launches);
  return All;
}

TEST(Launch, CallsThatAreBoundToHipItselfAreFollowedToo) {
  if (getenv("HONE_TEST_SANITIZER"))
    GTEST_SKIP() << "a sanitizer refuses RTLD_DEEPBIND";
  Ran Usual = Site().run({"bypass", "all", "usual"}, {Eager});
  ASSERT_TRUE(right(Usual));
  EXPECT_EQ(factsAndLaunches(Usual).size(), 6U);
  for (const char *Way : {"deep", "dlmopen", "dlvsym"})
    onEachChipAndCache({"bypass", "all", Way, program("runtime-bound.so")},
                       [&](const Ran &Run) {
                         EXPECT_EQ(factsAndLaunches(Run),
                                   factsAndLaunches(Usual));
                       });
  EXPECT_EQ(factsAndLaunches(Site().run({"bypass", "all", "dlvsym"},
                                        {Eager, "SHIM=nothing"})),
            factsAndLaunches(Usual));
}

TEST(Launch, WrongExclusionIsNeverSilent) {
  Ran Unclear = Site().run({"life", "steady", "2", "0"},
                           {Eager, "HONE_KERNELS=-other work"});
  EXPECT_EQ(Unclear.kernel().Launches, 2U);
  EXPECT_EQ(Unclear.kernel().SpecializedLaunches, 0U);
  EXPECT_THAT(Unclear.Err, HasSubstr("no kernel is specialized"));
  Ran Misspelt = Site().run({"life", "steady", "2", "0"},
                            {Eager, "HONE_KERNELS=-wrok -work()"});
  EXPECT_EQ(Misspelt.kernel().Reason, "HONE_KERNELS excludes it");
  EXPECT_EQ(Misspelt.Err, "hone: HONE_KERNELS excludes 'wrok', but no kernel "
                          "of that name was launched\n");
}

TEST(Graph, RunsOnAnotherGpuThanItWasInstantiatedOn) {
  Ran On = Site().run({"graphs", "other-device"}, {Eager}, {"--gpus", "2"});
  ASSERT_TRUE(right(On));
  EXPECT_EQ(On.kernel("captured").SpecializedLaunches,
            HIP_VERSION_MAJOR >= 7 ? 2U : 4U);
}

TEST(Graph, EveryKindRunsVariants) {
  Site Here({Unfused});
  Ran On = Here.run({"graphs", "every-kind"}, {Eager});
  expectSpecialized(
      On, Here.run({"graphs", "every-kind"}, {Off}),
      {"captured", "byHand", "inChild", "inClone", "inGrandchild"});
  EXPECT_EQ(On.kernel("captured").Launches, 4U);
}

TEST(Graph, UpdateTakesEffectOnTheNextLaunch) {
  Site Here({Unfused});
  Ran On = Here.run({"graphs", "every-update"}, {Eager});
  expectSpecialized(On, Here.run({"graphs", "every-update"}, {Off}),
                    {"nodeUpdated", "replacement", "genericUpdated",
                     "childUpdated", "graphUpdated"});
  EXPECT_EQ(On.kernel("graphUpdated").Variants.size(), 3U);
  EXPECT_EQ(On.kernel("nodeDestroyed").Launches, 2U);
}

TEST(Graph, HotOneGetsVariantsAfterItsTemplateIsGone) {
  Ran On = Site().run({"graphs", "hot"});
  ASSERT_TRUE(right(On));
  EXPECT_EQ(On.kernel("captured").Launches, 80U);
  EXPECT_GE(On.kernel("captured").SpecializedLaunches, 20U);
}

TEST(Doctor, NamesTheOneAssumptionThatFails) {
  // The doctor preloads this very library. Any other would be a second Hone.
  Outcome Result =
      runSimulated({tool("hone"), "doctor"},
                   {"SHIM=short-grid", "LD_PRELOAD=" HONE_BINARY_DIR
                                       "/lib/libhone.so:" HONE_BINARY_DIR
                                       "/tests/libruntime-shim.so"},
                   {"--gpu", "gfx90a", "--skew-approx"});
  EXPECT_EQ(Result.Status, 1);
  EXPECT_THAT(Result.Out, HasSubstr("PROBLEM geometry"));
  EXPECT_EQ(llvm::StringRef(Result.Out).count("PROBLEM"), 1U) << Result.Out;
}

TEST(Api, PreparesWaitsAndTurnsOff) {
  EXPECT_TRUE(right(Site().run({"api", "control"},
                               {"HONE_KERNELS=-excl*", "HONE_TRIALS=off"})));
}

TEST(Api, SourceKernelIsSpecializedAndCached) {
  Site Here;
  Ran First = Here.run({"api", "source"});
  ASSERT_TRUE(right(First));
  EXPECT_EQ(First.kernel("text::blend<int>").SpecializedLaunches, 1U);
  EXPECT_EQ(Here.cacheFiles(".variant").size(), 2U);
  Ran Second = Here.run({"api", "source"});
  EXPECT_EQ(Second.kernel("text::blend<int>").SpecializedLaunches, 1U);
  EXPECT_EQ(Second.Written.Compiles, 0U);
  EXPECT_TRUE(right(Here.run({"api", "source"}, {Off})));
}

TEST(Api, SampleRunsItsVariant) {
  Outcome Sample = runSimulated({program("sample-api")}, {"HONE_VERIFY="});
  EXPECT_EQ(Sample.Out, "0 of 4096 values are wrong\n");
  EXPECT_EQ(Sample.Err, "1 launch used a variant\n");
}

TEST(Api, SourceErrorsCarryDiagnostics) {
  EXPECT_TRUE(right(Site().run({"api", "wrong-source"})));
}

} // namespace
} // namespace hone::test
