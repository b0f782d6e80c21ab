// For `hone doctor`: takes one small program through all of Hone.

#ifndef HONE_TOOLS_SELFTEST_H
#define HONE_TOOLS_SELFTEST_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/SmallString.h"
#include "llvm/Support/Error.h"

namespace hone {

class SelfTest {
public:
  ~SelfTest();

  /// Finds hipcc, and checks that it is of the plugin's LLVM. Call first.
  llvm::Expected<std::string> findCompiler();
  /// Builds the program and runs it specialized on the first of \p Gpus, which
  /// are target ids. With none, it only compiles a variant.
  llvm::Expected<std::string> run(llvm::ArrayRef<std::string> Gpus);

private:
  /// Returns what the command prints.
  llvm::Expected<std::string> execute(llvm::ArrayRef<llvm::StringRef> Line);
  std::string pathOf(llvm::StringRef Name) const;

  std::string Compiler;
  llvm::SmallString<128> Folder;
};

} // namespace hone

#endif
