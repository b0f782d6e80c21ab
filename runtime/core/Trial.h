// Decides from the application's own launches whether a variant is faster.

#ifndef HONE_RUNTIME_CORE_TRIAL_H
#define HONE_RUNTIME_CORE_TRIAL_H

#include "llvm/ADT/SmallVector.h"
#include <optional>

namespace hone {

class Trial {
public:
  /// How many launches are timed at most.
  static constexpr unsigned Turns = 24;

  /// Variant, original, original, variant, and again: neither gains from a
  /// drift in the work or the clock, or from launches that alternate.
  static bool isVariantsTurn(unsigned Turn) { return (Turn + 1) % 4 < 2; }

  /// \p Us is empty for a launch that could not be timed.
  void add(bool IsVariant, std::optional<double> Us);

  /// Whether the variant has won, once that is known.
  std::optional<bool> verdict() const;
  std::optional<double> median(bool OfVariant) const;

private:
  llvm::SmallVector<double, 0> Sorted[2]; ///< The original's, the variant's.
  unsigned Taken = 0;
};

} // namespace hone

#endif
