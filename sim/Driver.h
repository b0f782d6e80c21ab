// What the preloaded library asks of the simulator proper.

#ifndef HONE_SIM_DRIVER_H
#define HONE_SIM_DRIVER_H

#include <cstddef>
#include <cstdint>
#include <cstdio>

namespace sim {

constexpr unsigned FirstRenderMinor = 128;
/// The rate of the GPU's clock: one tick is one nanosecond.
constexpr uint64_t TicksPerSecond = 1'000'000'000;

/// The mmap offsets that the driver hands out carry this in their top byte, so
/// they are known whichever descriptor they come with.
constexpr uint64_t DriverOffset = uint64_t(0x5A) << 56;
constexpr bool isDriverOffset(uint64_t Offset) {
  return Offset >> 56 == DriverOffset >> 56;
}
/// Also set in the offset of a buffer that has no address of its own. The bits
/// above the page offset then hold the buffer's descriptor.
constexpr uint64_t BufferOffset = uint64_t(1) << 55;

/// The kernel's side of one process. It lives until the process ends.
class Driver {
public:
  virtual unsigned gpuCount() const = 0;
  virtual const char *marketingName() const = 0;

  /// Opens \p Path, which is relative to the topology folder, for reading.
  virtual FILE *openTopology(const char *Path) = 0;

  /// Serves an ioctl of /dev/kfd. Returns 0 or an errno value.
  virtual int control(unsigned Number, void *Arguments) = 0;

  /// Lets \p Gpu read or write a range, or neither.
  virtual void setAccess(unsigned Gpu, uint64_t Address, uint64_t Size,
                         bool Read, bool Write) = 0;

  /// The process is about to unmap a range, which every GPU loses with it.
  virtual void willUnmap(uint64_t Address, uint64_t Size) = 0;

  /// A hint that the host is about to wait for work that it has queued.
  virtual void wake() = 0;

  /// A host thread starts or stops waiting for a GPU to finish something.
  virtual void setWaiting(bool Waits) = 0;

protected:
  ~Driver() = default;
};

} // namespace sim

extern "C" [[gnu::visibility("default")]] sim::Driver *honeSimCreateDriver();

#endif
