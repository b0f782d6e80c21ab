// What the time model says of one dispatch.

#ifndef HONE_SIM_TIME_ESTIMATE_H
#define HONE_SIM_TIME_ESTIMATE_H

#include <algorithm>
#include <array>
#include <cstdint>

namespace sim {

enum class Resource : uint8_t {
  Valu,
  Salu,
  Lds,
  L1,
  L2,
  InfinityCache,
  Hbm,
  Atomics,
  Dispatch
};
constexpr std::array ResourceNames = {"valu", "salu",    "lds",
                                      "l1",   "l2",      "infinity_cache",
                                      "hbm",  "atomics", "dispatch"};

struct Estimate {
  double Microseconds = 0; ///< With the launch.
  /// What the launch and the traffic behind the L2 alone would take.
  double MemoryMicroseconds = 0;
  /// One of ResourceNames, or "latency" or "launch".
  const char *Bound = "";
  uint64_t L1Bytes = 0, L2Bytes = 0, InfinityCacheBytes = 0, HbmBytes = 0;
  /// For each kind of resource, the cycles for which the busiest one worked.
  std::array<double, ResourceNames.size()> Loads = {};

  double load(Resource Kind) const { return Loads[unsigned(Kind)]; }
  void noteLoad(Resource Kind, double Cycles) {
    Loads[unsigned(Kind)] = std::max(load(Kind), Cycles);
  }
};

} // namespace sim

#endif
