// Facts as people read and type them. docs/compile.md has the syntax.

#ifndef HONE_JIT_MODEL_FACTTEXT_H
#define HONE_JIT_MODEL_FACTTEXT_H

#include "jit/model/Snapshot.h"
#include "jit/model/Specialization.h"

namespace hone {

/// One string for each fact, such as "arg2=128", "arg0%16=0" or "block=64,1,1".
std::vector<std::string> describeFacts(const Specialization &Spec,
                                       const KernelInfo &Kernel);

/// The inverse of describeFacts. The error names the fact that is wrong.
llvm::Expected<Specialization> parseFacts(llvm::ArrayRef<std::string> Facts,
                                          const KernelInfo &Kernel);

} // namespace hone

#endif
