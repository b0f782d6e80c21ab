// Physical addresses for the caches to index by.

#ifndef HONE_SIM_TIME_ADDRESSMAP_H
#define HONE_SIM_TIME_ADDRESSMAP_H

#include "llvm/ADT/DenseMap.h"

namespace sim {

/// Numbers pages in the order of their first use, so that estimates do not
/// depend on where the host's kernel puts a mapping.
class AddressMap {
public:
  static constexpr uint64_t PageBytes = 2 << 20;

  uint64_t physical(uint64_t Address) {
    if (uint64_t Page = Address / PageBytes; Page != LastPage) {
      LastPage = Page;
      // No line has the number 0, which marks an empty place in a cache.
      LastFrame = Frames.try_emplace(Page, Frames.size() + 1).first->second;
    }
    return LastFrame * PageBytes + Address % PageBytes;
  }

private:
  llvm::DenseMap<uint64_t, uint64_t> Frames;
  uint64_t LastPage = UINT64_MAX, LastFrame = 0;
};

} // namespace sim

#endif
