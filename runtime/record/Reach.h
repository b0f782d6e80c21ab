// Finds and saves the memory that a launch can reach. Nothing says which words
// are pointers, so, like a conservative garbage collector, this follows every
// one that points into a live allocation.

#ifndef HONE_RUNTIME_RECORD_REACH_H
#define HONE_RUNTIME_RECORD_REACH_H

#include "runtime/record/DataFile.h"
#include "runtime/record/LoadMap.h"
#include "runtime/record/ReachedPages.h"

namespace hone {

/// The memory of the program that is being recorded.
class ProgramMemory {
public:
  struct Region {
    Allocation Range;
    MemoryKind Kind;
  };

  virtual ~ProgramMemory() = default;
  /// The allocation that holds \p Address, if a GPU can access it.
  virtual std::optional<Region> find(uint64_t Address) = 0;
  virtual llvm::Error read(MemoryKind Kind, uint64_t Address,
                           llvm::MutableArrayRef<uint8_t> Out) = 0;
};

/// Saves what \p Kernel reaches from its explicit \p Arguments and from the
/// variables of \p Object, as RecordedBuffer::Before. \p Prove is called at
/// most once, and only for a large allocation.
llvm::Expected<std::vector<RecordedBuffer>>
saveReachable(ProgramMemory &Memory, DataWriter &Data, const CodeObject &Object,
              uint64_t LoadDelta, const KernelMetadata &Kernel,
              llvm::StringRef Arguments,
              llvm::function_ref<std::optional<ReachedPages>()> Prove);

/// Saves the same buffers again, as RecordedBuffer::After.
llvm::Error saveResults(ProgramMemory &Memory, DataWriter &Data,
                        llvm::MutableArrayRef<RecordedBuffer> Buffers);

} // namespace hone

#endif
