#include "jit/model/Json.h"
#include "jit/model/Support.h"

using namespace llvm;

namespace hone {

/// Calls \p Visit with the place of each bracket and comma outside strings, and
/// with the nesting after it, for as long as that returns true.
static bool scanJson(StringRef Text, function_ref<bool(size_t, int)> Visit) {
  int Depth = 0;
  for (size_t At = 0; At < Text.size(); ++At) {
    char C = Text[At];
    int Change = (C == '[' || C == '{') - (C == ']' || C == '}');
    Depth += Change;
    if (C == '"')
      for (++At; At < Text.size() && Text[At] != '"'; ++At)
        At += Text[At] == '\\';
    else if ((Change || C == ',') && !Visit(At, Depth))
      return false;
  }
  return true;
}

Expected<json::Value> parseJson(StringRef Text) {
  constexpr int MaxDepth = 64;
  if (!scanJson(Text, [](size_t, int Depth) { return Depth <= MaxDepth; }))
    return failure("the JSON is nested more than {0} deep", MaxDepth);
  return json::parse(Text);
}

bool forEachJsonPart(StringRef Text, char Open,
                     function_ref<bool(StringRef, StringRef)> Take) {
  Text = Text.trim();
  if (!Text.starts_with(StringRef(&Open, 1)))
    return false;
  bool IsObject = Open == '{';
  size_t Start = 1;
  auto TakeUpTo = [&](size_t End) {
    StringRef Part = Text.slice(std::exchange(Start, End + 1), End).trim();
    if (!IsObject)
      return Take("", Part);
    if (!Part.consume_front("\""))
      return false;
    auto [Key, Rest] = Part.split('"');
    Rest = Rest.ltrim();
    return Rest.consume_front(":") && Take(Key, Rest.ltrim());
  };
  bool IsClosed = false;
  return scanJson(Text,
                  [&](size_t At, int Depth) {
                    if (Depth)
                      return Depth > 1 || Text[At] != ',' || TakeUpTo(At);
                    IsClosed = At + 1 == Text.size() &&
                               Text[At] == (IsObject ? '}' : ']');
                    return IsClosed &&
                           (Text.slice(1, At).ltrim().empty() || TakeUpTo(At));
                  }) &&
         IsClosed;
}

} // namespace hone
