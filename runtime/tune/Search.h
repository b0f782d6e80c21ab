// The space of the compiler's choices, and the walk through it: try the
// compiler's alternatives, then change one choice of the best candidate, keep
// the change if it wins, and go on until no single change does.

#ifndef HONE_RUNTIME_TUNE_SEARCH_H
#define HONE_RUNTIME_TUNE_SEARCH_H

#include "runtime/tune/TuningStore.h"

namespace hone {

struct SearchSpace {
  size_t Arrays = 0; ///< How many private arrays the kernel has.
  uint32_t MaxWaves = 8;
  std::vector<uint32_t> Scalars; ///< The offsets of the folded ones.
  /// The compiler's own alternatives, which a race in an application tries too.
  std::vector<Tuning> Ranked{};

  /// All that differs from \p From in one choice, the most promising first.
  /// Each position holds the same change, whatever \p From is.
  std::vector<Tuning> neighbours(const Tuning &From) const;
};

/// The walk depends on what was tried alone, so it resumes from a saved result.
class Search {
public:
  /// The next candidate that \p SoFar has not tried; none at the end.
  std::optional<Tuning> next(const SearchSpace &Space,
                             const TuningResult &SoFar);

private:
  /// After a win the walk goes on from here, so that every choice gets a turn.
  size_t Position = 0;
};

/// Such as "unroll 2000, array 1 in lds". \p Kernel, if given, names fields.
std::string describeChoices(const Tuning &Choices,
                            const KernelInfo *Kernel = nullptr);

} // namespace hone

#endif
