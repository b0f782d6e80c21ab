// /dev/kfd: answers each ioctl of ROCm's thunk library.

#include "sim/Driver.h"
#include "sim/driver/Engine.h"
#include "sim/driver/Memory.h"
#include "sim/driver/Topology.h"
#include "sim/isa/Wave.h"
#include <cstring>
#include <deque>
#include <sys/ioctl.h>

using namespace sim;

namespace {

// Requests that older kernel headers lack. Linux 6.1 has only the first.
constexpr unsigned AvailableMemory = 0x23, ExportDmaBuf = 0x24,
                   RuntimeEnable = 0x25;
struct AvailableArguments {
  uint64_t Bytes;
  uint32_t GpuId, Padding;
};

constexpr unsigned DoorbellsPerGpu = 1024;

uint64_t hostTime() {
  timespec Now;
  clock_gettime(CLOCK_BOOTTIME, &Now);
  return Now.tv_sec * TicksPerSecond + Now.tv_nsec;
}

/// Converts to a reference to whichever argument structure is wanted.
struct AnyArguments {
  void *Address;
  template <typename T> operator T &() const {
    return *static_cast<T *>(Address);
  }
};

class Kfd final : public Driver {
public:
  Kfd() {
    for (unsigned Index = 0; Index < Settings.Gpus; ++Index)
      Gpus.push_back(
          {.Index = Index,
           .Settings = Settings,
           .Pages = Pages,
           .Outside = Outside,
           .CallHost = [this](uint8_t Id) { Interrupts.callHost(Id); },
           .Clock = hostTime(),
           .Model = Settings.Gpu->Timing
                        ? TimeModel::create(*Settings.Gpu, Settings.NoiseSeed)
                        : nullptr});
  }

  unsigned gpuCount() const override { return Settings.Gpus; }

  const char *marketingName() const override {
    return Settings.Gpu->MarketingName;
  }

  FILE *openTopology(const char *Path) override {
    auto File = Files.find(Path);
    if (File != Files.end())
      return fmemopen(File->second.data(), File->second.size(), "r");
    errno = ENOENT;
    return nullptr;
  }

  void setAccess(unsigned Gpu, uint64_t Address, uint64_t Size, bool Read,
                 bool Write) override {
    Pages.set(Gpu, Address, Size, Read, Write);
  }

  void willUnmap(uint64_t Address, uint64_t Size) override {
    Pages.revoke(Address, Size);
    for (std::atomic<uint64_t> &Page : Doorbells)
      if (Page - Address < Size)
        Page = 0;
  }

  void wake() override { Worker.wake(); }

  void setWaiting(bool Waits) override {
    Outside.WaitingThreads += Waits ? 1 : -1;
  }

  int control(unsigned Number, void *Address) override {
    AnyArguments Arguments{Address};
    // The argument of several requests starts with the one value that matters.
    const uint32_t &Id = Arguments;
    const uint64_t &Handle = Arguments;
    switch (Number) {
    case _IOC_NR(AMDKFD_IOC_GET_VERSION):
      return getVersion(Arguments);
    case _IOC_NR(AMDKFD_IOC_GET_PROCESS_APERTURES_NEW):
      return getApertures(Arguments);
    case _IOC_NR(AMDKFD_IOC_GET_CLOCK_COUNTERS):
      return getClocks(Arguments);
    case _IOC_NR(AMDKFD_IOC_SET_XNACK_MODE):
      return setXnack(Arguments);
    case _IOC_NR(AMDKFD_IOC_ALLOC_MEMORY_OF_GPU):
      return allocate(Arguments);
    case _IOC_NR(AMDKFD_IOC_FREE_MEMORY_OF_GPU):
      return Allocator.free(Handle);
    case _IOC_NR(AMDKFD_IOC_MAP_MEMORY_TO_GPU):
      return Allocator.setMapped(Arguments, true);
    case _IOC_NR(AMDKFD_IOC_UNMAP_MEMORY_FROM_GPU):
      return Allocator.setMapped(Arguments, false);
    case _IOC_NR(AMDKFD_IOC_SVM):
      return Allocator.sharedVirtualMemory(Arguments);
    case ExportDmaBuf:
      return Allocator.exportBuffer(Arguments);
    case AvailableMemory:
      return getAvailable(Arguments);
    case _IOC_NR(AMDKFD_IOC_CREATE_QUEUE):
      return createQueue(Arguments);
    case _IOC_NR(AMDKFD_IOC_DESTROY_QUEUE):
      Worker.remove(Id);
      return 0;
    case _IOC_NR(AMDKFD_IOC_CREATE_EVENT):
      return createEvent(Arguments);
    case _IOC_NR(AMDKFD_IOC_DESTROY_EVENT):
      return Interrupts.destroy(Id);
    case _IOC_NR(AMDKFD_IOC_SET_EVENT):
      wake();
      return Interrupts.set(Id);
    case _IOC_NR(AMDKFD_IOC_RESET_EVENT):
      return Interrupts.reset(Id);
    case _IOC_NR(AMDKFD_IOC_WAIT_EVENTS):
      wake();
      return Interrupts.wait(Arguments);
    case _IOC_NR(AMDKFD_IOC_ACQUIRE_VM):
    case _IOC_NR(AMDKFD_IOC_ALLOC_QUEUE_GWS):
    case _IOC_NR(AMDKFD_IOC_GET_TILE_CONFIG):
    case _IOC_NR(AMDKFD_IOC_SET_CU_MASK):
    case _IOC_NR(AMDKFD_IOC_SET_MEMORY_POLICY):
    case _IOC_NR(AMDKFD_IOC_SET_SCRATCH_BACKING_VA):
    case _IOC_NR(AMDKFD_IOC_SET_TRAP_HANDLER):
    case _IOC_NR(AMDKFD_IOC_UPDATE_QUEUE):
    case RuntimeEnable:
      return 0;
    default:
      return ENOTTY;
    }
  }

private:
  /// ROCr offers its virtual memory functions from 1.15 on.
  static int getVersion(kfd_ioctl_get_version_args &Arguments) {
    Arguments = {1, 15};
    return 0;
  }

  int getApertures(kfd_ioctl_get_process_apertures_new_args &Arguments) const {
    auto *List = reinterpret_cast<kfd_process_device_apertures *>(
        Arguments.kfd_process_device_apertures_ptr);
    unsigned Room = Arguments.num_of_nodes;
    for (unsigned Gpu = 0; Gpu < std::min(Room, Settings.Gpus); ++Gpu)
      List[Gpu] = {.lds_base = LdsAperture,
                   .lds_limit = LdsAperture + UINT32_MAX,
                   .scratch_base = ScratchAperture,
                   .scratch_limit = ScratchAperture + UINT32_MAX,
                   .gpuvm_base = 0x10000,
                   .gpuvm_limit = PageTable::AddressLimit - 1,
                   .gpu_id = gpuId(Gpu),
                   .pad = 0};
    Arguments.num_of_nodes = Settings.Gpus;
    return 0;
  }

  /// With equal counters, ROCr hands on a GPU's timestamps unchanged.
  static int getClocks(kfd_ioctl_get_clock_counters_args &Arguments) {
    Arguments.gpu_clock_counter = Arguments.cpu_clock_counter =
        Arguments.system_clock_counter = hostTime();
    Arguments.system_clock_freq = TicksPerSecond;
    return 0;
  }

  /// A negative mode is a query.
  int setXnack(kfd_ioctl_set_xnack_mode_args &Arguments) {
    if (Arguments.xnack_enabled >= 0)
      Pages.ReachesHostMemory = Arguments.xnack_enabled;
    Arguments.xnack_enabled = Pages.ReachesHostMemory;
    return 0;
  }

  int getAvailable(AvailableArguments &Arguments) {
    Arguments.Bytes = Allocator.available(gpuIndex(Arguments.GpuId));
    return 0;
  }

  int allocate(kfd_ioctl_alloc_memory_of_gpu_args &Arguments) {
    if (int Cause = Allocator.allocate(Arguments))
      return Cause;
    if (Arguments.flags & KFD_IOC_ALLOC_MEM_FLAGS_DOORBELL) {
      std::fill_n(reinterpret_cast<uint64_t *>(Arguments.va_addr),
                  DoorbellsPerGpu, NeverRung);
      Doorbells[gpuIndex(Arguments.gpu_id)] = Arguments.va_addr;
    }
    return 0;
  }

  int createEvent(kfd_ioctl_create_event_args &Arguments) {
    void *Page = Allocator.address(Arguments.event_page_offset);
    return Interrupts.create(Arguments, static_cast<uint64_t *>(Page));
  }

  int createQueue(kfd_ioctl_create_queue_args &Arguments) {
    unsigned Index = gpuIndex(Arguments.gpu_id);
    if (Index >= Gpus.size() ||
        Arguments.queue_type == KFD_IOC_QUEUE_TYPE_COMPUTE)
      return EINVAL;
    Arguments.queue_id = Worker.add([&](uint32_t Id) {
      uint64_t Bell = Id % DoorbellsPerGpu * sizeof(uint64_t);
      Arguments.doorbell_offset = DriverOffset | Bell;
      if (Arguments.queue_type != KFD_IOC_QUEUE_TYPE_COMPUTE_AQL)
        return makeSdmaQueue(Arguments, Gpus[Index], Interrupts);
      // The page of doorbells is allocated after a GPU's first queue.
      std::atomic<uint64_t> &Page = Doorbells[Index];
      if (Page)
        sharedWord<uint64_t>(Page + Bell) = NeverRung;
      return makeAqlQueue(Arguments, Gpus[Index], Interrupts, [&Page, Bell] {
        return Page && sharedWord<uint64_t>(Page + Bell) != NeverRung;
      });
    });
    return 0;
  }

  const Options Settings = Options::fromEnvironment();
  Topology Files = describeMachine(Settings);
  PageTable Pages;
  Memory Allocator{Pages};
  Surroundings Outside{.IsGpuMemory = [this](uint64_t Address) {
    return Allocator.isGpuMemory(Address);
  }};
  Events Interrupts;
  std::deque<Gpu> Gpus;
  std::atomic<uint64_t> Doorbells[MaxGpus] = {};
  Engine Worker{Outside.BusyTurns};
};

} // namespace

Driver *honeSimCreateDriver() { return new Kfd; }
