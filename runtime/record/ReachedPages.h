// The addresses that one launch is proven to stay within. A kernel that gets a
// slice of a pool then need not bring the pool along.

#ifndef HONE_RUNTIME_RECORD_REACHEDPAGES_H
#define HONE_RUNTIME_RECORD_REACHEDPAGES_H

#include "jit/model/Effects.h"
#include "runtime/core/Allocations.h"

namespace hone {

class ReachedPages {
public:
  /// \p Arguments is the launch's argument segment. None if the kernel may
  /// reach memory in other ways than through the pointers there.
  static std::optional<ReachedPages> of(const Effects &Does,
                                        llvm::StringRef Arguments);

  /// The parts of \p Buffer that the launch may touch, in order and counted
  /// from its start. None if that may be all of it.
  std::optional<std::vector<ByteSpan>> partsOf(Allocation Buffer) const;

private:
  /// Whole pages, by address. They may overlap.
  std::vector<ByteSpan> Proven;
  /// Pointers that may go anywhere in their arrays.
  std::vector<uint64_t> Unbounded;
};

} // namespace hone

#endif
