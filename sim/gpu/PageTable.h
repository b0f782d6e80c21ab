// Which GPU may read or write which page of the process.

#ifndef HONE_SIM_GPU_PAGETABLE_H
#define HONE_SIM_GPU_PAGETABLE_H

#include <atomic>
#include <cstdint>

namespace sim {

/// Safe to use from any thread, and takes no lock.
class PageTable {
public:
  static constexpr uint64_t PageSize = 4096;
  static constexpr uint64_t AddressLimit = uint64_t(1) << 47;

  PageTable();

  void set(unsigned Gpu, uint64_t Address, uint64_t Size, bool Read,
           bool Write);
  /// Takes a range from every GPU.
  void revoke(uint64_t Address, uint64_t Size);

  bool allows(unsigned Gpu, uint64_t Address, uint64_t Size, bool Write) const {
    if (Address >= AddressLimit || Size > AddressLimit - Address)
      return false;
    uint16_t Needed = right(Gpu, Write);
    for (uint64_t Page = Address / PageSize; Page * PageSize < Address + Size;
         ++Page) {
      const Rights *Leaf = Leaves[Page / LeafPages];
      if (!(Leaf && (Leaf[Page % LeafPages] & Needed)) && !isHostPage(Page))
        return false;
    }
    return true;
  }

  /// With XNACK on, a GPU reaches any memory of the process.
  std::atomic<bool> ReachesHostMemory = false;

private:
  using Rights = std::atomic<uint16_t>;
  static constexpr uint64_t LeafPages = uint64_t(1) << 18;

  static uint16_t right(unsigned Gpu, bool Write) {
    return 1U << (Gpu % 8 + (Write ? 8 : 0));
  }
  void update(uint64_t Address, uint64_t Size, uint16_t Remove, uint16_t Add);
  Rights *makeLeaf(uint64_t Page);
  bool isHostPage(uint64_t Page) const;

  std::atomic<Rights *> *Leaves;
};

} // namespace sim

#endif
