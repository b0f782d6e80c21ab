// Everything that users can set, from HONE_* variables. docs/settings.md has
// the table.

#ifndef HONE_RUNTIME_CORE_SETTINGS_H
#define HONE_RUNTIME_CORE_SETTINGS_H

#include "jit/session/Worker.h"
#include "runtime/core/KernelFilter.h"

namespace hone {

enum class Mode : uint8_t { Auto, Eager, Off };
inline auto enumNames(Mode) { return std::array{"auto", "eager", "off"}; }

enum class CacheUse : uint8_t { On, ReadOnly, Off };
inline auto enumNames(CacheUse) { return std::array{"on", "read-only", "off"}; }

/// Whether a variant is compared with the original before it is used.
enum class Verify : uint8_t { On, Required, Off };
inline auto enumNames(Verify) { return std::array{"on", "required", "off"}; }

enum class LogLevel : uint8_t { Quiet, Warn, Info, Debug };
inline auto enumNames(LogLevel) {
  return std::array{"quiet", "warn", "info", "debug"};
}

struct Settings {
  Mode Use = Mode::Auto;
  KernelFilter Kernels;
  LogLevel Log = LogLevel::Warn;
  /// Absolute paths; empty if there is none.
  std::string Report, Trace, CacheDir, TuningDir;
  std::string Record; ///< The folder that `hone record` has begun.
  CacheUse Cache = CacheUse::On;
  uint64_t CacheBytes = 1ULL << 30;
  /// Launches, or milliseconds on the device, that make a kernel hot.
  uint64_t HotLaunches = 32, HotMs = 20;
  /// Variants of a kernel for exact values, before what varies is widened.
  uint64_t ExactVariants = 3;
  bool Trials = true;
  /// Whether the nodes of a graph may be fused.
  bool Fuses = true;
  /// Whether what hipRTC compiles is built again with the plugin.
  bool Rtc = false;
  Verify Checks = Verify::On;
  WorkerLimits Limits;
  CompileOptions Options;
  /// The passes to skip and to force in every kernel; nothing else is set.
  Tuning Passes;

  bool hasTrials() const { return Trials && Use == Mode::Auto; }

  struct Complaint {
    std::string line() const { return Cause + "; " + Instead; }

    std::string Cause;
    const char *Instead; ///< What an application gets.
    /// Not so for a name that resembles no setting, such as the HONE_HOME of a
    /// module system.
    bool IsError = true;
  };
  using Complain = llvm::function_ref<void(const Complaint &)>;

  /// Reads the environment. \p Warn hears of each wrong value and unknown name.
  static Settings fromEnvironment(Complain Warn);
  /// As above, for commands: it fails on an error, and prints the others.
  static llvm::Expected<Settings> fromEnvironment();
};

/// Reads a size such as "512M", "1.5 GiB" or "1048576".
llvm::Expected<uint64_t> parseByteSize(llvm::StringRef Text);

} // namespace hone

#endif
