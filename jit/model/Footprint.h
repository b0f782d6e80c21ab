// All that the planner of fusions needs to know of one launch: which bytes each
// thread may touch, what the launch costs, and its code.

#ifndef HONE_JIT_MODEL_FOOTPRINT_H
#define HONE_JIT_MODEL_FOOTPRINT_H

#include "jit/model/CodeObject.h"
#include "jit/model/Effects.h"
#include "jit/model/Specialization.h"

namespace hone {

/// Scale times any whole number from Min to Max.
struct ScaledIndex {
  int64_t Scale = 0, Min = 0, Max = 0;

  bool operator==(const ScaledIndex &) const = default;
  static void members(auto &Self, auto &&Visit) {
    Visit("scale", Self.Scale);
    Visit("min", Self.Min);
    Visit("max", Self.Max);
  }
};

/// A distance in bytes from a pointer, as a sum of a constant, multiples of the
/// thread's ids, and indices of which only the range is known.
struct AddressPattern {
  /// No term of the sum is larger.
  static constexpr int64_t MaxTerm = 1LL << 48;

  int64_t Constant = 0;
  std::array<int64_t, 3> PerThread{}, PerBlock{};
  std::vector<ScaledIndex> Others{};

  bool operator==(const AddressPattern &) const = default;
  static void members(auto &Self, auto &&Visit) {
    Visit("constant", Self.Constant);
    Visit("per_thread", Self.PerThread);
    Visit("per_block", Self.PerBlock);
    Visit("others", Self.Others);
  }
};

/// One access of a kernel to device memory, in all its threads and trips.
struct AccessPattern {
  /// The offset of the argument that it starts from; none if it may go
  /// anywhere.
  std::optional<uint32_t> Pointer;
  bool Writes = false;
  uint32_t Size = 0;
  /// The values of threadIdx, blockIdx and blockIdx * blockDim + threadIdx in
  /// the threads that make it.
  std::array<Bounds, 3> Threads{}, Blocks{}, GlobalIds{};
  /// Each covers all its addresses. There are none if nothing is known.
  std::vector<AddressPattern> Patterns{};

  bool operator==(const AccessPattern &) const = default;
  static void members(auto &Self, auto &&Visit) {
    Visit("pointer", Self.Pointer);
    Visit("writes", Self.Writes);
    Visit("size", Self.Size);
    Visit("threads", Self.Threads);
    Visit("blocks", Self.Blocks);
    Visit("global_ids", Self.GlobalIds);
    Visit("patterns", Self.Patterns);
  }
};

/// A kernel for one geometry, ready to become a part of a fused one.
struct PartCode {
  std::string Bitcode; ///< In base64.
  std::vector<ArgumentSlot> Arguments;
  Geometry Shape;
  /// Counted through the whole launch; later threads do nothing.
  uint32_t BusyThreads = 0;
  Resources Used; ///< With its dynamic LDS.
  Effects Does;

  static void members(auto &Self, auto &&Visit) {
    Visit("bitcode", Self.Bitcode);
    Visit("arguments", Self.Arguments);
    Visit("geometry", Self.Shape);
    Visit("busy_threads", Self.BusyThreads);
    Visit("used", Self.Used);
    Visit("effects", Self.Does);
  }
};

/// A fill or a copy as a kernel, in which each thread writes one unit. Its
/// arguments are the destination, and the source or the value, of 8 bytes each.
struct TransferKernel {
  static constexpr uint32_t BlockSize = 256;

  bool IsCopy = false;
  uint32_t UnitBytes = 1, Units = 0;

  auto operator<=>(const TransferKernel &) const = default;
  static void members(auto &Self, auto &&Visit) {
    Visit("copy", Self.IsCopy);
    Visit("unit_bytes", Self.UnitBytes);
    Visit("units", Self.Units);
  }
};

struct Footprint {
  PartCode Code;
  std::vector<AccessPattern> Accesses;
  /// Equal for kernels that were built with the same target features and
  /// floating-point modes; 0 if they make no difference.
  uint64_t Flags = 0;
  uint32_t Instructions = 0, WaveSize = 64;
  /// Whether threads work together through LDS or barriers, and through the
  /// instructions of their wave.
  bool NeedsItsBlocks = false, NeedsItsWaves = false;
  /// Whether some threads of a block may end while others wait at a barrier.
  bool MaySkipBarrier = false;
  bool UsesVariables = false;
  /// Whether it only sets a flag or a counter, for which others may be waiting.
  bool MayBeSignal = false;
  /// Estimates, with the fixed cost of a launch as their unit: of one wave by
  /// itself, of one block's load on its compute unit, and of all traffic.
  double WaveTime = 0, BlockTime = 0, MemoryTime = 0;

  static void members(auto &Self, auto &&Visit) {
    Visit("code", Self.Code);
    Visit("accesses", Self.Accesses);
    Visit("flags", Self.Flags);
    Visit("instructions", Self.Instructions);
    Visit("wave_size", Self.WaveSize);
    Visit("needs_its_blocks", Self.NeedsItsBlocks);
    Visit("needs_its_waves", Self.NeedsItsWaves);
    Visit("may_skip_barrier", Self.MaySkipBarrier);
    Visit("uses_variables", Self.UsesVariables);
    Visit("may_be_signal", Self.MayBeSignal);
    Visit("wave_time", Self.WaveTime);
    Visit("block_time", Self.BlockTime);
    Visit("memory_time", Self.MemoryTime);
  }
};

} // namespace hone

#endif
