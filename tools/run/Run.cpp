// `hone run`: runs a command with Hone preloaded, and sums up what it did.

#include "jit/session/Files.h"
#include "jit/session/Installation.h"
#include "runtime/core/Collector.h"
#include "runtime/record/Trace.h"
#include "tools/Command.h"
#include "tools/Options.h"
#include "tools/Spawn.h"
#include "tools/report/BriefName.h"
#include "tools/report/Text.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"
#include <unistd.h>

using namespace llvm;

namespace hone {
namespace {

void summarizeKernel(const KernelReport &Kernel, raw_ostream &OS) {
  OS << "hone:   " << printable(briefName(Kernel.Name)) << ": ";
  if (!Kernel.SpecializedLaunches) {
    OS << "left alone: "
       << printable(StringRef(Kernel.Reason).split('\n').first) << '\n';
    return;
  }
  size_t Used = count_if(Kernel.Variants, [](auto &V) { return V.Launches; });
  OS << formatv("{0} of {1} in {2}\n", Kernel.SpecializedLaunches,
                countOf(Kernel.Launches, "launch", "launches"),
                countOf(Used, "variant", "variants"));
}

std::string summarizeRun(const Report &Run) {
  constexpr size_t MaxLines = 8;
  if (Run.Use == Mode::Off)
    return "hone: the mode was off\n";
  if (Run.Kernels.empty())
    return "hone: no kernel launches were reported; `hone doctor PROGRAM` "
           "checks the GPU and the build\n";
  uint64_t Launches = 0, Specialized = 0, Kernels = 0;
  for (const KernelReport &Kernel : Run.Kernels) {
    Launches += Kernel.Launches;
    Specialized += Kernel.SpecializedLaunches;
    Kernels += Kernel.SpecializedLaunches != 0;
  }
  std::string Text;
  raw_string_ostream OS(Text);
  OS << formatv("hone: specialized {0} of {1} and {2} of {3}; {4} compiled, "
                "{5} from the cache\n",
                Kernels, countOf(Run.Kernels.size(), "kernel", "kernels"),
                Specialized, countOf(Launches, "launch", "launches"),
                Run.Compiles, Run.CacheHits);
  for (const KernelReport &Kernel : ArrayRef(Run.Kernels).take_front(MaxLines))
    summarizeKernel(Kernel, OS);
  if (Run.Kernels.size() > MaxLines)
    OS << formatv("hone:   and {0} more; --report FILE lists all\n",
                  Run.Kernels.size() - MaxLines);
  return Text;
}

class RunCommand : public Command {
  void define(CLI::App &App) override {
    addChoice<Mode>(App, "--mode", Use,
                    "auto: hot kernels, in the background (default); eager: "
                    "from the first launch, and wait; off")
        ->type_name("MODE");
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
      std::ignore = writeAll(STDERR_FILENO, summarizeRun(Run));
    if (needsJointReport(Run, Set.Report))
      if (Error Problem = Run.write(reportPathOfProcess(Set.Report)))
        errs() << "hone: " << toString(std::move(Problem)) << '\n';
    return endLike(Status);
  }

  /// A lone process writes its own report, and so do the ranks of a launcher.
  /// Other processes would each replace the one before.
  static bool needsJointReport(const Report &Run, StringRef Path) {
    size_t Ours = count_if(Run.Processes, [](const ProcessReport &Process) {
      return Process.Rank == launcherRank();
    });
    return !Path.empty() && !sys::path::filename(Path).contains("%p") &&
           (Run.Processes.empty() || Ours > 1);
  }

  std::optional<Mode> Use;
  std::string ReportPath, TracePath;
  std::vector<std::string> Words;
};

RegisterCommand<RunCommand> RegisterRun("run", "Run a command under Hone");

} // namespace
} // namespace hone
