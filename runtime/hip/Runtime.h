// All that Hone keeps in an application's process.

#ifndef HONE_RUNTIME_HIP_RUNTIME_H
#define HONE_RUNTIME_HIP_RUNTIME_H

#include "runtime/hip/launch/Backlog.h"
#include "runtime/hip/graphs/Graphs.h"
#include "runtime/hip/code/ModuleLoader.h"
#include "runtime/hip/code/Registry.h"
#include "runtime/hip/launch/Timer.h"

namespace hone {

class LaunchRecorder;
class Trace;

/// Made when HIP is first used, and never destroyed, since the application may
/// call HIP until its very end. Starts no thread until there is work for one.
class Runtime {
public:
  struct Gpu {
    std::string Name;
    uint32_t ComputeUnits = 0, LdsBytes = 0;
  };

  static Runtime &get();
  /// Null if the mode is off, in a forked child, and once the process exits.
  static Runtime *active() {
    Runtime *Hone = Instance.load(std::memory_order_acquire);
    Hone = Hone ? Hone : &get();
    return Hone->IsActive.load(std::memory_order_relaxed) ? Hone : nullptr;
  }
  /// Must come before the first kernel is made, once HIP has loaded code.
  void start();
  /// Stops the threads and the worker, and writes the report.
  static void finish();

  /// Null if Hone does not know the kernel, or the launch cannot succeed.
  Kernel *kernelOf(const Launch &Call) {
    Registry::Handle *Named = Kernels.find(Call.Handle);
    if (!Named || (Call.Kind != HandleKind::Either &&
                   Named->isFunction() != (Call.Kind == HandleKind::Function)))
      return nullptr;
    int Device = deviceOf(Call.Stream);
    Kernel *Bound = Named->on(Device);
    return Bound || Device < 0 ? Bound : Kernels.bind(*Named, Device);
  }
  /// Negative for an invalid stream, which is noticed only with several GPUs.
  int deviceOf(hipStream_t Stream) {
    return DeviceCount.load(std::memory_order_relaxed) == 1 ? 0
                                                            : askDevice(Stream);
  }
  StreamId identify(hipStream_t Stream) { return {deviceOf(Stream), Stream}; }
  bool isCapturing(hipStream_t Stream) const {
    return Captures.load(std::memory_order_relaxed) && askCapturing(Stream);
  }
  bool isOffInThisThread() const {
    return OffScopes.load(std::memory_order_relaxed) && offScopesOfThread();
  }
  /// Changes whenever a guard may give another answer to the same launch.
  uint64_t generation() const { return Memory.epoch() + Switches; }
  void setEnabled(const void *Handle, bool Enabled);
  /// Opens a scope in which this thread launches originals, or closes one.
  void changeOffScopes(int Change);

  using Removed = std::vector<std::shared_ptr<Kernel>>;
  /// Forgets a fat binary or module, but keeps its kernels' reports. Their
  /// variants stay loaded for as long as the result lives.
  Removed retire(const void *Binary);
  Gpu gpu(unsigned Device);
  Profile &profile() { return *Hot; }
  void remember(Remembered Entry);
  /// Only the first failure is shown.
  void warnOfCache(llvm::Error Problem);

  /// Counts a request for a variant; false if the process has too many.
  bool beginRequest();
  void endRequest();
  unsigned pendingRequests();
  void awaitRequests();
  /// False if the background thread cannot work. That is so while this thread
  /// is in dlopen, whose lock a new thread's first call into HIP needs.
  bool awaitHomeThread();

  Report report();
  void traceLaunch(const Kernel &Target, const Geometry &Shape, bool IsVariant);
  double elapsedMs() const;
  /// \p Symbol names the kernel that the line is about, if any.
  void log(LogLevel Level, llvm::StringRef Symbol, const llvm::Twine &Line);

  const Settings Set;
  /// Null unless the settings ask for them.
  LaunchRecorder *const Recording;
  Trace *const Timeline;
  /// How many stream captures have begun and not ended.
  std::atomic<unsigned> Captures = 0;
  Allocations Memory;
  Registry Kernels{*this};
  Graphs Executables{*this};
  /// Makes all of Hone's own calls into HIP that may fail or take time, so that
  /// they touch neither the application's last error nor its captures.
  TaskThread Home;
  Timer Times{Home};
  ModuleLoader Modules;
  DiskCache Cache;
  Session Jit;

private:
  Runtime();
  int askDevice(hipStream_t Stream);
  static bool askCapturing(hipStream_t Stream);
  static int &offScopesOfThread();
  void prepareHomeThread();
  void lingerForCompiles();
  void warnOfIdleExclusions();

  void publishReport();

  static inline std::atomic<Runtime *> Instance;
  std::atomic<bool> IsActive, IsFinished = false, HasWarnedOfCache = false;
  std::atomic<bool> HasHooks = false;
  std::atomic<bool> HasNewRequests = false; ///< That no earlier run has made.
  std::atomic<int> DeviceCount = 0, OffScopes = 0;
  std::atomic<uint64_t> Switches = 0;
  const std::chrono::steady_clock::time_point Birth;
  std::once_flag Started;
  std::optional<Profile> Hot;

  std::mutex Lock; ///< For all below. No other is taken under it.
  std::condition_variable Changed;
  std::map<unsigned, Gpu> Gpus;
  unsigned Requests = 0, Pending = 0;
  bool IsHomeReady = false, HasWaitedForHome = false;
  Report Retired;
  size_t RetiredAfterMerge = 0;
};

} // namespace hone

#endif
