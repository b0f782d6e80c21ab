// `hone bench`: times recorded kernels beside their variants, and guards them
// against a baseline.

#include "jit/session/Output.h"
#include "runtime/record/Document.h"
#include "tools/replay/RecordingCommand.h"
#include "tools/report/Findings.h"
#include "llvm/Support/FileSystem.h"
#include <unistd.h>

using namespace llvm;

namespace hone {
namespace {

constexpr OutputKind BenchFile{"benchmark", "{", "\"hone_bench\""};

enum class BenchForm : uint8_t { Table, Json, Csv };
auto enumNames(BenchForm) { return std::array{"table", "json", "csv"}; }

class BenchCommand : public RecordingCommand {
  void define(CLI::App &App) override {
    RecordingCommand::define(App);
    auto Percent = [&](const char *Name, double &Value, const char *Help) {
      return App.add_option(Name, Value, Help)
          ->type_name("PERCENT")
          ->transform([](const std::string &Text) {
            return StringRef(Text).rtrim("% ").str();
          })
          ->check(numberBetween(0, 1000));
    };
    App.add_flag("--cold", Options.IsCold, "Empty the caches before each run");
    App.add_flag("--unchecked", Options.IsUnchecked,
                 "Do not compare outputs, for a kernel that no tolerance fits");
    Percent("--precision", PrecisionPercent,
            "Stop once each interval is this tight (default 0.5)");
    addSeconds(App, "--seconds", Options.Plan.MaxSeconds, 0,
               "Or after this long for each launch (default 5)");
    addChoice<BenchForm>(App, "--format", Form, "table (default), json or csv")
        ->type_name("FORM");
    addOutput(App, "--save", SavePath,
              "Also write JSON, for --baseline or `hone report`");
    auto *Against = App.add_option("--baseline", BaselinePath,
                                   "Fail if a kernel is slower than in FILE")
                        ->type_name("FILE");
    Percent("--threshold", ThresholdPercent, "By more than this (default 3)")
        ->needs(Against);
    App.footer("Example: hone bench recording --baseline main.json "
               "--threshold 5");
  }

  Error readBaseline() {
    if (!BaselinePath)
      return Error::success();
    if (sys::fs::equivalent(*BaselinePath, SavePath))
      return failure("--save would replace the baseline '{0}'", SavePath);
    HONE_TRY(readDocument<BenchResults>(*BaselinePath).moveInto(Baseline));
    std::erase_if(Baseline.Launches, [&](const LaunchTimings &Launch) {
      return !isChosen(Launch.Symbol);
    });
    if (Baseline.Launches.empty())
      return failure("the baseline '{0}' has none of these kernels",
                     *BaselinePath);
    return Error::success();
  }

  void checkAgainstBaseline(ArrayRef<LaunchTimings> Now) {
    for (const LaunchTimings &Old : Baseline.Launches) {
      const auto *New = find_if(
          Now, [&](const LaunchTimings &L) { return L.Name == Old.Name; });
      if (New == Now.end()) {
        complain(Old.Name + ": it is in the baseline, but was not timed");
        continue;
      }
      auto Found = findRegressions(Old, *New, ThresholdPercent / 100);
      if (!Found)
        complain(Old.Name + ": " + toString(Found.takeError()));
      else
        for (StringRef Line : *Found)
          complain("regression: " + Line);
    }
    if (BaselinePath && !status())
      errs() << formatv("hone: no regression above {0}% against {1}\n",
                        format("%g", ThresholdPercent), *BaselinePath);
  }

  void print(const BenchResults &Results) const {
    if (Form == BenchForm::Json)
      outs() << documentText(Results);
    else if (Form == BenchForm::Csv)
      benchSpreadsheet(Results.Launches).printCsv(outs());
    else
      for (const Table &Next : benchTables(Results.Launches))
        Next.print(outs());
    outs().flush();
  }

  Expected<int> run() override {
    HONE_TRY(open());
    HONE_TRY(readBaseline());
    if (!SavePath.empty())
      HONE_TRY(checkOutput(SavePath, BenchFile));
    Options.Plan.Precision = PrecisionPercent / 100;
    Options.KeepsIsa = Form == BenchForm::Json || !SavePath.empty();

    Worker Compiler(Setup.Limits);
    BenchResults Results;
    forEachLaunch([&](Replay &Launch) -> Error {
      if (isatty(STDERR_FILENO))
        errs() << "hone: timing " << printable(Launch.entry().Label) << '\n';
      auto Timed = bench(Launch, Compiler, Setup, Options);
      if (Timed)
        Results.Launches.push_back(std::move(*Timed));
      return Timed.takeError();
    });
    if (SavePath != StandardOutput)
      print(Results);
    // A run that failed must not take the place of a good baseline.
    if (!SavePath.empty() && status() && sys::fs::is_regular_file(SavePath))
      complain("'" + SavePath + "' was left as it was");
    else if (!SavePath.empty())
      HONE_TRY(writeOutput(SavePath, BenchFile, documentText(Results)));
    checkAgainstBaseline(Results.Launches);
    return status();
  }

  BenchOptions Options;
  double PrecisionPercent = 100 * Options.Plan.Precision, ThresholdPercent = 3;
  BenchForm Form = BenchForm::Table;
  std::string SavePath;
  std::optional<std::string> BaselinePath;
  BenchResults Baseline;
};

RegisterCommand<BenchCommand>
    RegisterBench("bench", "Time recorded kernels beside their variants");

} // namespace
} // namespace hone
