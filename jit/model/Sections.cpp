#include "jit/model/Sections.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Object/ELF.h"

using namespace llvm;

namespace hone {

std::optional<StringRef> findSection(StringRef Object, StringRef Name) {
  auto File = expectedToOptional(object::ELF64LEFile::create(Object));
  auto Sections = File ? expectedToOptional(File->sections()) : std::nullopt;
  if (!Sections)
    return std::nullopt;
  for (const auto &Section : *Sections)
    if (expectedToOptional(File->getSectionName(Section)) == Name)
      if (auto Contents = expectedToOptional(File->getSectionContents(Section)))
        return toStringRef(*Contents);
  return std::nullopt;
}

} // namespace hone
