// libFuzzer's entry points. HONE_FUZZ names the parser, and the first argument
// the corpus, which gets an example to start from.

#include "tests/runtime/Parsers.h"
#include "tests/support/Command.h"

using namespace hone::test;

static const Parser *Chosen;

extern "C" int LLVMFuzzerInitialize(int *Count, char ***Arguments) {
  for (const Parser &One : parsers())
    if (llvm::StringRef(getenv("HONE_FUZZ")) == One.Name)
      Chosen = &One;
  if (!Chosen || *Count < 2)
    llvm::report_fatal_error("usage: HONE_FUZZ=PARSER runtime-fuzz CORPUS",
                             false);
  writeFile(llvm::Twine((*Arguments)[1]) + "/example", Chosen->Example());
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const char *Bytes, size_t Size) {
  Chosen->Feed({Bytes, Size});
  return 0;
}
