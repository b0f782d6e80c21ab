// The readers of recordings and results, as entries of tests/runtime/Parsers.h.

#ifndef HONE_TESTS_REPLAY_READERS_H
#define HONE_TESTS_REPLAY_READERS_H

#include "llvm/ADT/StringRef.h"

namespace hone::test {

/// A launch's JSON, its data file and a bare code object, in one input, so that
/// changes get past the checksums.
bool feedRecording(llvm::StringRef Bytes);
std::string exampleRecording();

/// JSON that is read as each kind of document, and shown.
bool feedResults(llvm::StringRef Bytes);
std::string exampleResults();

} // namespace hone::test

#endif
