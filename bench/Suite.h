// Runs kernels/ in one of several ways and collects figures for each kernel.

#ifndef HONE_BENCH_SUITE_H
#define HONE_BENCH_SUITE_H

#include "runtime/core/Report.h"
#include "tests/support/Command.h"
#include <map>

namespace hone::bench {

enum class Way : uint8_t {
  Plain, ///< -O3, without the plugin.
  Off,   ///< With the plugin, under `hone run --mode off`.
  Rtc,   ///< hipRTC, with the launch's values as constants.
  Eager, ///< With the plugin, under `hone run --mode eager`.
  Auto   ///< With the plugin, in the default mode.
};

struct KernelRun {
  std::string Name, Hash;
  /// Of its last launch or step, the fields of `hone-sim --stats`, "occupancy"
  /// and "memory"; "compile_ms" if something was compiled; on a GPU or a whole
  /// simulated chip, "microseconds".
  std::map<std::string, double> Figures;
  std::string Bound;     ///< On a whole simulated chip.
  KernelReport Reported; ///< Under Way::Eager and Way::Auto.
  bool InTrial = false;  ///< A variant had no verdict when the run ended.
};

using SuiteRun = std::vector<KernelRun>;

struct Setup {
  test::Words Arguments{};        ///< Of the kernels program.
  test::Words SimulatorOptions{}; ///< Such as "--skew-approx".
  /// Unlike tests, users compile without the extra checks.
  test::Words Environment{"HONE_CHECKED=0"};
  /// Any program that is built with the plugin on kernels/Harness.h.
  std::string Program = test::program("kernels");
  bool OnGpu = false;
};

/// Fails if a kernel's results differ from its host reference.
llvm::Expected<SuiteRun> runSuite(Way How, const Setup &With);

/// What `hone flags` prints.
std::string pluginFlag();

/// Whether the kernels run without the simulator.
bool hasGpu();
/// Sizes that fill a GPU, and enough launches to time, before \p Arguments: on
/// this machine's GPU, or else on a simulated MI300A.
Setup timedAtFullSize(const test::Words &Arguments);
/// Where the times of \p With come from, and how far to trust them.
const char *sourceOfTimes(const Setup &With);

/// \p Figure in \p Top over that in \p Bottom, for the kernels that have it in
/// both.
std::vector<double> ratios(const SuiteRun &Top, const SuiteRun &Bottom,
                           const std::string &Figure);
/// Their geometric mean.
double meanRatio(const SuiteRun &Top, const SuiteRun &Bottom,
                 const std::string &Figure);
double median(std::vector<double> Values);

/// Each kernel's time in \p Before and in \p After, and what bounds the latter.
void printTimes(const char *Title, const SuiteRun &Before,
                const SuiteRun &After);

} // namespace hone::bench

#endif
