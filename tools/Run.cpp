// `hone run`: runs a command with Hone preloaded, and sums up what it did.

#include "jit/session/Files.h"
#include "jit/session/Installation.h"
#include "runtime/core/Collector.h"
#include "runtime/record/Trace.h"
#include "tools/Command.h"
#include "tools/Spawn.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include <unistd.h>

using namespace llvm;

namespace hone {
namespace {

std::string countOf(uint64_t Count, StringRef One, StringRef Many) {
  return formatv("{0} {1}", Count, Count == 1 ? One : Many);
}

void summarizeKernel(const KernelReport &Kernel, raw_ostream &OS) {
  constexpr size_t MaxNameLength = 60;
  OS << "hone:   ";
  OS.write_escaped(StringRef(Kernel.Name).take_front(MaxNameLength));
  OS << (Kernel.Name.size() > MaxNameLength ? "...: " : ": ");
  if (!Kernel.SpecializedLaunches) {
    OS << "left alone: " << StringRef(Kernel.Reason).split('\n').first << '\n';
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
    return "hone: no kernel launches were reported\n";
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

/// Better said now than after a long job.
Error checkReportPath(StringRef Path) {
  if (sys::fs::is_directory(Path))
    return failure("the report '{0}' is a folder", Path);
  StringRef Probe = sys::fs::exists(Path) ? Path : sys::path::parent_path(Path);
  if (std::error_code Code = sys::fs::access(Probe, sys::fs::AccessMode::Write))
    return failure("cannot write the report '{0}': {1}", Path, Code.message());
  return Error::success();
}

class RunCommand : public Command {
  void define(CLI::App &App) override {
    App.add_option(
           "--mode", ModeName,
           "auto: hot kernels, in the background (default); eager: from "
           "the first launch, and wait; off")
        ->type_name("MODE");
    App.add_option("--report", ReportPath, "Write a JSON report")
        ->type_name("FILE");
    App.add_option("--trace", TracePath,
                   "Write launches and compiles for ui.perfetto.dev")
        ->type_name("FILE");
    App.add_option("command", Words, "The program and its arguments")
        ->required();
    App.positionals_at_end();
    App.footer("Example: hone run --report run.json -- ./app");
  }

  Error exportOptions() const {
    if (ModeName) {
      if (!enumNamed<Mode>(StringRef(*ModeName).trim()))
        return failure("wrong mode '{0}': expected one of {1}", *ModeName,
                       join(enumNames(Mode()), ", "));
      setenv("HONE_MODE", ModeName->c_str(), 1);
    }
    if (!ReportPath.empty())
      setenv("HONE_REPORT", ReportPath.c_str(), 1);
    if (!TracePath.empty())
      setenv("HONE_TRACE", TracePath.c_str(), 1);
    return Error::success();
  }

  Expected<int> run() override {
    HONE_TRY(exportOptions());
    // The library warns of wrong values, and goes on with the defaults.
    Settings Set = Settings::fromEnvironment([](const Twine &) {});
    if (!Set.Report.empty()) {
      HONE_TRY(checkReportPath(Set.Report));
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
    return !Path.empty() && !Path.contains("%p") &&
           (Run.Processes.empty() || Ours > 1);
  }

  std::optional<std::string> ModeName;
  std::string ReportPath, TracePath;
  std::vector<std::string> Words;
};

RegisterCommand<RunCommand> RegisterRun("run", "Run a command under Hone");

} // namespace
} // namespace hone
