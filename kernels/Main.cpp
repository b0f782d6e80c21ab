// Runs the workloads, checks each against its host reference, and prints one
// line for each.

#include "kernels/Harness.h"
#include <CLI/CLI.hpp>

using namespace kernels;

static bool runWorkload(const Workload &Work, const Options &Chosen) {
  try {
    std::string Words = Run(Work, Chosen).execute();
    std::printf("%-12s ok %s\n", Work.Name, Words.c_str());
    return true;
  } catch (const std::exception &Problem) {
    std::printf("%-12s FAILED: %s\n", Work.Name, Problem.what());
    return false;
  }
}

/// Whether the GPU has more compute units than a chip that only serves tests.
static bool hasLargeGpu() {
  int Units = 0;
  std::ignore =
      hipDeviceGetAttribute(&Units, hipDeviceAttributeMultiprocessorCount, 0);
  return Units > 8;
}

int main(int Count, char **Words) try {
  std::vector<std::string> Known, Wanted;
  for (const Workload *Work : Workload::all())
    Known.emplace_back(Work->Name);

  Options Chosen;
  CLI::App App("Runs HPC and ML kernels and checks their results.");
  App.option_defaults()->take_last();
  App.add_option("kernels", Wanted, "The kernels to run; all by default")
      ->take_all()
      ->transform(CLI::IsMember(Known, CLI::ignore_case));
  App.add_option("--shapes", Chosen.ShapeSeed,
                 "Draw every size at random from this seed; 0 for the usual");
  std::string Size;
  App.add_option("--size", Size,
                 "Sizes for tests, or ones that fill a GPU; by default full, "
                 "unless the GPU is tiny or --scale is given")
      ->transform(CLI::IsMember({"small", "full"}, CLI::ignore_case));
  App.add_option("--scale", Chosen.Scale, "Multiply the amount of work")
      ->check(CLI::Range(1, 1024));
  App.add_option("--launches", Chosen.Launches,
                 "Launch each kernel this often, and wait for it each time")
      ->check(CLI::Range(1, 1000000));
  App.add_option("--time", Chosen.TimedLaunches, "Time this many launches");
  App.add_flag("--rtc", Chosen.UseRtc,
               "Compile with hipRTC, with each launch's values as constants");
  CLI11_PARSE(App, Count, Words);
  Chosen.FullSize =
      Size.empty() ? Chosen.Scale == 1 && hasLargeGpu() : Size == "full";
  // The kernels' indices are of type int.
  if (Chosen.FullSize && Chosen.Scale > 16)
    throw std::runtime_error("--scale is at most 16 with --size full");

  bool AllRight = true;
  for (const Workload *Work : Workload::all())
    if (Wanted.empty() || std::ranges::count(Wanted, Work->Name))
      AllRight &= runWorkload(*Work, Chosen);
  return AllRight ? 0 : 1;
} catch (const std::exception &Problem) {
  std::fprintf(stderr, "kernels: %s\n", Problem.what());
  return 1;
}
