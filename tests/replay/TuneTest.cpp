// `hone bench` and `hone tune`, on the simulator's clock.

#include "runtime/core/Report.h"
#include "runtime/record/Document.h"
#include "runtime/tune/Bench.h"
#include "runtime/tune/Search.h"
#include "tests/replay/Recorded.h"
#include "tools/report/Findings.h"
#include <set>

using namespace hone;
using namespace hone::test;
using namespace llvm;
using testing::HasSubstr;

namespace {

std::vector<TuningResult> storedResults(const Recorded &Source) {
  return cantFail(Findings::read({Source.Scratch / "tuning"})).Tunings;
}

TEST(Search, CombinesChoicesThatEachHelp) {
  auto Cost = [](const Tuning &T) {
    return 10 - (T.MergeThreads == 2U) - (T.UnrollBudget == 0U) -
           (T.Arrays == std::vector{Placement::Automatic, Placement::Lds}) -
           (T.UnusedFields == std::vector{12U}) + !T.UseOverlap;
  };
  TuningResult Result;
  int Best = Cost({});
  Search Walk;
  while (auto Next = Walk.next({2, 8, {8, 12}}, Result)) {
    Candidate &Tried = Result.Candidates.emplace_back();
    Tried.Choices = *Next;
    if (Cost(*Next) < std::exchange(Best, std::min(Best, Cost(*Next))))
      Tried.Outcome = CandidateOutcome::Best;
  }
  EXPECT_EQ(describeChoices(Result.winner()->Choices),
            "merge 2, unroll 0, array 2 in lds, without the field at byte 12");
  EXPECT_LT(Result.Candidates.size(), 60U);
  // The compiler merges no more.
  for (const Candidate &Tried : Result.Candidates)
    EXPECT_LE(Tried.Choices.MergeThreads.value_or(1), 4U);
}

TEST(Tune, ResumesWhereItStopped) {
  Recorded Small;
  Small.recordSubjects({"gather"});
  EXPECT_THAT(Small.hone("tune", {"--budget", "0"}),
              SucceedsSaying("unfinished"));
  ASSERT_EQ(storedResults(Small).at(0).Candidates.size(), 1U);
  std::string First = storedResults(Small)[0].Candidates[0].Summary;

  Outcome Rest = Small.hone("tune", {"--budget", "200", "--verbose"});
  EXPECT_THAT(Rest, SucceedsSaying("  finished"));
  TuningResult Result = storedResults(Small).at(0);
  EXPECT_EQ(Result.Candidates[0].Summary, First);
  EXPECT_EQ(StringRef(Rest.Err).count(" s  "), Result.Candidates.size() - 1);
  EXPECT_EQ(StringRef(Small.hone("tune", {"--verbose"}).Err).count(" s  "), 0U);
}

TEST(Tune, PrintsOnlyTheCandidatesThatWin) {
  Recorded Small;
  Small.recordSubjects({"gather"});
  std::string Said = Small.hone("tune", {"--budget", "200"}).Err;
  std::vector<Candidate> Tried = storedResults(Small).at(0).Candidates;
  auto Wins = count_if(
      Tried, [](auto &C) { return C.Outcome == CandidateOutcome::Best; });
  EXPECT_GT(Tried.size(), 10U);
  EXPECT_EQ(count(Said, '\n'), 1 + Wins) << Said;
}

TEST(Tune, DamagedResultIsKeptAndNamed) {
  Recorded Small;
  Small.recordSubjects({"gather"});
  Small.hone("tune", {"--budget", "0"});
  std::string Folder = Small.Scratch / "tuning";
  Folder += "/" + listFiles(Folder, "").at(0);
  std::string File = Folder + "/" + listFiles(Folder, "").at(0);
  writeFile(File, "{");
  EXPECT_THAT(Small.hone("tune"), FailsSaying(File + " is damaged"));
  EXPECT_EQ(readFile(File), "{");
  EXPECT_THAT(runSimulated({tool("hone"), "run", "--mode", "eager", "--",
                            program("subjects"), "gather"},
                           {Small.TuningSetting}),
              SucceedsSaying("ignoring a tuning result"));
  EXPECT_EQ(Small.hone("tune", {"--budget", "0", "--fresh"}).Status, 0);
}

TEST(Tune, BadCandidatesAreRejectedAndTheSearchGoesOn) {
  Recorded Small;
  Small.recordSubjects({"gather"});
  ASSERT_THAT(
      runSimulated({tool("tune-saboteur"), Small.Path}, {Small.TuningSetting}),
      SucceedsSaying(""));
  std::vector<Candidate> Tried = storedResults(Small).at(0).Candidates;
  ASSERT_GT(Tried.size(), 4U);
  for (const Candidate &Bad : ArrayRef(Tried).take_front(3))
    EXPECT_EQ(Bad.Outcome, CandidateOutcome::Rejected) << Bad.Reason;
  EXPECT_THAT(Tried[0].Reason, HasSubstr("buffer arg0"));
  EXPECT_THAT(Tried[1].Reason, HasSubstr("address 0x"));
  EXPECT_THAT(Tried[2].Reason, HasSubstr("took more than"));
  // The default was refused, so the first sound candidate has only the original
  // to beat.
  EXPECT_EQ(Tried[3].Outcome, CandidateOutcome::Best);

  // Both `hone bench` and `hone run` now use what was found.
  auto Results = cantFail(fromJsonText<BenchResults>(
      Small.hone("bench", {"--format", "json", "--times-only"}).Out));
  const Timing &Tuned = Results.Launches.at(0).Timings.back();
  EXPECT_EQ(Tuned.Which, Contender::Tuned);
  EXPECT_EQ(Tuned.Choices, storedResults(Small)[0].winner()->Choices);
  std::string Path = Small.Scratch / "run.json";
  runSimulated({tool("hone"), "run", "--mode", "eager", "--report", Path, "--",
                program("subjects"), "gather"},
               {Small.TuningSetting});
  Report Run = cantFail(readDocument<Report>(Path));
  EXPECT_EQ(Run.Kernels.at(0).Variants.at(0).Choices, Tuned.Choices);
  EXPECT_EQ(Run.Kernels[0].SpecializedLaunches, 1U);
}

TEST(Tune, WinnersBeatTheDefaultWhenTimedAgain) {
  Recorded Suite;
  ASSERT_EQ(Suite
                .record({program("kernels"), "denseSolve", "histogram",
                         "quantGemv", "saxpy"})
                .Status,
            0);
  ASSERT_THAT(Suite.hone("tune", {"--budget", "200"}), SucceedsSaying("saxpy"));
  size_t Wins =
      count_if(storedResults(Suite), std::mem_fn(&TuningResult::winner));
  EXPECT_GT(Wins, 0U);
  auto Results = cantFail(fromJsonText<BenchResults>(
      Suite.hone("bench", {"--format", "json", "--times-only"}).Out));
  for (const LaunchTimings &Launch : Results.Launches)
    if (ArrayRef<Timing> All = Launch.Timings;
        All.back().Which == Contender::Tuned) {
      EXPECT_LT(All.back().Us.High, All.drop_back().back().Us.Low)
          << Launch.Name;
      --Wins;
    }
  EXPECT_EQ(Wins, 0U);
}

TEST(Bench, TimesAreThoseOfTheDispatchTimestamps) {
  Recorded Small;
  Small.recordSubjects({"gather"});
  Outcome Run =
      Small.hone("bench", {"--format", "JSON", "--cold", "--times-only"});
  LaunchTimings Timed =
      cantFail(fromJsonText<BenchResults>(Run.Out)).Launches.at(0);
  std::set<int64_t> Cycles;
  for (const json::Object &Dispatch : Run.Dispatches)
    if (Dispatch.getString("kernel")->contains("gather"))
      Cycles.insert(*Dispatch.getInteger("cycles"));
  // The simulator's cycle lasts a nanosecond.
  ASSERT_EQ(Timed.Timings.size(), 2U);
  EXPECT_NEAR(Timed.Timings[0].Us.Median * 1000, *Cycles.rbegin(), 2);
  EXPECT_NEAR(Timed.Timings[1].Us.Median * 1000, *Cycles.begin(), 2);
  EXPECT_EQ(Timed.Timings[1].AgainstOriginal, Verdict::Faster);
  EXPECT_EQ(Timed.Rounds, MeasurePlan().MinRounds);
  EXPECT_THAT(Timed.Device.Target, HasSubstr("gfx942"));
  EXPECT_THAT(Timed.Timings[1].Isa, HasSubstr("s_endpgm"));
}

TEST(Bisect, NamesTheFirstPassAfterWhichResultsAreWrong) {
  Recorded Small;
  Small.recordSubjects({"gather"});
  EXPECT_THAT(Small.hone("replay", {"--bisect"}),
              SucceedsSaying("variant 'default' matches too"));
  // A false fact does no harm until the pass that writes it into the kernel.
  EXPECT_THAT(runSimulated({tool("tune-saboteur"), Small.Path, "bisect"}),
              SucceedsSaying("apply-facts"));
}

TEST(Passes, CanBeTimedPrintedSkippedAndLimited) {
  auto Compile = [](Words Options) {
    Options.insert(
        Options.begin(),
        {tool("hone"), "compile", program("subjects"), "gather", "block=64"});
    return run(Options);
  };
  std::string Timed = Compile({"--time-passes", "--pass-limit", "1000"}).Out;
  EXPECT_THAT(Timed, testing::ContainsRegex("[0-9]+ +[0-9.]+  apply-facts"));
  EXPECT_THAT(Compile({"--time-passes", "--pass-limit", "1000", "--skip-pass",
                       " Apply-Facts"})
                  .Out,
              testing::AllOf(testing::HasSubstr("instcombine"),
                             testing::Not(testing::HasSubstr("apply-facts"))));
  EXPECT_THAT(Compile({"--time-passes", "--pass-limit", "1"}).Out,
              testing::AllOf(testing::ContainsRegex("\n +1 +[0-9.]+  "),
                             testing::Not(testing::ContainsRegex("\n +2 "))));
  EXPECT_THAT(Compile({"--print-after", "apply-facts", "--pass-limit", "1000"}),
              SucceedsSaying("IR after apply-facts ----\n"));
  EXPECT_THAT(Compile({"--print-after", "aply-facts"}),
              FailsSaying("no pass 'aply-facts'"));
  EXPECT_THAT(Compile({"--skip-pass", "share-globals", "--pass-limit", "1000"}),
              FailsSaying("cannot be skipped"));
}

} // namespace
