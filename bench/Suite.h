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
  Eager  ///< With the plugin, under `hone run --mode eager`.
};

struct KernelRun {
  std::string Name, Hash;
  /// Of its last launch, the fields of `hone-sim --stats`, "occupancy" and
  /// "memory"; "compile_ms" if something was compiled; on a GPU,
  /// "microseconds".
  std::map<std::string, double> Figures;
  KernelReport Reported; ///< Under Way::Eager.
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
/// Sizes that fill a GPU, and enough launches to time, before \p Arguments.
Setup timedOnGpu(const test::Words &Arguments);

double median(std::vector<double> Values);

/// The geometric mean of \p Figure in \p Top over that in \p Bottom, for the
/// kernels that have it in both.
double meanRatio(const SuiteRun &Top, const SuiteRun &Bottom,
                 const std::string &Figure);

} // namespace hone::bench

#endif
