#include "runtime/record/Reach.h"
#include "jit/model/Support.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Endian.h"
#include <deque>

using namespace llvm;

namespace hone {
namespace {

/// The mapped parts of the address space. Every GPU allocation has its
/// addresses reserved here, so this rules out nearly all numbers cheaply.
class AddressSpace {
public:
  static Expected<AddressSpace> read() {
    auto File = MemoryBuffer::getFileAsStream("/proc/self/maps");
    if (!File)
      return createFileError("/proc/self/maps", File.getError());
    AddressSpace Self;
    for (StringRef Line : split((*File)->getBuffer(), '\n')) {
      uint64_t Begin, End;
      if (!Line.consumeInteger(16, Begin) && Line.consume_front("-") &&
          !Line.consumeInteger(16, End) && Begin < UserLimit)
        Self.Mapped.push_back({Begin, End - Begin});
    }
    return Self;
  }

  bool isMapped(uint64_t Address) {
    if (!Address || Address >= UserLimit || LastGap.contains(Address))
      return false;
    auto Next = partition_point(
        Mapped, [&](Allocation A) { return A.Begin + A.Size <= Address; });
    if (Next != Mapped.end() && Next->contains(Address))
      return true;
    uint64_t From = Next == Mapped.begin() ? 0 : Next[-1].Begin + Next[-1].Size;
    LastGap = {From, (Next == Mapped.end() ? UserLimit : Next->Begin) - From};
    return false;
  }

private:
  static constexpr uint64_t UserLimit = 1ULL << 56;
  std::vector<Allocation> Mapped;
  Allocation LastGap;
};

/// Stores the parts of \p Buffer that are to be saved, and shows each chunk
/// that has any to \p Look.
Expected<StoredBytes>
storeBuffer(ProgramMemory &Memory, DataWriter &Data,
            const RecordedBuffer &Buffer,
            function_ref<void(uint64_t Address, ArrayRef<uint8_t>)> Look) {
  std::vector<ByteSpan> Parts =
      Buffer.Saved.value_or(std::vector<ByteSpan>{{0, int64_t(Buffer.size())}});
  auto InChunk = [](ByteSpan Part, uint64_t At) {
    return std::pair(std::max<uint64_t>(Part.Begin, At),
                     std::min<uint64_t>(Part.End, At + ChunkBytes));
  };
  auto Read = [&](uint64_t At, MutableArrayRef<uint8_t> Out) -> Error {
    if (Buffer.Saved)
      std::ranges::fill(Out, 0);
    for (ByteSpan Part : Parts)
      if (auto [Begin, End] = InChunk(Part, At); Begin < End)
        HONE_TRY(Memory.read(Buffer.Kind, Buffer.Address + Begin,
                             Out.slice(Begin - At, End - Begin)));
    Look(Buffer.Address + At, Out);
    return Error::success();
  };
  return Data.store(Buffer.size(), Read, [&](uint64_t At) {
    return all_of(Parts, [&](ByteSpan Part) {
      auto [Begin, End] = InChunk(Part, At);
      return Begin >= End;
    });
  });
}

class Reach {
public:
  Reach(ProgramMemory &Memory, AddressSpace Space, Allocation Code)
      : Memory(Memory), Space(std::move(Space)), Code(Code) {}

  void add(ProgramMemory::Region Where, std::string Name, std::string Root);
  void followArgument(uint64_t Word, const std::string &Name);
  Expected<std::vector<RecordedBuffer>>
  save(DataWriter &Data, function_ref<std::optional<ReachedPages>()> Prove);

private:
  struct Pending {
    RecordedBuffer *Buffer;
    std::string Root; ///< The argument or section that led to it.
  };

  bool isKnown(uint64_t Address) const;
  /// Whether \p Address lies in an allocation, which is then among Buffers.
  bool follow(uint64_t Address, StringRef Prefix, const std::string &Root);
  void scan(uint64_t Address, ArrayRef<uint8_t> Bytes, const std::string &Root);

  ProgramMemory &Memory;
  AddressSpace Space;
  Allocation Code;
  std::map<uint64_t, RecordedBuffer> Buffers; ///< By their end.
  std::deque<Pending> Unsaved;
  DenseSet<uint64_t> NoPointers;
};

void Reach::add(ProgramMemory::Region Where, std::string Name,
                std::string Root) {
  uint64_t Begin = Where.Range.Begin, Size = Where.Range.Size;
  RecordedBuffer &Buffer = Buffers[Begin + Size];
  Buffer = {std::move(Name), Where.Kind, Begin, {Size, {}}, {}};
  Unsaved.push_back({&Buffer, std::move(Root)});
}

bool Reach::isKnown(uint64_t Address) const {
  auto Next = Buffers.upper_bound(Address);
  return Code.contains(Address) ||
         (Next != Buffers.end() && Next->second.Address <= Address);
}

bool Reach::follow(uint64_t Address, StringRef Prefix,
                   const std::string &Root) {
  if (!Space.isMapped(Address))
    return false;
  if (isKnown(Address))
    return true;
  if (NoPointers.contains(Address))
    return false;
  auto Found = Memory.find(Address);
  if (!Found) {
    if (NoPointers.size() >= 1 << 16)
      NoPointers.clear();
    NoPointers.insert(Address);
    return false;
  }
  // Registered ranges of host memory may overlap; each byte is saved once.
  uint64_t Begin = Found->Range.Begin, End = Begin + Found->Range.Size;
  auto Next = Buffers.upper_bound(Address);
  if (Next != Buffers.end())
    End = std::min(End, Next->second.Address);
  if (Next != Buffers.begin())
    Begin = std::max(Begin, std::prev(Next)->first);
  add({{Begin, End - Begin}, Found->Kind}, Prefix.str() + Root, Root);
  return true;
}

void Reach::followArgument(uint64_t Word, const std::string &Name) {
  // Code that counts from 1 passes a pointer a little before its array.
  constexpr uint64_t PageBytes = 4096, Lead = 256;
  bool IsInside = follow(Word, "", Name) || follow(Word - 1, "", Name);
  uint64_t NextPage = alignTo(Word, PageBytes);
  if (!IsInside || NextPage - Word <= Lead)
    follow(NextPage, "", Name);
}

void Reach::scan(uint64_t Address, ArrayRef<uint8_t> Bytes,
                 const std::string &Root) {
  for (uint64_t At = -Address % 8; At + 8 <= Bytes.size(); At += 8) {
    uint64_t Word = support::endian::read64le(&Bytes[At]);
    // The second is for a pointer to the end of an array.
    if (!follow(Word, "via ", Root))
      follow(Word - 1, "via ", Root);
  }
}

Expected<std::vector<RecordedBuffer>>
Reach::save(DataWriter &Data,
            function_ref<std::optional<ReachedPages>()> Prove) {
  // Anything smaller is saved in less time than a proof takes.
  constexpr uint64_t LargeBytes = 4 << 20;
  std::optional<ReachedPages> Reached;
  bool HasAsked = false;
  for (; !Unsaved.empty(); Unsaved.pop_front()) {
    RecordedBuffer &Buffer = *Unsaved.front().Buffer;
    if (Buffer.size() >= LargeBytes && Buffer.Kind != MemoryKind::Variables) {
      if (!std::exchange(HasAsked, true))
        Reached = Prove();
      if (Reached)
        Buffer.Saved = Reached->partsOf({Buffer.Address, Buffer.size()});
    }
    auto Scan = [&](uint64_t Address, ArrayRef<uint8_t> Bytes) {
      scan(Address, Bytes, Unsaved.front().Root);
    };
    HONE_TRY(storeBuffer(Memory, Data, Buffer, Scan).moveInto(Buffer.Before));
  }
  std::vector<RecordedBuffer> All;
  for (RecordedBuffer &Buffer : make_second_range(Buffers))
    All.push_back(std::move(Buffer));
  return All;
}

} // namespace

Expected<std::vector<RecordedBuffer>>
saveReachable(ProgramMemory &Memory, DataWriter &Data, const CodeObject &Object,
              uint64_t LoadDelta, const KernelMetadata &Kernel,
              StringRef Arguments,
              function_ref<std::optional<ReachedPages>()> Prove) {
  LoadMap Loaded;
  AddressSpace Space;
  HONE_TRY(LoadMap::of(Object).moveInto(Loaded));
  HONE_TRY(AddressSpace::read().moveInto(Space));
  Reach Search(Memory, std::move(Space), {LoadDelta, Loaded.Size});
  // A packed struct may hold a pointer at any offset.
  for (auto [Index, Slot] : enumerate(Kernel.Arguments))
    for (uint32_t At = 0; At + 8 <= Slot.Size; ++At)
      Search.followArgument(
          support::endian::read64le(Arguments.data() + Slot.Offset + At),
          "arg" + utostr(Index) + (Slot.Size == 8 ? "" : "+" + utostr(At)));
  for (const auto &[Name, Range] : Loaded.Data)
    Search.add({{LoadDelta + Range.Begin, Range.Size}, MemoryKind::Variables},
               Name, "a variable");
  return Search.save(Data, Prove);
}

Error saveResults(ProgramMemory &Memory, DataWriter &Data,
                  MutableArrayRef<RecordedBuffer> Buffers) {
  for (RecordedBuffer &Buffer : Buffers)
    HONE_TRY(storeBuffer(Memory, Data, Buffer, [](auto...) {
             }).moveInto(Buffer.After));
  return Error::success();
}

} // namespace hone
