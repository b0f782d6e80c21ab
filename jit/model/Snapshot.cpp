#include "jit/model/Snapshot.h"
#include "jit/model/Support.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/Support/BLAKE3.h"
#include "llvm/Support/Endian.h"

using namespace llvm;

namespace hone {
namespace {

/// Followed by the bitcode, then the index as JSON.
struct SnapshotHeader {
  std::array<char, 8> Magic = {'H', 'O', 'N', 'E', 'S', 'N', 'A', 'P'};
  support::ulittle32_t Format{2}, LlvmMajor{LLVM_VERSION_MAJOR};
  support::ulittle64_t BitcodeSize{0}, IndexSize{0};
  std::array<uint8_t, 16> Digest{};
};

bool hasSoundFields(const KernelInfo &Kernel) {
  return Kernel.Fields.size() <= KernelInfo::MaxFields &&
         Kernel.Constants.size() <= KernelInfo::MaxConstants &&
         all_of(Kernel.Fields, [&](const Field &F) {
           if (F.Argument >=
                   Kernel.Arguments.size() + Kernel.Constants.size() ||
               F.Size > 8 || !isPowerOf2_32(F.Size))
             return false;
           const ArgumentSlot &Slot = Kernel.slotOf(F);
           return F.Offset >= Slot.Offset &&
                  uint64_t(F.Offset - Slot.Offset) + F.Size <= Slot.Size;
         });
}

} // namespace

uint64_t explicitBytes(ArrayRef<ArgumentSlot> Arguments) {
  uint64_t End = 0;
  for (const ArgumentSlot &Slot : Arguments)
    End = std::max(End, uint64_t(Slot.Offset) + Slot.Size);
  return End;
}

const ArgumentSlot &KernelInfo::slotOf(const Field &F) const {
  return constantBitOf(F) ? Constants[F.Argument - Arguments.size()].Place
                          : Arguments[F.Argument];
}

uint32_t KernelInfo::constantBitOf(const Field &F) const {
  return F.Argument < Arguments.size() ? 0
                                       : 1U << (F.Argument - Arguments.size());
}

std::string KernelInfo::nameOf(const Field &F) const {
  const ArgumentSlot &Slot = slotOf(F);
  std::string Whole = constantBitOf(F)
                          ? "const" + utostr(F.Argument - Arguments.size())
                          : "arg" + utostr(F.Argument);
  return F.Size == Slot.Size ? Whole
                             : Whole + "+" + utostr(F.Offset - Slot.Offset);
}

const Field *KernelInfo::fieldAt(uint32_t Offset) const {
  auto Found = partition_point(
      Fields, [&](const Field &F) { return F.Offset < Offset; });
  return Found != Fields.end() && Found->Offset == Offset ? &*Found : nullptr;
}

Expected<Snapshot> Snapshot::parse(StringRef Bytes) {
  const SnapshotHeader Ours;
  SnapshotHeader Header;
  if (Bytes.size() < sizeof(Header))
    return failure("the snapshot is damaged: it is cut short");
  std::memcpy(&Header, Bytes.data(), sizeof(Header));
  if (Header.Magic != Ours.Magic)
    return failure("the snapshot is damaged: its header is wrong");
  if (Header.Format != Ours.Format)
    return failure("the snapshot is from another version of Hone; rebuild");
  if (Header.LlvmMajor != Ours.LlvmMajor)
    return failure("the snapshot is from LLVM {0}, but Hone was built for LLVM "
                   "{1}; build both with one ROCm",
                   uint32_t(Header.LlvmMajor), LLVM_VERSION_MAJOR);

  StringRef Rest = Bytes.drop_front(sizeof(Header));
  StringRef Payload = Rest.take_front(Header.BitcodeSize + Header.IndexSize);
  if (BLAKE3::hash<16>(arrayRefFromStringRef(Payload)) != Header.Digest)
    return failure("the snapshot is damaged: its checksum is wrong");
  // Each partition of a link-time optimization adds a copy.
  StringRef Copy = Bytes.take_front(sizeof(Header) + Payload.size());
  while (Bytes.consume_front(Copy))
    ;
  if (!Bytes.empty())
    return failure("several files were linked with -fgpu-rdc; add `hone flags "
                   "--rdc` to the link too");

  auto Kernels =
      fromJsonText<std::vector<KernelInfo>>(Payload.substr(Header.BitcodeSize));
  if (!Kernels)
    return inContext("the snapshot is damaged", Kernels.takeError());
  if (!all_of(*Kernels, hasSoundFields))
    return failure("the snapshot is damaged: a field is outside its argument");
  return Snapshot{std::move(*Kernels), Payload.take_front(Header.BitcodeSize),
                  Header.Digest};
}

std::string Snapshot::serialize() const {
  std::string Payload = Bitcode.str() + toJsonText(Kernels);
  SnapshotHeader Header;
  Header.BitcodeSize = Bitcode.size();
  Header.IndexSize = Payload.size() - Bitcode.size();
  Header.Digest = BLAKE3::hash<16>(arrayRefFromStringRef(Payload));
  return std::string(reinterpret_cast<char *>(&Header), sizeof(Header)) +
         Payload;
}

const KernelInfo *Snapshot::kernel(StringRef Name) const {
  auto Found = partition_point(
      Kernels, [&](const KernelInfo &K) { return StringRef(K.Name) < Name; });
  return Found != Kernels.end() && Found->Name == Name ? &*Found : nullptr;
}

Expected<const KernelInfo *>
Snapshot::specializable(StringRef Name,
                        ArrayRef<ArgumentSlot> Arguments) const {
  const KernelInfo *Info = kernel(Name);
  if (!Info)
    return failure("it is not in its code object's snapshot");
  if (!Info->Refusal.empty())
    return createStringError(Info->Refusal);
  if (!Arguments.equals(Info->Arguments))
    return failure("its arguments differ from those in the snapshot");
  return Info;
}

} // namespace hone
