// Where a recording's memory goes in the process that replays it.

#ifndef HONE_RUNTIME_REPLAY_LAYOUT_H
#define HONE_RUNTIME_REPLAY_LAYOUT_H

#include "runtime/core/Allocations.h"
#include "runtime/record/Format.h"

namespace hone {

struct Span {
  Allocation Range;
  MemoryKind Kind;

  bool operator==(const Span &) const = default;
};

/// Disjoint runs of pages that cover \p Buffers, but for device variables.
/// Where there is room they are rounded out to 2 MB, like the blocks that HSA
/// cuts allocations from: the GPU gets large pages, and a kernel that reads a
/// little past its buffer faults no more than it did in the application.
std::vector<Span> planSpans(llvm::ArrayRef<RecordedBuffer> Buffers);

/// Rewrites pointers to what cannot be put at its recorded address: above all
/// the code object, which HSA places, with its variables and functions.
class Relocation {
public:
  void add(Allocation Recorded, uint64_t NewBegin);

  uint64_t operator()(uint64_t Address) const;
  /// Rewrites the words of \p Bytes that start at First, First + Step and so
  /// on.
  void apply(llvm::MutableArrayRef<uint8_t> Bytes, uint64_t First,
             uint64_t Step) const;

private:
  std::vector<std::pair<Allocation, uint64_t>> Moves;
};

} // namespace hone

#endif
