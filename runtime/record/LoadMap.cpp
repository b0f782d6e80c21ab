#include "runtime/record/LoadMap.h"
#include "jit/model/Support.h"
#include "llvm/Object/ELF.h"

using namespace llvm;

namespace hone {

Expected<LoadMap> LoadMap::of(const CodeObject &Object) {
  auto File = object::ELF64LEFile::create(Object.bytes());
  if (!File)
    return File.takeError();
  object::ELF64LE::ShdrRange Sections;
  HONE_TRY(File->sections().moveInto(Sections));
  LoadMap Self;
  for (const object::ELF64LE::Shdr &Header : Sections) {
    if (!(Header.sh_flags & ELF::SHF_ALLOC) || !Header.sh_size)
      continue;
    Self.Size = std::max<uint64_t>(Self.Size, Header.sh_addr + Header.sh_size);
    StringRef Name;
    HONE_TRY(File->getSectionName(Header).moveInto(Name));
    bool HoldsData = Header.sh_type == ELF::SHT_PROGBITS ||
                     Header.sh_type == ELF::SHT_NOBITS;
    if (HoldsData && !(Header.sh_flags & ELF::SHF_EXECINSTR) &&
        Name != ".relro_padding")
      Self.Data.push_back({Name.str(), {Header.sh_addr, Header.sh_size}});
  }
  return Self;
}

} // namespace hone
