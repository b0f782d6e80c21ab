// Compares four ways to compile kernels/, in one run. docs/benchmarks.md has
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
/// Plain, off, hipRTC, Hone.
using Columns = std::array<Column, 4>;

Columns runAllWays(const Setup &With) {
  auto Measure = [&](const char *Title, Way How) {
    errs() << "Running the kernels: " << Title << "...\n";
    return Column{Title, Check(runSuite(How, With))};
  };
  return {Measure("plain", Way::Plain), Measure("off", Way::Off),
          Measure("hipRTC", Way::Rtc), Measure("Hone", Way::Eager)};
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
    outs() << formatv("{0,13}", Twine(Each.Title) + "/" + Last.Title);
  for (auto [Row, Ours] : enumerate(Last.Kernels)) {
    if (!Ours.Figures.contains(Figure))
      continue;
    outs() << formatv("\n{0,-14}", Ours.Name);
    for (const Column &Each : Ways)
      outs() << formatv(HasFraction ? "{0,11:F1}" : "{0,11:F0}",
                        Each.Kernels[Row].Figures.at(Figure));
    for (const Column &Each : Ways.drop_back())
      outs() << formatv("{0,13:F2}", Each.Kernels[Row].Figures.at(Figure) /
                                         Ours.Figures.at(Figure));
  }
  outs() << '\n' << left_justify("geometric mean", 14 + 11 * Ways.size());
  for (const Column &Each : Ways.drop_back())
    outs() << formatv("{0,13:F2}",
                      meanRatio(Each.Kernels, Last.Kernels, Figure));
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
  List("Hone executes more instructions than plain in", [&](size_t I) {
    return Hone.Kernels[I].Figures.at("instructions") >
           Plain.Kernels[I].Figures.at("instructions");
  });
  for (const KernelRun &Kernel : Hone.Kernels)
    if (!Kernel.Reported.Reason.empty())
      outs() << "Hone left " << Kernel.Name
             << " alone: " << Kernel.Reported.Reason << '\n';
  outs() << formatv("Instructions with the plugin and Hone off, over plain: "
                    "{0:F3}\n",
                    meanRatio(Off.Kernels, Plain.Kernels, "instructions"));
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
  Columns Ways = runAllWays({.Arguments = Given});
  outs() << "Counts are from hone-sim (gfx942). They are not times.\n";
  printTable("Executed instructions", "instructions", Ways);
  printTable("Cycles, at the simulator's fixed weights", "cycles", Ways);
  printTable("Global and scratch memory instructions", "memory", Ways);
  printTable("Occupancy: waves for each SIMD", "occupancy", Ways, true);
  printTable("Bytes of code", "code_bytes", Ways);
  printTable("CPU milliseconds to compile", "compile_ms",
             ArrayRef(Ways).take_back(2), true);
  printFindings(Ways);
  if (hasGpu())
    printTable("Microseconds a launch on this machine's GPU", "microseconds",
               runAllWays(timedOnGpu(Given)), true);
  if (Given.empty()) {
    printBuildCost("kernels/", {});
    printBuildCost("its device code alone", {"--offload-device-only"});
  }
}
