#include "runtime/record/DataFile.h"
#include "jit/model/Support.h"
#include "jit/session/Files.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/BLAKE3.h"
#include "llvm/Support/Compression.h"
#include "llvm/Support/Endian.h"
#include "llvm/Support/FileSystem.h"
#include <unistd.h>

using namespace llvm;

namespace hone {
namespace {

/// Followed by one zstd frame.
struct ChunkHeader {
  std::array<uint8_t, 16> Digest; ///< Of the unpacked bytes.
  support::ulittle32_t PackedSize;
};
static_assert(sizeof(ChunkHeader) == 20);
static_assert(LLVM_ENABLE_ZSTD, "recordings need an LLVM with zstd");

} // namespace

std::string hexDigest(StringRef Bytes) {
  return toHex(BLAKE3::hash<16>(arrayRefFromStringRef(Bytes)),
               /*LowerCase=*/true);
}

Expected<std::unique_ptr<DataWriter>> DataWriter::create(StringRef Folder) {
  std::unique_ptr<DataWriter> Self(new DataWriter);
  Self->Name = uniqueName() + ".data";
  HONE_TRY(errorCodeToError(sys::fs::openFileForWrite(
      Folder + "/" + Self->Name, Self->File, sys::fs::CD_CreateNew)));
  return Self;
}

DataWriter::~DataWriter() {
  if (File >= 0)
    close(File);
}

Expected<uint64_t> DataWriter::storeChunk(ArrayRef<uint8_t> Bytes) {
  ChunkHeader Header{BLAKE3::hash<16>(Bytes), {}};
  auto [Entry, IsNew] = Offsets.try_emplace(Header.Digest, End);
  if (!IsNew)
    return Entry->second;
  compression::zstd::compress(Bytes, Packed,
                              compression::zstd::BestSpeedCompression);
  Header.PackedSize = Packed.size();
  auto *Head = reinterpret_cast<uint8_t *>(&Header);
  Packed.insert(Packed.begin(), Head, Head + sizeof(Header));
  HONE_TRY(errorCodeToError(writeAll(File, toStringRef(Packed))));
  return std::exchange(End, End + Packed.size());
}

Expected<StoredBytes> DataWriter::store(uint64_t Size, Source Read,
                                        function_ref<bool(uint64_t)> IsBlank) {
  StoredBytes Stored{Size, std::vector<uint64_t>(divideCeil(Size, ChunkBytes))};
  std::optional<uint64_t> Zeros;
  for (auto [Index, Offset] : enumerate(Stored.Chunks)) {
    bool IsZeros = IsBlank && Stored.sizeOfChunk(Index) == ChunkBytes &&
                   IsBlank(Index * ChunkBytes);
    if (IsZeros && Zeros) {
      Offset = *Zeros;
      continue;
    }
    Plain.resize_for_overwrite(Stored.sizeOfChunk(Index));
    HONE_TRY(Read(Index * ChunkBytes, Plain));
    HONE_TRY(storeChunk(Plain).moveInto(Offset));
    if (IsZeros)
      Zeros = Offset;
  }
  return Stored;
}

Expected<StoredBytes> DataWriter::store(StringRef Bytes) {
  return store(Bytes.size(), [&](uint64_t At, MutableArrayRef<uint8_t> Out) {
    std::memcpy(Out.data(), Bytes.data() + At, Out.size());
    return Error::success();
  });
}

Error DataWriter::commit(function_ref<Error()> Publish) {
  if (fdatasync(File))
    return errorCodeToError(errnoAsErrorCode());
  HONE_TRY(Publish());
  Committed = End;
  return Error::success();
}

void DataWriter::rollBack() {
  End = Committed;
  std::erase_if(Offsets, [&](auto &Entry) { return Entry.second >= End; });
  std::ignore = ftruncate(File, End);
  lseek(File, End, SEEK_SET);
}

Expected<MutableArrayRef<uint8_t>> DataReader::read(const StoredBytes &Bytes,
                                                    size_t Index) {
  auto Damaged = [&](const char *How) {
    return failure("{0} is damaged: the chunk at byte {1} {2}",
                   File->getBufferIdentifier(), Bytes.Chunks[Index], How);
  };
  StringRef Rest = File->getBuffer().substr(Bytes.Chunks[Index]);
  ChunkHeader Header;
  if (Rest.size() < sizeof(Header))
    return Damaged("is missing");
  std::memcpy(&Header, Rest.data(), sizeof(Header));
  StringRef Frame = Rest.substr(sizeof(Header), Header.PackedSize);
  if (Frame.size() != Header.PackedSize)
    return Damaged("is cut short");
  if (errorToBool(compression::zstd::decompress(
          arrayRefFromStringRef(Frame), Plain, Bytes.sizeOfChunk(Index))) ||
      Plain.size() != Bytes.sizeOfChunk(Index) ||
      BLAKE3::hash<16>(Plain) != Header.Digest)
    return Damaged("has a wrong checksum");
  return Plain;
}

Expected<std::string> DataReader::readAll(const StoredBytes &Bytes) {
  std::string All;
  for (size_t Index = 0; Index < Bytes.Chunks.size(); ++Index) {
    auto Chunk = read(Bytes, Index);
    if (!Chunk)
      return Chunk.takeError();
    All += toStringRef(*Chunk);
  }
  return All;
}

} // namespace hone
