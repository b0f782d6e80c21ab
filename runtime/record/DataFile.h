// The bulk of a recording: a file of compressed chunks, each stored once and
// each with a checksum.

#ifndef HONE_RUNTIME_RECORD_DATAFILE_H
#define HONE_RUNTIME_RECORD_DATAFILE_H

#include "runtime/record/Format.h"
#include "llvm/Support/MemoryBuffer.h"
#include <map>

namespace hone {

/// The first 16 bytes of the BLAKE3 hash, in hexadecimal.
std::string hexDigest(llvm::StringRef Bytes);

class DataWriter {
public:
  /// Creates a file of its own in \p Folder.
  static llvm::Expected<std::unique_ptr<DataWriter>>
  create(llvm::StringRef Folder);
  DataWriter(const DataWriter &) = delete;
  ~DataWriter();

  llvm::StringRef name() const { return Name; }

  /// Fills the array with the bytes that start at an offset.
  using Source =
      llvm::function_ref<llvm::Error(uint64_t, llvm::MutableArrayRef<uint8_t>)>;
  /// Streams \p Size bytes into the file, one chunk at a time. If \p IsBlank is
  /// given, it tells the offsets at which \p Read would give only zeros.
  llvm::Expected<StoredBytes>
  store(uint64_t Size, Source Read,
        llvm::function_ref<bool(uint64_t)> IsBlank = nullptr);
  llvm::Expected<StoredBytes> store(llvm::StringRef Bytes);

  /// Makes all that was stored durable, then has \p Publish refer to it.
  llvm::Error commit(llvm::function_ref<llvm::Error()> Publish);
  /// Gives back the space taken since the last commit.
  void rollBack();

private:
  DataWriter() = default;
  llvm::Expected<uint64_t> storeChunk(llvm::ArrayRef<uint8_t> Bytes);

  std::string Name;
  int File = -1;
  uint64_t End = 0, Committed = 0;
  std::map<std::array<uint8_t, 16>, uint64_t> Offsets; ///< By digest.
  llvm::SmallVector<uint8_t, 0> Plain, Packed;
};

class DataReader {
public:
  explicit DataReader(std::unique_ptr<llvm::MemoryBuffer> File)
      : File(std::move(File)) {}

  /// Checks and unpacks one chunk, which lasts until the next call.
  llvm::Expected<llvm::MutableArrayRef<uint8_t>> read(const StoredBytes &Bytes,
                                                      size_t Index);
  llvm::Expected<std::string> readAll(const StoredBytes &Bytes);

private:
  std::unique_ptr<llvm::MemoryBuffer> File;
  llvm::SmallVector<uint8_t, 0> Plain;
};

} // namespace hone

#endif
