// A read-only view of a linked AMDGPU code object.

#ifndef HONE_JIT_MODEL_CODEOBJECT_H
#define HONE_JIT_MODEL_CODEOBJECT_H

#include "jit/model/Snapshot.h"
#include "llvm/ADT/StringMap.h"

namespace hone {

/// What a kernel takes from the GPU.
struct Resources {
  uint32_t Vgprs = 0; ///< With accumulation registers.
  uint32_t Sgprs = 0;
  uint32_t Spills = 0;       ///< Vector registers that did not fit.
  uint32_t ScratchBytes = 0; ///< For each thread.
  uint32_t LdsBytes = 0;     ///< Static, for each block.
  uint32_t CodeBytes = 0;

  static void members(auto &Self, auto &&Visit) {
    Visit("vgprs", Self.Vgprs);
    Visit("sgprs", Self.Sgprs);
    Visit("spills", Self.Spills);
    Visit("scratch_bytes", Self.ScratchBytes);
    Visit("lds_bytes", Self.LdsBytes);
    Visit("code_bytes", Self.CodeBytes);
  }
};

/// An argument that the launcher fills in, such as "hidden_block_count_x".
struct HiddenArgument {
  std::string Kind;
  ArgumentSlot Slot;
};

/// A kernel as the code object's metadata describes it.
struct KernelMetadata {
  std::string Name;
  std::vector<ArgumentSlot> Arguments;
  std::vector<HiddenArgument> Hidden;
  uint32_t SegmentSize = 0, SegmentAlignment = 0; ///< Of all arguments.
  uint32_t WaveSize = 0, MaxBlockSize = 0;
  bool UsesDynamicStack = false;
  Resources Used;
};

class CodeObject {
public:
  struct Symbol {
    uint64_t Address = 0; ///< Add the load delta for the device's address.
    uint64_t Size = 0;
    std::optional<uint64_t> FileOffset; ///< None for zero-filled data.
    bool IsWritable = false;
  };

  /// \p Bytes must outlive the result.
  static llvm::Expected<CodeObject> parse(llvm::StringRef Bytes);

  llvm::StringRef bytes() const { return Bytes; }
  /// Such as "gfx90a:sramecc+:xnack-".
  llvm::StringRef targetId() const { return TargetId; }
  llvm::StringRef processor() const { return targetId().split(':').first; }
  /// The code object version: 4, 5 or 6.
  unsigned version() const { return Version; }

  llvm::ArrayRef<KernelMetadata> kernels() const { return Kernels; }
  const KernelMetadata *kernel(llvm::StringRef Name) const;

  /// The defined symbols, with local ones unless the object is stripped.
  const llvm::StringMap<Symbol> &symbols() const { return Symbols; }

  /// The error tells a missing snapshot from a damaged one.
  llvm::Expected<Snapshot> snapshot() const;

private:
  class Reader;

  llvm::StringRef Bytes;
  std::optional<llvm::StringRef> SnapshotBytes;
  std::string TargetId;
  unsigned Version = 0;
  std::vector<KernelMetadata> Kernels; ///< By name.
  llvm::StringMap<Symbol> Symbols;
};

} // namespace hone

#endif
