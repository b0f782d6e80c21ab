// Takes the place of the JIT in a process that `hone record` started.

#ifndef HONE_RUNTIME_HIP_LAUNCH_LAUNCHRECORDER_H
#define HONE_RUNTIME_HIP_LAUNCH_LAUNCHRECORDER_H

#include "runtime/hip/launch/Kernel.h"
#include "runtime/record/Recorder.h"

namespace hone {

/// Thread-safe. Launches pass one at a time, so none changes the memory that is
/// being saved for another.
class LaunchRecorder {
public:
  explicit LaunchRecorder(Runtime &Hone) : Hone(Hone) {}

  /// As tryLaunch.
  std::optional<hipError_t> launch(const Launch &Call);
  /// Copies a code object whose storage the application may free.
  void keep(std::shared_ptr<DeviceCode> Code);
  /// Returns once no launch is being saved, which would break a new capture.
  void waitUntilIdle() { std::lock_guard Held(Lock); }

private:
  struct Copy {
    std::shared_ptr<DeviceCode> Owner; ///< Keeps its address from reuse.
    std::string Bytes;
    std::optional<CodeObject> Object;
    std::optional<Snapshot> Source;
  };
  struct Known {
    Recorder::Subject Subject; ///< Has no kernel if it is not to be recorded.
    bool HasWarned = false;
  };

  Copy &copyOf(DeviceCode &Code);
  Known &lookUp(Kernel &Target);
  const char *obstacleTo(const Launch &Call) const;

  Runtime &Hone;
  std::mutex Lock;
  bool HasOpened = false;
  std::unique_ptr<Recorder> Saver;
  std::map<const DeviceCode *, Copy> Copies;
  std::map<std::shared_ptr<Kernel>, Known> Kernels;
};

} // namespace hone

#endif
