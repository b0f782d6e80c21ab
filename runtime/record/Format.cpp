#include "runtime/record/Format.h"
#include "runtime/record/DataFile.h"
#include "runtime/record/Document.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace hone {
namespace {

constexpr uint64_t AddressLimit = 1ULL << 56;
constexpr uint64_t MaxCodeBytes = 1 << 30, MaxArgumentBytes = 1 << 20;

bool isPlainFileName(StringRef Name) {
  return !Name.empty() && !Name.starts_with(".") && all_of(Name, [](char C) {
    return isAlnum(C) || C == '.' || C == '-';
  });
}

bool isSound(const StoredBytes &Bytes, uint64_t MaxSize) {
  return Bytes.Size <= MaxSize &&
         Bytes.Chunks.size() == divideCeil(Bytes.Size, ChunkBytes);
}

Error validate(const RecordedLaunch &Launch) {
  if (!isPlainFileName(Launch.DataFile))
    return failure("it names no data file in its own folder");
  if (!isSound(Launch.Code, MaxCodeBytes))
    return failure("the code has a wrong size");
  if (!isSound(Launch.Arguments, MaxArgumentBytes))
    return failure("the arguments have a wrong size");
  uint64_t Free = 1;
  for (const RecordedBuffer &Buffer : Launch.Buffers) {
    if (Buffer.Address < Free || Buffer.Address >= AddressLimit)
      return failure("the buffer '{0}' has a wrong address", Buffer.Name);
    if (!Buffer.size() || Buffer.After.Size != Buffer.size() ||
        !isSound(Buffer.Before, AddressLimit) ||
        !isSound(Buffer.After, AddressLimit))
      return failure("the buffer '{0}' has a wrong size", Buffer.Name);
    Free = Buffer.Address + Buffer.size();
  }
  return Error::success();
}

} // namespace

uint64_t RecordedBuffer::savedBytes() const {
  if (!Saved)
    return size();
  uint64_t Sum = 0;
  for (ByteSpan Part : *Saved)
    Sum += uint64_t(Part.End) - uint64_t(Part.Begin);
  return Sum;
}

std::string sealLaunch(StringRef Json) {
  return (hexDigest(Json) + "\n" + Json + "\n").str();
}

std::string RecordedLaunch::serialize() const {
  return sealLaunch(toJsonText(*this));
}

Expected<RecordedLaunch> RecordedLaunch::parse(StringRef Text) {
  auto [Checksum, Json] = Text.split('\n');
  // Version control may have changed the line ends.
  if (Checksum.rtrim() != hexDigest(Json.rtrim()))
    return failure("its checksum is wrong");
  auto Launch = fromJsonText<RecordedLaunch>(Json);
  if (Launch)
    HONE_TRY(validate(*Launch));
  return Launch;
}

Specialization shapeOf(Specialization Spec, const KernelInfo &Kernel) {
  std::erase_if(Spec.Fields, [&](const FieldFact &Fact) {
    const Field *F = Kernel.fieldAt(Fact.Offset);
    return !F || !F->Matters || F->Kind == FieldKind::Pointer ||
           Kernel.constantBitOf(*F) & ~Spec.SeenConstants;
  });
  return Spec;
}

Expected<Manifest> Manifest::read(StringRef Folder) {
  auto Read = readDocument<Manifest>(Folder + "/" + FileName);
  if (Read && !all_of(Read->Launches, isPlainFileName))
    return failure("{0}/{1} is damaged: it lists a file outside its folder",
                   Folder, FileName);
  return Read;
}

Error Manifest::write(StringRef Folder) const {
  return replaceFile(Folder + "/" + FileName, documentText(*this));
}

} // namespace hone
