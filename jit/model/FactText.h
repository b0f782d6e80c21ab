// Facts in the exact syntax of `hone compile`, which docs/compile.md has.

#ifndef HONE_JIT_MODEL_FACTTEXT_H
#define HONE_JIT_MODEL_FACTTEXT_H

#include "jit/model/Snapshot.h"
#include "jit/model/Specialization.h"

namespace llvm {
struct fltSemantics;
} // namespace llvm

namespace hone {

/// One string for each fact, such as "arg2=128", "arg0%16=0" or "block=64,1,1".
std::vector<std::string> describeFacts(const Specialization &Spec,
                                       const KernelInfo &Kernel);

/// The value \p Bits of \p F, as it follows "=" in a fact.
std::string describeValue(const Field &F, uint64_t Bits);
/// Null unless \p F is a float or a double. Two-byte floats may be half or
/// bfloat, so they are written as their bits.
const llvm::fltSemantics *floatFormat(const Field &F);

/// The inverse of describeFacts, which also takes the source's names for
/// fields. The error names the fact that is wrong.
llvm::Expected<Specialization> parseFacts(llvm::ArrayRef<std::string> Facts,
                                          const KernelInfo &Kernel);

} // namespace hone

#endif
