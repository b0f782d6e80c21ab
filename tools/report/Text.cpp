#include "tools/report/Text.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Unicode.h"

using namespace llvm;

namespace hone {

std::string printable(StringRef Text) {
  if (sys::unicode::columnWidthUTF8(Text) >= 0)
    return Text.str();
  std::string Escaped;
  raw_string_ostream(Escaped).write_escaped(Text, /*UseHexEscapes=*/true);
  return Escaped;
}

std::string countOf(uint64_t Count, StringRef One, StringRef Many) {
  return formatv("{0} {1}", Count, Count == 1 ? One : Many);
}

std::string listSome(ArrayRef<StringRef> Items,
                     function_ref<std::string(StringRef)> Describe) {
  constexpr size_t Shown = 8;
  SetVector<StringRef> Distinct(Items.begin(), Items.end());
  std::string Text =
      join(map_range(Distinct.getArrayRef().take_front(Shown), Describe), ", ");
  if (Distinct.size() > Shown)
    Text += formatv(" and {0} more", Distinct.size() - Shown);
  return Text;
}

} // namespace hone
