#include "runtime/core/KernelFilter.h"
#include "jit/model/Support.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Demangle/Demangle.h"

using namespace llvm;

namespace hone {
namespace {

constexpr StringLiteral Anonymous = "(anonymous namespace)";

std::string withoutSpaces(StringRef Text) {
  std::string Kept;
  copy_if(Text, std::back_inserter(Kept), std::not_fn(isSpace));
  return Kept;
}

int nestingOf(char C) {
  return StringRef("<[({").contains(C) - StringRef(">])}").contains(C);
}

/// Reads a list as people type it, or paste it from a profiler or a document.
class ListReader {
public:
  explicit ListReader(StringRef Text) : Rest(Text) {}

  /// Moves to the next name; false at the end.
  bool advance() {
    Excludes = FollowsComma = false;
    while (true) {
      if (takeAny({",", ";", "\n"}))
        FollowsComma = true;
      else if (takeAny({"-", "!", "\u2010", "\u2011", "\u2013", "\u2014",
                        "\u2212"}))
        Excludes = true;
      else if (!takeGap() && !takeAny({"__global__ ", "void ", "[clone .kd]"}))
        return !Rest.empty();
    }
  }

  /// The glob, without spaces, and without what follows a kernel's name.
  Expected<std::string> takeGlob() {
    std::string Glob;
    while (!Rest.empty()) {
      StringRef Next = Rest.ltrim(" \t");
      if (Rest.consume_front(Anonymous)) {
        Glob += withoutSpaces(Anonymous);
      } else if (Next.starts_with("::")) {
        Glob += "::";
        Rest = Next.drop_front(2).ltrim(" \t");
      } else if (nestingOf(Rest[0]) > 0 || Next.starts_with("<") ||
                 (Next.starts_with("(") && !Next.starts_with(Anonymous))) {
        StringRef Group;
        HONE_TRY(takeGroup().moveInto(Group));
        // Parameters, a launch's geometry, and deduced template arguments.
        if (!Group.starts_with("(") && !Group.starts_with("<<<") &&
            Group != "<>")
          Glob += withoutSpaces(Group);
      } else if (ListReader(*this).takeGap() ||
                 Rest.find_first_of(",;\n") == 0) {
        break;
      } else if (Rest.consume_front("#")) {
        // Reports number the kernels that share a name.
        Rest = Rest.drop_while(isDigit);
      } else if (isAlnum(Rest[0]) || !isASCII(Rest[0]) ||
                 StringRef("_$.*?\\").contains(Rest[0])) {
        size_t Size = Rest[0] == '\\' ? 2 : 1;
        Glob += Rest.take_front(Size);
        Rest = Rest.substr(Size);
      } else {
        return failure("no kernel's name has a '{0}'; put commas between "
                       "names, and '-' before each one to exclude",
                       Rest[0]);
      }
    }
    if (StringRef(Glob).ends_with(".kd"))
      Glob.resize(Glob.size() - 3);
    if (Glob.empty())
      return failure("a kernel's name is missing before a bracket");
    return Glob;
  }

  bool Excludes = false, FollowsComma = false;

private:
  bool takeAny(std::initializer_list<StringRef> Words) {
    return any_of(Words, [&](StringRef W) { return Rest.consume_front(W); });
  }

  /// What separates names less clearly than a comma.
  bool takeGap() {
    return takeAny({" ", "\t", "\r", "|", "'", "\"", "\u00a0", "\u2018",
                    "\u2019", "\u201c", "\u201d", "\ufeff"}) ||
           (!Rest.starts_with("::") && Rest.consume_front(":"));
  }

  Expected<StringRef> takeGroup() {
    Rest = Rest.ltrim();
    int Depth = 0;
    for (auto [I, C] : enumerate(Rest))
      if (Depth += nestingOf(C); !Depth)
        return std::exchange(Rest, Rest.drop_front(I + 1)).take_front(I + 1);
    // A glob may stand for the rest of the template arguments.
    if (StringRef Open = Rest.take_until([](char C) { return C == '*'; });
        Rest[0] == '<' && Open != Rest) {
      size_t Size = Rest.find_first_of(" \t\r\n,;", Open.size());
      return std::exchange(Rest, Rest.substr(Size)).take_front(Size);
    }
    return failure("its '{0}' is not closed", Rest[0]);
  }

  StringRef Rest;
};

/// The symbol, and each way to write the name with fewer scopes or without its
/// template arguments.
std::vector<std::string> spellingsOf(StringRef Symbol) {
  std::vector<std::string> All = {Symbol.str()};
  std::string Name = withoutSpaces(readableName(Symbol));
  int Depth = 0;
  for (auto [I, C] : enumerate(Name)) {
    if (!I || (!Depth && StringRef(Name).take_front(I).ends_with("::"))) {
      StringRef Tail = StringRef(Name).substr(I);
      All.insert(All.end(), {Tail.str(), Tail.split('<').first.str()});
    }
    Depth += nestingOf(C);
  }
  return All;
}

} // namespace

std::string readableName(StringRef Symbol) {
  std::string Mangled = Symbol.str();
  ItaniumPartialDemangler Demangler;
  if (Demangler.partialDemangle(Mangled.c_str()) || !Demangler.isFunction())
    return Mangled;
  std::unique_ptr<char, decltype(&free)> Name(
      Demangler.getFunctionName(nullptr, nullptr), free);
  return Name.get();
}

bool KernelFilter::Pattern::matches(ArrayRef<std::string> Spellings) const {
  // The brackets of an array type are no class of characters.
  return any_of(Spellings, [&](const std::string &One) {
    return One == *Text || Glob.match(One);
  });
}

Expected<KernelFilter> KernelFilter::parse(StringRef Text) {
  constexpr size_t MaxAlternatives = 1024;
  KernelFilter Filter;
  bool FollowsExclusion = false;
  ListReader List(Text);
  while (List.advance()) {
    auto Name = std::make_shared<std::string>();
    HONE_TRY(List.takeGlob().moveInto(*Name));
    if (StringRef(*Name).starts_with("::"))
      Name->erase(0, 2);
    if (FollowsExclusion && !List.Excludes && !List.FollowsComma)
      return failure("write ',-{0}' to exclude {0} too, or ',{0}' to select it",
                     *Name);
    auto Glob = GlobPattern::create(*Name, MaxAlternatives);
    if (!Glob)
      return inContext("wrong pattern '" + *Name + "'", Glob.takeError());
    (List.Excludes ? Filter.Excluded : Filter.Included)
        .push_back({std::move(Name), std::move(*Glob)});
    FollowsExclusion = List.Excludes;
  }
  if (List.Excludes)
    return failure("a kernel's name is missing after the last '-'");
  return Filter;
}

bool KernelFilter::selects(StringRef Symbol) const {
  if (Included.empty() && Excluded.empty())
    return true;
  std::vector<std::string> Spellings = spellingsOf(Symbol);
  auto Matches = [&](const Pattern &One) { return One.matches(Spellings); };
  return (Included.empty() || any_of(Included, Matches)) &&
         none_of(Excluded, Matches);
}

std::vector<StringRef>
KernelFilter::idleExclusions(ArrayRef<StringRef> Symbols) const {
  std::vector<StringRef> Idle;
  for (const Pattern &One : Excluded)
    if (none_of(Symbols, [&](StringRef Symbol) {
          return One.matches(spellingsOf(Symbol));
        }))
      Idle.emplace_back(*One.Text);
  return Idle;
}

} // namespace hone
