#include "sim/driver/Memory.h"
#include "sim/Driver.h"
#include "sim/driver/Topology.h"
#include <fcntl.h>
#include <span>
#include <sys/mman.h>
#include <unistd.h>

using namespace sim;

int Memory::allocate(kfd_ioctl_alloc_memory_of_gpu_args &Arguments) {
  Allocation New{Arguments.va_addr, Arguments.size, Arguments.flags,
                 gpuIndex(Arguments.gpu_id)};
  bool OnGpu = New.Flags & KFD_IOC_ALLOC_MEM_FLAGS_VRAM;
  std::lock_guard Lock(Mutex);
  if (New.Gpu >= MaxGpus)
    return EINVAL;
  if (OnGpu && New.Size > GpuMemoryBytes - Used[New.Gpu])
    return ENOMEM;

  if (!New.Address) {
    New.Descriptor = memfd_create("gpu-buffer", MFD_CLOEXEC);
    if (New.Descriptor < 0)
      return errno;
    if (ftruncate(New.Descriptor, New.Size)) {
      close(New.Descriptor);
      return ENOMEM;
    }
  } else if (New.Flags & KFD_IOC_ALLOC_MEM_FLAGS_USERPTR) {
    if (Arguments.mmap_offset != New.Address)
      return ENOTSUP; // A second address for host memory.
  } else if (mmap(reinterpret_cast<void *>(New.Address), New.Size,
                  PROT_READ | PROT_WRITE,
                  MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED | MAP_NORESERVE, -1,
                  0) == MAP_FAILED) {
    return errno;
  }
  // Host memory that was registered here, and since freed, leaves its rights.
  if (New.Address)
    Pages.revoke(New.Address, New.Size);
  Used[New.Gpu] += OnGpu ? New.Size : 0;
  Arguments.mmap_offset = DriverOffset;
  Arguments.handle = ++LastHandle;
  Allocations.emplace(LastHandle, New);
  return 0;
}

int Memory::free(uint64_t Handle) {
  std::lock_guard Lock(Mutex);
  auto Node = Allocations.extract(Handle);
  if (!Node)
    return EINVAL;
  const Allocation &Old = Node.mapped();
  if (Old.Flags & KFD_IOC_ALLOC_MEM_FLAGS_VRAM)
    Used[Old.Gpu] -= Old.Size;
  if (Old.Address)
    Pages.revoke(Old.Address, Old.Size);
  else
    close(Old.Descriptor);
  return 0;
}

int Memory::setMapped(kfd_ioctl_map_memory_to_gpu_args &Arguments,
                      bool Mapped) {
  std::lock_guard Lock(Mutex);
  auto Found = Allocations.find(Arguments.handle);
  if (Found == Allocations.end())
    return EINVAL;
  const Allocation &A = Found->second;
  bool Writable = A.Flags & KFD_IOC_ALLOC_MEM_FLAGS_WRITABLE;
  std::span Ids(reinterpret_cast<uint32_t *>(Arguments.device_ids_array_ptr),
                A.Address ? Arguments.n_devices : 0);
  for (uint32_t Id : Ids)
    Pages.set(gpuIndex(Id), A.Address, A.Size, Mapped, Mapped && Writable);
  Arguments.n_success = Arguments.n_devices;
  return 0;
}

int Memory::exportBuffer(ExportArguments &Arguments) {
  std::lock_guard Lock(Mutex);
  auto Found = Allocations.find(Arguments.Handle);
  if (Found == Allocations.end() || Found->second.Address)
    return ENOTSUP;
  int Copy = fcntl(Found->second.Descriptor, F_DUPFD_CLOEXEC, 0);
  Arguments.Descriptor = Copy;
  return Copy < 0 ? errno : 0;
}

static bool isAccessAttribute(uint32_t Type) {
  return Type == KFD_IOCTL_SVM_ATTR_ACCESS ||
         Type == KFD_IOCTL_SVM_ATTR_ACCESS_IN_PLACE ||
         Type == KFD_IOCTL_SVM_ATTR_NO_ACCESS;
}

/// Memory never moves, so advice about it is forgotten.
static uint32_t defaultAttribute(uint32_t Type) {
  switch (Type) {
  case KFD_IOCTL_SVM_ATTR_PREFERRED_LOC:
  case KFD_IOCTL_SVM_ATTR_PREFETCH_LOC:
    return KFD_IOCTL_SVM_LOCATION_UNDEFINED;
  case KFD_IOCTL_SVM_ATTR_SET_FLAGS:
    return KFD_IOCTL_SVM_FLAG_HOST_ACCESS | KFD_IOCTL_SVM_FLAG_COHERENT;
  default:
    return 0;
  }
}

int Memory::sharedVirtualMemory(kfd_ioctl_svm_args &Arguments) {
  std::lock_guard Lock(Mutex);
  bool Sets = Arguments.op == KFD_IOCTL_SVM_OP_SET_ATTR;
  for (auto &[Type, Value] : std::span(&Arguments.attrs[0], Arguments.nattr)) {
    bool Grants = Type != KFD_IOCTL_SVM_ATTR_NO_ACCESS;
    if (!isAccessAttribute(Type))
      Value = Sets ? Value : defaultAttribute(Type);
    else if (Sets)
      Pages.set(gpuIndex(Value), Arguments.start_addr, Arguments.size, Grants,
                Grants);
    else if (Pages.allows(gpuIndex(Value), Arguments.start_addr, 1, false))
      Type = KFD_IOCTL_SVM_ATTR_ACCESS;
    else
      Type = KFD_IOCTL_SVM_ATTR_NO_ACCESS;
  }
  return 0;
}

void *Memory::address(uint64_t Handle) {
  std::lock_guard Lock(Mutex);
  auto Found = Allocations.find(Handle);
  return Found == Allocations.end()
             ? nullptr
             : reinterpret_cast<void *>(Found->second.Address);
}

bool Memory::isGpuMemory(uint64_t Address) {
  std::lock_guard Lock(Mutex);
  return std::ranges::any_of(Allocations, [&](const auto &Entry) {
    const Allocation &A = Entry.second;
    return A.Flags & KFD_IOC_ALLOC_MEM_FLAGS_VRAM &&
           Address - A.Address < A.Size;
  });
}

uint64_t Memory::available(unsigned Gpu) {
  std::lock_guard Lock(Mutex);
  return GpuMemoryBytes - Used[Gpu % MaxGpus];
}
