// `hone report`: run reports, benchmarks and tuning results, for people.

#include "jit/session/Output.h"
#include "runtime/record/Document.h"
#include "tools/Command.h"
#include "tools/Options.h"
#include "tools/report/Page.h"
#include "llvm/Support/FileSystem.h"

using namespace llvm;

namespace hone {
namespace {

class ReportCommand : public Command {
  void define(CLI::App &App) override {
    App.add_option("files", Paths,
                   "JSON from run, bench or tune, or folders of it. The "
                   "reports of several ranks are merged")
        ->type_name("PATH");
    App.add_flag("--tuning", AddsTuning, "Add all results in HONE_TUNING_DIR");
    App.add_flag("--history", ShowsHistory,
                 "List the tuning candidates, as the page does");
    addOutput(App, "--html", PagePath, "Write one self-contained page");
    addOutput(App, "--merged", MergedPath,
              "Write the merged run report as JSON");
    App.footer("Example: hone report run.*.json bench.json --tuning --html "
               "report.html");
  }

  void print(const Findings &All) const {
    std::vector<Table> Tables;
    if (All.Run) {
      std::vector<std::string> Headlines = headlinesOf(*All.Run);
      for (const std::string &Line : Headlines)
        outs() << printable(Line) << '\n';
      outs() << (Headlines.empty() ? "" : "\n");
      Tables = {kernelTable(*All.Run), variantTable(*All.Run),
                factTable(*All.Run), remarkTable(*All.Run)};
    }
    append_range(Tables, benchTables(All.Benchmarks));
    Tables.push_back(arrayTable(All));
    append_range(Tables, tuningTables(All.Tunings));
    if (ShowsHistory)
      append_range(Tables, map_range(All.Tunings, historyTable));
    std::erase_if(Tables, [](const Table &T) { return T.Rows.empty(); });
    if (Tables.empty())
      outs() << "No kernel was launched.\n";
    interleave(Tables, outs(), [](const Table &T) { T.print(outs()); }, "\n");
  }

  /// `--merged *.json` would otherwise replace the first report.
  Error checkOutputs() const {
    if (MergedPath != StandardOutput && sys::fs::is_regular_file(MergedPath))
      return failure(
          "'{0}' exists, and --merged replaces no file; name a new one",
          MergedPath);
    return PagePath.empty() ? Error::success()
                            : checkOutput(PagePath, PageFile);
  }

  Expected<int> run() override {
    HONE_TRY(checkOutputs());
    Settings Setup;
    HONE_TRY(Settings::fromEnvironment().moveInto(Setup));
    if (Paths.empty() && !AddsTuning)
      return failure("name the files to report on, or give --tuning");
    if (AddsTuning && sys::fs::exists(Setup.TuningDir))
      Paths.push_back(Setup.TuningDir);
    Findings All;
    HONE_TRY(Findings::read(Paths).moveInto(All));
    if (!All.Run && All.Benchmarks.empty() && All.Tunings.empty())
      return failure(
          "found no run report, benchmark or tuning result; they come from "
          "`hone run --report`, `hone bench --save` and `hone tune`");
    if (!MergedPath.empty() && !All.Run)
      return failure(
          "found no run report to merge; `hone run --report` writes one");

    if (!MergedPath.empty())
      HONE_TRY(All.Run->write(MergedPath));
    if (!PagePath.empty())
      HONE_TRY(writeOutput(PagePath, PageFile, renderPage(All)));
    if (PagePath.empty() && MergedPath.empty())
      print(All);
    return 0;
  }

  std::vector<std::string> Paths;
  std::string PagePath, MergedPath;
  bool AddsTuning = false, ShowsHistory = false;
};

RegisterCommand<ReportCommand>
    RegisterReport("report", "Show results as tables or as an HTML page");

} // namespace
} // namespace hone
