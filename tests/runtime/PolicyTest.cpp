// The default mode, in whole programs.

#include "tests/runtime/Matchers.h"

namespace hone::test {
namespace {

TEST(Auto, ColdProgramStartsNoWorkerAndWritesNoCache) {
  Site Here;
  Here.wrapWorker("touch \"$0.started\"");
  Ran Cold = Here.run({"life", "steady", "20", "0"});
  ASSERT_TRUE(right(Cold));
  EXPECT_EQ(Cold.kernel().Launches, 20U);
  EXPECT_THAT(Cold.kernel().Reason, HasSubstr("it did not get hot"));
  EXPECT_NE(access((Here.Home / "bin/hone-worker.started").c_str(), F_OK), 0);
  EXPECT_NE(access(Here.cache().c_str(), F_OK), 0);
}

TEST(Auto, SteadyKernelWinsItsTrialAndStartsWarmNextTime) {
  Site Here;
  Ran First = Here.run({"life", "steady", "100", "100"});
  ASSERT_TRUE(right(First));
  ASSERT_EQ(First.kernel().Variants.size(), 1U);
  VariantReport Won = First.kernel().Variants[0];
  EXPECT_EQ(Won.State, VariantState::Active);
  EXPECT_LT(Won.VariantUs.value(), Won.OriginalUs.value());
  EXPECT_THAT(Won.Facts,
              testing::IsSupersetOf({"arg2=256", "arg3=5", "block=64,1,1"}));
  EXPECT_GT(Won.Compiled->Before.Vgprs, 0U);
  EXPECT_GE(Won.Launches, 88U);
  // No launch ran twice.
  EXPECT_EQ(
      llvm::count_if(First.Dispatches,
                     [](auto &D) { return D.getString("kernel") == "work"; }),
      200);

  Ran Second = Here.run({"life", "steady", "3", "0"}, {"HONE_CACHE=read-only"});
  EXPECT_EQ(Second.Written.Compiles, 0U);
  EXPECT_EQ(Second.kernel().SpecializedLaunches, 3U);
}

TEST(Auto, SlowerVariantIsDroppedAndThatIsRemembered) {
  Site Here;
  Ran First =
      Here.run({"life", "steady", "100", "200"}, {"SHIM=slow-variants"});
  ASSERT_TRUE(right(First));
  ASSERT_EQ(First.kernel().Variants.size(), 1U);
  EXPECT_EQ(First.kernel().Variants[0].State, VariantState::Slower);
  EXPECT_LT(First.kernel().SpecializedLaunches, 150U);

  Ran Second = Here.run({"life", "steady"});
  EXPECT_EQ(Second.kernel().SpecializedLaunches, 0U);
  EXPECT_THAT(Second.kernel().Reason, HasSubstr("no faster in an earlier run"));
}

TEST(Auto, EveryKindOfLaunchHasATrial) {
  for (const auto &[Scenario, Name] :
       {std::pair(Words{"graphs", "trial"}, "byHand"),
        {{"paths", "trial", "cooperative"}, "cooperative"},
        {{"paths", "trial", "events"}, "extended"}})
    for (bool IsSlow : {false, true}) {
      SCOPED_TRACE(Name + std::string(IsSlow ? ", slow" : ""));
      Ran Run = Site({Unfused}).run(Scenario,
                                    {IsSlow ? "SHIM=slow-variants" : "SHIM="});
      ASSERT_TRUE(right(Run));
      for (const KernelReport &Kernel : Run.Written.Kernels) {
        ASSERT_EQ(Kernel.Variants.size(), 1U);
        EXPECT_EQ(Kernel.Variants[0].State,
                  IsSlow ? VariantState::Slower : VariantState::Active);
      }
      // The first launch ran the original; the last shows which one stayed.
      std::vector<int64_t> Counts;
      for (const auto &Dispatch : Run.Dispatches)
        if (Dispatch.getString("kernel") == Name)
          Counts.push_back(*Dispatch.getInteger("instructions"));
      ASSERT_EQ(Counts.size(), 100U);
      EXPECT_EQ(Counts.back() == Counts.front(), IsSlow);
    }
}

TEST(Auto, CompileThatWasCutShortResumesAtTheNextRunsFirstLaunch) {
  Site Here;
  Here.wrapWorker("[ -z \"$HANG\" ] || exec sleep 1000; exec $WORKER $1");
  ASSERT_TRUE(right(Here.run({"life", "exit"}, {"HANG=1"})));
  Ran Next = Here.run({"life", "steady", "1", "10"}, {"HONE_TRIALS=off"});
  EXPECT_EQ(Next.Written.Compiles, 1U);
  EXPECT_EQ(Next.kernel().SpecializedLaunches, 10U);
}

TEST(Auto, FewLongLaunchesAreHot) {
  Ran Long = Site().run({"life", "few-long"}, {"HONE_HOT_MS=1"});
  ASSERT_TRUE(right(Long));
  EXPECT_EQ(Long.kernel().Launches, 5U);
  EXPECT_GE(Long.kernel().SpecializedLaunches, 1U);
}

TEST(Auto, NoLaunchWaitsForAWorkerThatHangs) {
  Site Here;
  Here.wrapWorker("exec sleep 1000");
  Ran Stuck =
      Here.run({"life", "exit", "100000"}, {"HONE_COMPILE_SECONDS=1000"});
  ASSERT_TRUE(right(Stuck));
  EXPECT_THAT(Stuck.kernel().Reason, HasSubstr("still being compiled"));
}

TEST(Auto, WhatChangesSettlesOnOneVariantThatKeepsTheRest) {
  for (auto [Changing, Kept] : {std::pair("bound", "arg2=64"),
                                {"index", "arg3=5"},
                                {"grid", "arg3=5"}}) {
    Site Here({"HONE_TRIALS=0"});
    Ran Run = Here.run({"life", "changing", Changing, "600"});
    ASSERT_TRUE(right(Run)) << Changing;
    ASSERT_EQ(Run.kernel().Variants.size(), 1U) << Changing;
    EXPECT_THAT(Run.kernel().Variants[0].Facts, Contains(Kept));
    EXPECT_GE(Run.kernel().SpecializedLaunches, 550U) << Changing;
    EXPECT_LE(Here.cacheFiles("").size(), 3U);
  }
}

TEST(Auto, ShapesThatAlternateGetAVariantEach) {
  Ran Run = Site().run({"life", "changing", "shapes", "400"});
  ASSERT_TRUE(right(Run));
  std::vector<std::string> Facts;
  for (const VariantReport &One : Run.kernel().Variants)
    llvm::append_range(Facts, One.Facts);
  EXPECT_EQ(Run.Written.Compiles, 2U);
  EXPECT_THAT(Facts, testing::IsSupersetOf({"arg3=3", "arg3=8"}));
}

TEST(Auto, ValueThatBecomesSteadyIsFoldedAfterAll) {
  Ran Run =
      Site().run({"life", "changing", "at-first", "200"}, {"HONE_TRIALS=0"});
  ASSERT_TRUE(right(Run));
  KernelReport Kernel = Run.kernel();
  ASSERT_EQ(Kernel.Variants.size(), 2U);
  EXPECT_THAT(Kernel.Variants[1].Facts, Contains("arg3=5"));
  EXPECT_GT(Kernel.Variants[1].Launches, 0U);
}

TEST(Eager, SweepGetsExactVariantsButASlowCounterDoesNot) {
  Ran Sweep = Site().run({"life", "changing", "sweep", "30"}, {Eager});
  ASSERT_TRUE(right(Sweep));
  EXPECT_EQ(llvm::count_if(Sweep.kernel().Variants,
                           [](const VariantReport &One) {
                             return llvm::any_of(
                                 One.Facts, [](llvm::StringRef Fact) {
                                   return Fact.starts_with("arg3=");
                                 });
                           }),
            10);
  Ran Counter = Site().run({"life", "changing", "twice", "50"}, {Eager});
  ASSERT_TRUE(right(Counter));
  EXPECT_EQ(Counter.Written.Compiles, 4U);
}

TEST(Auto, ApplicationsStateIsUntouched) {
  Ran Run = Site().run({"life", "bystander"});
  EXPECT_TRUE(right(Run));
  EXPECT_EQ(Run.Written.Compiles, 1U);
}

TEST(Auto, WrongSettingGetsOneWarningAndItsDefault) {
  Ran Run = Site().run({"life", "steady", "40", "10"},
                       {"HONE_MODE=fast", "HONE_CHECKED= True\r"});
  ASSERT_TRUE(right(Run));
  EXPECT_EQ(Run.Err, "hone: wrong value 'fast' for HONE_MODE: expected one of "
                     "auto, eager, off; using the default\n");
  EXPECT_GT(Run.kernel().SpecializedLaunches, 0U);
}

TEST(Auto, PassesAreSkippedAndForcedByName) {
  Ran Run = Site({Eager}).run({"life", "steady", "4", "1"},
                              {"HONE_PASSES= -Unroll_Fully; +retile\r"});
  ASSERT_TRUE(right(Run));
  Tuning Used = Run.kernel().Variants.at(0).Choices;
  EXPECT_EQ(Used.SkippedPasses, Words{"unroll-fully"});
  EXPECT_EQ(Used.ForcedPasses, Words{"retile"});
  for (auto [Value, Cause] : {std::pair("retile", "write -retile to skip"),
                              std::pair("-keep-lock-step", "no optional pass")})
    EXPECT_THAT(Site()
                    .run({"life", "steady", "4", "1"},
                         {std::string("HONE_PASSES=") + Value})
                    .Err,
                testing::HasSubstr(Cause));
}

TEST(Cluster, RanksCompileEachVariantOnceAndReportApart) {
  Site Here({Eager});
  Ran Job = Here.run(
      {"/usr/bin/env", "mpiexec", "-n", "8", program("runtime-life"), "rank"},
      {"OMPI_ALLOW_RUN_AS_ROOT=1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1",
       "PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe"},
      {"--gpus", "2"});
  ASSERT_TRUE(right(Job));
  std::vector<Report> Parts(8);
  for (auto [Rank, Part] : llvm::enumerate(Parts))
    Part = llvm::cantFail(fromJsonText<Report>(
        readFile(Here.Home / ("report." + llvm::Twine(Rank) + ".json"))));
  Report All = Report::merge(Parts);
  EXPECT_EQ(All.Compiles, 2U);
  EXPECT_EQ(All.CacheHits, 14U);
  ASSERT_EQ(All.Kernels.size(), 1U);
  EXPECT_EQ(All.Kernels[0].SpecializedLaunches, 32U);
  EXPECT_THAT(All.Kernels[0].Devices, testing::ElementsAre(0, 1));
}

} // namespace
} // namespace hone::test
