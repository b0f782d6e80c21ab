#include "runtime/hip/graphs/GraphTrial.h"
#include "runtime/hip/Runtime.h"

namespace hone {

// The variants may be too small a part of the graph to show, so a tie goes to
// the compiler's estimate: it is the originals that challenge.
void GraphTrial::Round::add(bool IsVariant, std::optional<double> Us) {
  Times.add(/*IsChallenger=*/!IsVariant, /*Shape=*/0, Us);
  std::optional<bool> HaveLost = Times.verdict();
  if (!HaveLost)
    return;
  std::optional<double> Speedup = Times.speedup();
  if (Speedup)
    Speedup = std::max(1 + (1 / *Speedup - 1) / Share, 0.1);
  for (const auto &[Code, One] : Variants)
    Code->Slot.endTrial(*Code, !*HaveLost,
                        Speedup ? std::optional(*Speedup * One.RivalSpeedup)
                                : std::nullopt);
}

std::optional<GraphTrial::Turn> GraphTrial::takeTurn(const Entrants &Present,
                                                     double Share) {
  // A graph whose variants change with every update never ends a round.
  constexpr unsigned MaxRounds = 32;
  if (!Current || Current->Variants != Present) {
    Current = nullptr;
    // Variants that are compiled together are tried together.
    if (!Trial::isFirstSidesTurn(std::exchange(Turns, 0)) || Present.empty() ||
        Rounds == MaxRounds || Hone.Variants.pending())
      return std::nullopt;
    Current = std::make_shared<Round>(Round{Present, Share, {}});
    ++Rounds;
  }
  auto Pair = Turns < Trial::Turns ? Hone.Times.acquire(Device) : std::nullopt;
  if (!Pair)
    return std::nullopt;
  return Turn{*Pair,
              [Of = Current, IsVariant = Trial::isFirstSidesTurn(Turns++)](
                  std::optional<double> Us) { Of->add(IsVariant, Us); }};
}

} // namespace hone
