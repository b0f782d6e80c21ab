// The check on first use, the race, and the times in the report, in whole
// programs.

#include "tests/runtime/Matchers.h"

namespace hone::test {
namespace {

const std::string Verified = "HONE_VERIFY=on";

VariantReport firstVariant(const Ran &Run, llvm::StringRef Name = "work") {
  KernelReport Kernel = Run.kernel(Name);
  EXPECT_FALSE(Kernel.Variants.empty()) << Name.str() << ": " << Kernel.Reason;
  return Kernel.Variants.empty() ? VariantReport() : Kernel.Variants[0];
}

size_t dispatchesOf(const Ran &Run, llvm::StringRef Name) {
  return llvm::count_if(Run.Dispatches,
                        [&](auto &D) { return D.getString("kernel") == Name; });
}

TEST(Check, RunsNoEffectTwiceAndSaysWhatItCannotCheck) {
  Site Here({Eager, Verified});
  Ran Run = Here.run({"first-use", "effects"});
  ASSERT_TRUE(right(Run));
  EXPECT_EQ(llvm::StringRef(Run.Out).count("printed"), 3U);
  for (const char *Name : {"inPlace", "inPool", "byAtomics", "asserting"}) {
    VariantReport One = firstVariant(Run, Name);
    EXPECT_TRUE(One.IsChecked) << Name << ": " << One.UncheckedBecause;
    EXPECT_EQ(One.Launches, 3U) << Name;
    EXPECT_EQ(dispatchesOf(Run, Name), 3U + 2) << Name;
  }
  const std::pair<const char *, const char *> Unchecked[] = {
      {"throughTable", "a pointer that is no argument"},
      {"toVariable", "device variable"},
      {"printing", "host"},
      {"inHostMemory", "not from hipMalloc"},
      {"fromOutside", "allocation"},
      {"withAddress", "does not repeat"}};
  for (auto [Name, Why] : Unchecked) {
    EXPECT_THAT(firstVariant(Run, Name).UncheckedBecause, HasSubstr(Why));
    EXPECT_EQ(Run.kernel(Name).SpecializedLaunches, 3U) << Name;
  }

  Ran Warm = Here.run({"first-use", "effects"}, {"HONE_VERIFY= Required"});
  ASSERT_TRUE(right(Warm));
  EXPECT_EQ(dispatchesOf(Warm, "hone_check"), 0U);
  EXPECT_EQ(Warm.kernel("inPlace").SpecializedLaunches, 3U);
  for (auto [Name, Why] : Unchecked)
    EXPECT_THAT(Warm.kernel(Name).Reason, HasSubstr("cannot be checked"));
}

TEST(Check, CatchesEverySeededFault) {
  const char *Count = getenv("HONE_TEST_VARIANT_FAULTS");
  std::string Faults = Count ? Count : "40",
              Module = program("runtime-part.co");
  Site Here({Eager, "SHIM=wrong-variants"});
  // Without the check the fault shows. This also fills the cache.
  EXPECT_FALSE(Here.run({"first-use", "faults", Module, "1"}).isRight());
  Ran Run = Here.run({"first-use", "faults", Module, Faults},
                     {Verified, "HONE_CACHE=read-only", "HONE_LOG=info"});
  ASSERT_TRUE(right(Run));
  EXPECT_EQ(Run.kernel("fromFile").SpecializedLaunches, 0U);
  EXPECT_EQ(llvm::StringRef(Run.Err).count("differs: "), std::stoul(Faults));
  EXPECT_EQ(llvm::StringRef(Run.Err).count("`hone record "), 1U);
}

TEST(Check, WrongVariantStaysOutInLaterRunsAndInGraphs) {
  for (const auto &[Scenario, Name] :
       {std::pair(Words{"life", "steady", "40", "100"}, "work"),
        {{"graphs", "trial"}, "byHand"}}) {
    Site Here({Verified, Unfused});
    Ran First = Here.run(Scenario, {"SHIM=wrong-variants"});
    ASSERT_TRUE(right(First));
    EXPECT_EQ(firstVariant(First, Name).State, VariantState::Differs);
    Ran Second = Here.run(Scenario, {"HONE_VERIFY=off"});
    EXPECT_EQ(Second.kernel(Name).SpecializedLaunches, 0U);
    EXPECT_THAT(Second.kernel(Name).Reason, HasSubstr("in an earlier run"));
  }
}

TEST(Check, WarmStartMakesTheOneThatTheFirstRunHadNoLaunchFor) {
  Site Here({Verified, "HONE_TRIALS=off"});
  Ran First = Here.run({"life", "steady", "32", "0"}, {"HONE_HOT_MS=1000"});
  ASSERT_EQ(firstVariant(First).State, VariantState::Checking);
  // On a busy machine a run may give up waiting.
  bool IsChecked = false;
  for (int Try = 0; Try < 5 && !IsChecked; ++Try)
    IsChecked = firstVariant(Here.run({"life", "steady", "1", "0"})).IsChecked;
  EXPECT_TRUE(IsChecked);
  EXPECT_EQ(Here.run({"life", "steady", "1", "0"}).kernel().SpecializedLaunches,
            1U);
}

TEST(Check, RaisesNoFalseAlarmOnAnyPath) {
  for (const Words &Scenario :
       {Words{"paths", "every-path", program("runtime-part.co")},
        {"paths", "invalid"},
        {"graphs", "every-kind"},
        {"graphs", "every-update"},
        {"first-use", "pool"}}) {
    SCOPED_TRACE(Scenario[1]);
    Ran Run = Site().run(
        Scenario, {Verified, Scenario[1] == "pool" ? "HONE_MODE=auto" : Eager},
        {"--gpus", "2"});
    ASSERT_TRUE(right(Run));
    size_t Checked = 0;
    for (const KernelReport &Kernel : Run.Written.Kernels)
      for (const VariantReport &One : Kernel.Variants) {
        Checked += One.IsChecked;
        EXPECT_THAT(One.Reason, Not(HasSubstr("other results"))) << Kernel.Name;
      }
    EXPECT_GT(Checked, 0U);
  }
}

TEST(Check, GivesItsMemoryToTheApplication) {
  Ran Run = Site().run({"first-use", "take-all-memory"},
                       {Eager, Verified, "SHIM=small-gpu"});
  ASSERT_TRUE(right(Run));
  EXPECT_TRUE(firstVariant(Run).IsChecked);
  EXPECT_THAT(Run.Err, HasSubstr("shim: out of memory"));
}

TEST(Race, KeepsTheNextBestCandidateAndRemembersIt) {
  Site Here({Verified});
  Ran First = Here.run({"first-use", "merged", "80"}, {"SHIM=slow-first"});
  ASSERT_TRUE(right(First));
  std::vector<VariantReport> Field = First.kernel("scale").Variants;
  ASSERT_GE(Field.size(), 2U);
  EXPECT_EQ(Field[0].State, VariantState::Slower);
  EXPECT_EQ(Field[1].State, VariantState::Active);
  EXPECT_TRUE(Field[1].IsChecked);
  EXPECT_EQ(Field[1].Choices, Field[0].Compiled->Alternatives.at(0));

  Ran Second = Here.run({"first-use", "merged", "4"});
  EXPECT_EQ(Second.Written.Compiles, 0U);
  EXPECT_EQ(firstVariant(Second, "scale").Choices, Field[1].Choices);
  EXPECT_EQ(Second.kernel("scale").SpecializedLaunches, 4U);
}

// The simulator's clock counts work, so these times do not depend on the host.
TEST(DeviceTime, AgreesWithTheSimulatorColdAndWarm) {
  for (const char *Way : {"stream", "graph"}) {
    Words Scenario = {"first-use", "shapes", Way, "80"};
    auto TotalUs = [](const Ran &Run) {
      return (Run.total("work", "cycles") + Run.total("hone_check", "cycles")) /
             1e3;
    };
    Site Here({Verified});
    double PlainUs =
        40 * TotalUs(Here.run({"first-use", "shapes", Way, "2"}, {Off}));
    for (const char *Cache : {"cold", "warm"}) {
      SCOPED_TRACE(std::string(Way) + ", " + Cache);
      Ran Run = Here.run(Scenario);
      ASSERT_TRUE(right(Run));
      ASSERT_TRUE(Run.Written.Time);
      EXPECT_LT(TotalUs(Run), 0.9 * PlainUs);
      EXPECT_NEAR(Run.Written.Time->OriginalUs / PlainUs, 1, 0.1);
      EXPECT_NEAR(Run.Written.Time->ActualUs / TotalUs(Run), 1, 0.1);
    }
  }
}

TEST(DeviceTime, LeadsTheSummaryWithWhatWasLeftAlone) {
  Outcome Result = runSimulated(
      {tool("hone"), "run", program("runtime-life-plain"), "steady", "4", "0"});
  EXPECT_THAT(Result.Err,
              testing::MatchesRegex(
                  "hone: device time [0-9.]+ .s -> [0-9.]+ .s \\(1.00x\\)\n"
                  "hone: 100% of that was left alone: [^\n]*plugin.*"));
}

TEST(InterimReport, OutlivesAKilledProcess) {
  Site Here;
  Ran Alone = Here.run({"first-use", "killed", Here.Home / "report.json"});
  EXPECT_LT(Alone.Status, 0);
  EXPECT_GT(Alone.kernel().Launches, 0U);
  EXPECT_FALSE(Alone.Written.Processes.at(0).IsFinished);

  Outcome Result =
      runSimulated({tool("hone"), "run", "--report", Here.Home / "run.json",
                    program("runtime-first-use"), "killed"});
  EXPECT_LT(Result.Status, 0);
  EXPECT_THAT(Result.Err, HasSubstr("hone: device time"));
  EXPECT_THAT(Result.Err, HasSubstr("a process was killed"));
  EXPECT_THAT(readFile(Here.Home / "run.json"), HasSubstr("\"work\""));
  EXPECT_THAT(run({tool("hone"), "run", "sh", "-c", "kill $$"}).Err,
              HasSubstr("ended by signal 15"));
}

} // namespace
} // namespace hone::test
