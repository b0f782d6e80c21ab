#include "runtime/hsa/Queue.h"
#include "llvm/ADT/StringSwitch.h"
#include <atomic>
#include <hsa/amd_hsa_queue.h>

using namespace llvm;

namespace hone::hsa {
namespace {

constexpr uint16_t packetHeader(hsa_packet_type_t Type,
                                hsa_fence_scope_t Acquire,
                                hsa_fence_scope_t Release) {
  return Type << HSA_PACKET_HEADER_TYPE | 1 << HSA_PACKET_HEADER_BARRIER |
         Acquire << HSA_PACKET_HEADER_SCACQUIRE_FENCE_SCOPE |
         Release << HSA_PACKET_HEADER_SCRELEASE_FENCE_SCOPE;
}

hsa_barrier_and_packet_t systemFence(hsa_signal_t Done) {
  hsa_barrier_and_packet_t Packet{};
  Packet.header = packetHeader(HSA_PACKET_TYPE_BARRIER_AND,
                               HSA_FENCE_SCOPE_SYSTEM, HSA_FENCE_SCOPE_SYSTEM);
  Packet.completion_signal = Done;
  return Packet;
}

void onQueueError(hsa_status_t Status, hsa_queue_t *, void *) {
  Device::reportFault(toString(check(Status, "the kernel")));
}

Error checkShape(const KernelMetadata &Kernel, const Geometry &Shape) {
  uint64_t Threads = 1;
  for (auto [Blocks, Size] : zip(Shape.Grid, Shape.Block)) {
    if (!Blocks || !Size)
      return failure("the grid is empty");
    if (!isUInt<32>(uint64_t(Blocks) * Size))
      return failure("the grid is too large");
    Threads = SaturatingMultiply<uint64_t>(Threads, Size);
  }
  if (Threads > Kernel.MaxBlockSize)
    return failure("the block has {0} threads, but the kernel allows {1}",
                   Threads, Kernel.MaxBlockSize);
  return Error::success();
}

} // namespace

Expected<Queue> Queue::create(Device &Gpu) {
  Queue Self(Gpu);
  uint32_t Size;
  HONE_HSA_TRY(hsa_agent_get_info, Gpu.agent(), HSA_AGENT_INFO_QUEUE_MIN_SIZE,
               &Size);
  // With no limits given, HSA provides scratch memory when a kernel needs it.
  HONE_HSA_TRY(hsa_queue_create, Gpu.agent(), Size, HSA_QUEUE_TYPE_MULTI,
               onQueueError, nullptr, UINT32_MAX, UINT32_MAX, Self.Ring.out());
  HONE_HSA_TRY(hsa_amd_profiling_set_profiler_enabled, Self.Ring.get(), 1);
  HONE_HSA_TRY(hsa_signal_create, 0, 0, nullptr, Self.Finished.out());
  HONE_HSA_TRY(hsa_signal_create, 0, 0, nullptr, Self.Flushed.out());
  uint64_t TicksPerSecond;
  HONE_HSA_TRY(hsa_system_get_info, HSA_SYSTEM_INFO_TIMESTAMP_FREQUENCY,
               &TicksPerSecond);
  Self.NanosecondsPerTick = 1e9 / TicksPerSecond;
  return Self;
}

Expected<uint64_t> Queue::hiddenValue(StringRef Kind, const Geometry &Shape) {
  Kind.consume_front("hidden_");
  if (Kind == "hostcall_buffer") {
    if (!Calls)
      HONE_TRY(HostCalls::create(*Gpu).moveInto(Calls));
    return Calls->address();
  }
  const auto &Extended = *reinterpret_cast<amd_queue_t *>(Ring.get());
  // Offsets and remainders are 0; so are the heap and what OpenCL alone uses.
  return StringSwitch<uint64_t>(Kind)
      .Case("block_count_x", Shape.Grid[0])
      .Case("block_count_y", Shape.Grid[1])
      .Case("block_count_z", Shape.Grid[2])
      .Case("group_size_x", Shape.Block[0])
      .Case("group_size_y", Shape.Block[1])
      .Case("group_size_z", Shape.Block[2])
      .Case("grid_dims", 3)
      .Case("dynamic_lds_size", Shape.DynamicLds)
      .Case("private_base", Extended.private_segment_aperture_base_hi)
      .Case("shared_base", Extended.group_segment_aperture_base_hi)
      .Case("queue_ptr", toAddress(Ring.get()))
      .Default(0);
}

Expected<Dispatch> Queue::prepare(const LoadedKernel &Kernel,
                                  const Geometry &Shape,
                                  ArrayRef<uint8_t> Arguments,
                                  uint32_t StackBytes) {
  const KernelMetadata &Metadata = Kernel.metadata();
  HONE_TRY(checkShape(Metadata, Shape));
  if (Arguments.size() > Metadata.SegmentSize)
    return failure("the kernel takes fewer arguments");
  // Wide loads and preloading may read past the last argument.
  constexpr uint64_t Padding = 128;
  std::vector<uint8_t> Segment(Metadata.SegmentSize + Padding);
  copy(Arguments, Segment.begin());
  for (const auto &[Kind, Slot] : Metadata.Hidden) {
    uint64_t Value;
    HONE_TRY(hiddenValue(Kind, Shape).moveInto(Value));
    if (Slot.Offset >= Metadata.SegmentSize)
      return failure("the argument '{0}' lies outside its segment", Kind);
    std::memcpy(&Segment[Slot.Offset], &Value, std::min(Slot.Size, 8U));
  }

  // HIP keeps arguments in device memory on current GPUs. Reading them over
  // PCIe would add to each time, and most to the original's.
  Dispatch Launch;
  HONE_TRY(Gpu->allocate(MemoryKind::Device, Segment.size())
               .moveInto(Launch.Arguments));
  HONE_TRY(Gpu->write(toAddress(Launch.Arguments.get()), Segment));

  hsa_kernel_dispatch_packet_t &Packet = Launch.Packet;
  Packet.header = packetHeader(HSA_PACKET_TYPE_KERNEL_DISPATCH,
                               HSA_FENCE_SCOPE_AGENT, HSA_FENCE_SCOPE_AGENT);
  Packet.setup = 3 << HSA_KERNEL_DISPATCH_PACKET_SETUP_DIMENSIONS;
  Packet.workgroup_size_x = Shape.Block[0];
  Packet.workgroup_size_y = Shape.Block[1];
  Packet.workgroup_size_z = Shape.Block[2];
  Packet.grid_size_x = Shape.Grid[0] * Shape.Block[0];
  Packet.grid_size_y = Shape.Grid[1] * Shape.Block[1];
  Packet.grid_size_z = Shape.Grid[2] * Shape.Block[2];
  Packet.private_segment_size = std::max(
      Metadata.Used.ScratchBytes, Metadata.UsesDynamicStack ? StackBytes : 0);
  Packet.group_segment_size = Metadata.Used.LdsBytes + Shape.DynamicLds;
  Packet.kernel_object = Kernel.descriptor();
  Packet.kernarg_address = Launch.Arguments.get();
  Packet.completion_signal = Finished.get();
  return Launch;
}

// run() waits for its three packets, so the ring always has room.
template <typename Packet> void Queue::submit(const Packet &Contents) {
  using Words = std::array<uint32_t, 16>;
  hsa_queue_t *Target = Ring.get();
  uint64_t Index = hsa_queue_add_write_index_scacq_screl(Target, 1);
  Words &Slot =
      static_cast<Words *>(Target->base_address)[Index % Target->size];
  auto Source = std::bit_cast<Words>(Contents);
  // The header hands the packet to the GPU, so it comes last.
  copy(drop_begin(Source), Slot.begin() + 1);
  std::atomic_ref(Slot[0]).store(Source[0], std::memory_order_release);
  hsa_signal_store_screlease(Target->doorbell_signal, Index);
}

Expected<double> Queue::run(const Dispatch &Launch) {
  hsa_signal_store_relaxed(Finished.get(), 1);
  hsa_signal_store_relaxed(Flushed.get(), 1);
  // Between two kernels HIP fences the agent only. The costlier system fences
  // get packets of their own, outside the timestamps.
  submit(systemFence({}));
  submit(Launch.Packet);
  submit(systemFence(Flushed.get()));
  HONE_TRY(Device::wait(Flushed.get()));
  HONE_TRY(Device::wait(Finished.get()));
  hsa_amd_profiling_dispatch_time_t Time;
  HONE_HSA_TRY(hsa_amd_profiling_get_dispatch_time, Gpu->agent(),
               Finished.get(), &Time);
  // A ratio of times needs them to be positive, even below the clock's step.
  return std::max<int64_t>(Time.end - Time.start, 1) * NanosecondsPerTick;
}

Error Queue::evictCaches() {
  uint64_t Size = std::max<uint64_t>(2 * Gpu->cacheBytes(), 1 << 20);
  if (!Ballast.get())
    HONE_TRY(Gpu->allocate(MemoryKind::Device, Size).moveInto(Ballast));
  return Gpu->clear(toAddress(Ballast.get()), Size);
}

} // namespace hone::hsa
