#include "bench/Suite.h"
#include "jit/model/Occupancy.h"
#include "jit/model/Support.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include <cmath>

using namespace llvm;
using namespace hone::test;

namespace hone::bench {
namespace {

Words commandOf(Way How, const Setup &With, const std::string &ReportPath) {
  Words Line;
  if (How != Way::Plain && How != Way::Rtc)
    Line = {tool("hone"),
            "run",
            "--mode",
            How == Way::Off ? "off" : How == Way::Eager ? "eager" : "auto",
            "--report",
            ReportPath,
            "--",
            With.Program};
  else
    Line = {program("kernels-plain")};
  if (How == Way::Rtc)
    Line.emplace_back("--rtc");
  append_range(Line, With.Arguments);
  return Line;
}

/// Reads "NAME ok KEY=VALUE...".
KernelRun parseResultLine(StringRef Line) {
  SmallVector<StringRef> Parts;
  SplitString(Line, Parts);
  KernelRun Kernel;
  Kernel.Name = Parts.front();
  for (StringRef Part : Parts) {
    auto [Key, Value] = Part.split('=');
    if (Key == "hash")
      Kernel.Hash = Value;
    else if (Key == "compile_ms" || Key == "microseconds" || Key == "kernels")
      to_float(Value, Kernel.Figures[Key.str()]);
  }
  return Kernel;
}

/// Takes the figures of the kernel's last dispatch. For a step of several
/// kernels, times and counts are added up.
void addCounts(KernelRun &Kernel, ArrayRef<json::Object> Dispatches) {
  constexpr StringRef Sums[] = {"time_us", "memory_us", "instructions",
                                "vmem",    "scratch",   "code_bytes"};
  auto &Figures = Kernel.Figures;
  std::vector<const json::Object *> Own;
  for (const json::Object &Dispatch : Dispatches)
    if (Dispatch.getString("kernel")->contains(Kernel.Name))
      Own.push_back(&Dispatch);
  if (Own.empty())
    return;
  size_t Step = Figures.try_emplace("kernels", 1).first->second;
  for (const json::Object *Dispatch : ArrayRef(Own).take_back(Step)) {
    for (const auto &[Key, Value] : *Dispatch)
      if (auto Number = Value.getAsNumber())
        Figures[Key.str()] =
            *Number +
            (is_contained(Sums, StringRef(Key)) ? Figures[Key.str()] : 0);
    Kernel.Bound = Dispatch->getString("bound").value_or("");
  }
  if (Figures.contains("time_us"))
    Figures["microseconds"] = Figures["time_us"];
  Figures["memory"] = Figures["vmem"] + Figures["scratch"];
  Resources Used{.Vgprs = uint32_t(Figures["vgprs"]),
                 .LdsBytes = uint32_t(Figures["lds_bytes"])};
  Figures["occupancy"] =
      GpuLimits::of("gfx942", 64).occupancy(Used, Figures.at("block_size"), 0);
}

void addReport(KernelRun &Kernel, const Report &Whole) {
  for (const KernelReport &Entry : Whole.Kernels) {
    if (!StringRef(Entry.Symbol).contains(Kernel.Name))
      continue;
    Kernel.Reported = Entry;
    for (const VariantReport &Made : Entry.Variants) {
      Kernel.InTrial |= Made.State == VariantState::Pending ||
                        Made.State == VariantState::Trial;
      if (Made.Compiled)
        Kernel.Figures["compile_ms"] += Made.Compiled->CompileMs;
    }
  }
}

} // namespace

Expected<SuiteRun> runSuite(Way How, const Setup &With) {
  Folder Scratch;
  Words Line = commandOf(How, With, Scratch / "report.json");
  Words Environment = {"AMD_COMGR_CACHE=0"};
  append_range(Environment, With.Environment);
  Outcome Result = With.OnGpu
                       ? run(Line, Environment)
                       : runSimulated(Line, Environment, With.SimulatorOptions);
  if (Result.Status != 0)
    return failure("`{0}` failed:\n{1}{2}", join(Line, " "), Result.Out,
                   Result.Err);
  Report Whole;
  if (How == Way::Eager || How == Way::Auto)
    if (Error Problem = fromJsonText<Report>(readFile(Scratch / "report.json"))
                            .moveInto(Whole))
      return inContext("the report", std::move(Problem));

  SuiteRun Kernels;
  for (StringRef Text : split(StringRef(Result.Out).trim(), '\n')) {
    KernelRun &Kernel = Kernels.emplace_back(parseResultLine(Text));
    addCounts(Kernel, Result.Dispatches);
    addReport(Kernel, Whole);
  }
  return Kernels;
}

std::string pluginFlag() { return "-fpass-plugin=" HONE_PLUGIN; }

bool hasGpu() { return run({program("kernels-plain"), "saxpy"}).Status == 0; }

Setup timedAtFullSize(const Words &Arguments) {
  // A simulated time repeats, so one launch after one to warm up is enough.
  Setup With = hasGpu()
                   ? Setup{.Arguments = {"--size", "full", "--time", "100"},
                           .OnGpu = true}
                   : Setup{.Arguments = {"--size", "full", "--launches", "2"},
                           .SimulatorOptions = {"--gpu", "mi300a"}};
  append_range(With.Arguments, Arguments);
  return With;
}

const char *sourceOfTimes(const Setup &With) {
  return With.OnGpu ? "Times are from this machine's GPU.\n"
                    : "No AMD GPU was found, so times are hone-sim's estimates "
                      "for an MI300A. On programs\n"
                      "that its model was not fitted to, their median error is "
                      "7.5% (docs/simulator.md).\n";
}

double median(std::vector<double> Values) {
  sort(Values);
  return (Values[(Values.size() - 1) / 2] + Values[Values.size() / 2]) / 2;
}

std::vector<double> ratios(const SuiteRun &Top, const SuiteRun &Bottom,
                           const std::string &Figure) {
  std::vector<double> All;
  for (auto [A, B] : zip_equal(Top, Bottom))
    if (A.Figures.contains(Figure) && B.Figures.contains(Figure))
      All.push_back(A.Figures.at(Figure) / B.Figures.at(Figure));
  return All;
}

double meanRatio(const SuiteRun &Top, const SuiteRun &Bottom,
                 const std::string &Figure) {
  std::vector<double> All = ratios(Top, Bottom, Figure);
  double Sum = 0;
  for (double Ratio : All)
    Sum += std::log(Ratio);
  return std::exp(Sum / All.size());
}

void printTimes(const char *Title, const SuiteRun &Before,
                const SuiteRun &After) {
  bool IsEstimate = !After.front().Bound.empty();
  outs() << formatv("\n{0,-14} {1,10} {2,10} {3,8}", "microseconds", Title,
                    "with Hone", "gain");
  if (IsEstimate)
    outs() << formatv("  {0,-15} {1}", "then bound by",
                      "over the limit of memory");
  for (auto [A, B] : zip_equal(Before, After)) {
    double Old = A.Figures.at("microseconds"),
           New = B.Figures.at("microseconds");
    outs() << formatv("\n{0,-14} {1,10:F1} {2,10:F1} {3,7:F2}x", A.Name, Old,
                      New, Old / New);
    if (IsEstimate)
      outs() << formatv("  {0,-15} {1,4:F1}x", B.Bound,
                        New / B.Figures.at("memory_us"));
  }
  outs() << formatv("\n{0,-36} {1,7:F2}x\n{2,-36} {3,7:F2}x\n",
                    "geometric mean", meanRatio(Before, After, "microseconds"),
                    "median", median(ratios(Before, After, "microseconds")));
}

} // namespace hone::bench
