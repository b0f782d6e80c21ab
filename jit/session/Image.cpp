#include "jit/session/Image.h"
#include "jit/model/Sections.h"
#include "jit/model/Support.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace hone {

Expected<std::shared_ptr<const Image>> Image::copyOf(StringRef Bytes) {
  auto New = std::make_shared<Image>();
  New->Bytes = Bytes;
  HONE_TRY(CodeObject::parse(New->Bytes).moveInto(New->Object));
  HONE_TRY(New->Object.snapshot().moveInto(New->Source));
  New->Digest = toHex(New->Source.Digest, /*LowerCase=*/true);
  return New;
}

Error Image::checkForSnapshot(StringRef Bytes) {
  if (findSection(Bytes, Snapshot::Section))
    return Error::success();
  return CodeObject().snapshot().takeError();
}

} // namespace hone
