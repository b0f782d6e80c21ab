// Compares the ways to compile kernels/, in one run. docs/benchmarks.md has
// the method. Arguments go to the kernels program.

#include "bench/Suite.h"
#include "jit/model/Support.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;
using namespace hone;
using namespace hone::bench;
using namespace hone::test;

namespace {

const ExitOnError Check("bench-kernels: ");

struct Column {
  const char *Title;
  SuiteRun Kernels;
};
/// Plain, off, hipRTC, and Hone in eager mode.
using Columns = std::array<Column, 4>;

Column measure(const char *Title, Way How, const Setup &With) {
  errs() << "Running the kernels: " << Title << "...\n";
  return {Title, Check(runSuite(How, With))};
}

/// The default mode once its trials are over. \p With names a cache that holds
/// the variants already, so that few launches are needed to get there.
Column measureDefaultMode(const Setup &With, const SuiteRun &Kernels) {
  Setup Common = With;
  for (const KernelRun &Kernel : Kernels)
    erase_if(Common.Arguments, [&](StringRef Word) {
      return Word.equals_insensitive(Kernel.Name);
    });
  errs() << "Running the kernels: trials...\n";
  // A clear win ends a trial early. The other kernels need a long one.
  for (const KernelRun &Kernel : Kernels)
    for (const char *Launches : {"6", "28"}) {
      Setup One = Common;
      append_range(One.Arguments, Words{Kernel.Name, "--launches", Launches});
      if (!Check(runSuite(Way::Auto, One)).front().InTrial)
        break;
    }
  return measure("default", Way::Auto, With);
}

/// One row for each kernel: \p Figure in each column, then each of the other
/// columns over the last.
void printTable(StringRef Title, const std::string &Figure,
                ArrayRef<Column> Ways, bool HasFraction = false) {
  const Column &Last = Ways.back();
  outs() << '\n' << Title << formatv("\n{0,-14}", "kernel");
  for (const Column &Each : Ways)
    outs() << formatv("{0,11}", Each.Title);
  for (const Column &Each : Ways.drop_back())
    outs() << formatv("{0,15}", Twine(Each.Title) + "/" + Last.Title);
  for (auto [Row, Ours] : enumerate(Last.Kernels)) {
    if (!Ours.Figures.contains(Figure))
      continue;
    outs() << formatv("\n{0,-14}", Ours.Name);
    for (const Column &Each : Ways)
      outs() << formatv(HasFraction ? "{0,11:F1}" : "{0,11:F0}",
                        Each.Kernels[Row].Figures.at(Figure));
    for (const Column &Each : Ways.drop_back())
      outs() << formatv("{0,15:F2}", Each.Kernels[Row].Figures.at(Figure) /
                                         Ours.Figures.at(Figure));
  }
  auto Summarize = [&](StringRef Name, auto Summary) {
    outs() << '\n' << left_justify(Name, 14 + 11 * Ways.size());
    for (const Column &Each : Ways.drop_back())
      outs() << formatv("{0,15:F2}",
                        Summary(Each.Kernels, Last.Kernels, Figure));
  };
  Summarize("geometric mean", meanRatio);
  Summarize("median",
            [](const auto &...Runs) { return median(ratios(Runs...)); });
  outs() << '\n';
}

void printFindings(const Columns &Ways) {
  const auto &[Plain, Off, Rtc, Hone] = Ways;
  auto List = [&](StringRef Title, auto Applies) {
    Words Names;
    for (auto [Row, Kernel] : enumerate(Plain.Kernels))
      if (Applies(Row))
        Names.push_back(Kernel.Name);
    outs() << Title << ": " << (Names.empty() ? "none" : join(Names, ", "))
           << '\n';
  };
  outs() << '\n';
  List("Hone changes the bits of",
       [&](size_t I) { return Hone.Kernels[I].Hash != Off.Kernels[I].Hash; });
  List("hipRTC changes the bits of",
       [&](size_t I) { return Rtc.Kernels[I].Hash != Plain.Kernels[I].Hash; });
  List("In eager mode, Hone is over 2% slower than plain in", [&](size_t I) {
    return Hone.Kernels[I].Figures.at("microseconds") >
           1.02 * Plain.Kernels[I].Figures.at("microseconds");
  });
  for (const KernelRun &Kernel : Hone.Kernels)
    if (!Kernel.Reported.Reason.empty())
      outs() << "Hone left " << Kernel.Name
             << " alone: " << Kernel.Reported.Reason << '\n';
  outs() << formatv("Time with the plugin and Hone off, over plain: "
                    "{0:F3}\n",
                    meanRatio(Off.Kernels, Plain.Kernels, "microseconds"));
}

double secondsToBuild(const Words &Flags) {
  Folder Scratch;
  const char *Source = HONE_BINARY_DIR "/kernels/Kernels.hip";
  Words Line = {
      HONE_HIPCC,      "-std=c++17", "-O3",  "--offload-arch=gfx942",     "-I",
      HONE_SOURCE_DIR, "-c",         Source, "-o" + Scratch / "kernels.o"};
  append_range(Line, Flags);
  double Start = childSeconds();
  if (Outcome Result = run(Line); Result.Status != 0)
    Check(failure("hipcc failed:\n{0}", Result.Err));
  return childSeconds() - Start;
}

void printBuildCost(StringRef Title, const Words &Flags) {
  constexpr unsigned Rounds = 3;
  Words WithPlugin = Flags;
  WithPlugin.push_back(pluginFlag());
  double Plain = INFINITY, Plugin = INFINITY;
  for (unsigned I = 0; I < Rounds; ++I) {
    Plain = std::min(Plain, secondsToBuild(Flags));
    Plugin = std::min(Plugin, secondsToBuild(WithPlugin));
  }
  outs() << formatv("CPU seconds to build {0}: {1:F2} plain, {2:F2} with the "
                    "plugin, ratio {3:F3}\n",
                    Title, Plain, Plugin, Plugin / Plain);
}

} // namespace

int main(int Count, char **Arguments) {
  Words Given(Arguments + 1, Arguments + Count);
  Setup With = timedAtFullSize(Given), Cached = With;
  Folder Scratch;
  Cached.Environment.push_back("HONE_CACHE_DIR=" + Scratch / "cache");
  Columns Ways = {
      measure("plain", Way::Plain, With), measure("off", Way::Off, With),
      measure("hipRTC", Way::Rtc, With), measure("eager", Way::Eager, Cached)};
  const auto &[Plain, Off, Rtc, Eager] = Ways;
  Column Default = measureDefaultMode(Cached, Eager.Kernels);

  outs() << '\n'
         << sourceOfTimes(With) << "\nThe default mode, after its trials";
  printTimes("plain", Plain.Kernels, Default.Kernels);
  printTable("Microseconds, with Hone in eager mode", "microseconds", Ways,
             true);
  if (!With.OnGpu) {
    printTable("Executed instructions", "instructions", Ways);
    printTable("Global and scratch memory instructions", "memory", Ways);
    printTable("Occupancy: waves for each SIMD", "occupancy", Ways, true);
    printTable("Bytes of code", "code_bytes", Ways);
  }
  printTable("CPU milliseconds to compile", "compile_ms", {Rtc, Eager}, true);
  printFindings(Ways);
  if (Given.empty()) {
    printBuildCost("kernels/", {});
    printBuildCost("its device code alone", {"--offload-device-only"});
  }
}
