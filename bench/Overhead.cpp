// What Hone costs the host. docs/overhead.md explains the figures.

#include "tests/runtime/Harness.h"

using namespace llvm;
using namespace hone::test;

static const std::string Dropped = "SHIM=drop-launches",
                         Unchecked = "HONE_CHECKED=0";

static Ran measure(Site &Here, const Words &Scenario, Words Variables = {}) {
  Variables.push_back(Unchecked);
  Ran Run = Here.run(Scenario, Variables);
  if (!Run.isRight())
    report_fatal_error(Twine(Scenario[1]) + " failed: " + Run.Err, false);
  return Run;
}

static Ran measure(const Words &Scenario, const Words &Variables) {
  Site Fresh;
  return measure(Fresh, Scenario, Variables);
}

static Ran measurePlain(const Words &Scenario) {
  return measure(Scenario, {"LD_PRELOAD="});
}

static void benchHits() {
  Ran On = measure({"cost", "hits"}, {"HONE_MODE=eager"});
  Ran Plain = measurePlain({"cost", "hits"});
  const char *Row = "  {0,-36}{1,8:0}{2,11:0}{3,8:0}{4,9:0}\n";
  outs() << "Host instructions for a launch that hits a variant\n"
         << formatv("  {0,-36}{1,8}{2,11}{3,8}{4,9}\n", "", "plain",
                    "with Hone", "added", "in Hone");
  for (StringRef Path :
       {"hipLaunchKernel", "hipLaunchKernel_spt", "hipExtLaunchKernel",
        "hipLaunchCooperativeKernel", "hipModuleLaunchKernel",
        "hipModuleLaunchKernel/buffer", "hipExtModuleLaunchKernel",
        "hipModuleLaunchCooperativeKernel"}) {
    double Before = Plain.figure(Path + ".all"),
           After = On.figure(Path + ".all");
    outs() << formatv(Row, Path, Before, After, After - Before,
                      On.figure(Path + ".hone"));
  }
  outs() << formatv(
      "  hipGraphLaunch: {0:0} in Hone with 1 node, {1:0} with 1,000\n",
      On.figure("graph1.hone"), On.figure("graph1000.hone"));
}

static double median(function_ref<double()> Sample) {
  std::array<double, 5> All;
  std::generate(All.begin(), All.end(), Sample);
  sort(All);
  return All[All.size() / 2];
}

static void benchWaits() {
  for (auto [Name, Title] :
       {std::pair("first", "first launch"), {"longest", "any later one"}})
    outs() << formatv(
        "Longest wait in auto, {0}: {1:2} ms\n", Title, median([&] {
          return measure({"cost", "longest-wait"}, {Dropped}).figure(Name);
        }));
}

/// Loading the library is timed on a program that does nothing else.
static void benchStartUp() {
  auto Load = [](const std::string &Preload) {
    return median([&] {
      auto Before = childSeconds();
      run({"/bin/bash", "-c",
           "for i in {1..50}; do LD_PRELOAD=$0 /bin/true; done", Preload});
      return (childSeconds() - Before) * 1000 / 50;
    });
  };
  Ran Cold = measure({"cost", "cold"}, {});
  Ran Plain = measurePlain({"cost", "cold"});
  double Launches =
      median([] { return measure({"cost", "cold"}, {Dropped}).figure("ms"); });
  outs() << formatv(
      "Start-up when nothing gets hot: {0:1} ms to load, {1:1} ms in "
      "launches, {2:1} MB, {3} compiles\n",
      Load(Site().preload()) - Load(""), Launches,
      Cold.figure("megabytes") - Plain.figure("megabytes"),
      Cold.Written.Compiles);
}

static void benchChanging() {
  outs() << "100,000 launches with a changing\n";
  for (const char *What : {"bound", "index", "grid"}) {
    Site Here;
    Ran Run = measure(Here, {"cost", "changing", What}, {Dropped});
    outs() << formatv(
        "  {0,-6} {1} compiles, {2} cache files, {3:N} specialized\n", What,
        Run.Written.Compiles, Here.cacheFiles("").size(),
        Run.kernel().SpecializedLaunches);
  }
}

static void benchSecondRun() {
  Site Here;
  measure(Here, {"life", "steady"});
  Ran Second = measure(Here, {"life", "steady"});
  outs() << formatv(
      "Second run: {0} compiles, {1} of {2} launches specialized\n",
      Second.Written.Compiles, Second.kernel().SpecializedLaunches,
      Second.kernel().Launches);
}

/// The sum of the simulator's own times for Hone's and the program's kernels.
static double deviceMs(const Ran &Run) {
  return (Run.total("work", "cycles") + Run.total("hone_check", "cycles")) /
         1e6;
}

/// The share of a warm run's gain that the first run gets, in five tries.
static void benchFirstRun() {
  const Words Scenario = {"first-use", "queued", "2000", "30"};
  double PlainMs = deviceMs(measurePlain(Scenario));
  outs()
      << "First run of a program that queues all at once, share of the gain:";
  for (int Try = 0; Try < 5; ++Try) {
    Site Here({"HONE_VERIFY=on"});
    double ColdMs = deviceMs(measure(Here, Scenario));
    // The second run may still have a check to make.
    measure(Here, Scenario);
    outs() << formatv(" {0:P0}",
                      (PlainMs - ColdMs) /
                          (PlainMs - deviceMs(measure(Here, Scenario))));
  }
  outs() << '\n';
}

/// What a long first run loses to one that has nothing left to check or race.
static void benchChecksAndRaces() {
  const Words Scenario = {"first-use", "shapes", "stream", "10000"};
  Site Here({"HONE_VERIFY=on"});
  double ColdMs = deviceMs(measure(Here, Scenario));
  double BestMs = deviceMs(measure(Scenario, {"HONE_MODE=eager"}));
  outs() << formatv("Warming up, checks and races: {0:P2} of {1:F1} s on the "
                    "device\n",
                    ColdMs / BestMs - 1, ColdMs / 1e3);
}

static void benchScale() {
  for (auto [Title, Scenario] :
       {std::pair<StringRef, Words>("A million launches", {"cost", "million"}),
        {"10,000 kernels, 10 launches each",
         {"cost", "many-kernels", program("runtime-part.co")}}}) {
    Ran Run = measure(Scenario, {Dropped});
    outs() << formatv(
        "{0}: {1:0} ns a launch in the first tenth, {2:0} in the last; "
        "{3:1} MB more\n",
        Title, Run.figure("early.ns"), Run.figure("late.ns"),
        Run.figure("late.megabytes") - Run.figure("early.megabytes"));
  }
}

int main() {
  outs().SetUnbuffered();
  for (auto Bench :
       {benchHits, benchWaits, benchStartUp, benchChanging, benchSecondRun,
        benchFirstRun, benchChecksAndRaces, benchScale})
    Bench();
}
