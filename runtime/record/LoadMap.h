// The parts of a code object that matter once it is loaded.

#ifndef HONE_RUNTIME_RECORD_LOADMAP_H
#define HONE_RUNTIME_RECORD_LOADMAP_H

#include "jit/model/CodeObject.h"
#include "runtime/core/Allocations.h"

namespace hone {

/// Addresses are the code object's own; add the load delta.
struct LoadMap {
  struct Section {
    std::string Name;
    Allocation Range;
  };

  uint64_t Size = 0; ///< From address 0 to the end of the last section.
  /// The sections that hold variables. Read-only ones count, since the host
  /// writes to `__constant__` memory.
  std::vector<Section> Data;

  static llvm::Expected<LoadMap> of(const CodeObject &Object);
};

} // namespace hone

#endif
