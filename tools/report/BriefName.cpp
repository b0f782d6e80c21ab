#include "tools/report/BriefName.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Regex.h"

using namespace llvm;

namespace hone {
namespace {

constexpr size_t Head = 30, Tail = 50;

/// The length of the template argument that \p Text starts with.
size_t argumentLength(StringRef Text) {
  size_t Depth = 0;
  for (auto [At, C] : enumerate(Text)) {
    if (!Depth && (C == ',' || C == '>' || C == ')'))
      return At;
    Depth += (C == '<' || C == '(') - (C == '>' || C == ')');
  }
  return Text.size();
}

bool namesAClass(StringRef Argument) {
  static const Regex Builtin("^(void|bool|true|false|char|short|int|long|"
                             "signed|unsigned|float|double)($|[^_[:alnum:]])");
  return Argument.starts_with("(anonymous") ||
         (!Argument.empty() && isAlpha(Argument[0]) &&
          !Builtin.match(Argument));
}

/// The outermost template arguments that are classes from outside \p Scope.
SmallVector<StringRef> foreignArguments(StringRef Name, StringRef Scope) {
  SmallSetVector<StringRef, 4> Found;
  for (size_t At; (At = Name.find_first_of("<,")) != StringRef::npos;) {
    Name = Name.drop_front(At + 1).ltrim();
    if (Name.starts_with(Scope))
      continue;
    StringRef Argument = Name.take_front(argumentLength(Name));
    if (namesAClass(Argument))
      Found.insert(Argument);
    Name = Name.drop_front(Argument.size());
  }
  return {Found.begin(), Found.end()};
}

/// A lambda says it all, and `Force::Tag` says more than `Force`.
void keepMostTelling(SmallVector<StringRef> &Arguments) {
  auto IsLambda = [](StringRef Argument) {
    return Argument.contains("'lambda");
  };
  bool HasLambda = any_of(Arguments, IsLambda);
  SmallVector<StringRef> All = Arguments;
  erase_if(Arguments, [&](StringRef One) {
    return (HasLambda && !IsLambda(One)) || any_of(All, [&](StringRef Other) {
             return Other.consume_front(One) && Other.starts_with("::");
           });
  });
}

/// Other instances of a template differ near the end.
std::string withoutMiddle(StringRef Name) {
  if (Name.size() <= Head + Tail)
    return Name.str();
  return (Name.take_front(Head) + "..." + Name.take_back(Tail - 3)).str();
}

} // namespace

std::string briefName(StringRef Name) {
  constexpr size_t MaxArguments = 16;
  if (Name.size() <= Head + Tail || !isASCII(Name))
    return Name.str();
  auto [Scope, Function] = Name.split('<').first.rsplit("::");
  auto Arguments =
      foreignArguments(Name, (Scope.split("::").first + "::").str());
  if (Function.empty() || Arguments.empty() || Arguments.size() > MaxArguments)
    return withoutMiddle(Name);
  keepMostTelling(Arguments);
  // What follows the arguments is a launch's number in a recording.
  return withoutMiddle(join(Arguments, ", ")) +
         (" in " + Function + Name.rsplit('>').second).str();
}

} // namespace hone
