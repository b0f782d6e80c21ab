// What the launch path needs to know of the GPUs and their streams.

#ifndef HONE_RUNTIME_HIP_DEVICES_H
#define HONE_RUNTIME_HIP_DEVICES_H

#include "runtime/hip/launch/Backlog.h"
#include <map>
#include <mutex>
#include <vector>

namespace hone {

/// Thread-safe.
class Devices {
public:
  struct Gpu {
    std::string Name;
    uint32_t ComputeUnits = 0, LdsBytes = 0;
  };

  Gpu describe(unsigned Device);
  /// By device; empty for one that has not been described.
  std::vector<std::string> names();
  bool areSeveral() const { return Count.load(std::memory_order_relaxed) != 1; }

  /// Negative for an invalid stream, which is noticed only with several GPUs.
  int deviceOf(hipStream_t Stream) {
    return areSeveral() ? askDevice(Stream) : 0;
  }
  StreamId identify(hipStream_t Stream) { return {deviceOf(Stream), Stream}; }
  /// Whether this thread has used streams of more than one device.
  static bool doesThreadFeedSeveral();

  bool isCapturing(hipStream_t Stream) const {
    return Captures.load(std::memory_order_relaxed) && askCapturing(Stream);
  }
  /// How many stream captures have begun and not ended.
  std::atomic<unsigned> Captures = 0;

private:
  int askDevice(hipStream_t Stream);
  static bool askCapturing(hipStream_t Stream);

  std::atomic<int> Count = 0;
  std::mutex Lock;
  std::map<unsigned, Gpu> Described;
};

} // namespace hone

#endif
