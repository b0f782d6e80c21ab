// The timing trial of new code in one graph. HIP can time only a whole launch,
// so the entrants take their turns, and win or lose, together.

#ifndef HONE_RUNTIME_HIP_GRAPHS_GRAPHTRIAL_H
#define HONE_RUNTIME_HIP_GRAPHS_GRAPHTRIAL_H

#include "runtime/hip/launch/Kernel.h"
#include "runtime/hip/launch/Timer.h"

namespace hone {

/// Used under its graph's lock.
class GraphTrial {
public:
  struct Entrant {
    std::shared_ptr<Kernel> Owner;
    /// How many times faster than the original the code is that it challenges.
    double RivalSpeedup;

    bool operator==(const Entrant &) const = default;
  };
  using Entrants = llvm::DenseMap<LoadedVariant *, Entrant>;
  struct Turn {
    Timer::Events Pair;
    Timer::Callback Done;
  };

  GraphTrial(Runtime &Hone, int Device) : Hone(Hone), Device(Device) {}

  /// Whether the next launch should run the entrants.
  bool isEntrantsTurn() const { return Trial::isFirstSidesTurn(Turns); }
  /// For a launch in which all of \p Present run as isEntrantsTurn says, and
  /// take \p Share of the graph's time. None if it is not to be timed.
  std::optional<Turn> takeTurn(const Entrants &Present, double Share);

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
