#include "runtime/core/Trial.h"
#include "llvm/ADT/STLExtras.h"

namespace hone {

void Trial::add(bool IsVariant, std::optional<double> Us) {
  ++Taken;
  if (Us)
    Sorted[IsVariant].insert(llvm::upper_bound(Sorted[IsVariant], *Us), *Us);
}

std::optional<double> Trial::median(bool OfVariant) const {
  const auto &Times = Sorted[OfVariant];
  if (Times.empty())
    return std::nullopt;
  return (Times[(Times.size() - 1) / 2] + Times[Times.size() / 2]) / 2;
}

std::optional<bool> Trial::verdict() const {
  const auto &[Original, Variant] = Sorted;
  size_t Pairs = std::min(Original.size(), Variant.size());
  // A clear win ends it soon, which matters to a kernel with few launches. A
  // loss needs more: it is remembered, and new code starts with cold caches.
  if (Pairs >= 2 && Variant.back() < 0.8 * Original.front())
    return true;
  if (Pairs >= 6 && Variant.back() < Original.front())
    return true;
  if (Pairs >= 6 && Variant.front() > Original.back())
    return false;
  if (Taken < Turns)
    return std::nullopt;
  // With no times, the compiler's estimate stands.
  return !Pairs || median(true) < median(false);
}

} // namespace hone
