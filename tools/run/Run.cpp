// `hone run`: runs a command with Hone preloaded, and sums up what it did.

#include "jit/session/Files.h"
#include "jit/session/Installation.h"
#include "runtime/core/Collector.h"
#include "runtime/record/Trace.h"
#include "tools/Command.h"
#include "tools/Options.h"
#include "tools/Spawn.h"
#include "tools/run/Summary.h"
#include "llvm/Support/Path.h"
#include <sys/wait.h>
#include <unistd.h>

using namespace llvm;

namespace hone {
namespace {

class RunCommand : public Command {
  void define(CLI::App &App) override {
    addChoice<Mode>(App, "--mode", Use,
                    "auto: hot kernels, in the background (default); eager: "
                    "from the first launch, and wait; off")
        ->type_name("MODE");
    App.add_flag("--rtc", Rtc,
                 "Also specialize what the command compiles with hipRTC; this "
                 "may change last bits once");
    addOutput(App, "--report", ReportPath, "Write a JSON report");
    App.add_option("--trace", TracePath,
                   "Write launches and compiles for ui.perfetto.dev")
        ->type_name("FILE");
    addCommand(App, Words);
    App.footer("Example: hone run --report run.json -- ./app");
  }

  void exportOptions() const {
    if (Use)
      setenv("HONE_MODE", nameOf(*Use).str().c_str(), 1);
    if (Rtc)
      setenv("HONE_RTC", "on", 1);
    if (!ReportPath.empty())
      setenv("HONE_REPORT", ReportPath.c_str(), 1);
    if (!TracePath.empty())
      setenv("HONE_TRACE", TracePath.c_str(), 1);
  }

  Expected<int> run() override {
    exportOptions();
    // The library warns of wrong values, and goes on with the defaults.
    Settings Set = Settings::fromEnvironment([](const auto &) {});
    if (!Set.Report.empty()) {
      if (Set.Report == Set.Trace)
        return failure("the report and the trace need a file each");
      HONE_TRY(checkOutput(reportPathOfProcess(Set.Report), Report::File));
      setenv("HONE_REPORT", Set.Report.c_str(), 1);
    }
    if (!Set.Trace.empty()) {
      HONE_TRY(Trace::reset(Set.Trace));
      setenv("HONE_TRACE", Set.Trace.c_str(), 1);
    }
    Collector Reports;
    int Status;
    HONE_TRY(runPreloaded(Words).moveInto(Status));

    Report Run = Report::merge(Reports.received());
    if (Run.Processes.empty()) {
      Run.Version = version();
      Run.Use = Set.Use;
    }
    if (Set.Log != LogLevel::Quiet && launcherRank().value_or(0) == 0)
      std::ignore = writeAll(
          STDERR_FILENO,
          summarizeRun(Run, WIFSIGNALED(Status) ? WTERMSIG(Status) : 0));
    if (needsJointReport(Run, Set.Report))
      if (Error Problem = Run.write(reportPathOfProcess(Set.Report)))
        errs() << "hone: " << toString(std::move(Problem)) << '\n';
    return endLike(Status);
  }

  /// A lone process writes its own report, and so do the ranks of a launcher.
  /// Other processes would each replace the one before, and one that was killed
  /// has sent a later report than it has written.
  static bool needsJointReport(const Report &Run, StringRef Path) {
    size_t Ours = 0, Killed = 0;
    for (const ProcessReport &Process : Run.Processes) {
      Ours += Process.Rank == launcherRank();
      Killed += Process.Rank == launcherRank() && !Process.IsFinished;
    }
    return !Path.empty() && !sys::path::filename(Path).contains("%p") &&
           (Run.Processes.empty() || Ours > 1 || Killed);
  }

  std::optional<Mode> Use;
  bool Rtc = false;
  std::string ReportPath, TracePath;
  std::vector<std::string> Words;
};

RegisterCommand<RunCommand> RegisterRun("run", "Run a command under Hone");

} // namespace
} // namespace hone
