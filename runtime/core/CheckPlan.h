// Plans how a launch runs on a private copy of the memory that it may write.
//
// A pointer may be moved to the copy only if all its accesses stay inside that.
// They do if the facts prove it, or if the pointer is the first byte of its
// allocation and the end of no other: docs/same-bits.md has that rule. Memory
// that the kernel only reads is not copied.

#ifndef HONE_RUNTIME_CORE_CHECKPLAN_H
#define HONE_RUNTIME_CORE_CHECKPLAN_H

#include "jit/model/Effects.h"
#include "runtime/core/Allocations.h"

namespace hone {

class CheckPlan {
public:
  /// Whole pages of the application's, and their place in a copy. All pointers
  /// into them keep their alignments and their distances.
  struct Window {
    Allocation Pages;
    uint64_t Offset = 0;
  };

  /// \p Segment holds the launch's explicit arguments. The error says why the
  /// launch cannot run on a copy.
  static llvm::Expected<CheckPlan> create(const Effects &Does,
                                          std::vector<char> Segment,
                                          const Allocations &Memory);

  llvm::ArrayRef<Window> windows() const { return Windows; }
  /// The size of one copy.
  uint64_t bytes() const { return Bytes; }
  /// The arguments for the copy at \p Base, which must start a page.
  std::vector<char> argumentsFor(uint64_t Base) const;

private:
  std::vector<char> Segment;
  std::vector<Window> Windows;
  /// The offset of each pointer that moves, and its place in a copy.
  std::vector<std::pair<uint32_t, uint64_t>> Moved;
  uint64_t Bytes = 0;
};

} // namespace hone

#endif
