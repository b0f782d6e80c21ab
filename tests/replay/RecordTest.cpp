// `hone record` and `hone replay`, as users run them.

#include "tests/replay/Recorded.h"
#include <set>

using namespace hone;
using namespace hone::test;
using namespace llvm;
using testing::HasSubstr;
using testing::IsSupersetOf;

namespace {

TEST(Record, EveryKernelOfTheSuiteReplaysBitForBit) {
  Recorded Suite;
  Outcome Run = Suite.record({program("kernels")});
  ASSERT_EQ(Run.Status, 0) << Run.Out << Run.Err;
  size_t Count = Suite.open().Launches.size();
  EXPECT_GE(Count, StringRef(Run.Out).count('\n'));
  EXPECT_THAT(
      Suite.hone("replay"),
      SucceedsSaying(formatv("{0} of {0} launches match", Count).str()));
}

TEST(Record, FollowsALinkedListAndLeavesTheRest) {
  Recorded List;
  List.recordSubjects({"list"});
  auto Source = List.launch();
  EXPECT_EQ(count_if(Source->Launch.Buffers,
                     [](auto &B) { return B.Name == "via arg0+8"; }),
            2 * 12 - 1);
  EXPECT_EQ(count_if(Source->Launch.Buffers,
                     [](auto &B) { return B.Kind == MemoryKind::Device; }),
            2 * 12 + 1);
  EXPECT_THAT(List.hone("replay"), SucceedsSaying("ok  walk"));
}

TEST(Record, KeepsEachKindOfMemory) {
  Recorded Kinds;
  Kinds.recordSubjects({"kinds"});
  std::vector<std::string> Found;
  for (auto Source = Kinds.launch(); auto &Buffer : Source->Launch.Buffers)
    Found.push_back(Buffer.Name + " " + nameOf(Buffer.Kind).str());
  EXPECT_THAT(Found,
              IsSupersetOf({"arg0+0 host", "arg0+8 host-coarse", "arg0+16 host",
                            "arg0+24 managed", "arg0+32 device-fine",
                            "arg0+40 device", "arg1 device", "arg2 device"}));
  EXPECT_THAT(Kinds.hone("replay"), SucceedsSaying("ok  rotate"));
}

TEST(Record, AdjacentPiecesAreOneBuffer) {
  for (const char *Chip : {"gfx942", "gfx90a"})
    for (const char *Kind : {"mapped", "registered"}) {
      SCOPED_TRACE(std::string(Kind) + " on " + Chip);
      Recorded Array;
      ASSERT_THAT(Array.record({program("pieces"), Kind}, {}, {"--gpu", Chip}),
                  SucceedsSaying("right"));
      std::vector<uint64_t> Sizes;
      for (auto Source = Array.launch(); auto &Buffer : Source->Launch.Buffers)
        if (Buffer.Name == "arg0")
          Sizes.push_back(Buffer.size());
      EXPECT_THAT(Sizes, testing::ElementsAre(6 << 20));
      EXPECT_THAT(Array.hone("replay", {}, {"--gpu", Chip}),
                  SucceedsSaying("ok  addAround"));
    }
}

// Hone's variants run through HIP in one process, and through HSA in the other,
// and both must give the bytes of the original.
TEST(Record, BothLoadersGiveTheSameBytes) {
  Recorded Both;
  Outcome Original = Both.recordSubjects(
      {"variables", "hidden", "list", "kinds"}, {"--count", "2"});
  Outcome ThroughHip = runSimulated({tool("hone"), "run", "--mode", "eager",
                                     "--", program("subjects"), "variables",
                                     "hidden", "list", "kinds"});
  EXPECT_EQ(ThroughHip.Out, Original.Out);
  Outcome ThroughHsa = Both.hone("bench", {"--seconds", "0", "--times-only"});
  ASSERT_THAT(ThroughHsa, SucceedsSaying("variables#2"));

  auto Counts = [](const Outcome &Run, StringRef Kernel) {
    std::set<int64_t> All;
    for (const json::Object &Dispatch : Run.Dispatches)
      if (Dispatch.getString("kernel")->contains(Kernel))
        All.insert(*Dispatch.getInteger("instructions"));
    return All;
  };
  for (StringRef Kernel : {"variables", "walk", "rotate"}) {
    std::set<int64_t> Expected = Counts(Original, Kernel);
    Expected.merge(Counts(ThroughHip, Kernel));
    EXPECT_EQ(Counts(ThroughHsa, Kernel), Expected) << Kernel.str();
  }
  EXPECT_LT(ThroughHip.total("variables"), Original.total("variables"));
}

TEST(Record, SizeFollowsWhatTheKernelCanReach) {
  Recorded Large;
  Large.recordSubjects({"large"});
  uint64_t Reached = 0;
  for (auto Source = Large.launch(); auto &Buffer : Source->Launch.Buffers)
    Reached += Buffer.size();
  EXPECT_LT(Reached, 10'010'000U);
  EXPECT_NEAR(sizeOfFile(Large.file(".data")), 10'000'000, 100'000);
  EXPECT_THAT(Large.hone("replay"), SucceedsSaying("1 of 1"));
}

/// The argument Count of each recorded launch of `gather`.
std::vector<int> recordedCounts(const Words &Options) {
  Recorded Some;
  Some.recordSubjects({"shapes", "list"}, Options);
  std::vector<int> Counts;
  for (auto [Index, Entry] : enumerate(Some.open().Launches))
    Counts.push_back(Entry.Label == "walk" ? -1
                                           : Some.launch(Index)->Arguments[16]);
  return Counts;
}

TEST(Record, OptionsPickTheLaunches) {
  using testing::ElementsAre;
  EXPECT_THAT(recordedCounts({}),
              ElementsAre(1, 1, 10, 11, 12, 13, 14, 15, -1));
  EXPECT_THAT(
      recordedCounts({"--kernel", "gat*", "--count", "2", "--shapes", "3"}),
      ElementsAre(1, 1, 1, 1, 10));
  EXPECT_THAT(recordedCounts({"--skip", "28"}), ElementsAre(28, 29));
}

TEST(Record, ProcessesShareARecording) {
  Recorded Job;
  EXPECT_THAT(Job.record({"sh", "-c", "$0 gather & $0 gather list; wait",
                          program("subjects")}),
              SucceedsSaying("recorded 2 launches"));
  EXPECT_THAT(Job.hone("replay"), SucceedsSaying("2 of 2"));
}

TEST(Record, LeavesCapturesErrorsAndThreadsAlone) {
  Recorded State;
  Outcome Run = State.recordSubjects({"state"}, {"--count", "2"});
  EXPECT_EQ(Run.Out, runSimulated({program("subjects"), "state"}).Out);
  EXPECT_THAT(Run.Err, testing::Not(HasSubstr("graph")));
  EXPECT_THAT(State.hone("replay"), SucceedsSaying("2 of 2"));
}

TEST(Record, WorksWithoutThePlugin) {
  Recorded Plain;
  ASSERT_EQ(Plain.record({program("kernels-plain"), "saxpy"}).Status, 0);
  EXPECT_THAT(Plain.hone("bench", {"--seconds", "0"}),
              SucceedsSaying("no variant: built without Hone's plugin"));
  EXPECT_THAT(Plain.hone("tune"), FailsSaying("built without Hone's plugin"));
}

TEST(Record, NeverOverwrites) {
  Recorded Old;
  Old.copyFormatOne();
  EXPECT_THAT(Old.record({"true"}), FailsSaying("never overwritten"));
  EXPECT_EQ(run({"diff", "-r", FormatOne, Old.Path}).Status, 0);
}

TEST(Record, LeavesNothingIfNothingWasRecorded) {
  Recorded None;
  EXPECT_THAT(None.record({"no-such-program"}), FailsSaying("no-such-program"));
  EXPECT_THAT(None.record({"true"}), FailsSaying("nothing was recorded"));
  EXPECT_THAT(None.record({"true"}, {"--count", "-1"}), FailsSaying("--count"));
  EXPECT_FALSE(sys::fs::exists(None.Path));
}

TEST(Record, KilledProgramGivesARecordingThatSaysSo) {
  Recorded Short;
  EXPECT_NE(Short.record({program("subjects"), "gather", "die"}).Status, 0);
  Outcome Replayed = Short.hone("replay");
  EXPECT_THAT(Replayed, FailsSaying("cut short: the program was ended by"));
  EXPECT_THAT(Replayed.Out, HasSubstr("1 of 1"));
}

// A limit on the size of files stands in for the disk.
TEST(Record, FullDiskCostsOnlyTheLaunchThatDidNotFit) {
  Recorded Full;
  Outcome Run =
      Full.record({program("subjects"), "list", "limit", "large", "variables"});
  EXPECT_THAT(Run, FailsSaying("File too large; recording stops here"));
  EXPECT_EQ(
      Run.Out,
      runSimulated({program("subjects"), "list", "large", "variables"}).Out);
  EXPECT_LT(sizeOfFile(Full.file(".data")), 200'000U);
  Outcome Replayed = Full.hone("replay");
  EXPECT_THAT(Replayed, FailsSaying("cut short: a launch could not be saved"));
  EXPECT_THAT(Replayed.Out, HasSubstr("ok  walk"));
}

TEST(Record, ReplaysWithAddressRandomizationOff) {
  Recorded Fixed;
  if (run({"setarch", "-R", "true"}).Status)
    GTEST_SKIP() << "this system cannot turn address randomization off";
  ASSERT_EQ(
      Fixed.record({"setarch", "-R", program("subjects"), "kinds"}).Status, 0);
  EXPECT_THAT(
      runSimulated({"setarch", "-R", tool("hone"), "replay", Fixed.Path}),
      SucceedsSaying("1 of 1"));
}

} // namespace
