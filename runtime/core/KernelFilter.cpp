#include "runtime/core/KernelFilter.h"
#include "jit/model/Support.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace hone {
namespace {

constexpr StringLiteral Anonymous = "(anonymous namespace)";

std::string withoutSpaces(StringRef Text) {
  std::string Kept;
  copy_if(Text, std::back_inserter(Kept), std::not_fn(isSpace));
  return Kept;
}

/// Reads a list as people type it, or paste it from a profiler or a document.
class ListReader {
public:
  explicit ListReader(StringRef Text) : Rest(Text) {}

  /// Moves to the next name; false at the end.
  bool advance() {
    Launch = 0;
    // The next part of a fused kernel goes the way of the one before.
    if (Rest.consume_front(" + ")) {
      FollowsComma = true;
      return true;
    }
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
        if (Rest.consumeInteger(10, Launch) || !Launch)
          return failure("'#' must be followed by a launch's number, from 1");
      } else if (StringRef(Glob).contains('*') && Rest.consume_front(">")) {
        // The '*' may stand for the '<' that this closes.
        Glob += '>';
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
  unsigned Launch = 0; ///< The number after the last glob, if it had one.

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

/// Adds each way to write \p Name with fewer scopes, or without its template
/// arguments.
void addKernelSpellings(StringRef Name, std::vector<std::string> &All) {
  for (StringRef Scope : scopesOfName(Name)) {
    StringRef Tail = Name.substr(Scope.begin() - Name.begin());
    All.insert(All.end(),
               {withoutSpaces(Tail), withoutSpaces(Tail.split('<').first)});
  }
}

/// A lambda goes by the name of the function that holds it, so here the inner
/// scopes may be left out too.
void addFunctorSpellings(StringRef Functor, std::vector<std::string> &All) {
  addKernelSpellings(Functor, All);
  SmallVector<StringRef> Scopes = scopesOfName(Functor);
  for (StringRef &Scope : Scopes)
    Scope = Scope.take_until([](char C) { return nestingOf(C) > 0; });
  for (size_t First = 0; First < Scopes.size(); ++First)
    for (size_t End = First + 1; End <= Scopes.size(); ++End)
      All.push_back(join(Scopes.begin() + First, Scopes.begin() + End, "::"));
}

std::vector<std::string> spellingsOf(StringRef Symbol) {
  std::vector<std::string> All;
  for (StringRef Part : partsOfName(Symbol)) {
    All.push_back(Part.str());
    std::string Name = readableName(Part);
    addKernelSpellings(Name, All);
    for (StringRef Functor : functorsOfName(Name))
      addFunctorSpellings(Functor, All);
  }
  return All;
}

/// The glob for a name as Hone prints it, whose brackets and braces are C++'s.
std::string globOfPrinted(StringRef Name) {
  std::string Glob;
  while (!Name.empty()) {
    if (Name.starts_with(Ellipsis)) {
      Glob += '*';
      Name = Name.ltrim('.');
      continue;
    }
    if (StringRef("[]{}").contains(Name[0]))
      Glob += '\\';
    Glob += Name[0];
    Name = Name.drop_front();
  }
  return Glob;
}

} // namespace

Expected<KernelFilter::Pattern> KernelFilter::Pattern::create(std::string Text,
                                                              unsigned Launch) {
  constexpr size_t MaxAlternatives = 1024;
  auto Source = std::make_shared<std::string>(Text);
  if (StringRef(Text).contains(Ellipsis) ||
      (StringRef(Text).contains('<') &&
       errorToBool(GlobPattern::create(Text, MaxAlternatives).takeError())))
    *Source = globOfPrinted(Text);
  auto Glob = GlobPattern::create(*Source, MaxAlternatives);
  if (!Glob)
    return inContext("wrong pattern '" + briefName(Text) + "'",
                     Glob.takeError());
  return Pattern{std::move(Text), Launch, std::move(Source), std::move(*Glob)};
}

bool KernelFilter::Pattern::matches(ArrayRef<std::string> Spellings) const {
  // The brackets of an array type are no class of characters.
  return any_of(Spellings, [&](const std::string &One) {
    return One == Text || Glob.match(One);
  });
}

Expected<KernelFilter> KernelFilter::parse(StringRef Text) {
  KernelFilter Filter;
  bool FollowsExclusion = false;
  ListReader List(Text);
  while (List.advance()) {
    std::string Name;
    HONE_TRY(List.takeGlob().moveInto(Name));
    if (StringRef(Name).starts_with("::"))
      Name.erase(0, 2);
    if (FollowsExclusion && !List.Excludes && !List.FollowsComma)
      return failure("write ',-{0}' to exclude {0} too, or ',{0}' to select it",
                     briefName(Name));
    auto Made = Pattern::create(std::move(Name), List.Launch);
    if (!Made)
      return Made.takeError();
    (List.Excludes ? Filter.Excluded : Filter.Included)
        .push_back(std::move(*Made));
    FollowsExclusion = List.Excludes;
  }
  if (List.Excludes)
    return failure("a kernel's name is missing after the last '-'");
  return Filter;
}

bool KernelFilter::selects(StringRef Symbol, unsigned Launch) const {
  if (Included.empty() && Excluded.empty())
    return true;
  std::vector<std::string> Spellings = spellingsOf(Symbol);
  auto Matches = [&](const Pattern &One) {
    return (!Launch || !One.Launch || Launch == One.Launch) &&
           One.matches(Spellings);
  };
  return (Included.empty() || any_of(Included, Matches)) &&
         none_of(Excluded, Matches);
}

bool KernelFilter::hasLaunchNumbers() const {
  return any_of(concat<const Pattern>(Included, Excluded),
                std::mem_fn(&Pattern::Launch));
}

std::vector<StringRef>
KernelFilter::idleExclusions(ArrayRef<StringRef> Symbols) const {
  std::vector<StringRef> Idle;
  for (const Pattern &One : Excluded)
    if (none_of(Symbols, [&](StringRef Symbol) {
          return One.matches(spellingsOf(Symbol));
        }))
      Idle.emplace_back(One.Text);
  return Idle;
}

} // namespace hone
