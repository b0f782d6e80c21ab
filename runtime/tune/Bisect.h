// Finds the pass of the optimizer that changes a kernel's results.

#ifndef HONE_RUNTIME_TUNE_BISECT_H
#define HONE_RUNTIME_TUNE_BISECT_H

#include "jit/model/Variant.h"

namespace hone {

struct Culprit {
  /// The optional pass after which the results are first wrong. None if they
  /// are wrong without any.
  std::optional<PassRun> Pass;
  std::string Difference;
};

/// \p Compile builds the variant with the given options, and \p Verify fails if
/// a variant's results are wrong. Gives none if the whole variant is right.
llvm::Expected<std::optional<Culprit>> bisectPasses(
    llvm::function_ref<llvm::Expected<Variant>(CompileOptions)> Compile,
    llvm::function_ref<llvm::Error(const Variant &)> Verify);

} // namespace hone

#endif
