// The command processor: runs the packets of an AQL queue, one at a time.

#include "sim/driver/Queue.h"
#include "sim/gpu/Dispatch.h"
#include "sim/isa/Bits.h"
#include <hsa/amd_hsa_queue.h>
#include <hsa/amd_hsa_signal.h>
#include <hsa/hsa_ext_amd.h>
#include <optional>

using namespace sim;

namespace {

union Packet {
  hsa_kernel_dispatch_packet_t Kernel;
  hsa_barrier_and_packet_t Barrier;
  hsa_amd_barrier_value_packet_t Vendor;
};

/// The vendor packet with which the loader flushes caches after a code load.
constexpr uint8_t InvalidateCaches = 1;

amd_signal_t &signalOf(hsa_signal_t Signal) {
  return *reinterpret_cast<amd_signal_t *>(Signal.handle);
}

std::atomic_ref<int64_t> valueOf(hsa_signal_t Signal) {
  return sharedWord<int64_t>(Signal.handle + offsetof(amd_signal_t, value));
}

/// Whether a control packet is a barrier that someone waits for, as an event
/// is.
bool isMarker(const Packet &Next, uint8_t Type) {
  return Next.Barrier.completion_signal.handle &&
         (Type != HSA_PACKET_TYPE_VENDOR_SPECIFIC ||
          Next.Vendor.header.AmdFormat != InvalidateCaches);
}

bool isOpen(const hsa_barrier_and_packet_t &Barrier, bool NeedsAll) {
  unsigned Signals = 0, Done = 0;
  for (hsa_signal_t Signal : Barrier.dep_signal) {
    Signals += Signal.handle != 0;
    Done += Signal.handle && valueOf(Signal) == 0;
  }
  return Done == Signals || (!NeedsAll && Done);
}

bool isOpen(const hsa_amd_barrier_value_packet_t &Barrier) {
  if (!Barrier.signal.handle)
    return true;
  int64_t Value = valueOf(Barrier.signal) & Barrier.mask;
  switch (Barrier.cond) {
  case HSA_SIGNAL_CONDITION_EQ:
    return Value == Barrier.value;
  case HSA_SIGNAL_CONDITION_NE:
    return Value != Barrier.value;
  case HSA_SIGNAL_CONDITION_LT:
    return Value < Barrier.value;
  default:
    return Value >= Barrier.value;
  }
}

class AqlQueue final : public Queue {
public:
  AqlQueue(const kfd_ioctl_create_queue_args &Ring, Gpu &Device,
           Events &Interrupts, std::function<bool()> IsRung)
      : Header(*reinterpret_cast<amd_queue_t *>(
            Ring.read_pointer_address -
            offsetof(amd_queue_t, read_dispatch_id))),
        Packets(reinterpret_cast<Packet *>(Ring.ring_base_address)),
        Capacity(Ring.ring_size / sizeof(Packet)),
        ReadIndex(sharedWord<uint64_t>(Ring.read_pointer_address)),
        Device(Device), Interrupts(Interrupts), IsRung(std::move(IsRung)) {}

  bool advance() override {
    // The doorbell's value can go backwards when threads share a queue, so only
    // the header says whether a packet is ready.
    Packet &Next = Packets[ReadIndex % Capacity];
    uint8_t Type = std::atomic_ref(Next.Kernel.header).load();
    if (Type == HSA_PACKET_TYPE_INVALID || !IsRung())
      return false;
    if (Type == HSA_PACKET_TYPE_KERNEL_DISPATCH) {
      advanceKernel(Next);
      return true;
    }
    if (!tryControlPacket(Next, Type))
      return false;
    acquire(Next);
    uint64_t Start = Device.Clock;
    if (Device.Model && isMarker(Next, Type))
      Device.spend(Device.Settings.Gpu->Timing->MarkerUs);
    retire(Next, Start, Device.Clock);
    return true;
  }

private:
  void acquire(const Packet &Next) {
    if (bits(Next.Kernel.header, HSA_PACKET_HEADER_SCACQUIRE_FENCE_SCOPE,
             HSA_PACKET_HEADER_WIDTH_SCACQUIRE_FENCE_SCOPE) !=
        HSA_FENCE_SCOPE_NONE)
      Device.Scalars.invalidate();
  }

  void advanceKernel(Packet &Next) {
    if (!Running) {
      // After a restart of ROCr, its own shaders move without a cache flush.
      if (ReadIndex == 0)
        Device.Kernels.clear();
      acquire(Next);
      Running.emplace(Device, Next.Kernel, &Header, ReadIndex);
    }
    if (!Running->advance())
      return;
    uint64_t Start = Running->startTime(), End = Running->endTime();
    Running.reset();
    retire(Next, Start, End);
  }

  bool tryControlPacket(const Packet &Next, uint8_t Type) {
    if (Type == HSA_PACKET_TYPE_BARRIER_AND ||
        Type == HSA_PACKET_TYPE_BARRIER_OR)
      return isOpen(Next.Barrier, Type == HSA_PACKET_TYPE_BARRIER_AND);
    uint8_t Format = Next.Vendor.header.AmdFormat;
    bool IsVendor = Type == HSA_PACKET_TYPE_VENDOR_SPECIFIC;
    if (IsVendor && Format == HSA_AMD_PACKET_TYPE_BARRIER_VALUE)
      return isOpen(Next.Vendor);
    if (!IsVendor || Format != InvalidateCaches)
      stop("unsupported AQL packet of type " + llvm::Twine(unsigned(Type)));
    Device.Kernels.clear();
    Device.Scalars.invalidate();
    return true;
  }

  void retire(Packet &Done, uint64_t Start, uint64_t End) {
    hsa_signal_t Completion = Done.Kernel.completion_signal;
    std::atomic_ref(Done.Kernel.header) = HSA_PACKET_TYPE_INVALID;
    ++ReadIndex;
    if (!Completion.handle)
      return;
    amd_signal_t &Signal = signalOf(Completion);
    if (Header.queue_properties & AMD_QUEUE_PROPERTIES_ENABLE_PROFILING) {
      Signal.start_ts = Start;
      Signal.end_ts = End;
    }
    // The host may destroy the signal as soon as its value drops.
    uint32_t Event = Signal.event_mailbox_ptr ? Signal.event_id : 0;
    --valueOf(Completion);
    Interrupts.set(Event);
  }

  const amd_queue_t &Header;
  Packet *Packets;
  uint64_t Capacity;
  std::atomic_ref<uint64_t> ReadIndex;
  Gpu &Device;
  Events &Interrupts;
  std::function<bool()> IsRung;
  std::optional<Dispatch> Running;
};

} // namespace

std::unique_ptr<Queue>
sim::makeAqlQueue(const kfd_ioctl_create_queue_args &Ring, Gpu &Device,
                  Events &Interrupts, std::function<bool()> IsRung) {
  return std::make_unique<AqlQueue>(Ring, Device, Interrupts,
                                    std::move(IsRung));
}
