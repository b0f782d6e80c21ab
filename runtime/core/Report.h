// What Hone did in a run, as HONE_REPORT stores it. docs/report.md describes
// the format.

#ifndef HONE_RUNTIME_CORE_REPORT_H
#define HONE_RUNTIME_CORE_REPORT_H

#include "jit/session/Output.h"
#include "runtime/core/Lifecycle.h"
#include "runtime/core/Settings.h"

namespace hone {

/// Time on the device, as estimated from the launches that were timed.
struct DeviceTime {
  double OriginalUs = 0; ///< What it would have been without Hone.
  double ActualUs = 0;

  /// Adds \p More, if that is known, to \p Sum.
  static void add(std::optional<DeviceTime> &Sum,
                  const std::optional<DeviceTime> &More);

  static void members(auto &Self, auto &&Visit) {
    Visit("original_us", Self.OriginalUs);
    Visit("actual_us", Self.ActualUs);
  }
};

struct VariantReport {
  std::vector<std::string> Facts; ///< As describeFacts gives them.
  std::vector<std::string> FactsInWords;
  Tuning Choices;
  VariantState State = VariantState::Pending;
  std::string Reason; ///< Why it is not in use.
  uint64_t Launches = 0;
  bool FromCache = false;
  std::optional<Variant> Compiled; ///< Without its code.
  /// Whether its results were compared with the original's, or why not.
  bool IsChecked = false;
  std::string UncheckedBecause;
  /// From its last trial: how many times faster than the original it was, and
  /// the times of one launch.
  std::optional<double> Speedup, OriginalUs, VariantUs;
  /// When it was asked for and when the answer came, since Hone started.
  double RequestedMs = 0, ReadyMs = 0;
  /// For a fused kernel, the names of all its parts, in their order.
  std::vector<std::string> Fused;

  static void members(auto &Self, auto &&Visit) {
    Visit("facts", Self.Facts);
    Visit("facts_in_words", Self.FactsInWords);
    Visit("tuning", Self.Choices);
    Visit("state", Self.State);
    Visit("reason", Self.Reason);
    Visit("launches", Self.Launches);
    Visit("from_cache", Self.FromCache);
    Visit("compiled", Self.Compiled);
    Visit("checked", Self.IsChecked);
    Visit("unchecked_because", Self.UncheckedBecause);
    Visit("speedup", Self.Speedup);
    Visit("original_us", Self.OriginalUs);
    Visit("variant_us", Self.VariantUs);
    Visit("requested_ms", Self.RequestedMs);
    Visit("ready_ms", Self.ReadyMs);
    Visit("fused", Self.Fused);
  }
};

struct KernelReport {
  std::string Symbol, Name; ///< Mangled, and readable.
  /// The digest of its snapshot, which tells static kernels of one name apart.
  std::string Snapshot;
  std::string Target;
  std::vector<uint32_t> Devices;
  uint64_t Launches = 0, SpecializedLaunches = 0;
  uint64_t StreamLaunches = 0; ///< Those that were in no graph.
  std::optional<DeviceTime> Time;
  /// The mean device time of the launches that no variant admitted.
  std::optional<double> OriginalUs;
  double FirstLaunchMs = 0;
  std::string Reason; ///< Why no variant ran; empty if one did.
  std::vector<VariantReport> Variants;

  static void members(auto &Self, auto &&Visit) {
    Visit("symbol", Self.Symbol);
    Visit("name", Self.Name);
    Visit("snapshot", Self.Snapshot);
    Visit("target", Self.Target);
    Visit("devices", Self.Devices);
    Visit("launches", Self.Launches);
    Visit("specialized_launches", Self.SpecializedLaunches);
    Visit("stream_launches", Self.StreamLaunches);
    Visit("original_us", Self.OriginalUs);
    Visit("device_time", Self.Time);
    Visit("first_launch_ms", Self.FirstLaunchMs);
    Visit("reason", Self.Reason);
    Visit("variants", Self.Variants);
  }
};

struct ProcessReport {
  std::string Program, Host;
  uint32_t Pid = 0;
  std::optional<uint32_t> Rank;
  std::vector<std::string> Gpus; ///< The name of each device.
  /// False if it was still running, or has been killed since.
  bool IsFinished = true;

  static void members(auto &Self, auto &&Visit) {
    Visit("program", Self.Program);
    Visit("host", Self.Host);
    Visit("pid", Self.Pid);
    Visit("rank", Self.Rank);
    Visit("gpus", Self.Gpus);
    Visit("finished", Self.IsFinished);
  }
};

struct Report {
  static constexpr uint32_t CurrentFormat = 1;
  static constexpr OutputKind File{"report", "{", "\"hone_report\""};

  uint32_t Format = CurrentFormat;
  std::string Version;
  Mode Use = Mode::Auto;
  std::vector<ProcessReport> Processes;
  /// Requests that went to the worker, and those that the cache answered.
  uint64_t Compiles = 0, CacheHits = 0;
  /// How often the host waited for a stream or a device.
  uint64_t Synchronizations = 0;
  std::optional<DeviceTime> Time; ///< The sum over the kernels.
  std::vector<KernelReport> Kernels;

  /// Adds up reports. Kernels with the same symbol, snapshot and target become
  /// one, as do their variants with the same facts. The kernel with the most
  /// time on the device is first, or else the most launched.
  static Report merge(llvm::ArrayRef<Report> Parts);

  /// Writes indented JSON, atomically.
  llvm::Error write(llvm::StringRef Path) const;

  static void members(auto &Self, auto &&Visit) {
    Visit("hone_report", Self.Format);
    Visit("version", Self.Version);
    Visit("mode", Self.Use);
    Visit("processes", Self.Processes);
    Visit("compiles", Self.Compiles);
    Visit("cache_hits", Self.CacheHits);
    Visit("synchronizations", Self.Synchronizations);
    Visit("device_time", Self.Time);
    Visit("kernels", Self.Kernels);
  }
};

/// This process's rank, if mpirun, srun or the like started it as one of many.
std::optional<uint32_t> launcherRank();

/// Where this process writes the report \p Path: "run.json" becomes
/// "run.3.json" in rank 3, and "%p" in the file's name its process id.
std::string reportPathOfProcess(llvm::StringRef Path);

} // namespace hone

#endif
