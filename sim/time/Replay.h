// Replays the traces of one dispatch on a whole chip, in the order of time.

#ifndef HONE_SIM_TIME_REPLAY_H
#define HONE_SIM_TIME_REPLAY_H

#include "sim/gpu/Footprint.h"
#include "sim/time/Calendar.h"
#include "sim/time/UnitCaches.h"
#include <deque>
#include <memory>

namespace sim {

/// Work-groups go to the dies in turn, and there to any compute unit with room.
/// Each step of a wave reserves the pipes that it needs, so waves delay each
/// other, and the caches see their accesses interleaved.
class Replay {
public:
  Replay(const Chip &Shape, CacheContents &Contents, const Footprint &Needs);

  /// Takes the next work-group of the grid, and leaves a used trace in \p
  /// Trace. It replays only as far as it can without the work-groups that
  /// follow.
  void add(GroupTrace &Trace);

  /// Replays the rest, fills in \p Result's bytes and loads, and gives the
  /// cycles from the first wave's start to the end.
  double finish(Estimate &Result);

private:
  struct Group;

  struct Simd {
    Pipe Valu, Salu;
    unsigned Waves = 0;
  };

  struct ComputeUnit {
    UnitCaches Caches;
    unsigned Index, Die;
    Simd Simds[SimdsPerUnit] = {};
    Pipe Lds = {};
    unsigned Groups = 0, TailGroups = 0, NextSimd = 0;
    uint32_t UsedSlots = 0; ///< A bit for each wave.
  };

  /// When a wave's latest accesses of one kind are done, as s_waitcnt sees it.
  template <unsigned Size> class Counter {
  public:
    void add(double Time) {
      float Latest = std::max<float>(Time, whenAtMost(0));
      Done[Count++ % Size] = Latest;
    }
    double whenAtMost(unsigned Left) const {
      return Left < Count ? Done[(Count - 1 - Left) % Size] : 0;
    }
    void clear() { Count = 0; }

  private:
    unsigned Count = 0;
    float Done[Size];
  };

  struct alignas(64) ResidentWave {
    double Time;
    const Step *Next, *End;
    const Request *NextRequest;
    const WaveTrace *Trace;
    uint64_t StepsLeft;
    Group *Owner;
    ComputeUnit *Unit;
    Simd *Home;
    unsigned Slot;
    bool AtBarrier;
    Counter<Step::AnyScalar + 1> Scalars;
    Counter<Step::AnyVector + 1> Vectors;
  };

  struct Group {
    GroupTrace Trace;
    std::vector<ResidentWave> Waves;
    unsigned Running, AtBarrier;
    bool InTail;
  };

  struct Die {
    std::deque<Group *> Waiting;
    std::vector<std::unique_ptr<ComputeUnit>> Units;
    unsigned NextUnit = 0;
    bool IsFull = false;
    Pipe Dispatcher;
    std::vector<Pipe> Engines;
  };

  bool hasRoom(const ComputeUnit &Unit, const Group &New) const;
  ComputeUnit *findRoom(unsigned DieIndex, const Group &New);
  void startGroups(unsigned DieIndex);
  void start(Group &New, ComputeUnit &Unit);
  void prefetch() const;
  void advance(ResidentWave &W);
  double act(ResidentWave &W, double Now);
  void compute(ResidentWave &W, double From);
  void openBarrier(Group &Owner, double Now);
  void retire(ResidentWave &W);

  const Chip &Shape;
  CacheContents &Contents;
  const Footprint Needs;
  /// The work-groups that are left when the others have filled the chip some
  /// number of times.
  const uint64_t Tail;
  MemorySystem Memory;
  std::vector<Die> Dies;
  std::deque<Group> Groups;
  std::vector<Group *> Spares;
  Calendar<ResidentWave> Events;
  uint64_t Added = 0, Waiting = 0;
  double End = 0;
};

} // namespace sim

#endif
