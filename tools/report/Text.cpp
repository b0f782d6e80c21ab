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

/// The fewest edits that make \p Stem the start of some word of \p Name.
static unsigned distanceToWord(StringRef Stem, StringRef Name) {
  SmallVector<StringRef> Words;
  SplitString(Name, Words, " :<>(),'*&");
  unsigned Least = Stem.size();
  for (StringRef Word : Words)
    for (size_t Size : {Stem.size(), Stem.size() + 1})
      Least = std::min(Least,
                       Stem.edit_distance_insensitive(Word.take_front(Size)));
  return Least;
}

std::string listKernels(ArrayRef<StringRef> Symbols, StringRef Wanted) {
  StringRef Stem = scopesOfName(Wanted).back().split('<').first.trim('*');
  std::vector<std::pair<unsigned, std::string>> Names;
  for (StringRef Symbol : Symbols) {
    std::string Name = briefNameOf(Symbol);
    Names.emplace_back(distanceToWord(Stem, Name), Name);
  }
  stable_sort(Names, less_first());
  return listSome(to_vector_of<std::string>(make_second_range(Names)));
}

} // namespace hone
