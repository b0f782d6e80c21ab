// A compute unit's ways to memory: its vector L1, and its scalar and
// instruction caches.

#ifndef HONE_SIM_TIME_UNITCACHES_H
#define HONE_SIM_TIME_UNITCACHES_H

#include "sim/time/MemorySystem.h"

namespace sim {

/// The data caches start empty, as they do after a dispatch's acquire fence.
class UnitCaches {
public:
  /// When the unit has taken an instruction, and when its counter drops.
  struct Progress {
    double Accepted, Done;
  };

  UnitCaches(const Chip &Shape, MemorySystem &Memory, unsigned Die,
             std::span<uint32_t> Code)
      : Shape(Shape), Speed(*Shape.Timing), Memory(Memory), Die(Die),
        Code(Code) {}

  /// The vector access of \p Now, with \p Base added to each line.
  Progress access(double Now, const Step &What, const Request *Requests,
                  uint32_t Base);
  /// Each gives the time when the data is there.
  double loadScalars(double Now, const Step &What, Request Where);
  double fetchCode(double Now, uint32_t Block) {
    return Code[Block & (Code.size() - 1)] == Block ? Now
                                                    : missCode(Now, Block);
  }

  double busyCycles() const {
    return std::max(Tags.busyCycles(), Port.busyCycles());
  }
  uint64_t bytes() const { return Bytes; }

private:
  struct Entry {
    uint32_t Tag = 0;
    float Ready = 0;
  };

  uint32_t tagOf(Request Where) const;
  bool holds(Request Where, uint32_t Base);
  double translate(double At, uint32_t Line);
  Departure depart(double Now, double At, uint32_t Line);
  double load(double Now, double &At, const Step &What, Request Where);
  double missCode(double Now, uint32_t Block);

  const Chip &Shape;
  const Speeds &Speed;
  MemorySystem &Memory;
  const unsigned Die;
  std::span<uint32_t> Code;
  /// The L1 has 256 lines on every chip. Each holds the time of its arrival.
  CacheSet<64, float> Sets[4];
  Entry Pages[32], Scalars[256];
  Pipe Tags, Port, Returns, ScalarPort;
  uint64_t Bytes = 0;
};

} // namespace sim

#endif
