#include "runtime/hsa/HostCalls.h"

using namespace llvm;

namespace hone::hsa {
namespace {

// The layouts are those of hostcall_impl.cl in ROCm's device libraries.
struct CallHeader {
  uint64_t Next, ActiveLanes;
  uint32_t Service;
  std::atomic<uint32_t> IsWaiting;
};
using CallPayload = uint64_t[64][8];
constexpr uint32_t PrintService = 2;

/// Packets form two stacks. A link holds an index under IndexMask and a tag
/// above it; 0 ends a stack.
struct CallBuffer {
  CallHeader *Headers;
  CallPayload *Payloads;
  hsa_signal_t Doorbell;
  uint64_t Free;
  std::atomic<uint64_t> Posted;
  uint64_t IndexMask;
};

} // namespace

Expected<std::unique_ptr<HostCalls>> HostCalls::create(const Device &Gpu) {
  // A wave never checks for a free packet, so every resident one needs its own.
  uint32_t Units, WavesPerCu;
  HONE_HSA_TRY(hsa_agent_get_info, Gpu.agent(),
               hsa_agent_info_t(HSA_AMD_AGENT_INFO_COMPUTE_UNIT_COUNT), &Units);
  HONE_HSA_TRY(hsa_agent_get_info, Gpu.agent(),
               hsa_agent_info_t(HSA_AMD_AGENT_INFO_MAX_WAVES_PER_CU),
               &WavesPerCu);
  uint64_t Count = PowerOf2Ceil(WavesPerCu * Units);
  uint64_t Size =
      sizeof(CallBuffer) + Count * (sizeof(CallHeader) + sizeof(CallPayload));
  std::unique_ptr<HostCalls> Self(new HostCalls);
  HONE_TRY(Gpu.allocate(MemoryKind::Host, Size).moveInto(Self->Memory));
  HONE_HSA_TRY(hsa_signal_create, 0, 0, nullptr, Self->Doorbell.out());

  auto *Buffer = static_cast<CallBuffer *>(Self->Memory.get());
  auto *Headers = reinterpret_cast<CallHeader *>(Buffer + 1);
  auto *Payloads = reinterpret_cast<CallPayload *>(Headers + Count);
  uint64_t Top = 0;
  for (uint64_t I = 0; I < Count; ++I)
    new (&Headers[I]) CallHeader{std::exchange(Top, Count + I), 0, 0, 0};
  new (Buffer)
      CallBuffer{Headers, Payloads, Self->Doorbell.get(), Top, 0, Count - 1};
  Self->Listener = std::thread(&HostCalls::listen, Self.get());
  return Self;
}

HostCalls::~HostCalls() {
  if (!Listener.joinable())
    return;
  IsStopping = true;
  hsa_signal_add_screlease(Doorbell.get(), 1);
  Listener.join();
}

// A wave adds 1 to the doorbell after it has posted.
void HostCalls::listen() {
  for (hsa_signal_value_t Seen = 0; !IsStopping; answer())
    Seen = hsa_signal_wait_scacquire(Doorbell.get(), HSA_SIGNAL_CONDITION_NE,
                                     Seen, UINT64_MAX, HSA_WAIT_STATE_BLOCKED);
}

void HostCalls::answer() {
  auto &Buffer = *static_cast<CallBuffer *>(Memory.get());
  for (uint64_t Link = Buffer.Posted.exchange(0); Link;) {
    CallHeader &Header = Buffer.Headers[Link & Buffer.IndexMask];
    if (Header.Service != PrintService)
      return Device::reportFault(
          "the kernel needs a service of HIP's other than printf");
    Link = Header.Next;
    Header.IsWaiting = 0;
  }
}

} // namespace hone::hsa
