#include "runtime/core/KernelFilter.h"
#include "jit/model/Support.h"
#include "llvm/Demangle/Demangle.h"

using namespace llvm;

namespace hone {

/// Splits at the commas that are outside template arguments and brackets.
static SmallVector<StringRef> splitGlobs(StringRef Text) {
  SmallVector<StringRef> Parts;
  int Depth = 0;
  size_t Start = 0;
  for (auto [I, C] : enumerate(Text)) {
    Depth += StringRef("<[(").contains(C) - StringRef(">])").contains(C);
    if (C == ',' && Depth <= 0)
      Parts.push_back(Text.slice(std::exchange(Start, I + 1), I));
  }
  Parts.push_back(Text.substr(Start));
  return Parts;
}

std::string readableName(StringRef Symbol) {
  std::string Mangled = Symbol.str();
  ItaniumPartialDemangler Demangler;
  if (Demangler.partialDemangle(Mangled.c_str()) || !Demangler.isFunction())
    return Mangled;
  std::unique_ptr<char, decltype(&free)> Name(
      Demangler.getFunctionName(nullptr, nullptr), free);
  return Name.get();
}

Expected<KernelFilter> KernelFilter::parse(StringRef Text) {
  KernelFilter Filter;
  Filter.Source = std::make_shared<std::string>(Text);
  for (StringRef Part : splitGlobs(*Filter.Source)) {
    Part = Part.trim();
    bool Excludes = Part.consume_front("-") || Part.consume_front("!");
    if (Part.empty())
      continue;
    auto Glob = GlobPattern::create(Part.trim());
    if (!Glob)
      return inContext("wrong pattern '" + Part + "'", Glob.takeError());
    (Excludes ? Filter.Excluded : Filter.Included).push_back(std::move(*Glob));
  }
  return Filter;
}

bool KernelFilter::selects(StringRef Symbol) const {
  if (Included.empty() && Excluded.empty())
    return true;
  std::string Readable = readableName(Symbol);
  StringRef Plain = StringRef(Readable).split('<').first;
  auto Matches = [&](const GlobPattern &Glob) {
    return Glob.match(Symbol) || Glob.match(Readable) || Glob.match(Plain) ||
           Glob.match(Plain.substr(Plain.rfind(':') + 1));
  };
  return (Included.empty() || any_of(Included, Matches)) &&
         none_of(Excluded, Matches);
}

} // namespace hone
