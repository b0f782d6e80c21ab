// Kernels by the names that users know them by.

#ifndef HONE_RUNTIME_CORE_KERNELFILTER_H
#define HONE_RUNTIME_CORE_KERNELFILTER_H

#include "llvm/Support/GlobPattern.h"
#include <vector>

namespace hone {

/// A kernel's name as its source spells it, without parameters or return type:
/// "ns::scale<float>".
std::string readableName(llvm::StringRef Symbol);

/// Comma-separated globs; one that starts with '-' or '!' excludes.
class KernelFilter {
public:
  static llvm::Expected<KernelFilter> parse(llvm::StringRef Text);

  /// A glob may match the symbol, the readable name, or that name without its
  /// scope or template arguments.
  bool selects(llvm::StringRef Symbol) const;

private:
  std::shared_ptr<const std::string> Source; ///< Which the globs point into.
  std::vector<llvm::GlobPattern> Included, Excluded;
};

} // namespace hone

#endif
