#include "jit/model/CodeObject.h"
#include "jit/model/Support.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/BinaryFormat/MsgPackDocument.h"
#include "llvm/Object/ELF.h"

using namespace llvm;
using object::ELF64LE;

namespace hone {
namespace {

/// Reads a metadata map, giving an empty value for what is missing or mistyped.
class MetadataMap {
public:
  explicit MetadataMap(msgpack::DocNode Node) : Node(Node) {}

  uint32_t number(StringRef Key) {
    auto *Found = find(Key, msgpack::Type::UInt);
    return Found ? Found->getUInt() : 0;
  }
  bool flag(StringRef Key) {
    auto *Found = find(Key, msgpack::Type::Boolean);
    return Found && Found->getBool();
  }
  StringRef text(StringRef Key) {
    auto *Found = find(Key, msgpack::Type::String);
    return Found ? Found->getString() : "";
  }
  std::vector<MetadataMap> list(StringRef Key) {
    auto *Found = find(Key, msgpack::Type::Array);
    if (!Found)
      return {};
    return {Found->getArray().begin(), Found->getArray().end()};
  }

private:
  msgpack::DocNode *find(StringRef Key, msgpack::Type Kind) {
    if (Node.isEmpty() || !Node.isMap())
      return nullptr;
    auto Found = Node.getMap().find(Key);
    bool Fits = Found != Node.getMap().end() && Found->second.getKind() == Kind;
    return Fits ? &Found->second : nullptr;
  }

  msgpack::DocNode Node;
};

/// msgpack::Document has undefined behaviour if a key is a map or an array.
bool hasOnlyTextKeys(StringRef Blob) {
  struct Level {
    uint64_t Left;
    bool IsMap;
  };
  SmallVector<Level> Open = {{1, false}};
  msgpack::Reader Stream(Blob);
  for (msgpack::Object Next; !Open.empty();) {
    if (!expectedToOptional(Stream.read(Next)).value_or(false))
      return false;
    bool IsKey = Open.back().Left-- % 2 == 0 && Open.back().IsMap;
    if (IsKey && Next.Kind != msgpack::Type::String)
      return false;
    if (bool IsMap = Next.Kind == msgpack::Type::Map;
        IsMap || Next.Kind == msgpack::Type::Array)
      Open.push_back({Next.Length << IsMap, IsMap});
    while (!Open.empty() && !Open.back().Left)
      Open.pop_back();
  }
  return true;
}

KernelMetadata readKernel(MetadataMap Map) {
  KernelMetadata Kernel;
  Kernel.Name = Map.text(".name");
  for (MetadataMap Argument : Map.list(".args")) {
    ArgumentSlot Slot{Argument.number(".offset"), Argument.number(".size")};
    if (StringRef Kind = Argument.text(".value_kind");
        Kind.starts_with("hidden_"))
      Kernel.Hidden.push_back({Kind.str(), Slot});
    else
      Kernel.Arguments.push_back(Slot);
  }
  Kernel.SegmentSize = Map.number(".kernarg_segment_size");
  Kernel.SegmentAlignment = Map.number(".kernarg_segment_align");
  Kernel.WaveSize = Map.number(".wavefront_size");
  Kernel.MaxBlockSize = Map.number(".max_flat_workgroup_size");
  Kernel.UsesDynamicStack = Map.flag(".uses_dynamic_stack");
  Kernel.Used = {.Vgprs = Map.number(".vgpr_count"),
                 .Sgprs = Map.number(".sgpr_count"),
                 .Spills = Map.number(".vgpr_spill_count"),
                 .ScratchBytes = Map.number(".private_segment_fixed_size"),
                 .LdsBytes = Map.number(".group_segment_fixed_size")};
  return Kernel;
}

} // namespace

class CodeObject::Reader {
public:
  Reader(const object::ELF64LEFile &File, CodeObject &Object)
      : File(File), Object(Object) {}

  Error read() {
    if (Error Problem = File.sections().moveInto(Sections))
      return Problem;
    for (const ELF64LE::Shdr &Section : Sections)
      if (Error Problem = readSection(Section))
        return Problem;
    sort(Object.Kernels, [](auto &A, auto &B) { return A.Name < B.Name; });
    for (KernelMetadata &Kernel : Object.Kernels)
      Kernel.Used.CodeBytes = Object.Symbols.lookup(Kernel.Name).Size;
    return Error::success();
  }

private:
  Error readSection(const ELF64LE::Shdr &Section) {
    if (Section.sh_type == ELF::SHT_NOTE)
      return readNotes(Section);
    if (Section.sh_type == ELF::SHT_SYMTAB ||
        Section.sh_type == ELF::SHT_DYNSYM)
      return readSymbols(Section);
    auto Name = File.getSectionName(Section);
    if (!Name || *Name != Snapshot::Section)
      return Name.takeError();
    auto Contents = File.getSectionContents(Section);
    if (Contents)
      Object.SnapshotBytes = toStringRef(*Contents);
    return Contents.takeError();
  }

  Error readNotes(const ELF64LE::Shdr &Section) {
    Error Problem = Error::success();
    for (const ELF64LE::Note &Note : File.notes(Section, Problem)) {
      msgpack::Document Document;
      if (Note.getType() != ELF::NT_AMDGPU_METADATA ||
          !hasOnlyTextKeys(Note.getDescAsStringRef(4)) ||
          !Document.readFromBlob(Note.getDescAsStringRef(4), /*Multi=*/false))
        continue;
      MetadataMap Root(Document.getRoot());
      Object.TargetId = Root.text("amdhsa.target").split("--").second;
      append_range(Object.Kernels,
                   map_range(Root.list("amdhsa.kernels"), readKernel));
    }
    return Problem;
  }

  Error readSymbols(const ELF64LE::Shdr &Table) {
    auto Entries = File.symbols(&Table);
    auto Names = File.getStringTableForSymtab(Table);
    if (Error Problem = joinErrors(Entries.takeError(), Names.takeError()))
      return Problem;
    for (const ELF64LE::Sym &Entry : *Entries) {
      if (Entry.isUndefined() || Entry.st_shndx >= Sections.size())
        continue;
      auto Name = Entry.getName(*Names);
      if (!Name)
        return Name.takeError();
      const ELF64LE::Shdr &Home = Sections[Entry.st_shndx];
      Symbol &Found = Object.Symbols[*Name];
      Found = {Entry.st_value, Entry.st_size, std::nullopt,
               (Home.sh_flags & ELF::SHF_WRITE) != 0};
      uint64_t Offset = Entry.st_value - Home.sh_addr + Home.sh_offset;
      if (Home.sh_type != ELF::SHT_NOBITS && Offset <= File.getBufSize() &&
          Found.Size <= File.getBufSize() - Offset)
        Found.FileOffset = Offset;
    }
    return Error::success();
  }

  const object::ELF64LEFile &File;
  CodeObject &Object;
  ELF64LE::ShdrRange Sections;
};

Expected<CodeObject> CodeObject::parse(StringRef Bytes) {
  auto File = object::ELF64LEFile::create(Bytes);
  if (!File)
    return inContext("not a code object", File.takeError());
  const ELF64LE::Ehdr &Header = File->getHeader();
  if (!Header.checkMagic() || Header.e_machine != ELF::EM_AMDGPU)
    return failure("not an AMDGPU code object");
  CodeObject Object;
  Object.Bytes = Bytes;
  Object.Version =
      Header.e_ident[ELF::EI_ABIVERSION] - ELF::ELFABIVERSION_AMDGPU_HSA_V4 + 4;
  if (Error Problem = Reader(*File, Object).read())
    return inContext("the code object is damaged", std::move(Problem));
  return Object;
}

const KernelMetadata *CodeObject::kernel(StringRef Name) const {
  auto Found = partition_point(Kernels, [&](const KernelMetadata &K) {
    return StringRef(K.Name) < Name;
  });
  return Found != Kernels.end() && Found->Name == Name ? &*Found : nullptr;
}

Expected<Snapshot> CodeObject::snapshot() const {
  if (!SnapshotBytes)
    return failure(
        "built without Hone's plugin; add `hone flags` to the build");
  return Snapshot::parse(*SnapshotBytes);
}

} // namespace hone
