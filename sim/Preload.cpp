// The functions of libc and libdrm through which ROCm reaches the kernel
// driver. Every process of the command loads this, so it is small, and leaves
// the simulator proper unloaded until a process looks for a GPU.

#include "sim/Driver.h"
#include <atomic>
#include <cerrno>
#include <cstdarg>
#include <cstdlib>
#include <cstring>
#include <dirent.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <hsa/hsa.h>
#include <libdrm/amdgpu.h>
#include <libdrm/amdgpu_drm.h>
#include <mutex>
#include <pthread.h>
#include <string>
#include <string_view>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#define INTERPOSE extern "C" [[gnu::visibility("default")]]
#define NEXT(Name)                                                             \
  [] {                                                                         \
    static void *Next = dlsym(RTLD_NEXT, #Name);                               \
    return reinterpret_cast<decltype(&(Name))>(Next);                          \
  }()

using namespace sim;

struct amdgpu_device {
  unsigned Gpu;
};

struct amdgpu_bo {
  unsigned Gpu;
  int Descriptor;
};

namespace {

constexpr std::string_view TopologyFolder =
    "/sys/devices/virtual/kfd/kfd/topology/";
constexpr std::string_view RenderPrefix = "/dev/dri/renderD";

std::atomic<Driver *> Current;
std::atomic<int> KfdDescriptor = -1;

/// The listing of the topology's nodes that this thread is reading.
thread_local DIR *NodeListing;
thread_local unsigned NodesListed;

Driver *loadDriver() {
  Dl_info Self;
  dladdr(&Current, &Self);
  std::string Path = Self.dli_fname;
  Path.replace(Path.rfind('/') + 1, std::string::npos, "libhone-sim-gpu.so");
  void *Library = dlopen(Path.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (!Library) {
    fprintf(stderr, "hone-sim: %s\n", dlerror());
    abort();
  }
  // A forked child has no GPU thread, and starts afresh, as with the real one.
  pthread_atfork(nullptr, nullptr, [] { Current = nullptr; });
  return reinterpret_cast<decltype(&honeSimCreateDriver)>(
      dlsym(Library, "honeSimCreateDriver"))();
}

Driver &driver() {
  static std::mutex Loading;
  if (!Current) {
    std::lock_guard Lock(Loading);
    if (!Current)
      Current = loadDriver();
  }
  return *Current;
}

int failWith(int Cause) {
  errno = Cause;
  return -1;
}

/// A render node is an empty file whose position is the GPU's index.
int openRenderNode(unsigned Minor) {
  unsigned Gpu = Minor - FirstRenderMinor;
  if (Gpu >= driver().gpuCount())
    return failWith(ENOENT);
  int Descriptor = memfd_create("render", MFD_CLOEXEC);
  lseek(Descriptor, Gpu, SEEK_SET);
  return Descriptor;
}

/// What follows \p Prefix in \p Path, or null.
const char *after(std::string_view Prefix, const char *Path) {
  bool Matches = Path && std::string_view(Path).starts_with(Prefix);
  return Matches ? Path + Prefix.size() : nullptr;
}

bool isPath(std::string_view Expected, const char *Path) {
  return Path && Expected == Path;
}

void *mapFile(void *Address, size_t Size, int Protection, int Flags,
              int Descriptor, off_t Offset) {
  // Allocators call mmap, and dlsym may allocate.
  return reinterpret_cast<void *>(
      syscall(SYS_mmap, Address, Size, Protection, Flags, Descriptor, Offset));
}

void *mapBuffer(void *Address, size_t Size, int Descriptor, off_t Offset) {
  return mapFile(Address, Size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED,
                 Descriptor, Offset);
}

} // namespace

INTERPOSE int open(const char *Path, int Flags, ...) {
  if (isPath("/dev/kfd", Path)) {
    driver();
    return KfdDescriptor = memfd_create("kfd", MFD_CLOEXEC);
  }
  if (const char *Minor = after(RenderPrefix, Path))
    return openRenderNode(atoi(Minor));
  va_list Rest;
  va_start(Rest, Flags);
  bool Creates = (Flags & O_CREAT) || (Flags & O_TMPFILE) == O_TMPFILE;
  mode_t Mode = Creates ? va_arg(Rest, mode_t) : 0;
  va_end(Rest);
  return NEXT(open)(Path, Flags, Mode);
}

INTERPOSE int ioctl(int Descriptor, unsigned long Request, ...) noexcept {
  va_list Rest;
  va_start(Rest, Request);
  void *Arguments = va_arg(Rest, void *);
  va_end(Rest);
  if (Descriptor < 0 || Descriptor != KfdDescriptor ||
      _IOC_TYPE(Request) != 'K')
    return NEXT(ioctl)(Descriptor, Request, Arguments);
  int Cause = driver().control(_IOC_NR(Request), Arguments);
  return Cause ? failWith(Cause) : 0;
}

INTERPOSE void *mmap(void *Address, size_t Size, int Protection, int Flags,
                     int Descriptor, off_t Offset) noexcept {
  if (!isDriverOffset(Offset))
    return mapFile(Address, Size, Protection, Flags, Descriptor, Offset);
  if (Offset & BufferOffset)
    return mapBuffer(Address, Size, int(Offset >> 12), 0);
  return Address; // Mapped when it was allocated.
}

INTERPOSE int munmap(void *Address, size_t Size) noexcept {
  if (Driver *Loaded = Current)
    Loaded->willUnmap(reinterpret_cast<uint64_t>(Address), Size);
  return syscall(SYS_munmap, Address, Size);
}

INTERPOSE FILE *fopen(const char *Path, const char *Mode) {
  if (const char *Relative = after(TopologyFolder, Path))
    return driver().openTopology(Relative);
  return NEXT(fopen)(Path, Mode);
}

INTERPOSE DIR *opendir(const char *Path) {
  if (!isPath("nodes", after(TopologyFolder, Path)))
    return NEXT(opendir)(Path);
  NodesListed = 0;
  return NodeListing = NEXT(opendir)("/");
}

INTERPOSE dirent *readdir(DIR *Listing) {
  if (Listing != NodeListing)
    return NEXT(readdir)(Listing);
  if (NodesListed > driver().gpuCount()) {
    NodeListing = nullptr;
    return nullptr;
  }
  static thread_local dirent Entry;
  Entry.d_type = DT_DIR;
  snprintf(Entry.d_name, sizeof(Entry.d_name), "%u", NodesListed++);
  return &Entry;
}

// The names that a library built with large-file support calls.
INTERPOSE [[gnu::alias("open")]] int open64(const char *, int, ...);
INTERPOSE [[gnu::alias("fopen")]] FILE *fopen64(const char *, const char *);
INTERPOSE [[gnu::alias("mmap")]] void *mmap64(void *, size_t, int, int, int,
                                              off_t) noexcept;
INTERPOSE dirent64 *readdir64(DIR *Listing) {
  return reinterpret_cast<dirent64 *>(readdir(Listing));
}

/// HIP spins while it waits, which here would take a core from the GPU. The
/// wait state is only a hint, so ask for the one that sleeps.
INTERPOSE hsa_signal_value_t hsa_signal_wait_scacquire(
    hsa_signal_t Signal, hsa_signal_condition_t Condition,
    hsa_signal_value_t Value, uint64_t Timeout, hsa_wait_state_t) {
  static auto *Wait = reinterpret_cast<decltype(&hsa_signal_wait_scacquire)>(
      dlsym(dlopen("libhsa-runtime64.so.1", RTLD_LAZY | RTLD_NOLOAD),
            "hsa_signal_wait_scacquire"));
  driver().wake();
  // A completion signal counts down. The thread that serves printf, which waits
  // all the time, asks for any change instead.
  bool AwaitsCompletion = Condition == HSA_SIGNAL_CONDITION_LT;
  if (AwaitsCompletion)
    driver().setWaiting(true);
  Value = Wait(Signal, Condition, Value, Timeout, HSA_WAIT_STATE_BLOCKED);
  if (AwaitsCompletion)
    driver().setWaiting(false);
  return Value;
}

INTERPOSE int drmOpenRender(int Minor) { return openRenderNode(Minor); }

INTERPOSE int drmClose(int Descriptor) { return close(Descriptor); }

INTERPOSE int drmCommandWriteRead(int, unsigned long Command, void *Data,
                                  unsigned long) {
  if (Command != DRM_AMDGPU_GEM_MMAP)
    return -EINVAL;
  auto &Map = *static_cast<drm_amdgpu_gem_mmap *>(Data);
  Map.out.addr_ptr =
      DriverOffset | BufferOffset | uint64_t(Map.in.handle) << 12;
  return 0;
}

INTERPOSE int amdgpu_device_initialize(int Descriptor, uint32_t *Major,
                                       uint32_t *Minor,
                                       amdgpu_device_handle *Device) {
  *Major = 3;
  *Minor = 57;
  *Device = new amdgpu_device{unsigned(lseek(Descriptor, 0, SEEK_CUR))};
  return 0;
}

INTERPOSE int amdgpu_device_deinitialize(amdgpu_device_handle Device) {
  delete Device;
  return 0;
}

INTERPOSE int amdgpu_device_get_fd(amdgpu_device_handle) {
  // Nothing that is done with this descriptor depends on the device.
  static int Descriptor = memfd_create("drm", MFD_CLOEXEC);
  return Descriptor;
}

INTERPOSE const char *amdgpu_get_marketing_name(amdgpu_device_handle) {
  return driver().marketingName();
}

INTERPOSE int amdgpu_query_gpu_info(amdgpu_device_handle,
                                    amdgpu_gpu_info *Info) {
  *Info = {};
  Info->family_id = AMDGPU_FAMILY_AI;
  Info->gpu_counter_freq = TicksPerSecond / 1000;
  return 0;
}

INTERPOSE int amdgpu_bo_import(amdgpu_device_handle Device,
                               amdgpu_bo_handle_type, uint32_t Shared,
                               amdgpu_bo_import_result *Result) {
  int Descriptor = fcntl(Shared, F_DUPFD_CLOEXEC, 0);
  if (Descriptor < 0)
    return -errno;
  Result->buf_handle = new amdgpu_bo{Device->Gpu, Descriptor};
  Result->alloc_size = lseek(Descriptor, 0, SEEK_END);
  return 0;
}

INTERPOSE int amdgpu_bo_export(amdgpu_bo_handle Buffer, amdgpu_bo_handle_type,
                               uint32_t *Handle) {
  *Handle = Buffer->Descriptor;
  return 0;
}

INTERPOSE int amdgpu_bo_free(amdgpu_bo_handle Buffer) {
  // ROCr frees a buffer that it failed to import, too.
  if (Buffer)
    close(Buffer->Descriptor);
  delete Buffer;
  return 0;
}

INTERPOSE int amdgpu_bo_va_op(amdgpu_bo_handle Buffer, uint64_t Offset,
                              uint64_t Size, uint64_t Address, uint64_t Flags,
                              uint32_t Operation) {
  bool Maps = Operation == AMDGPU_VA_OP_MAP;
  if (Maps && mapBuffer(reinterpret_cast<void *>(Address), Size,
                        Buffer->Descriptor, Offset) == MAP_FAILED)
    return -errno;
  driver().setAccess(Buffer->Gpu, Address, Size,
                     Maps && (Flags & AMDGPU_VM_PAGE_READABLE),
                     Maps && (Flags & AMDGPU_VM_PAGE_WRITEABLE));
  return 0;
}
