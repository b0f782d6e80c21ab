// Kernels by the names that users know them by.

#ifndef HONE_RUNTIME_CORE_KERNELFILTER_H
#define HONE_RUNTIME_CORE_KERNELFILTER_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/GlobPattern.h"
#include <vector>

namespace hone {

/// A kernel's name as its source spells it, without parameters or return type:
/// "ns::scale<float>".
std::string readableName(llvm::StringRef Symbol);

/// A list of globs; one that starts with '-' or '!' excludes. docs/settings.md
/// has the forms.
class KernelFilter {
public:
  /// Fails where it would have to guess.
  static llvm::Expected<KernelFilter> parse(llvm::StringRef Text);

  /// A glob may match the symbol, the readable name, or that name without its
  /// outer scopes or template arguments. Spaces do not count.
  bool selects(llvm::StringRef Symbol) const;
  /// The excluding globs that match none of \p Symbols.
  std::vector<llvm::StringRef>
  idleExclusions(llvm::ArrayRef<llvm::StringRef> Symbols) const;
  bool hasExclusions() const { return !Excluded.empty(); }

private:
  struct Pattern {
    bool matches(llvm::ArrayRef<std::string> Spellings) const;

    std::shared_ptr<const std::string> Text; ///< Which the glob points into.
    llvm::GlobPattern Glob;
  };

  std::vector<Pattern> Included, Excluded;
};

} // namespace hone

#endif
