#include "tools/doctor/HardwareChecks.h"
#include "jit/model/Support.h"
#include "runtime/core/Report.h"
#include "runtime/record/Document.h"
#include "runtime/tune/Bench.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace hone {
namespace {

/// A kernel of SelfTest.hip.
struct HardwareCheck {
  StringLiteral Kernel, Subject;
  /// If set, whether a variant does what the check is there for.
  bool (*IsTelling)(const Variant &) = nullptr;
};

constexpr HardwareCheck HardwareChecks[] = {
    {"arguments", "padded, aligned and preloaded arguments"},
    {"geometry", "hidden arguments and dynamic LDS"},
    {"variables", "device, managed and static variables",
     [](const Variant &V) { return V.Globals.size() == 3; }},
    {"constants", "constants that are copied between launches"},
    {"scratch", "scratch memory and a dynamic stack",
     [](const Variant &V) { return V.After.ScratchBytes > 0; }},
    {"lds", "a private array beside dynamic LDS",
     [](const Variant &V) { return V.After.LdsBytes > V.Before.LdsBytes; }},
    {"shuffles", "shuffles and atomics, with some lanes off"},
    {"lockstep", "lanes that take turns"},
    {"floats", "approximations, division and denormals"},
    {"math", "short forms of math functions",
     [](const Variant &V) { return V.Merged.hasThreads(); }},
    {"sums", "a reduction, and a chain of float atomics"},
    {"packing", "small blocks that share a wave",
     [](const Variant &V) { return V.Merged.Blocks[0] > 1; }},
    {"merging", "threads that do the work of several",
     [](const Variant &V) { return V.Merged.hasThreads(); }},
    {"memory", "the ends of fine-grained, pooled, managed and host memory"},
    {"printing", "printf in a variant"},
    {"graph", "nodes that are updated while their graph runs"},
    {"cooperative", "a barrier across the grid"}};

/// The lines of \p Output that start with \p Prefix, without it.
SmallVector<StringRef> linesAfter(StringRef Output, const Twine &Prefix) {
  SmallVector<StringRef> Found;
  for (StringRef Line : split(Output, '\n'))
    if (Line.consume_front(Prefix.str()))
      Found.push_back(Line);
  return Found;
}

struct SelfRun {
  std::string Output;
  Report Written;
};

Expected<SelfRun> runSelfTest(SelfTest &Test, StringRef Mode,
                              ArrayRef<StringRef> Arguments = {}) {
  std::string Path = Test.pathOf("report.json"), Program = Test.pathOf("test");
  SmallVector<StringRef> Line = {"run", "--mode", Mode,   "--report",
                                 Path,  "--",     Program};
  append_range(Line, Arguments);
  SelfRun Run;
  if (Error Problem =
          Test.hone(Line, /*Verifies=*/Mode == "auto").moveInto(Run.Output)) {
    std::string Output = Test.lastOutput();
    auto Begun = linesAfter(Output, "begin ");
    if (Begun.empty())
      return Problem;
    consumeError(std::move(Problem));
    return failure("in mode {0} the program stopped at the check '{1}':{2}",
                   Mode, Begun.back(), StringRef(Begun.back().end()).rtrim());
  }
  HONE_TRY(readDocument<Report>(Path).moveInto(Run.Written));
  if (Mode != "off" && Run.Written.Kernels.empty())
    return failure("Hone saw no launch; is HIP linked statically?");
  return Run;
}

Expected<std::string> judge(const HardwareCheck &Check, const SelfRun &Off,
                            const SelfRun &On) {
  std::string Prefix = formatv("result {0} ", Check.Kernel);
  if (linesAfter(Off.Output, Prefix) != linesAfter(On.Output, Prefix))
    return failure("{0}: the variant's results are not the original's; run "
                   "without Hone here, and report this output",
                   Check.Subject);
  bool IsTelling = false;
  for (const KernelReport &Kernel : On.Written.Kernels) {
    if (Kernel.Symbol != Check.Kernel)
      continue;
    if (!Kernel.Reason.empty() &&
        !StringRef(Kernel.Reason).starts_with("no gain"))
      return failure("no variant ran on {0}: {1}", Kernel.Target,
                     Kernel.Reason);
    IsTelling |= any_of(Kernel.Variants, [&](const VariantReport &One) {
      return One.Launches &&
             (!Check.IsTelling || Check.IsTelling(*One.Compiled));
    });
  }
  return formatv("{0}: {1}", Check.Subject,
                 IsTelling ? "same bits" : "not used on this GPU");
}

std::string describeTimes(double OriginalUs, double VariantUs) {
  return formatv("original {0:F1} us, variant {1:F1} us, ratio {2:F2}",
                 OriginalUs, VariantUs, OriginalUs / VariantUs);
}

Expected<std::string> checkFirstUse(const KernelReport &Kernel) {
  if (Kernel.Variants.empty())
    return failure("no variant ran: {0}", Kernel.Reason);
  const VariantReport &One = Kernel.Variants.front();
  if (!One.IsChecked || One.State == VariantState::Differs)
    return failure("a right variant did not pass its check: {0}",
                   One.Reason.empty() ? One.UncheckedBecause : One.Reason);
  return "a variant was compared with its original, on copies of their data";
}

Expected<std::string> checkTrial(const KernelReport &Kernel,
                                 std::optional<double> &OriginalUs) {
  for (const VariantReport &One : Kernel.Variants)
    if (One.OriginalUs && One.VariantUs && One.State != VariantState::Trial) {
      OriginalUs = One.OriginalUs;
      return describeTimes(*OriginalUs, *One.VariantUs) + ", by HIP's events";
    }
  if (!Kernel.Reason.empty())
    return failure("no variant ran: {0}", Kernel.Reason);
  return failure(
      "HIP's events gave no times, so a slower variant would stay in use");
}

Expected<std::string> checkReplay(SelfTest &Test) {
  std::string Folder = Test.pathOf("recording");
  HONE_TRY(Test.hone({"record", "--shapes", "1", "--out", Folder, "--",
                      Test.pathOf("test")})
               .takeError());
  HONE_TRY(Test.hone({"replay", Folder}).takeError());
  return "the recorded launches give the same bits on an HSA queue";
}

/// \p TrialUs is what HIP's events gave for the same launch.
Expected<std::string> checkBench(SelfTest &Test,
                                 std::optional<double> TrialUs) {
  // Events also count the way to the GPU, and clocks may not have risen yet.
  constexpr double MaxRatio = 5;
  std::string Folder = Test.pathOf("recording"),
              Path = Test.pathOf("times.json");
  HONE_TRY(Test.hone({"bench", Folder, "--kernel", "timed", "--seconds", "1",
                      "--times-only", "--save", Path})
               .takeError());
  BenchResults Results;
  HONE_TRY(readDocument<BenchResults>(Path).moveInto(Results));
  const LaunchTimings &Timed = Results.Launches.front();
  if (Timed.Timings.size() < 2)
    return failure("no variant ran: {0}", join(Timed.Notes, "; "));
  // The program launches eight blocks for each unit that HIP counts.
  if (uint32_t Units = Timed.Shape.Grid[0] / 8;
      Units != Timed.Device.ComputeUnits)
    return failure("HIP counts {0} compute units and `hone tune` {1}, so its "
                   "results would not be used",
                   Units, Timed.Device.ComputeUnits);
  double Us = Timed.Timings[0].Us.Median;
  if (TrialUs && std::max(Us / *TrialUs, *TrialUs / Us) > MaxRatio)
    return failure("HSA's timestamps give {0:F1} us where HIP's events give "
                   "{1:F1}; is the GPU busy with other work?",
                   Us, *TrialUs);
  return describeTimes(Us, Timed.Timings[1].Us.Median) +
         ", by HSA's timestamps";
}

} // namespace

void checkHardware(SelfTest &Test, ShowFinding Show) {
  SelfRun Off, On;
  if (Error Problem = runSelfTest(Test, "off").moveInto(Off))
    return Show("self-test", std::move(Problem));
  if (Error Problem = runSelfTest(Test, "eager").moveInto(On))
    return Show("self-test", std::move(Problem));
  for (const HardwareCheck &Check : HardwareChecks)
    Show(Check.Kernel, judge(Check, Off, On));
  std::optional<double> TrialUs;
  if (auto Auto = runSelfTest(Test, "auto", {"trial"})) {
    Show("check", checkFirstUse(Auto->Written.Kernels.front()));
    Show("trial", checkTrial(Auto->Written.Kernels.front(), TrialUs));
  } else {
    Show("trial", Auto.takeError());
  }
  Show("replay", checkReplay(Test));
  Show("bench", checkBench(Test, TrialUs));
}

} // namespace hone
