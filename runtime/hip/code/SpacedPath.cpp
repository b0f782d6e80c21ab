#include "runtime/hip/code/SpacedPath.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/xxhash.h"
#include <atomic>
#include <link.h>
#include <sys/mman.h>
#include <unistd.h>

using namespace llvm;

namespace hone {
namespace {

struct FilePlace {
  uintptr_t Address;
  const char *File = nullptr;
  uint32_t Flags = 0; ///< Of its ELF segment.
};

int findPlace(dl_phdr_info *Object, size_t, void *Data) {
  auto &Place = *static_cast<FilePlace *>(Data);
  for (const auto &Segment : ArrayRef(Object->dlpi_phdr, Object->dlpi_phnum))
    if (Segment.p_type == PT_LOAD &&
        Place.Address - Object->dlpi_addr - Segment.p_vaddr < Segment.p_memsz) {
      Place.File = *Object->dlpi_name ? Object->dlpi_name : "/proc/self/exe";
      Place.Flags = Segment.p_flags;
      return 1;
    }
  return 0;
}

bool leadsToSpacedPath(StringRef File) {
  // A library registers each of its source files, and may have thousands.
  static std::atomic<uint64_t> LastPlain;
  uint64_t Hash = xxh3_64bits(File);
  if (Hash == LastPlain)
    return false;
  SmallString<256> Path;
  if (!sys::fs::real_path(File, Path) && any_of(Path, isSpace))
    return true;
  LastPlain = Hash;
  return false;
}

} // namespace

void hideSpacedPath(const void *Image) {
  FilePlace Place{uintptr_t(Image)};
  if (!dl_iterate_phdr(findPlace, &Place) || Place.Flags & PF_W ||
      !leadsToSpacedPath(Place.File))
    return;
  size_t Size = getpagesize();
  auto *Page = reinterpret_cast<void *>(alignDown(Place.Address, Size));
  void *Copy = mmap(nullptr, Size, PROT_READ | PROT_WRITE,
                    MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (Copy == MAP_FAILED)
    return;
  // Not memcpy: in a sanitized program, that objects to the gaps between
  // variables.
  std::copy_n(static_cast<const volatile char *>(Page), Size,
              static_cast<char *>(Copy));
  // The move is atomic, so other threads may go on reading.
  if (mprotect(Copy, Size, PROT_READ | (Place.Flags & PF_X ? PROT_EXEC : 0)) ||
      mremap(Copy, Size, Size, MREMAP_MAYMOVE | MREMAP_FIXED, Page) != Page)
    munmap(Copy, Size);
}

} // namespace hone
