// The state of a wave, and what the waves of one dispatch share.

#ifndef HONE_SIM_ISA_WAVE_H
#define HONE_SIM_ISA_WAVE_H

#include "sim/Stop.h"
#include "sim/gpu/Gpu.h"
#include "sim/isa/Observer.h"
#include "llvm/ADT/DenseSet.h"
#include <cstring>

namespace sim {

class Program;

/// Where flat addresses reach LDS and scratch.
constexpr uint64_t LdsAperture = uint64_t(1) << 48,
                   ScratchAperture = uint64_t(2) << 48;
/// Each wave has its own scratch, so these are only what a gfx90a kernel's
/// prologue is given to add up, and is checked against.
constexpr uint64_t ScratchBacking = uint64_t(0x7FFF) << 32,
                   ScratchWaveOffset = 0x40000;
/// Marks the buffer resource of scratch, in its first two words.
constexpr uint64_t SwizzledResource = uint64_t(1) << 63;

/// Scalar registers with names, numbered as in an instruction.
enum : uint16_t {
  FlatScratch = 102,
  Vcc = 106,
  M0 = 124,
  Exec = 126,
  Scc = 128
};
constexpr unsigned FirstAgprRow = 256;

/// Bits of the mode register. The lowest 8 set rounding and denormals.
enum : uint8_t { Dx10ClampBit = 8, IeeeBit = 9, IndexingBit = 27 };

struct Counts : std::array<uint64_t, 8> {
  uint64_t &operator[](Unit Class) { return data()[unsigned(Class)]; }
  uint64_t operator[](Unit Class) const { return data()[unsigned(Class)]; }
  uint64_t instructions() const;
  uint64_t cycles() const;
};

struct Launch {
  Gpu &Device;
  Program &Code;
  uint64_t StartTime;
  uint32_t ScratchBytes, LdsBytes;
  Counts Count = {};
  /// Waves at the grid-wide barrier, and how many open it.
  uint32_t GridArrivals = 0, GridExpected = 0;
  /// If set, collects the numbers of the pages that waves may be polling.
  llvm::DenseSet<uint64_t> *PagesRead = nullptr;

  uint64_t now() const { return StartTime + Count.cycles(); }
  void noteRead(uint64_t Address) const {
    if (PagesRead)
      PagesRead->insert(Address / PageTable::PageSize);
  }
};

enum class WaveState : uint8_t {
  Running,
  Yielded, ///< May be waiting for another wave or for the host.
  AtBarrier,
  AtGridBarrier,
  Ended
};

struct Wave {
  uint32_t S[Scc + 2];
  Row *V;
  uint32_t Mode;
  WaveState State;
  Instruction *Next;
  unsigned PollsLeft;
  uint8_t *Scratch, *Lds;
  Launch *Shared;
  Observer *Watcher; ///< May be null.
  std::array<uint32_t, 3> Group;
  unsigned Index;

  /// Executes instructions for as long as the state is Running. Gives
  /// whether it polled.
  bool run();

  template <typename T> T read(unsigned Register) const {
    T Value;
    memcpy(&Value, &S[Register], sizeof(T));
    return Value;
  }
  template <typename T> void write(unsigned Register, T Value) {
    memcpy(&S[Register], &Value, sizeof(T));
  }
  /// A scalar register or constant; an absent operand is 0.
  template <typename T> T read(const Operand &O) const {
    return O.From == Operand::Scalar ? read<T>(O.Register) : T(O.Value);
  }

  uint64_t exec() const { return read<uint64_t>(Exec); }
  void setExec(uint64_t Mask) { write(Exec, Mask); }
  bool scc() const { return S[Scc] & 1; }

  /// Notes an access that a spin-wait would make, and yields after many.
  void poll() {
    if (!--PollsLeft)
      State = WaveState::Yielded;
  }
};

/// Fills memory with a fixed pattern that is no likely value or address.
void fillWithJunk(void *Memory, size_t Size);

/// Stops with a message that also names the kernel, instruction and wave.
[[noreturn]] void fault(const Wave &W, const Instruction &I,
                        const llvm::Twine &Message);

} // namespace sim

#endif
