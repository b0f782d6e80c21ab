// All that lies behind the compute units' own caches: an L2 for each die, the
// fabric, the Infinity Cache and HBM. The caches keep their contents from one
// dispatch to the next.

#ifndef HONE_SIM_TIME_MEMORYSYSTEM_H
#define HONE_SIM_TIME_MEMORYSYSTEM_H

#include "sim/Chip.h"
#include "sim/time/Cache.h"
#include "sim/time/Estimate.h"
#include "sim/time/Pipe.h"
#include "sim/time/Trace.h"

namespace sim {

/// What the caches hold.
struct CacheContents {
  struct L2Line {
    float Ready;     ///< When its data arrives, if Launch is still running.
    uint16_t Launch; ///< The last that filled or wrote it.
    uint8_t Valid : 4, Dirty : 4; ///< A bit for each sector.
    bool IsListed;                ///< In Written.
  };
  using L2Set = CacheSet<16, L2Line>;
  /// The Infinity Cache is followed by the 4 KiB, with a bit for each line.
  using InfinitySet = CacheSet<16, uint32_t>;

  explicit CacheContents(const Chip &Shape);

  L2Set &l2Set(unsigned Die, uint32_t Line);
  /// Puts \p Line into the Infinity Cache, and says whether it was there.
  bool visitInfinityCache(uint32_t Line);
  /// Notes a write by the copy engine, which goes past the L2s.
  void overwrite(uint32_t Line);
  uint16_t &lastWrite(uint32_t Line) {
    return LastWrites[Line & (LastWrites.size() - 1)];
  }

  const Speeds &Speed;
  std::vector<std::vector<L2Set>> L2s;
  std::vector<InfinitySet> InfinityCache;
  /// The launch that last wrote a line. Older copies of it are stale.
  std::vector<uint16_t> LastWrites;
  /// For each die, the lines that may be dirty.
  std::vector<std::vector<std::pair<L2Set *, L2Line *>>> Written;
  /// The blocks of code in each instruction cache, which two units share.
  std::vector<std::vector<uint32_t>> Code;
  uint16_t Launches = 0;
};

/// When a request leaves its compute unit. The replay has only reached Now, so
/// shared queues are joined at that time, which keeps them in order.
struct Departure {
  unsigned Die;
  double Now, At;
};

/// The traffic of one dispatch. Each access gives the time when it is done,
/// less what a hit in the L1 would take.
class MemorySystem {
public:
  MemorySystem(const Chip &Shape, CacheContents &Contents);

  /// Only speeds the simulator up, by fetching its own data for an access.
  void prefetch(unsigned Die, uint32_t Line) const;

  double read(const Departure &From, Request What, bool Streams = false);
  double write(const Departure &From, Request What, bool Streams);
  double update(const Departure &From, Request What, unsigned Rounds);

  /// Writes back what the other dies must see when the dispatch ends at \p Now.
  double release(double Now);

  /// Adds the bytes moved and the load of each resource.
  void report(Estimate &Result) const;

private:
  using L2Line = CacheContents::L2Line;
  struct Die {
    std::vector<Pipe> Channels;
    LoadedPipe Port;
    /// Reads and writes share the fabric, and writes have a limit of their own.
    LoadedPipe Fabric, FabricWrites;
  };
  struct Cost {
    double Read, Write; ///< Cycles for each byte.
  };

  Cost costOf(const Bandwidth &Path, unsigned Parts) const;
  double reachL2(const Departure &From, Request What, double Cycles);
  L2Line &lineFor(const Departure &From, uint32_t Line, bool Streams,
                  double &Delay);
  double fetch(const Departure &From, uint32_t Line, unsigned Bytes);
  double writeBack(const Departure &From, uint32_t Line, L2Line &Victim);

  const Chip &Shape;
  const Speeds &Speed;
  CacheContents &Contents;
  const uint16_t Launch;
  const Cost L2Cost, FabricCost, HbmCost;
  std::vector<Die> Dies;
  LoadedPipe Hbm, HbmWrites;
  /// Atomics on a line take turns; lines share these by a hash.
  std::vector<Pipe> Atomics;
  uint64_t L2Bytes = 0, FabricBytes = 0, HbmBytes = 0;
};

} // namespace sim

#endif
