// Physical addresses for the caches to index by.

#ifndef HONE_SIM_TIME_ADDRESSMAP_H
#define HONE_SIM_TIME_ADDRESSMAP_H

#include "llvm/ADT/DenseMap.h"

namespace sim {

constexpr uint64_t HugePageBytes = 2 << 20;
/// Data, code and scratch each have a range of their own. No line has the
/// number 0, which marks an empty place in a cache.
constexpr uint64_t DataStart = HugePageBytes, CodeStart = uint64_t(23) << 30,
                   ScratchStart = uint64_t(24) << 30;

/// Numbers pages in the order of their first use, so that estimates do not
/// depend on where the host's kernel puts a mapping.
template <uint64_t PageBytes, uint64_t Start> class PageNumbering {
public:
  uint64_t physical(uint64_t Address) {
    if (uint64_t Page = Address / PageBytes; Page != LastPage) {
      LastPage = Page;
      LastFrame = Frames.try_emplace(Page, Frames.size()).first->second;
    }
    return Start + LastFrame * PageBytes + Address % PageBytes;
  }

private:
  llvm::DenseMap<uint64_t, uint64_t> Frames;
  uint64_t LastPage = UINT64_MAX, LastFrame = 0;
};

// The driver aligns arrays to huge pages, but not code.
using AddressMap = PageNumbering<HugePageBytes, DataStart>;
using CodeMap = PageNumbering<4096, CodeStart>;

} // namespace sim

#endif
