#include "runtime/hip/graphs/GraphTrial.h"
#include "runtime/hip/Runtime.h"

namespace hone {

void GraphTrial::Round::add(bool IsVariant, std::optional<double> Us) {
  // The variants may be too small a part of the graph to show, so a tie goes to
  // the compiler's estimate.
  constexpr double Allowance = 0.99;
  if (Us && IsVariant)
    *Us *= Allowance;
  Times.add(IsVariant, Us);
  if (auto HasWon = Times.verdict())
    for (const auto &[Slot, Owner] : Variants)
      Owner->addGraphVerdict(*Slot, *HasWon);
}

std::optional<GraphTrial::Turn> GraphTrial::takeTurn(Entrants Present) {
  // A graph whose variants change with every update never ends a round.
  constexpr unsigned MaxRounds = 32;
  if (!Current || Current->Variants != Present) {
    Current = nullptr;
    // Variants that are compiled together are tried together.
    if (!Trial::isVariantsTurn(std::exchange(Turns, 0)) || Present.empty() ||
        Rounds == MaxRounds || Hone.pendingRequests())
      return std::nullopt;
    Current = std::make_shared<Round>(Round{std::move(Present), {}});
    ++Rounds;
  }
  auto Pair = Turns < Trial::Turns ? Hone.Times.acquire(Device) : std::nullopt;
  if (!Pair)
    return std::nullopt;
  return Turn{*Pair, [Of = Current, IsVariant = Trial::isVariantsTurn(Turns++)](
                         std::optional<double> Us) { Of->add(IsVariant, Us); }};
}

} // namespace hone
