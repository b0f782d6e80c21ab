// Owns all that Hone keeps in an application's process, from HIP's first use to
// the exit.

#ifndef HONE_RUNTIME_HIP_RUNTIME_H
#define HONE_RUNTIME_HIP_RUNTIME_H

#include "runtime/core/Pacer.h"
#include "runtime/hip/Devices.h"
#include "runtime/hip/Reporter.h"
#include "runtime/hip/check/Checker.h"
#include "runtime/hip/code/ModuleLoader.h"
#include "runtime/hip/code/Registry.h"
#include "runtime/hip/code/Requests.h"
#include "runtime/hip/graphs/Graphs.h"

namespace hone {

class LaunchRecorder;
class Trace;

/// Made when HIP is first used, and never destroyed, since the application may
/// call HIP until its very end. Starts no thread until there is work for one.
class Runtime {
public:
  static Runtime &get();
  /// Null if the mode is off, in a forked child, and once the process exits.
  static Runtime *active() {
    Runtime *Hone = Instance.load(std::memory_order_acquire);
    Hone = Hone ? Hone : &get();
    return Hone->IsActive.load(std::memory_order_relaxed) ? Hone : nullptr;
  }
  /// Must come before the first kernel is made, once HIP has loaded code.
  void start();
  /// Stops the threads and the workers, and writes the report.
  static void finish();

  /// Null if Hone does not know the kernel, or the launch cannot succeed.
  Kernel *kernelOf(const Launch &Call) {
    Registry::Handle *Named = Kernels.find(Call.Handle);
    if (!Named || (Call.Kind != HandleKind::Either &&
                   Named->isFunction() != (Call.Kind == HandleKind::Function)))
      return nullptr;
    int Device = Gpus.deviceOf(Call.Stream);
    Kernel *Bound = Named->on(Device);
    return Bound || Device < 0 ? Bound : Kernels.bind(*Named, Device);
  }
  bool isOffInThisThread() const {
    return OffScopes.load(std::memory_order_relaxed) && offScopesOfThread();
  }
  /// Changes whenever a kernel may choose otherwise for the same launch.
  uint64_t generation() const { return validity() + Steps; }
  void beginGeneration() { ++Steps; }
  /// Changes whenever an earlier choice may no longer be allowed.
  uint64_t validity() const { return Memory.epoch() + Switches; }
  void setEnabled(const void *Handle, bool Enabled);
  /// Opens a scope in which this thread launches originals, or closes one.
  void changeOffScopes(int Change);

  using Removed = std::vector<std::shared_ptr<Kernel>>;
  /// Forgets a fat binary or module, but keeps its kernels' reports. Their
  /// variants stay loaded for as long as the result lives.
  Removed retire(const void *Binary);

  void traceLaunch(const Kernel &Target, const Geometry &Shape, bool IsVariant);
  double elapsedMs() const;

  const Settings Set;
  const Logger Log{Set.Log};
  /// Null unless the settings ask for them.
  LaunchRecorder *const Recording;
  Trace *const Timeline;

  // What the application has made.
  Devices Gpus;
  Allocations Memory;
  Registry Kernels{*this};
  Graphs Executables{*this};

  /// Makes Hone's own calls into HIP that may fail or take time, so that they
  /// touch neither the application's last error nor its captures.
  TaskThread Home;
  Timer Times{Home};
  Pacer Waits;
  ModuleLoader Modules;
  Requests Variants{Set, Home, Modules};
  Checker Checks{*this};
  Reporter Reports{*this};

private:
  Runtime();
  static int &offScopesOfThread();

  static inline std::atomic<Runtime *> Instance;
  std::atomic<bool> IsActive, IsFinished = false, HasHooks = false;
  std::atomic<int> OffScopes = 0;
  std::atomic<uint64_t> Switches = 0, Steps = 0;
  const std::chrono::steady_clock::time_point Birth;
  std::once_flag Started;
};

} // namespace hone

#endif
