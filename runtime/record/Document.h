// JSON files that carry their kind and version in one key, such as
// "hone_recording": 1. T::members lists that key first.

#ifndef HONE_RUNTIME_RECORD_DOCUMENT_H
#define HONE_RUNTIME_RECORD_DOCUMENT_H

#include "jit/model/Record.h"
#include "jit/model/Support.h"
#include "jit/session/Files.h"

namespace hone {

/// The error names the file.
inline llvm::Expected<llvm::json::Value> loadJson(const llvm::Twine &Path) {
  auto File = loadFile(Path);
  if (!File)
    return File.takeError();
  llvm::StringRef Text = (*File)->getBuffer();
  Text.consume_front("\xEF\xBB\xBF");
  auto Source = parseJson(Text);
  if (!Source)
    return inContext(Path + " is damaged", Source.takeError());
  return Source;
}

template <typename T> const char *formatKey() {
  const char *First = nullptr;
  const T Blank{};
  T::members(Blank,
             [&](const char *Key, auto &) { First = First ? First : Key; });
  return First;
}

/// The version of \p Source, if it is a T.
template <typename T>
std::optional<int64_t> formatOf(const llvm::json::Value &Source) {
  const llvm::json::Object *Object = Source.getAsObject();
  return Object ? Object->getInteger(formatKey<T>()) : std::nullopt;
}

/// The version comes first, since a newer one may give any key a new meaning.
template <typename T>
llvm::Expected<T> decodeDocument(const llvm::json::Value &Source,
                                 const llvm::Twine &Path) {
  int64_t Format = formatOf<T>(Source).value_or(0);
  if (Format < 1)
    return failure("{0} is damaged or of another kind: it has no \"{1}\"", Path,
                   formatKey<T>());
  if (Format > T::CurrentFormat)
    return failure("{0} has the newer format {1}, and this Hone reads up to "
                   "{2}; upgrade Hone",
                   Path, Format, T::CurrentFormat);
  llvm::json::Path::Root Root;
  T Value;
  if (!decode(Source, Value, Root))
    return inContext(Path + " is damaged", Root.getError());
  return Value;
}

template <typename T> llvm::Expected<T> readDocument(const llvm::Twine &Path) {
  auto Source = loadJson(Path);
  return Source ? decodeDocument<T>(*Source, Path) : Source.takeError();
}

template <typename T> std::string documentText(const T &Value) {
  return llvm::formatv("{0:2}\n", encode(Value));
}

} // namespace hone

#endif
