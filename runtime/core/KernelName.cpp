#include "runtime/core/KernelName.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace hone {
namespace {

constexpr size_t MaxBriefName = 80;
constexpr StringLiteral PartSeparator = " + ";

/// Splits \p Text at each \p Separator that is outside all brackets.
SmallVector<StringRef> splitOutsideBrackets(StringRef Text,
                                            StringRef Separator) {
  SmallVector<StringRef> Pieces;
  size_t Start = 0;
  int Depth = 0;
  for (auto [At, C] : enumerate(Text)) {
    if (!Depth && At >= Start && Text.substr(At).starts_with(Separator))
      Pieces.push_back(
          Text.slice(std::exchange(Start, At + Separator.size()), At));
    Depth += nestingOf(C);
  }
  Pieces.push_back(Text.substr(Start));
  return Pieces;
}

/// The length of \p Text up to the first of \p Ends outside its own brackets.
size_t lengthUntil(StringRef Text, StringRef Ends) {
  int Depth = 0;
  for (auto [At, C] : enumerate(Text)) {
    if (!Depth && Ends.contains(C))
      return At;
    Depth += nestingOf(C);
  }
  return Text.size();
}

bool namesAClass(StringRef Argument) {
  StringRef Word =
      Argument.take_while([](char C) { return isAlnum(C) || C == '_'; });
  return Argument.starts_with("(anonymous") ||
         (!Word.empty() && isAlpha(Word[0]) &&
          !is_contained({"void", "bool", "true", "false", "char", "short",
                         "int", "long", "signed", "unsigned", "float",
                         "double"},
                        Word));
}

/// The outermost template arguments that are classes from outside \p Scope.
SmallVector<StringRef> foreignArguments(StringRef Name, StringRef Scope) {
  SmallSetVector<StringRef, 4> Found;
  for (size_t At; (At = Name.find_first_of("<,")) != StringRef::npos;) {
    Name = Name.drop_front(At + 1).ltrim();
    if (Name.starts_with(Scope))
      continue;
    StringRef Argument = Name.take_front(lengthUntil(Name, ",>)"));
    if (namesAClass(Argument))
      Found.insert(Argument);
    Name = Name.drop_front(Argument.size());
  }
  return {Found.begin(), Found.end()};
}

/// Keeps only the \p Functors of the template \p Name, which they point into.
std::string withOnly(ArrayRef<StringRef> Functors, StringRef Name) {
  size_t Done = Name.find('<') + 1;
  std::string Text = Name.take_front(Done).str();
  auto SkipTo = [&](size_t Next) {
    StringRef Gap = Name.slice(Done, Next);
    Text += Gap.size() <= Ellipsis.size() && !Gap.contains('<') &&
                    !Gap.contains('>')
                ? Gap
                : StringRef(Ellipsis);
  };
  for (StringRef One : Functors) {
    SkipTo(One.begin() - Name.begin());
    Text += One;
    Done = One.end() - Name.begin();
  }
  SkipTo(Name.size() - 1);
  return Text + ">";
}

/// The function that holds a lambda is known well enough without these.
std::string withoutParameters(StringRef Name) {
  constexpr size_t MaxKept = 10;
  std::string Text;
  for (size_t Open; (Open = Name.find('(')) != StringRef::npos;) {
    bool FollowsName = Open && !StringRef(" <:.").contains(Name[Open - 1]);
    Text += Name.take_front(Open + 1);
    Name = Name.drop_front(Open + 1);
    if (size_t Size = lengthUntil(Name, ")"); FollowsName && Size > MaxKept) {
      Text += Ellipsis;
      Name = Name.drop_front(Size);
    }
  }
  return Text + Name.str();
}

/// Cuts between two places that are equally deep in brackets, so the rest still
/// reads as one name. Other instances of a template differ near the end.
std::string withoutMiddle(StringRef Name, size_t Limit) {
  constexpr size_t WordBonus = 16;
  std::vector<int> Depths = {0};
  for (char C : Name)
    Depths.push_back(Depths.back() + nestingOf(C));
  auto StartsCharacter = [&](size_t At) {
    return At == Name.size() || (Name[At] & 0xc0) != 0x80;
  };
  auto BreaksWords = [&](size_t At) {
    return At && StringRef(" <(").contains(Name[At - 1]);
  };
  size_t Room = Limit - Ellipsis.size(), Wanted = Room * 2 / 5;
  size_t BestHead = 0, BestTail = 0, BestScore = 0;
  for (size_t Head = 0; Head <= Room; ++Head)
    for (size_t Tail = 0; Head + Tail <= Room; ++Tail) {
      size_t Resume = Name.size() - Tail;
      if (!StartsCharacter(Head) || !StartsCharacter(Resume))
        continue;
      size_t Score = (Depths[Head] == Depths[Resume]) * 8 * Limit +
                     2 * (Head + Tail) + 2 * std::min(Head, Wanted) + Tail +
                     WordBonus * (BreaksWords(Head) + BreaksWords(Resume));
      if (Score > BestScore)
        std::tie(BestHead, BestTail, BestScore) = std::tuple(Head, Tail, Score);
    }
  return (Name.take_front(BestHead) + Ellipsis + Name.take_back(BestTail))
      .str();
}

/// Leaves out ever more of one kernel's name, until it fits.
std::string shorten(StringRef Name, size_t Limit) {
  if (Name.size() <= Limit)
    return Name.str();
  StringRef Function = scopesOfName(Name).back();
  std::string Text = Function.str();
  SmallVector<StringRef> Functors = functorsOfName(Name);
  erase_if(Functors,
           [&](StringRef One) { return One.begin() < Function.begin(); });
  if (Text.size() > Limit && !Functors.empty() && Function.ends_with(">"))
    Text = withOnly(Functors, Function);
  if (Text.size() > Limit)
    Text = withoutParameters(Text);
  return Text.size() > Limit ? withoutMiddle(Text, Limit) : Text;
}

/// Names each part once, as far as there is room, and then counts them.
std::string shortenFused(ArrayRef<StringRef> Parts) {
  SmallSetVector<StringRef, 8> Distinct(Parts.begin(), Parts.end());
  std::string Text;
  size_t Shown = 0;
  for (StringRef Part : Distinct) {
    std::string Next = shorten(Part, MaxBriefName / 2 - 1);
    if (Shown && Text.size() + Next.size() > MaxBriefName - 4)
      break;
    Text += (Shown++ ? PartSeparator.str() : "") + Next;
  }
  return Shown == Parts.size()
             ? Text
             : formatv("{0} ({1} kernels)", Text, Parts.size()).str();
}

std::string demangledName(StringRef Symbol) {
  // With -fgpu-rdc, a static kernel's symbol ends in ".intern." and a hash.
  std::string Mangled = Symbol.split('.').first.str();
  ItaniumPartialDemangler Demangler;
  if (Demangler.partialDemangle(Mangled.c_str()) || !Demangler.isFunction())
    return Symbol.str();
  std::unique_ptr<char, decltype(&free)> Name(
      Demangler.getFunctionName(nullptr, nullptr), free);
  return Name.get();
}

} // namespace

int nestingOf(char C) {
  return StringRef("<[({").contains(C) - StringRef(">])}").contains(C);
}

SmallVector<StringRef> partsOfName(StringRef Name) {
  return splitOutsideBrackets(Name, PartSeparator);
}

SmallVector<StringRef> scopesOfName(StringRef Name) {
  return splitOutsideBrackets(Name, "::");
}

SmallVector<StringRef> functorsOfName(StringRef Name) {
  constexpr size_t MaxArguments = 16;
  SmallVector<StringRef> All =
      foreignArguments(Name, (scopesOfName(Name).front() + "::").str());
  auto IsLambda = [](StringRef Argument) {
    return Argument.contains("'lambda") || Argument.contains("::$_");
  };
  bool HasLambda = any_of(All, IsLambda);
  if (All.size() > MaxArguments || (!HasLambda && Name.size() <= MaxBriefName))
    return {};
  // A lambda says it all, and `Force::Tag` says more than `Force`.
  SmallVector<StringRef> Telling = All;
  erase_if(Telling, [&](StringRef One) {
    return (HasLambda && !IsLambda(One)) || any_of(All, [&](StringRef Other) {
             return Other.consume_front(One) && Other.starts_with("::");
           });
  });
  return Telling;
}

std::string readableName(StringRef Symbol) {
  return join(map_range(partsOfName(Symbol), demangledName), PartSeparator);
}

std::string briefName(StringRef Name) {
  StringRef Kernel = Name.rtrim("0123456789");
  if (!Kernel.consume_back("#"))
    Kernel = Name;
  if (Kernel.size() <= MaxBriefName)
    return Name.str();
  SmallVector<StringRef> Parts = partsOfName(Kernel);
  return (Parts.size() > 1 ? shortenFused(Parts)
                           : shorten(Kernel, MaxBriefName)) +
         Name.substr(Kernel.size()).str();
}

} // namespace hone
