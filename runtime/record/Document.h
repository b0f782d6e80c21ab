// JSON files that carry their kind and version in one key, such as
// "hone_recording": 1. T::members lists that key first.

#ifndef HONE_RUNTIME_RECORD_DOCUMENT_H
#define HONE_RUNTIME_RECORD_DOCUMENT_H

#include "jit/model/Json.h"
#include "jit/model/Support.h"
#include "jit/session/Files.h"

namespace hone {

/// Without the byte order mark that some editors add.
inline llvm::StringRef textOf(const llvm::MemoryBuffer &File) {
  llvm::StringRef Text = File.getBuffer();
  Text.consume_front("\xEF\xBB\xBF");
  return Text;
}

template <typename T> const char *formatKey() {
  const char *First = nullptr;
  const T Blank{};
  T::members(Blank,
             [&](const char *Key, auto &) { First = First ? First : Key; });
  return First;
}

/// The version of \p Text, if it is a T or the start of one.
template <typename T> std::optional<int64_t> formatOf(llvm::StringRef Text) {
  llvm::StringRef Wanted = formatKey<T>();
  std::optional<int64_t> Format;
  forEachJsonPart(Text, '{', [&](llvm::StringRef Key, llvm::StringRef Part) {
    if (Key == Wanted)
      Format = llvm::expectedToOptional(fromJsonText<int64_t>(Part));
    return Key != Wanted;
  });
  return Format;
}

/// The version comes first, since a newer one may give any key a new meaning.
template <typename T>
llvm::Expected<T> decodeDocument(llvm::StringRef Text,
                                 const llvm::Twine &Path) {
  int64_t Format = formatOf<T>(Text).value_or(0);
  if (Format < 1 && llvm::errorToBool(parseJson(Text).takeError()))
    return failure("{0} is damaged: it is no JSON", Path);
  if (Format < 1)
    return failure("{0} is of another kind; name a file with the key \"{1}\"",
                   Path, formatKey<T>());
  if (Format > T::CurrentFormat)
    return failure("{0} has the newer format {1}, and this Hone reads up to "
                   "{2}; upgrade Hone",
                   Path, Format, T::CurrentFormat);
  auto Value = fromJsonText<T>(Text);
  if (!Value)
    return inContext(Path + " is damaged", Value.takeError());
  return Value;
}

template <typename T> llvm::Expected<T> readDocument(const llvm::Twine &Path) {
  auto File = loadFile(Path);
  return File ? decodeDocument<T>(textOf(**File), Path) : File.takeError();
}

template <typename T> std::string documentText(const T &Value) {
  return toJsonText(Value, /*Indent=*/2) + "\n";
}

} // namespace hone

#endif
