// What a wave did, reduced to what decides its time. The simulator runs waves
// one after another; the model replays their traces side by side.

#ifndef HONE_SIM_TIME_TRACE_H
#define HONE_SIM_TIME_TRACE_H

#include <cstdint>
#include <vector>

namespace sim {

/// The L2's line, and the part of it that can be written alone.
constexpr unsigned LineBytes = 128, SectorBytes = 32;
/// The instruction cache fetches a line together with the next one.
constexpr unsigned FetchBytes = 2 * LineBytes;

/// The sectors that an instruction touches in one line of the L1.
struct Request {
  uint32_t Sectors : 4;
  uint32_t Line : 28; ///< The physical address, over LineBytes.
};

enum class Action : uint8_t {
  None,
  Load,
  Store,
  Atomic,
  ScalarLoad,
  Lds,
  Barrier
};

/// A wave first waits as s_waitcnt says, then issues one action, and then
/// executes a run of instructions that need no memory.
struct Step {
  static constexpr uint8_t AnyVector = 63, AnyScalar = 15;

  /// How many vector accesses, and how many scalar or LDS ones, may still be
  /// outstanding.
  uint8_t VectorLeft = AnyVector, ScalarLeft = AnyScalar;

  Action Does : 3 = Action::None;
  bool SkipsL1 : 1 = false;
  bool Streams : 1 = false;   ///< It is non-temporal.
  bool InScratch : 1 = false; ///< Its lines count from the wave's own base.
  /// The most lanes that an atomic has on one address.
  uint8_t Rounds = 0;
  uint16_t Requests = 0;
  uint16_t PipeCycles = 0; ///< Of the L1 or the LDS.

  /// What the run takes with the SIMD to itself, and of each of its pipes.
  uint16_t Cycles = 0;
  uint8_t ValuCycles = 0, SaluCycles = 0;
  uint32_t Code = 0; ///< The run's physical address, over FetchBytes.
};

struct WaveTrace {
  std::vector<Step> Steps;
  std::vector<Request> Requests; ///< Of all steps, in order.
  /// The steps that the wave took. If that is more than were kept, the replay
  /// starts over as often as it has to.
  uint64_t Length = 0;
};

using GroupTrace = std::vector<WaveTrace>;

} // namespace sim

#endif
