// Decides from the application's own launches whether a challenger is faster
// than the code that it would replace.

#ifndef HONE_RUNTIME_CORE_TRIAL_H
#define HONE_RUNTIME_CORE_TRIAL_H

#include "llvm/ADT/SmallVector.h"
#include <optional>

namespace hone {

class Trial {
public:
  /// How many launches are timed at most.
  static constexpr unsigned Turns = 24;

  /// The first side, the second, the second, the first, and again: neither
  /// gains from a drift in the clock, or from launches that alternate.
  static bool isFirstSidesTurn(unsigned Turn) { return (Turn + 1) % 4 < 2; }

  /// \p Shape is equal for launches that do the same amount of work. \p Us is
  /// empty for a launch that could not be timed.
  void add(bool IsChallenger, uint64_t Shape, std::optional<double> Us);
  unsigned size() const { return Taken; }

  /// Whether the challenger has won, once that is known. It must be faster by
  /// more than 1%, and by more than noise can explain.
  std::optional<bool> verdict() const;
  /// How many times faster the challenger has been.
  std::optional<double> speedup() const;
  std::optional<double> medianUs(bool OfChallenger) const;

private:
  struct Sample {
    uint64_t Shape;
    double Us;
  };

  /// The incumbent's time over the challenger's, for each pair of launches.
  llvm::SmallVector<double> ratios() const;

  llvm::SmallVector<Sample, 0> Sides[2]; ///< The incumbent's come first.
  unsigned Taken = 0;
};

} // namespace hone

#endif
