// For `hone doctor`: builds a small program, and runs Hone's commands on it.

#ifndef HONE_TOOLS_DOCTOR_SELFTEST_H
#define HONE_TOOLS_DOCTOR_SELFTEST_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/SmallString.h"
#include "llvm/Support/Error.h"

namespace hone {

class SelfTest {
public:
  ~SelfTest();

  /// Finds hipcc, and checks that it is of the plugin's LLVM. Call first.
  llvm::Expected<std::string> findCompiler();
  /// Builds SelfTest.hip as pathOf("test") for \p Gpus, which are target ids.
  /// With none, it also compiles a variant.
  llvm::Expected<std::string> build(llvm::ArrayRef<std::string> Gpus);

  /// Runs `hone`, with a cache of its own, and returns what it prints. Unless
  /// it \p Verifies, even a wrong variant runs, so that its results show.
  llvm::Expected<std::string> hone(llvm::ArrayRef<llvm::StringRef> Arguments,
                                   bool Verifies = false);
  /// What the last command printed, even if it failed.
  std::string lastOutput() const;
  /// In a temporary folder.
  std::string pathOf(llvm::StringRef Name) const;

private:
  llvm::Expected<std::string> execute(llvm::ArrayRef<llvm::StringRef> Line);

  std::string Compiler;
  llvm::SmallString<128> Folder;
};

} // namespace hone

#endif
