#include "runtime/hsa/Device.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Process.h"
#include <mutex>

using namespace llvm;

namespace hone::hsa {
namespace {

std::mutex FaultLock;
std::string Fault;

/// A callback for HSA's iterations that fills a vector.
template <typename T> hsa_status_t collect(T Item, void *Items) {
  static_cast<std::vector<T> *>(Items)->push_back(Item);
  return HSA_STATUS_SUCCESS;
}

/// Without a handler, HSA aborts the process and writes a GPU core dump.
hsa_status_t onSystemEvent(const hsa_amd_event_t *Event, void *) {
  if (Event->event_type == HSA_AMD_GPU_MEMORY_FAULT_EVENT)
    Device::reportFault(formatv("memory fault at address {0:x}",
                                Event->memory_fault.virtual_address));
  else
    Device::reportFault("the GPU reported a hardware exception");
  return HSA_STATUS_SUCCESS;
}

template <typename T>
Error query(hsa_agent_t Agent, auto Attribute, T &Result) {
  return check(hsa_agent_get_info(
                   Agent, static_cast<hsa_agent_info_t>(Attribute), &Result),
               "hsa_agent_get_info");
}

std::optional<MemoryKind> kindOfPool(uint32_t Flags, bool IsOnGpu) {
  // The kernarg pool is fine-grained too, but uncached.
  if (Flags & HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_KERNARG_INIT)
    return std::nullopt;
  if (Flags & HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_EXTENDED_SCOPE_FINE_GRAINED)
    return IsOnGpu ? std::optional(MemoryKind::DeviceUncached) : std::nullopt;
  if (Flags & HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_FINE_GRAINED)
    return IsOnGpu ? MemoryKind::DeviceFine : MemoryKind::Host;
  return IsOnGpu ? MemoryKind::Device : MemoryKind::HostCoarse;
}

/// The variable that HIP takes its list of GPUs from.
const char *visibilityVariable() {
  return getenv("HIP_VISIBLE_DEVICES") ? "HIP_VISIBLE_DEVICES"
                                       : "CUDA_VISIBLE_DEVICES";
}

/// The GPUs that a HIP program would number from 0. HIP reads a list of indices
/// or UUIDs up to the first entry that names none.
Expected<std::vector<hsa_agent_t>> visibleAmong(ArrayRef<hsa_agent_t> Gpus) {
  auto List = sys::Process::GetEnv(visibilityVariable());
  if (!List)
    return Gpus.vec();
  std::vector<std::array<char, 32>> Uuids(Gpus.size());
  for (auto [Agent, Uuid] : zip(Gpus, Uuids))
    HONE_TRY(query(Agent, HSA_AMD_AGENT_INFO_UUID, Uuid));
  SmallSetVector<size_t, 8> Indices;
  for (StringRef Entry : split(*List, ',')) {
    auto All = seq(Gpus.size());
    auto Found = find_if(All, [&](size_t I) {
      return Entry.starts_with("GPU-")
                 ? StringRef(Uuids[I].data()).starts_with(Entry)
                 : Entry == utostr(I);
    });
    if (Found == All.end())
      break;
    Indices.insert(*Found);
  }
  std::vector<hsa_agent_t> Visible;
  for (size_t Index : Indices)
    Visible.push_back(Gpus[Index]);
  return Visible;
}

/// Whether HIP counts two compute units of this target as one.
bool pairsComputeUnits(StringRef Target) {
  auto Mode = sys::Process::GetEnv("GPU_ENABLE_WGP_MODE").value_or("1");
  return Target.starts_with("gfx1") &&
         (Mode == "true" || std::strtol(Mode.c_str(), nullptr, 10));
}

} // namespace

Expected<std::unique_ptr<Device>> Device::open(unsigned Index) {
  HONE_TRY(inContext("found no AMD GPU", check(hsa_init(), "hsa_init")));
  std::unique_ptr<Device> Self(new Device);
  HONE_HSA_TRY(hsa_amd_register_system_event_handler, onSystemEvent, nullptr);
  HONE_TRY(Self->findAgents(Index));
  HONE_TRY(Self->findPools(Self->Gpu));
  HONE_TRY(Self->findPools(Self->Cpu));
  HONE_TRY(Self->describe());
  HONE_TRY(
      Self->allocate(MemoryKind::Host, StagingBytes).moveInto(Self->Staging));
  HONE_HSA_TRY(hsa_signal_create, 0, 0, nullptr, Self->Copied.out());
  return Self;
}

Error Device::findAgents(unsigned Index) {
  std::vector<hsa_agent_t> Agents, Gpus;
  HONE_HSA_TRY(hsa_iterate_agents, collect<hsa_agent_t>, &Agents);
  for (hsa_agent_t Agent : Agents) {
    hsa_device_type_t Type;
    HONE_TRY(query(Agent, HSA_AGENT_INFO_DEVICE, Type));
    if (Type == HSA_DEVICE_TYPE_GPU)
      Gpus.push_back(Agent);
  }
  std::vector<hsa_agent_t> Visible;
  HONE_TRY(visibleAmong(Gpus).moveInto(Visible));
  if (Index >= Gpus.size())
    return failure(
        "there is no GPU {0}; HSA finds {1}, which --gpu numbers from 0", Index,
        Gpus.size());
  if (Index >= Visible.size())
    return failure("there is no GPU {0}; HSA finds {1}, but {2} hides some",
                   Index, Gpus.size(), visibilityVariable());
  Gpu = Visible[Index];
  return query(Gpu, HSA_AMD_AGENT_INFO_NEAREST_CPU, Cpu);
}

Error Device::findPools(hsa_agent_t Owner) {
  std::vector<hsa_amd_memory_pool_t> All;
  HONE_HSA_TRY(hsa_amd_agent_iterate_memory_pools, Owner,
               collect<hsa_amd_memory_pool_t>, &All);
  for (hsa_amd_memory_pool_t Pool : All) {
    hsa_amd_segment_t Segment;
    HONE_HSA_TRY(hsa_amd_memory_pool_get_info, Pool,
                 HSA_AMD_MEMORY_POOL_INFO_SEGMENT, &Segment);
    if (Segment != HSA_AMD_SEGMENT_GLOBAL)
      continue;
    uint32_t Flags;
    HONE_HSA_TRY(hsa_amd_memory_pool_get_info, Pool,
                 HSA_AMD_MEMORY_POOL_INFO_GLOBAL_FLAGS, &Flags);
    if (auto Kind = kindOfPool(Flags, Owner.handle == Gpu.handle))
      Pools.try_emplace(*Kind, Pool);
  }
  return Error::success();
}

Error Device::describe() {
  std::array<char, 64> Product{};
  HONE_TRY(query(Gpu, HSA_AMD_AGENT_INFO_PRODUCT_NAME, Product));
  Info.Name = json::fixUTF8(Product.data());

  // The first ISA is the GPU's own; generic ones may follow.
  std::vector<hsa_isa_t> Isas;
  HONE_HSA_TRY(hsa_agent_iterate_isas, Gpu, collect<hsa_isa_t>, &Isas);
  uint32_t Length;
  HONE_HSA_TRY(hsa_isa_get_info_alt, Isas.front(), HSA_ISA_INFO_NAME_LENGTH,
               &Length);
  std::vector<char> Name(Length + 1);
  HONE_HSA_TRY(hsa_isa_get_info_alt, Isas.front(), HSA_ISA_INFO_NAME,
               Name.data());
  Info.Target = StringRef(Name.data()).split("--").second;

  HONE_TRY(query(Gpu, HSA_AMD_AGENT_INFO_COOPERATIVE_COMPUTE_UNIT_COUNT,
                 Info.ComputeUnits));
  if (pairsComputeUnits(Info.Target))
    Info.ComputeUnits /= 2;

  std::array<uint32_t, 4> Levels{};
  HONE_TRY(query(Gpu, HSA_AGENT_INFO_CACHE_SIZE, Levels));
  CacheBytes = *max_element(Levels);
  return Error::success();
}

Expected<hsa_amd_memory_pool_t> Device::pool(MemoryKind Kind) const {
  auto Found = Pools.find(Kind);
  // HIP makes the same substitutions.
  if (Found == Pools.end() && Kind == MemoryKind::DeviceUncached)
    return pool(MemoryKind::DeviceFine);
  if (Found == Pools.end() && Kind == MemoryKind::DeviceFine)
    return pool(MemoryKind::Device);
  if (Found == Pools.end())
    return failure("this GPU has no {0} memory", nameOf(Kind));
  return Found->second;
}

Expected<PoolMemory> Device::allocate(MemoryKind Kind, uint64_t Size) const {
  hsa_amd_memory_pool_t Pool;
  HONE_TRY(pool(Kind).moveInto(Pool));
  PoolMemory Memory;
  HONE_HSA_TRY(hsa_amd_memory_pool_allocate, Pool, Size, 0, Memory.out());
  HONE_HSA_TRY(hsa_amd_agents_allow_access, 1, &Gpu, nullptr, Memory.get());
  return Memory;
}

// hsa_memory_copy would take memory from hsa_amd_vmem_map for the host's, so
// all copies name their agents.
Error Device::copy(void *To, hsa_agent_t ToAgent, const void *From,
                   hsa_agent_t FromAgent, uint64_t Size) {
  hsa_signal_store_screlease(Copied.get(), 1);
  HONE_HSA_TRY(hsa_amd_memory_async_copy, To, ToAgent, From, FromAgent, Size, 0,
               nullptr, Copied.get());
  return wait(Copied.get());
}

Error Device::writePinned(uint64_t Address, const void *Source, uint64_t Size) {
  return copy(toPointer(Address), Gpu, Source, Cpu, Size);
}

Error Device::write(uint64_t Address, ArrayRef<uint8_t> Bytes) {
  for (uint64_t At = 0; At < Bytes.size(); At += StagingBytes) {
    uint64_t Size = std::min(StagingBytes, Bytes.size() - At);
    std::memcpy(Staging.get(), &Bytes[At], Size);
    HONE_TRY(writePinned(Address + At, Staging.get(), Size));
  }
  return Error::success();
}

Error Device::read(uint64_t Address, MutableArrayRef<uint8_t> Bytes) {
  for (uint64_t At = 0; At < Bytes.size(); At += StagingBytes) {
    uint64_t Size = std::min(StagingBytes, Bytes.size() - At);
    HONE_TRY(copy(Staging.get(), Cpu, toPointer(Address + At), Gpu, Size));
    std::memcpy(&Bytes[At], Staging.get(), Size);
  }
  return Error::success();
}

Error Device::clear(uint64_t Address, uint64_t Size) const {
  HONE_HSA_TRY(hsa_amd_memory_fill, toPointer(Address), 0,
               Size / sizeof(uint32_t));
  return Error::success();
}

Error Device::wait(hsa_signal_t Done) {
  uint64_t TicksPerSecond;
  HONE_HSA_TRY(hsa_system_get_info, HSA_SYSTEM_INFO_TIMESTAMP_FREQUENCY,
               &TicksPerSecond);
  hsa_signal_value_t Value;
  do {
    Value =
        hsa_signal_wait_scacquire(Done, HSA_SIGNAL_CONDITION_LT, 1,
                                  TicksPerSecond / 20, HSA_WAIT_STATE_BLOCKED);
    std::lock_guard Guard(FaultLock);
    if (!Fault.empty())
      return createStringError(Fault);
  } while (Value > 0);
  return Value < 0 ? failure("the GPU could not finish a command")
                   : Error::success();
}

void Device::reportFault(std::string Message) {
  std::lock_guard Guard(FaultLock);
  if (Fault.empty())
    Fault = std::move(Message);
}

} // namespace hone::hsa
