#include "bench/Suite.h"
#include "jit/model/Occupancy.h"
#include "jit/model/Support.h"
#include "llvm/ADT/StringExtras.h"
#include <cmath>

using namespace llvm;
using namespace hone::test;

namespace hone::bench {
namespace {

Words commandOf(Way How, const Setup &With, const std::string &ReportPath) {
  Words Line;
  if (How == Way::Off || How == Way::Eager)
    Line = {
        tool("hone"), "run",      "--mode", How == Way::Off ? "off" : "eager",
        "--report",   ReportPath, "--",     With.Program};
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
    else if (Key == "compile_ms" || Key == "microseconds")
      to_float(Value, Kernel.Figures[Key.str()]);
  }
  return Kernel;
}

void addCounts(KernelRun &Kernel, const json::Object &Dispatch) {
  auto &Figures = Kernel.Figures;
  for (const auto &[Key, Value] : Dispatch)
    if (auto Number = Value.getAsNumber())
      Figures[Key.str()] = *Number;
  Figures["memory"] = Figures["vmem"] + Figures["scratch"];
  Resources Used{.Vgprs = uint32_t(Figures["vgprs"]),
                 .LdsBytes = uint32_t(Figures["lds_bytes"])};
  Figures["occupancy"] =
      GpuLimits::of("gfx942", 64).occupancy(Used, Figures.at("block_size"), 0);
}

void addReport(KernelRun &Kernel, const Report &Whole) {
  for (const KernelReport &Entry : Whole.Kernels)
    if (StringRef(Entry.Symbol).contains(Kernel.Name))
      Kernel.Reported = Entry;
  for (const VariantReport &Made : Kernel.Reported.Variants)
    if (Made.Compiled)
      Kernel.Figures["compile_ms"] += Made.Compiled->CompileMs;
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
  if (How == Way::Eager)
    if (Error Problem = fromJsonText<Report>(readFile(Scratch / "report.json"))
                            .moveInto(Whole))
      return inContext("the report", std::move(Problem));

  SuiteRun Kernels;
  for (StringRef Text : split(StringRef(Result.Out).trim(), '\n')) {
    KernelRun &Kernel = Kernels.emplace_back(parseResultLine(Text));
    for (const json::Object &Dispatch : Result.Dispatches)
      if (Dispatch.getString("kernel")->contains(Kernel.Name))
        addCounts(Kernel, Dispatch);
    if (How == Way::Eager)
      addReport(Kernel, Whole);
  }
  return Kernels;
}

std::string pluginFlag() { return "-fpass-plugin=" HONE_PLUGIN; }

bool hasGpu() { return run({program("kernels-plain"), "saxpy"}).Status == 0; }

Setup timedOnGpu(const Words &Arguments) {
  Setup With{.Arguments = {"--scale", "64", "--time", "100"}, .OnGpu = true};
  append_range(With.Arguments, Arguments);
  return With;
}

double median(std::vector<double> Values) {
  sort(Values);
  return (Values[(Values.size() - 1) / 2] + Values[Values.size() / 2]) / 2;
}

double meanRatio(const SuiteRun &Top, const SuiteRun &Bottom,
                 const std::string &Figure) {
  double Sum = 0, Count = 0;
  for (auto [A, B] : zip_equal(Top, Bottom))
    if (A.Figures.contains(Figure) && B.Figures.contains(Figure)) {
      Sum += std::log(A.Figures.at(Figure) / B.Figures.at(Figure));
      ++Count;
    }
  return std::exp(Sum / Count);
}

} // namespace hone::bench
