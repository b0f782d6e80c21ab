// The names, facts and messages that the commands show to people.

#include "runtime/record/Document.h"
#include "tests/replay/Recorded.h"
#include "tools/report/Findings.h"
#include "tools/report/GraphGain.h"

using namespace hone;
using namespace hone::test;
using namespace llvm;
using testing::AllOf;
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::IsSupersetOf;
using testing::Not;

namespace {

Report eagerReport(const Folder &Scratch, const Words &Command,
                   const Words &Environment = {}) {
  Words Line = {tool("hone"),         "run", "--mode", "eager", "--report",
                Scratch / "run.json", "--"};
  append_range(Line, Command);
  EXPECT_THAT(runSimulated(Line, Environment), SucceedsSaying(""));
  return cantFail(readDocument<Report>(Scratch / "run.json"));
}

TEST(Facts, HaveTheNamesOfParameters) {
  EXPECT_THAT(run({tool("hone"), "flags"}).Out,
              HasSubstr(" -Xclang=-fhip-kernel-arg-name"));
  Folder Scratch;
  Report Run = eagerReport(Scratch, {program("explained"), "floats", "2048"});
  const VariantReport &Made = Run.Kernels.at(0).Variants.at(0);
  EXPECT_THAT(Made.Facts, IsSupersetOf({"arg2=2048", "arg0%16=0"}));
  EXPECT_THAT(Made.FactsInWords, IsSupersetOf({"Count = 2048", "Factor = 0.1",
                                               "x and y are 16-byte aligned"}));
  auto IsInWords =
      AllOf(HasSubstr("Count = 2048; grid 4x1x1; block 64x1x1; x and y"),
            Not(HasSubstr("arg2")));
  EXPECT_THAT(run({tool("hone"), "report", Scratch / "run.json"}).Out,
              IsInWords);
  EXPECT_THAT(
      run({tool("hone"), "report", Scratch / "run.json", "--html", "-"}).Out,
      IsInWords);
}

TEST(Facts, HaveTheNamesOfMembersInADebugBuild) {
  Folder Scratch;
  auto WordsOf = [&](const char *Program) {
    return eagerReport(Scratch, {program(Program), "lambdas"})
        .Kernels.at(0)
        .Variants.at(0)
        .FactsInWords;
  };
  EXPECT_THAT(WordsOf("explained-debug"),
              IsSupersetOf({"Canvas.Size.Sides[1] = 8", "Paint.Period = 3",
                            "Canvas.Pixels is 16-byte aligned"}));
  EXPECT_THAT(WordsOf("explained"),
              IsSupersetOf({"Canvas+12 = 8", "Paint = 3"}));
  EXPECT_THAT(run({tool("hone"), "inspect", program("explained-debug")}),
              SucceedsSaying("4-byte integer Tile.Sides[1], matters"));
  EXPECT_THAT(
      run({tool("hone"), "compile", program("explained-debug"), "accelerate",
           "Canvas.Size.Sides[1] = 8", "paint.period=3", "block=64"}),
      SucceedsSaying("facts: arg0+12=8 arg1=3 "));
}

TEST(Names, AsPrintedAreAcceptedByEachCommandAndSetting) {
  Recorded Both;
  Both.recordExplained({"lambdas"});
  std::string Listed = Both.hone("replay").Out;
  std::string Printed =
      StringRef(Listed).split("ok  ").second.split("  ").first.str();
  ASSERT_THAT(Printed, AllOf(HasSubstr("accelerate(...)"),
                             testing::SizeIs(testing::Le(80))));
  for (const std::string &Name : Words{Printed, "accelerate*"}) {
    SCOPED_TRACE(Name);
    EXPECT_THAT(Both.hone("replay", {"--kernel", Name}),
                SucceedsSaying("1 of 1 launches"));
    Recorded One;
    EXPECT_THAT(
        One.record({program("explained"), "lambdas"}, {"--kernel", Name}),
        SucceedsSaying("recorded 1 launch"));
    EXPECT_THAT(
        run({tool("hone"), "compile", program("explained"), Name, "block=64"}),
        SucceedsSaying("accelerate("));
    for (const KernelReport &Kernel :
         eagerReport(One.Scratch, {program("explained"), "lambdas"},
                     {"HONE_KERNELS=" + Name})
             .Kernels)
      EXPECT_EQ(Kernel.SpecializedLaunches,
                StringRef(Kernel.Name).contains("accelerate") ? 1U : 0U);
  }
}

TEST(Names, WithANumberPickOneLaunchAndShowItsShape) {
  Recorded Two;
  Two.recordExplained({"floats", "256", "512"});
  Outcome Second =
      Two.hone("replay", {"--kernel", "axpy<float>#2 (Count = 512)"});
  EXPECT_THAT(Second,
              SucceedsSaying("ok  axpy<float>#2 (Count = 512)  grid 4x1x1"));
  EXPECT_THAT(Second, SucceedsSaying("1 of 1 launches"));
  EXPECT_THAT(Two.hone("replay", {"--kernel", "-axpy#2"}),
              SucceedsSaying("ok  axpy<float>#1 (Count = 256)"));
  EXPECT_THAT(Two.hone("replay", {"--kernel", "axpy#3"}),
              FailsSaying("choose from axpy<float>#1, axpy<float>#2\n"));
  EXPECT_THAT(Two.hone("bench", {"--seconds", "0", "--times-only"}).Out,
              ContainsRegex("axpy<float>#2 +Count = 512 +original"));
  EXPECT_THAT(Two.hone("tune", {"--kernel", "axpy#2", "--budget", "0"}),
              SucceedsSaying("tuning axpy<float>#2 (Count = 512)\n"));
}

TEST(Names, AMismatchListsTheNearestInOneShortLine) {
  SmallVector<std::string> Names;
  for (int Number = 0; Number < 300; ++Number)
    Names.push_back("other<" + std::string(400, 'x') + std::to_string(Number) +
                    ">");
  Names.emplace_back("ns::stencil<3>");
  std::string List = listKernels(to_vector_of<StringRef>(Names), "stensil*");
  EXPECT_THAT(List, AllOf(testing::StartsWith("ns::stencil<3>, "),
                          testing::EndsWith(", and 299 more")));
  EXPECT_LT(List.size(), 140U);
  EXPECT_THAT(listKernels({"forall<advect()::'lambda'()>",
                           "forall<accelerate()::'lambda'()>"},
                          "acelerate*"),
              testing::StartsWith("forall<accelerate"));
}

TEST(Messages, OfAnEmptyRecordingNameOneCauseAndItsRemedy) {
  Recorded None;
  Words Command = {program("explained"), "floats", "256", "512"};
  EXPECT_THAT(
      None.record(Command, {"--kernel", "apxy"}),
      FailsSaying(
          "no kernel that ran matches 'apxy'; choose from axpy<float>\n"));
  EXPECT_THAT(
      None.record(Command, {"--skip", "5"}),
      FailsSaying("--skip 5 passed over all launches; make it less than 2\n"));
  EXPECT_THAT(None.record({"true"}),
              FailsSaying("no kernel launches were reported; `hone doctor"));
}

TEST(Messages, OfAWrongFolderNameOneCauseAndItsRemedy) {
  Recorded None;
  EXPECT_THAT(None.hone("replay"),
              FailsSaying("does not exist; name a folder"));
  writeFile(None.Path, "");
  EXPECT_THAT(None.hone("replay"), FailsSaying("is no folder; name a folder"));
  EXPECT_THAT(None.record({"true"}),
              FailsSaying("is a file; name a new folder"));
}

/// Five kernels, each launched 1000 times on a stream.
Report sequenceOfLaunches(double EachUs) {
  Report Run;
  for (const char *Name : {"a", "b", "c", "d", "e"}) {
    KernelReport &Kernel = Run.Kernels.emplace_back();
    Kernel.Symbol = Kernel.Snapshot = Name;
    Kernel.Launches = Kernel.StreamLaunches = 1000;
    Kernel.Time = {1000 * EachUs, 1000 * EachUs};
  }
  return Report::merge(Run);
}

TEST(GraphGain, IsTheCostOfAllLaunchesButOneInEachSequence) {
  Report Run = sequenceOfLaunches(3);
  std::optional<GraphGain> Gain = GraphGain::estimate(Run);
  ASSERT_TRUE(Gain);
  EXPECT_EQ(Gain->Sequence, 5U);
  EXPECT_DOUBLE_EQ(Gain->SavedUs, 4000 * 1.5);
  Run.Synchronizations = 2500;
  EXPECT_DOUBLE_EQ(GraphGain::estimate(Run).value_or(GraphGain()).SavedUs,
                   2500 * 1.5);
}

TEST(GraphGain, IsNotPromisedWhereAGraphWouldNotHelp) {
  EXPECT_FALSE(GraphGain::estimate(sequenceOfLaunches(100)));
  Report Captured = sequenceOfLaunches(3), Plain = Captured, Minor = Captured;
  for (KernelReport &Kernel : Captured.Kernels)
    Kernel.StreamLaunches = 0;
  for (KernelReport &Kernel : Plain.Kernels)
    Kernel.Snapshot.clear();
  Minor.Time = {1e6, 1e6};
  for (const Report &Run : {Captured, Plain, Minor})
    EXPECT_FALSE(GraphGain::estimate(Run));
}

TEST(GraphGain, IsInTheSummaryUnlessTheHostWaitsForEachLaunch) {
  auto Summary = [](const char *Waits) {
    return runSimulated({tool("hone"), "run", "--", program("explained"),
                         "steps", Waits},
                        {}, {"--gpu", "mi300a"})
        .Err;
  };
  EXPECT_THAT(
      Summary("0"),
      ContainsRegex("180 short launches of 3 kernels took .*; captured 3 at a "
                    "time as a HIP graph.* an estimated 180.0 us less"));
  EXPECT_THAT(Summary("1"),
              AllOf(HasSubstr("device time"), Not(HasSubstr("graph"))));
}

} // namespace
