// `hone bench`: times recorded kernels beside their variants, and guards them
// against a baseline.

#include "jit/session/Output.h"
#include "runtime/record/Document.h"
#include "runtime/tune/Baseline.h"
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
    App.add_flag(
        "--times-only", Options.IsTimeOnly,
        "Do not count bytes and operations, nor measure the GPU's peaks");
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
      return failure(
          "--save would replace the baseline '{0}'; name another file",
          SavePath);
    HONE_TRY(readDocument<BenchResults>(*BaselinePath).moveInto(Baseline));
    // The baseline may number its launches otherwise.
    std::erase_if(Baseline.Launches, [&](const LaunchTimings &Launch) {
      return !filter().selects(Launch.Symbol) && !isRecorded(Launch);
    });
    if (Baseline.Launches.empty())
      return failure(
          "the baseline '{0}' has none of these kernels; save a new one",
          *BaselinePath);
    return Error::success();
  }

  bool isRecorded(const LaunchTimings &Old) const {
    std::string Name = readableName(Old.Symbol);
    return any_of(Source.Launches, [&](const Recording::Entry &Entry) {
      return readableName(Entry.Kernel) == Name;
    });
  }

  /// Says why \p Old cannot be compared with any launch of \p Now.
  void refuse(const LaunchTimings &Old, ArrayRef<LaunchTimings> Now) {
    std::string Name = briefName(Old.Name);
    std::optional<ShapeDifference> Nearest;
    for (const LaunchTimings *New : launchesOfKernel(Old, Now))
      if (ShapeDifference Next = compareShapes(Old, *New);
          !Nearest || Next.Now.size() < Nearest->Now.size())
        Nearest = Next;
    if (!Nearest)
      complain(Name + ": it is in the baseline, but not in the recording; "
                      "record it, or leave it out with --kernel");
    else if (Nearest->isEmpty())
      complain(Name + ": the baseline has more launches of this shape; record "
                      "with the same --count");
    else
      complain(formatv(
          "{0}: not compared, since the baseline has {1} and the recording "
          "{2}; record the same input, or save a new baseline",
          Name, listSome(Nearest->Before, ", ", 60),
          listSome(Nearest->Now, ", ", 60)));
  }

  void checkAgainstBaseline(ArrayRef<LaunchTimings> Now) {
    std::vector<const LaunchTimings *> Matches =
        matchByShape(Baseline.Launches, Now);
    size_t Compared = Matches.size() - count(Matches, nullptr);
    // A launch that failed has been named. One that was left out by its number
    // is not missing.
    bool HasFailed = Now.size() < Source.Launches.size();
    bool MayLackSome = filter().hasLaunchNumbers() && Compared == Now.size();
    for (auto [Old, New] : zip(Baseline.Launches, Matches)) {
      if (!New) {
        if (!MayLackSome && !(HasFailed && isRecorded(Old)))
          refuse(Old, Now);
        continue;
      }
      auto Found = findRegressions(Old, *New, ThresholdPercent / 100);
      if (!Found)
        complain(briefName(New->Name) + ": " + toString(Found.takeError()));
      else
        for (StringRef Line : *Found)
          complain("regression: " + Line);
    }
    if (!status())
      errs() << formatv(
          "hone: no regression above {0}% against {1}; compared {2} of {3}\n",
          format("%g", ThresholdPercent), printable(*BaselinePath), Compared,
          countOf(Now.size(), "launch", "launches"));
  }

  /// They are measured once, when the GPU is warm and a launch needs them.
  void addPeaks(Replay &Launch, LaunchTimings &Timed) {
    if (Timed.Work && !std::exchange(HasMeasuredPeaks, true))
      if (Error Problem = Launch.measurePeaks().moveInto(Peak))
        Timed.Notes.push_back("the GPU's peaks were not measured: " +
                              json::fixUTF8(toString(std::move(Problem))));
    Timed.Peak = Peak;
  }

  void print(const BenchResults &Results) const {
    if (Form == BenchForm::Json)
      outs() << documentText(Results);
    else if (Form == BenchForm::Csv)
      benchSpreadsheet(Results.Launches).printCsv(outs());
    else
      interleave(
          benchTables(Results.Launches), outs(),
          [](const Table &Next) { Next.print(outs()); }, "\n");
    outs().flush();
  }

  Expected<int> run() override {
    HONE_TRY(open());
    HONE_TRY(readBaseline());
    if (!SavePath.empty())
      HONE_TRY(checkOutput(SavePath, BenchFile));
    Options.Plan.Precision = PrecisionPercent / 100;
    Options.KeepsIsa = Form == BenchForm::Json || !SavePath.empty();

    BenchResults Results;
    forEachLaunch([&](Replay &Launch) -> Error {
      if (isatty(STDERR_FILENO))
        errs() << "hone: timing " << titleOf(Launch.entry()) << '\n';
      LaunchTimings Timed;
      HONE_TRY(bench(Launch, *Compiler, Setup, Options).moveInto(Timed));
      addPeaks(Launch, Timed);
      Results.Launches.push_back(std::move(Timed));
      return Error::success();
    });
    if (SavePath != StandardOutput)
      print(Results);
    // A run that failed must not take the place of a good baseline.
    if (!SavePath.empty() && status() && sys::fs::is_regular_file(SavePath))
      complain("'" + SavePath + "' was left as it was, since a launch failed");
    else if (!SavePath.empty())
      HONE_TRY(writeOutput(SavePath, BenchFile, documentText(Results)));
    if (BaselinePath)
      checkAgainstBaseline(Results.Launches);
    return status();
  }

  BenchOptions Options;
  double PrecisionPercent = 100 * Options.Plan.Precision, ThresholdPercent = 3;
  BenchForm Form = BenchForm::Table;
  std::string SavePath;
  std::optional<std::string> BaselinePath;
  BenchResults Baseline;
  std::optional<PeakRates> Peak;
  bool HasMeasuredPeaks = false;
};

RegisterCommand<BenchCommand>
    RegisterBench("bench", "Time recorded kernels beside their variants");

} // namespace
} // namespace hone
