#include "sim/gpu/PageTable.h"
#include "llvm/Support/MemAlloc.h"
#include <algorithm>
#include <cstdlib>
#include <sys/mman.h>

using namespace sim;

/// Large blocks from calloc take no memory until they are touched.
template <typename T> static T *zeroed(size_t Count) {
  return static_cast<T *>(llvm::safe_calloc(Count, sizeof(T)));
}

PageTable::PageTable()
    : Leaves(
          zeroed<std::atomic<Rights *>>(AddressLimit / PageSize / LeafPages)) {}

void PageTable::update(uint64_t Address, uint64_t Size, uint16_t Remove,
                       uint16_t Add) {
  uint64_t End = std::min(Address + Size, AddressLimit);
  for (uint64_t Page = Address / PageSize; Page * PageSize < End; ++Page) {
    Rights *Leaf = Add ? makeLeaf(Page) : Leaves[Page / LeafPages].load();
    if (!Leaf) {
      Page |= LeafPages - 1;
      continue;
    }
    Rights &Entry = Leaf[Page % LeafPages];
    if (Add & ~Entry)
      Entry |= Add;
    if (Remove & ~Add & Entry)
      Entry &= ~Remove | Add;
  }
}

PageTable::Rights *PageTable::makeLeaf(uint64_t Page) {
  std::atomic<Rights *> &Slot = Leaves[Page / LeafPages];
  if (!Slot) {
    Rights *None = nullptr, *New = zeroed<Rights>(LeafPages);
    if (!Slot.compare_exchange_strong(None, New))
      free(New);
  }
  return Slot;
}

void PageTable::set(unsigned Gpu, uint64_t Address, uint64_t Size, bool Read,
                    bool Write) {
  uint16_t Reads = right(Gpu, false), Writes = right(Gpu, true);
  update(Address, Size, Reads | Writes,
         (Read ? Reads : 0) | (Write ? Writes : 0));
}

void PageTable::revoke(uint64_t Address, uint64_t Size) {
  update(Address, Size, UINT16_MAX, 0);
}

bool PageTable::isHostPage(uint64_t Page) const {
  unsigned char Resident;
  return ReachesHostMemory &&
         !mincore(reinterpret_cast<void *>(Page * PageSize), 1, &Resident);
}
