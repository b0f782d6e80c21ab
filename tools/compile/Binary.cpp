#include "tools/compile/Binary.h"
#include "jit/model/Support.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/BinaryFormat/Magic.h"
#include "llvm/Object/Archive.h"
#include "llvm/Object/ELFObjectFile.h"
#include "llvm/Support/Compression.h"
#include "llvm/Support/DataExtractor.h"
#include "llvm/Support/FileSystem.h"

using namespace llvm;

namespace hone {

// The two headers are those of Clang's "Offload Bundler" manual. Before LLVM 21
// no library lists a bundle's entries or splits the bundles of a linked file.

Expected<uint64_t> HipBinary::readBundle(StringRef Bytes) {
  constexpr StringLiteral Magic = "__CLANG_OFFLOAD_BUNDLE__";
  if (!Bytes.starts_with(Magic))
    return failure("it has an unknown header");
  DataExtractor Data(Bytes, /*IsLittleEndian=*/true, 8);
  DataExtractor::Cursor At(Magic.size());
  uint64_t End = 0;
  for (uint64_t Left = Data.getU64(At); At && Left; --Left) {
    uint64_t Offset = Data.getU64(At), Size = Data.getU64(At);
    StringRef Id = Data.getBytes(At, Data.getU64(At));
    if (!At || !Size)
      continue;
    if (!Data.isValidOffsetForDataOfSize(Offset, Size))
      return failure("it is cut short");
    End = std::max(End, Offset + Size);
    StringRef Entry = Bytes.substr(Offset, Size);
    if (Id.contains("amdgcn") && Entry.starts_with(ELF::ElfMagic))
      if (Error Problem = addObject(Entry))
        return Problem;
  }
  if (!At)
    return At.takeError();
  return std::max(End, At.tell());
}

Expected<uint64_t> HipBinary::readCompressedBundle(StringRef Bytes) {
  constexpr uint64_t MagicBytes = 4, HashBytes = 8, MaxGiB = 8;
  DataExtractor Data(Bytes, /*IsLittleEndian=*/true, 8);
  DataExtractor::Cursor At(MagicBytes);
  unsigned Version = Data.getU16(At), Method = Data.getU16(At);
  unsigned Width = Version == 2 ? 4 : 8;
  uint64_t Total = Data.getUnsigned(At, Width);
  uint64_t Size = Data.getUnsigned(At, Width);
  Data.skip(At, HashBytes);
  if (!At)
    return At.takeError();
  if (Version < 2 || Version > 3 || Method > 1)
    return failure("its compression (version {0}, method {1}) is unknown",
                   Version, Method);
  if (Size > MaxGiB << 30)
    return failure("it would unpack to more than {0} GiB", MaxGiB);
  auto Format = static_cast<compression::Format>(Method);
  if (const char *Reason = compression::getReasonIfUnsupported(Format))
    return failure("{0}", Reason);
  auto Writable = WritableMemoryBuffer::getNewUninitMemBuffer(Size);
  if (!Writable)
    return failure("there is no memory to unpack it");
  if (Error Problem = compression::decompress(
          Method ? DebugCompressionType::Zstd : DebugCompressionType::Zlib,
          arrayRefFromStringRef(Bytes.slice(At.tell(), Total)),
          reinterpret_cast<uint8_t *>(Writable->getBufferStart()), Size))
    return Problem;
  auto &Unpacked = Buffers.emplace_back(std::move(Writable));
  if (Error Problem = readBundle(Unpacked->getBuffer()).takeError())
    return Problem;
  return Total;
}

Error HipBinary::readBundles(StringRef Bytes) {
  while (!(Bytes = Bytes.ltrim('\0')).empty()) {
    auto Size = identify_magic(Bytes) == file_magic::offload_bundle_compressed
                    ? readCompressedBundle(Bytes)
                    : readBundle(Bytes);
    if (!Size)
      return inContext("cannot read its device code", Size.takeError());
    Bytes = Bytes.substr(*Size);
  }
  return Error::success();
}

Error HipBinary::addObject(StringRef Bytes) {
  auto Object = CodeObject::parse(Bytes);
  if (Object && !Object->kernels().empty())
    Objects.push_back(std::move(*Object));
  return Object.takeError();
}

Error HipBinary::readHostObject(MemoryBufferRef File) {
  auto Host = object::ObjectFile::createELFObjectFile(File);
  if (!Host)
    return Host.takeError();
  if ((*Host)->getArch() == Triple::amdgcn)
    return addObject(File.getBuffer());
  for (object::SectionRef Section : (*Host)->sections()) {
    if (expectedToOptional(Section.getName()) != ".hip_fatbin")
      continue;
    auto Bytes = Section.getContents();
    return Bytes ? readBundles(*Bytes) : Bytes.takeError();
  }
  return Error::success();
}

Error HipBinary::readArchive(MemoryBufferRef File) {
  auto Archive = object::Archive::create(File);
  if (!Archive)
    return Archive.takeError();
  Error Problem = Error::success();
  for (const auto &Child : (*Archive)->children(Problem)) {
    auto Member = Child.getBuffer();
    if (!Member)
      return Member.takeError();
    if (!Member->starts_with(ELF::ElfMagic))
      continue;
    auto &Aligned =
        Buffers.emplace_back(MemoryBuffer::getMemBufferCopy(*Member));
    if (Error Inner = readHostObject(*Aligned))
      return Inner;
  }
  return Problem;
}

Error HipBinary::readFile(MemoryBufferRef File) {
  switch (identify_magic(File.getBuffer())) {
  case file_magic::archive:
    return readArchive(File);
  case file_magic::offload_bundle:
  case file_magic::offload_bundle_compressed:
    return readBundles(File.getBuffer());
  case file_magic::elf_relocatable:
  case file_magic::elf_executable:
  case file_magic::elf_shared_object:
    return readHostObject(File);
  default:
    return failure("not a HIP binary: it is no ELF file, archive or offload "
                   "bundle");
  }
}

Expected<HipBinary> HipBinary::open(StringRef Path) {
  if (sys::fs::exists(Path) && !sys::fs::is_regular_file(Path))
    return failure("{0}: not a HIP binary: it is no regular file", Path);
  auto File = MemoryBuffer::getFile(Path, /*IsText=*/false,
                                    /*RequiresNullTerminator=*/false);
  if (!File)
    return failure("{0}: {1}", Path, File.getError().message());
  HipBinary Binary;
  if (Error Problem =
          Binary.readFile(*Binary.Buffers.emplace_back(std::move(*File))))
    return inContext(Path, std::move(Problem));
  if (Binary.Objects.empty())
    return failure("{0}: not a HIP binary: it has no linked AMDGPU kernels",
                   Path);
  return Binary;
}

} // namespace hone
