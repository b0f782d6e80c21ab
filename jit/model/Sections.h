// Finds one section of a code object, and reads no more than the headers.

#ifndef HONE_JIT_MODEL_SECTIONS_H
#define HONE_JIT_MODEL_SECTIONS_H

#include "llvm/ADT/StringRef.h"
#include <optional>

namespace hone {

/// Where -fembed-bitcode puts a module, as it was before it was optimized.
inline constexpr llvm::StringLiteral BitcodeSection = ".llvmbc";

/// Starts the name of a variable that clang adds to each file of HIP source.
inline constexpr llvm::StringLiteral SourceFileMarker = "__hip_cuid_";

/// None if \p Object has no section \p Name, or is damaged.
std::optional<llvm::StringRef> findSection(llvm::StringRef Object,
                                           llvm::StringRef Name);

} // namespace hone

#endif
