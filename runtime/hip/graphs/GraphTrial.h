// The timing trial of the variants in one executable graph. HIP can time only a
// whole launch, so they take their turns, and win or lose, together.

#ifndef HONE_RUNTIME_HIP_GRAPHS_GRAPHTRIAL_H
#define HONE_RUNTIME_HIP_GRAPHS_GRAPHTRIAL_H

#include "runtime/hip/launch/Kernel.h"
#include "runtime/hip/launch/Timer.h"

namespace hone {

/// Used under its graph's lock.
class GraphTrial {
public:
  using Entrants = llvm::DenseMap<LoadedVariant *, std::shared_ptr<Kernel>>;
  struct Turn {
    Timer::Events Pair;
    Timer::Callback Done;
  };

  GraphTrial(Runtime &Hone, int Device) : Hone(Hone), Device(Device) {}

  /// Whether the next launch should run the variants that are on trial, rather
  /// than their originals.
  bool isVariantsTurn() const { return Trial::isFirstSidesTurn(Turns); }
  /// For a launch in which all of \p Present run as isVariantsTurn says, and
  /// take \p Share of the graph's time. None if it is not to be timed.
  std::optional<Turn> takeTurn(Entrants Present, double Share);

private:
  /// Once it has begun, only the timer's callbacks change it.
  struct Round {
    Entrants Variants;
    double Share;
    Trial Times;
    void add(bool IsVariant, std::optional<double> Us);
  };

  Runtime &Hone;
  const int Device;
  std::shared_ptr<Round> Current;
  unsigned Turns = 0, Rounds = 0;
};

} // namespace hone

#endif
