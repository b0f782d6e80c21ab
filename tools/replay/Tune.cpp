// `hone tune`: searches the compiler's choices for recorded kernels.

#include "runtime/tune/Tuner.h"
#include "tools/replay/RecordingCommand.h"
#include "tools/report/Findings.h"
#include "llvm/Support/FileSystem.h"
#include <set>

using namespace llvm;

namespace hone {
namespace {

void showCandidate(const TuningResult &Result) {
  const Candidate &Last = Result.Candidates.back();
  std::string Detail =
      Last.Ratio ? "speedup " + describeSpeedup(Result.speedupAt(*Last.Ratio))
                 : Last.Reason;
  errs() << formatv("{0,5:F1} s  {1,-9}  {2}{3}{4}\n", Result.Seconds,
                    nameOf(Last.Outcome), printable(Last.Summary),
                    Detail.empty() ? "" : ": ", printable(Detail));
}

void showIfNotable(const TuningResult &Result) {
  if (is_contained({CandidateOutcome::Best, CandidateOutcome::Rejected},
                   Result.Candidates.back().Outcome))
    showCandidate(Result);
}

class TuneCommand : public RecordingCommand {
  void define(CLI::App &App) override {
    RecordingCommand::define(App);
    addSeconds(App, "--budget", Budget, 0,
               "For each kernel, shared by its shapes (default 20)");
    App.add_flag("--cold", Options.IsCold, "Empty the caches before each run");
    App.add_flag("--fresh", Options.StartsAfresh,
                 "Start over, and replace what was found before");
    App.add_flag(
        "--verbose", IsVerbose,
        "Show each candidate, and not only those that win or go wrong");
    App.footer("An interrupted or unfinished search goes on when it is run "
               "again.\nExample: hone tune recording --budget 60");
  }

  Error tune(Replay &Launch) {
    const Recording::Entry &Entry = Launch.entry();
    auto Maker = VariantMaker::create(Launch, *Compiler, Setup);
    // Such as a library's kernel, among the application's.
    if (!Maker) {
      errs() << formatv("hone: {0}: cannot be tuned: {1}\n", titleOf(Entry),
                        printable(toString(Maker.takeError())));
      return Error::success();
    }
    if (!Done.insert(Maker->store().pathOf(Maker->shape())).second)
      return Error::success();
    Options.Seconds = Budget / count_if(Source.Launches, [&](auto &Other) {
                        return Other.Kernel == Entry.Kernel;
                      });
    if (Setup.Log != LogLevel::Quiet) {
      errs() << "hone: tuning " << titleOf(Entry) << '\n';
      Options.Progress = IsVerbose ? showCandidate : showIfNotable;
    }
    auto Result = Tuner(Launch, *Maker, Options).run();
    if (Result)
      Results.push_back(std::move(*Result));
    return Result.takeError();
  }

  Expected<int> run() override {
    HONE_TRY(open());

    std::error_code Code = sys::fs::create_directories(Setup.TuningDir);
    if (!Code)
      Code =
          sys::fs::access(Setup.TuningDir + "/.", sys::fs::AccessMode::Write);
    if (Code)
      return failure("cannot save results in '{0}': {1}; set HONE_TUNING_DIR",
                     Setup.TuningDir, Code.message());
    forEachLaunch([&](Replay &Launch) { return tune(Launch); });
    // Each launch has had its own message.
    if (Results.empty())
      return 1;
    for (const Table &Next : tuningTables(Results))
      Next.print(outs());
    outs() << "`hone run` uses the winners, which are in "
           << printable(Setup.TuningDir) << '\n';
    return status();
  }

  double Budget = Tuner::Options().Seconds;
  Tuner::Options Options;
  bool IsVerbose = false;
  std::set<std::string> Done; ///< Launches of one shape share a result.
  std::vector<TuningResult> Results;
};

RegisterCommand<TuneCommand>
    RegisterTune("tune", "Search for the fastest variant of recorded kernels");

} // namespace
} // namespace hone
