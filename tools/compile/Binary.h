// Finds the code objects in a file on disk. Inside an application, HSA's loader
// hands them over instead.

#ifndef HONE_TOOLS_COMPILE_BINARY_H
#define HONE_TOOLS_COMPILE_BINARY_H

#include "jit/model/CodeObject.h"
#include "llvm/Support/MemoryBuffer.h"

namespace hone {

class HipBinary {
public:
  /// Reads an executable, a shared or static library, an object file, an
  /// offload bundle or a code object. It is an error if it has no kernel.
  static llvm::Expected<HipBinary> open(llvm::StringRef Path);

  /// One for each target of each source file with kernels.
  llvm::ArrayRef<CodeObject> objects() const { return Objects; }

private:
  llvm::Error readFile(llvm::MemoryBufferRef File);
  llvm::Error readArchive(llvm::MemoryBufferRef File);
  llvm::Error readHostObject(llvm::MemoryBufferRef File);
  llvm::Error readBundles(llvm::StringRef Bytes);
  /// Both return how many bytes the first bundle takes.
  llvm::Expected<uint64_t> readBundle(llvm::StringRef Bytes);
  llvm::Expected<uint64_t> readCompressedBundle(llvm::StringRef Bytes);
  llvm::Error addObject(llvm::StringRef Bytes);

  std::vector<std::unique_ptr<llvm::MemoryBuffer>> Buffers;
  std::vector<CodeObject> Objects;
};

} // namespace hone

#endif
