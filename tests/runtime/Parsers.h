// Feeds arbitrary bytes to each of the runtime's parsers, for libFuzzer and for
// the quick tests. A broken promise aborts.

#ifndef HONE_TESTS_RUNTIME_PARSERS_H
#define HONE_TESTS_RUNTIME_PARSERS_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"

namespace hone::test {

struct Parser {
  const char *Name;
  /// Returns whether the parser took the bytes.
  bool (*Feed)(llvm::StringRef Bytes);
  /// An input that it takes.
  std::string (*Example)();
};

llvm::ArrayRef<Parser> parsers();

} // namespace hone::test

#endif
