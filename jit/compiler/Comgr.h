// The one way in which Hone calls comgr.

#ifndef HONE_JIT_COMPILER_COMGR_H
#define HONE_JIT_COMPILER_COMGR_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/Error.h"
#include <amd_comgr/amd_comgr.h>

namespace hone {

/// comgr works in temporary files, so its failure may be that of a full disk.
class ComgrError : public llvm::ErrorInfo<ComgrError, llvm::StringError> {
public:
  explicit ComgrError(const llvm::Twine &Text)
      : ErrorInfo(Text, llvm::inconvertibleErrorCode()) {}

  static inline char ID;
};

struct ComgrFile {
  amd_comgr_data_kind_t Kind;
  std::string Name;
  llvm::StringRef Contents;
};

/// Runs \p Action for a target ID such as "gfx90a:xnack-", and returns its
/// first output of the kind \p Wanted. The error carries comgr's log.
llvm::Expected<std::string> runComgr(amd_comgr_action_kind_t Action,
                                     llvm::StringRef TargetId,
                                     llvm::ArrayRef<ComgrFile> Inputs,
                                     amd_comgr_data_kind_t Wanted,
                                     llvm::ArrayRef<const char *> Options = {});

/// Links one relocatable object into a code object that can be loaded.
llvm::Expected<std::string> linkCodeObject(llvm::StringRef TargetId,
                                           llvm::StringRef Relocatable);

} // namespace hone

#endif
