#include "jit/model/CodeObject.h"
#include "jit/model/Support.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/BinaryFormat/MsgPackReader.h"
#include "llvm/Object/ELF.h"

using namespace llvm;
using object::ELF64LE;

namespace hone {
namespace {

/// Walks the metadata once. A msgpack::Document would take longer to build than
/// all else that is read, and is undefined if a key is a map or an array.
class MetadataReader {
public:
  explicit MetadataReader(StringRef Blob) : Stream(Blob) {}

  /// False if the metadata is malformed. What is missing or mistyped is empty.
  bool read(StringRef &Target, std::vector<KernelMetadata> &Kernels) {
    next();
    forEachIn(msgpack::Type::Map, [&](StringRef Key) {
      if (Key == "amdhsa.target")
        Target = text();
      else if (Key == "amdhsa.kernels")
        forEachIn(msgpack::Type::Array,
                  [&](StringRef) { readKernel(Kernels.emplace_back()); });
    });
    return IsGood;
  }

private:
  void next() {
    IsGood = IsGood && expectedToOptional(Stream.read(Item)).value_or(false);
    if (!IsGood)
      Item.Kind = msgpack::Type::Nil;
  }

  /// Passes over what the current item contains.
  void skip() {
    for (uint64_t Left = 0; IsGood; next(), --Left) {
      if (bool IsMap = Item.Kind == msgpack::Type::Map;
          IsMap || Item.Kind == msgpack::Type::Array)
        Left += uint64_t(Item.Length) << IsMap;
      if (!Left)
        return;
    }
  }

  /// If the current item is a \p Kind, makes each of its values the current one
  /// in turn, and ends as an empty item.
  void forEachIn(msgpack::Type Kind, function_ref<void(StringRef Key)> Visit) {
    if (Item.Kind != Kind)
      return;
    for (size_t Left = Item.Length; Left && IsGood; --Left) {
      StringRef Key;
      if (Kind == msgpack::Type::Map) {
        next();
        Key = text();
        skip();
      }
      next();
      Visit(Key);
      skip();
    }
    Item.Kind = msgpack::Type::Nil;
  }

  StringRef text() const {
    return Item.Kind == msgpack::Type::String ? Item.Raw : "";
  }
  uint32_t number() const {
    return Item.Kind == msgpack::Type::UInt ? Item.UInt : 0;
  }

  void readArgument(KernelMetadata &Kernel) {
    ArgumentSlot Slot;
    StringRef Kind;
    forEachIn(msgpack::Type::Map, [&](StringRef Key) {
      if (Key == ".offset")
        Slot.Offset = number();
      else if (Key == ".size")
        Slot.Size = number();
      else if (Key == ".value_kind")
        Kind = text();
    });
    if (Kind.starts_with("hidden_"))
      Kernel.Hidden.push_back({Kind.str(), Slot});
    else
      Kernel.Arguments.push_back(Slot);
  }

  void readKernel(KernelMetadata &Kernel) {
    const std::pair<StringRef, uint32_t &> Numbers[] = {
        {".kernarg_segment_size", Kernel.SegmentSize},
        {".kernarg_segment_align", Kernel.SegmentAlignment},
        {".wavefront_size", Kernel.WaveSize},
        {".max_flat_workgroup_size", Kernel.MaxBlockSize},
        {".vgpr_count", Kernel.Used.Vgprs},
        {".sgpr_count", Kernel.Used.Sgprs},
        {".vgpr_spill_count", Kernel.Used.Spills},
        {".private_segment_fixed_size", Kernel.Used.ScratchBytes},
        {".group_segment_fixed_size", Kernel.Used.LdsBytes}};
    forEachIn(msgpack::Type::Map, [&](StringRef Key) {
      for (auto [Name, Value] : Numbers)
        if (Key == Name)
          Value = number();
      if (Key == ".name")
        Kernel.Name = text();
      else if (Key == ".uses_dynamic_stack")
        Kernel.UsesDynamicStack =
            Item.Kind == msgpack::Type::Boolean && Item.Bool;
      else if (Key == ".args")
        forEachIn(msgpack::Type::Array,
                  [&](StringRef) { readArgument(Kernel); });
    });
  }

  msgpack::Reader Stream;
  msgpack::Object Item;
  bool IsGood = true;
};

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
      StringRef Target;
      std::vector<KernelMetadata> Kernels;
      if (Note.getType() != ELF::NT_AMDGPU_METADATA ||
          !MetadataReader(Note.getDescAsStringRef(4)).read(Target, Kernels))
        continue;
      Object.TargetId = Target.split("--").second;
      std::move(Kernels.begin(), Kernels.end(),
                std::back_inserter(Object.Kernels));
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
