// The copy engine: runs the SDMA packets that ROCr writes for host copies.

#include "sim/Stop.h"
#include "sim/driver/Queue.h"
#include "sim/isa/Bits.h"
#include <algorithm>
#include <cstring>

using namespace sim;

namespace {

enum class Sdma : uint8_t {
  Nop = 0,
  Copy = 1,
  Fence = 5,
  Trap = 6,
  Poll = 8,
  Atomic = 10,
  Fill = 11,
  Timestamp = 13
};

constexpr uint64_t CopyBytesPerTick = 16;

uint64_t wideAt(const uint32_t *Words) { return join(Words[0], Words[1]); }

/// One side of a copy of a box.
struct Surface {
  uint64_t Origin, RowPitch, SlicePitch;

  Surface(const uint32_t *Words, unsigned ElementLog2)
      : RowPitch((bits(Words[3], 13, 19) + 1ULL) << ElementLog2),
        SlicePitch((bits(Words[4], 0, 28) + 1ULL) << ElementLog2) {
    Origin = wideAt(Words) + (bits(Words[2], 0, 14) << ElementLog2) +
             bits(Words[2], 16, 14) * RowPitch +
             bits(Words[3], 0, 11) * SlicePitch;
  }

  uint64_t row(uint64_t Y, uint64_t Z) const {
    return Origin + Y * RowPitch + Z * SlicePitch;
  }
};

class SdmaQueue final : public Queue {
public:
  SdmaQueue(const kfd_ioctl_create_queue_args &Ring, Gpu &Device,
            Events &Interrupts)
      : Ring(Ring), Device(Device), Interrupts(Interrupts) {}

  bool advance() override {
    auto Read = sharedWord<uint64_t>(Ring.read_pointer_address);
    uint64_t First = Read,
             Last = sharedWord<uint64_t>(Ring.write_pointer_address);
    while (Read < Last) {
      unsigned Words = execute(reinterpret_cast<const uint32_t *>(
          Ring.ring_base_address + Read % Ring.ring_size));
      if (!Words)
        break;
      Read += Words * sizeof(uint32_t);
    }
    return Read != First;
  }

private:
  /// Returns the packet's length in words, or 0 if it has to wait.
  unsigned execute(const uint32_t *P) {
    switch (Sdma(P[0])) {
    case Sdma::Nop:
      return 1;
    case Sdma::Copy:
      if (Device.Model)
        Device.spend(Device.Settings.Gpu->Timing->CopyUs);
      if (bits(P[0], 8, 8))
        return copyBox(P);
      copy(wideAt(P + 5), wideAt(P + 3), bits(P[1], 0, 30) + 1);
      return 7;
    case Sdma::Fence:
      sharedWord<uint32_t>(wideAt(P + 1)) = P[3];
      return 4;
    case Sdma::Trap:
      Interrupts.set(bits(P[1], 0, 28));
      return 2;
    case Sdma::Poll: {
      // A poll of a register is a cache flush.
      bool Waits =
          bit(P[0], 31) && (sharedWord<uint32_t>(wideAt(P + 1)) & P[4]) != P[3];
      return Waits ? 0 : 6;
    }
    case Sdma::Atomic:
      sharedWord<uint64_t>(wideAt(P + 1)) += wideAt(P + 3);
      return 8;
    case Sdma::Fill: {
      uint64_t Words = bits(P[4], 0, 22) / 4 + 1;
      std::fill_n(
          static_cast<uint32_t *>(reach(wideAt(P + 1), Words * 4, true)), Words,
          P[3]);
      return 5;
    }
    case Sdma::Timestamp:
      sharedWord<uint64_t>(wideAt(P + 1)) = Device.Clock;
      return 3;
    }
    stop("unsupported SDMA packet " + llvm::Twine(bits(P[0], 0, 8)));
  }

  unsigned copyBox(const uint32_t *P) {
    unsigned ElementLog2 = bits(P[0], 29, 3);
    Surface From(P + 1, ElementLog2), To(P + 6, ElementLog2);
    uint64_t RowBytes = (bits(P[11], 0, 14) + 1) << ElementLog2;
    for (uint64_t Z = 0; Z <= bits(P[12], 0, 11); ++Z)
      for (uint64_t Y = 0; Y <= bits(P[11], 16, 14); ++Y)
        copy(To.row(Y, Z), From.row(Y, Z), RowBytes);
    return 13;
  }

  void copy(uint64_t To, uint64_t From, uint64_t Size) {
    memmove(reach(To, Size, true), reach(From, Size, false), Size);
    if (Device.Model)
      Device.spend(Device.Model->copyTo(To, Size));
    else
      Device.Clock += (Size + CopyBytesPerTick - 1) / CopyBytesPerTick;
  }

  void *reach(uint64_t Address, uint64_t Size, bool Write) const {
    if (!Device.Pages.allows(Device.Index, Address, Size, Write))
      stop("a copy of " + llvm::Twine(Size) + " bytes at " + hex(Address) +
           " reaches memory that is not mapped on GPU " +
           llvm::Twine(Device.Index));
    return reinterpret_cast<void *>(Address);
  }

  kfd_ioctl_create_queue_args Ring;
  Gpu &Device;
  Events &Interrupts;
};

} // namespace

std::unique_ptr<Queue>
sim::makeSdmaQueue(const kfd_ioctl_create_queue_args &Ring, Gpu &Device,
                   Events &Interrupts) {
  return std::make_unique<SdmaQueue>(Ring, Device, Interrupts);
}
