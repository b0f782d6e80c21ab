#include "jit/model/Record.h"
#include "jit/model/Support.h"

using namespace llvm;

namespace hone {

Expected<json::Value> parseJson(StringRef Text) {
  constexpr int MaxDepth = 64;
  int Depth = 0;
  bool IsInString = false;
  for (size_t At = 0; At < Text.size(); ++At) {
    char C = Text[At];
    if (C == '"')
      IsInString = !IsInString;
    else if (IsInString)
      At += C == '\\';
    else
      Depth += (C == '[' || C == '{') - (C == ']' || C == '}');
    if (Depth > MaxDepth)
      return failure("the JSON is nested more than {0} deep", MaxDepth);
  }
  return json::parse(Text);
}

} // namespace hone
