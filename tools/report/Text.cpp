#include "tools/report/Text.h"
#include "runtime/core/KernelName.h"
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

std::string listSome(ArrayRef<std::string> Items, StringRef Separator,
                     size_t Room) {
  SetVector<StringRef> Distinct(Items.begin(), Items.end());
  std::string Text;
  for (auto [Index, Item] : enumerate(Distinct)) {
    if (Index && Text.size() + Item.size() > Room)
      return formatv("{0}{1}and {2} more", Text, Separator,
                     Distinct.size() - Index);
    Text += (Index ? Separator : "").str() + Item.str();
  }
  return Text;
}

std::string listKernels(ArrayRef<StringRef> Symbols, StringRef Wanted) {
  auto StemOf = [](StringRef Name) {
    return scopesOfName(Name).back().split('<').first.trim('*').lower();
  };
  std::string Stem = StemOf(Wanted);
  std::vector<std::pair<unsigned, std::string>> Names;
  for (StringRef Symbol : Symbols) {
    std::string Name = readableName(Symbol);
    unsigned Distance = StringRef(Name).contains_insensitive(Stem)
                            ? 0
                            : StringRef(Stem).edit_distance(StemOf(Name));
    Names.emplace_back(Distance, briefName(Name));
  }
  stable_sort(Names, less_first());
  return listSome(to_vector_of<std::string>(make_second_range(Names)));
}

} // namespace hone
