// Kernels by the names that users know them by.

#ifndef HONE_RUNTIME_CORE_KERNELFILTER_H
#define HONE_RUNTIME_CORE_KERNELFILTER_H

#include "runtime/core/KernelName.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/GlobPattern.h"
#include <vector>

namespace hone {

/// A list of globs; one that starts with '-' or '!' excludes. docs/settings.md
/// has the forms.
class KernelFilter {
public:
  /// Fails where it would have to guess.
  static llvm::Expected<KernelFilter> parse(llvm::StringRef Text);

  /// A glob may match the symbol, the readable name, that name without its
  /// outer scopes or template arguments, or its functor. Spaces do not count. A
  /// fused kernel matches if one of its parts does.
  ///
  /// \p Launch is a launch's number in a recording. Without one, a number after
  /// a glob, as in "scale#2", does not count.
  bool selects(llvm::StringRef Symbol, unsigned Launch = 0) const;
  /// Whether some glob has such a number.
  bool hasLaunchNumbers() const;
  /// The excluding globs that match none of \p Symbols.
  std::vector<llvm::StringRef>
  idleExclusions(llvm::ArrayRef<llvm::StringRef> Symbols) const;
  bool hasExclusions() const { return !Excluded.empty(); }

private:
  struct Pattern {
    static llvm::Expected<Pattern> create(std::string Text, unsigned Launch);
    bool matches(llvm::ArrayRef<std::string> Spellings) const;

    std::string Text;
    unsigned Launch;
    std::shared_ptr<const std::string> Source; ///< Which the glob points into.
    llvm::GlobPattern Glob;
  };

  std::vector<Pattern> Included, Excluded;
};

} // namespace hone

#endif
