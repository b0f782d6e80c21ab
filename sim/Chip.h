// The chips that hone-sim can be. docs/simulator.md says where each figure
// comes from.

#ifndef HONE_SIM_CHIP_H
#define HONE_SIM_CHIP_H

#include <cstdint>
#include <span>
#include <string_view>

namespace sim {

// All chips have the same compute unit.
constexpr unsigned SimdsPerUnit = 4, WaveSlotsPerSimd = 8, LdsPerUnit = 65536;

/// A path to memory, as a streaming kernel finds it.
struct Bandwidth {
  double ReadGBs, WriteGBs; ///< Of the whole chip.
  /// The cycles that an access spends in queues as the path nears its limit.
  double Queueing;
};

/// What the time model needs beyond a chip's shape. Times are in cycles unless
/// their name says otherwise.
struct Speeds {
  /// From one load to the next in a chain of pointers, by where the data is.
  double L1Latency, L2Latency, InfinityCacheLatency, HbmLatency;
  double TlbMiss;
  /// How much longer the L2 takes to confirm a store than to answer a load.
  double StoreDelay;
  Bandwidth L2, Fabric, Hbm;
  /// What a read from HBM waits for writes, if those took all of its time.
  double Turnaround;
  /// Whether lines pick their sets as if at random, so that the hit rate falls
  /// over a wide range of sizes and not at once.
  bool ScattersL2, ScattersInfinityCache;
  /// Between two atomics on one address.
  double AtomicInterval;
  /// Between two work-groups that a die starts.
  double GroupInterval;
  /// From the choice of a wave's slot to its first instruction.
  double WaveStart;
  /// What the command processor adds to a dispatch, and takes for an event.
  double LaunchUs, MarkerUs;
  /// The copy engine's start-up time and rate.
  double CopyUs, CopyGBs;
};

struct Chip {
  const char *Name, *Processor, *MarketingName;
  unsigned DeviceId;
  unsigned Dies, UnitsPerDie, EnginesPerDie, MHz;
  unsigned L1KiB, L1LineBytes, InstructionCacheKiB;
  unsigned L2KiB, L2Channels; ///< Of each die.
  unsigned InfinityCacheMiB;
  /// The small chips have none: they only count.
  const Speeds *Timing;

  unsigned units() const { return Dies * UnitsPerDie; }
  bool isGfx90a() const { return std::string_view(Processor) == "gfx90a"; }

  /// The first is the default.
  static std::span<const Chip> all();
  /// The default, if no chip has this name.
  static const Chip &named(std::string_view Name);
};

} // namespace sim

#endif
