// A temporary folder in which a test builds and runs programs from the shell.

#ifndef HONE_TESTS_INSTALL_PROJECT_H
#define HONE_TESTS_INSTALL_PROJECT_H

#include "tests/support/Command.h"
#include <gmock/gmock.h>

namespace hone::test {

class Project : public testing::Test {
protected:
  /// Runs \p Script in the folder, with hone on PATH and with SOURCE and BUILD
  /// set to Hone's folders. Throws if it fails.
  std::string shell(const std::string &Script);

  /// Whether \p Program is on PATH. CI must have all that the tests can use.
  bool has(const std::string &Program);

  /// Runs the shell command \p Line on the simulator, off and eager. Both must
  /// print \p Output, and each dispatch of \p Kernel must get cheaper.
  void expectSpecialized(const std::string &Line, const std::string &Output,
                         llvm::StringRef Kernel);

  Folder Here;

private:
  Words inShell(const std::string &Script) const;
};

} // namespace hone::test

#endif
