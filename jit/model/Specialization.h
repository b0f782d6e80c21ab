// The one value that the guard checks, the passes apply, the cache hashes and
// the report prints.

#ifndef HONE_JIT_MODEL_SPECIALIZATION_H
#define HONE_JIT_MODEL_SPECIALIZATION_H

#include "jit/model/Json.h"

namespace hone {

using Dim3 = std::array<uint32_t, 3>;

inline uint64_t volumeOf(Dim3 Box) {
  return llvm::SaturatingMultiply(uint64_t(Box[0]) * Box[1], uint64_t(Box[2]));
}

/// The shape of one launch. The grid counts whole blocks.
struct Geometry {
  Dim3 Grid{1, 1, 1}, Block{1, 1, 1};
  uint32_t DynamicLds = 0;

  bool operator==(const Geometry &) const = default;
  static void members(auto &Self, auto &&Visit) {
    Visit("grid", Self.Grid);
    Visit("block", Self.Block);
    Visit("dynamic_lds", Self.DynamicLds);
  }
};

/// An inclusive range of a launch dimension.
struct Bounds {
  uint32_t Min = 0, Max = UINT32_MAX;

  static Bounds exactly(uint32_t Value) { return {Value, Value}; }
  bool isExact() const { return Min == Max; }
  bool contains(uint32_t Value) const { return Value - Min <= Max - Min; }

  bool operator==(const Bounds &) const = default;
  static void members(auto &Self, auto &&Visit) {
    Visit("min", Self.Min);
    Visit("max", Self.Max);
  }
};

/// What is known of one Field. Known bits express a value (all of them), a
/// multiple of 2^k or an alignment (low zeros), a bound or a sign (high zeros)
/// and a null pointer.
struct FieldFact {
  uint32_t Offset = 0;
  uint8_t Size = 0;
  uint64_t Mask = 0, Bits = 0; ///< (value & Mask) == Bits, within Size bytes.
  bool NonZero = false;
  /// If not 0, the pointer lies in a live hipMalloc allocation, and in another
  /// one than every pointer with a different number that is not 0.
  uint16_t Allocation = 0;
  /// No other pointer with this allocation number points into the Room bytes
  /// that start at this one. Separates buffers that share a pool.
  uint64_t Room = 0;
  /// This many bytes from the pointer on can be read without a fault, so a load
  /// there need not wait for its condition. If not 0, the allocation is also
  /// smaller than 2 GiB, so every offset into it fits 32 bits.
  uint64_t Readable = 0;
  /// 0 says that a pointer with an Allocation is the first byte of that, and
  /// not the end of another. Any other pointer may be a base such as `x - 1`,
  /// from which the kernel reaches an array in another allocation.
  uint64_t Strays = 0;

  uint64_t fullMask() const { return UINT64_MAX >> (64 - 8 * Size); }
  bool isExact() const { return Mask == fullMask(); }
  /// Checks the facts about bits on the zero-extended \p Value.
  bool admits(uint64_t Value) const {
    return (Value & Mask) == Bits && (Value || !NonZero);
  }

  bool operator==(const FieldFact &) const = default;
  static void members(auto &Self, auto &&Visit) {
    Visit("offset", Self.Offset);
    Visit("size", Self.Size);
    Visit("mask", Self.Mask);
    Visit("bits", Self.Bits);
    Visit("non_zero", Self.NonZero);
    Visit("allocation", Self.Allocation);
    Visit("room", Self.Room);
    Visit("readable", Self.Readable);
    Visit("end_of", Self.Strays);
  }
};

/// Where a private array lives.
enum class Placement : uint8_t { Automatic, Registers, Lds, Scratch, Constant };
inline auto enumNames(Placement) {
  return std::array{"auto", "registers", "lds", "scratch", "constant"};
}

/// What the instruction scheduler aims for.
enum class Schedule : uint8_t { Occupancy, Latency };
inline auto enumNames(Schedule) { return std::array{"occupancy", "latency"}; }

/// The compiler's choices; an empty one is left to its cost model. None changes
/// results. Stored with tuning results, so keys keep their meaning.
struct Tuning {
  /// The size, in IR instructions, up to which a loop is fully unrolled.
  std::optional<uint32_t> UnrollBudget;
  /// How many neighbouring threads become one, where that is legal. With 1, the
  /// variant keeps the launch's grid and blocks.
  std::optional<uint32_t> MergeThreads;
  /// The least number of waves that an execution unit must hold.
  std::optional<uint32_t> WavesPerUnit;
  std::optional<Schedule> Scheduler;
  /// By the array's position in Variant::Arrays.
  std::vector<Placement> Arrays;
  /// Whether to use the fact that buffers do not overlap.
  bool UseOverlap = true;
  /// The offsets of fields whose facts are not used.
  std::vector<uint32_t> UnusedFields;
  /// The names of optional passes that are not run.
  std::vector<std::string> SkippedPasses;
  /// Those that apply wherever they are legal, whatever the cost model says.
  std::vector<std::string> ForcedPasses;

  bool operator==(const Tuning &) const = default;
  static void members(auto &Self, auto &&Visit) {
    Visit("unroll_budget", Self.UnrollBudget);
    Visit("merge_threads", Self.MergeThreads);
    Visit("waves_per_unit", Self.WavesPerUnit);
    Visit("scheduler", Self.Scheduler);
    Visit("arrays", Self.Arrays);
    Visit("use_overlap", Self.UseOverlap);
    Visit("unused_fields", Self.UnusedFields);
    Visit("skipped_passes", Self.SkippedPasses);
    Visit("forced_passes", Self.ForcedPasses);
  }
};

struct Specialization {
  std::string Kernel;            ///< Its symbol name.
  std::vector<FieldFact> Fields; ///< By offset; only fields with some fact.
  std::array<Bounds, 3> Grid, Block;
  Bounds DynamicLds;
  /// Of the device. No fact: it only tells how many waves keep the GPU busy.
  uint32_t ComputeUnits = 0;
  Tuning Choices;
  /// A bit for each of the kernel's constants whose bytes the host knows.
  uint32_t SeenConstants = 0;

  bool admits(const Geometry &Launch) const {
    for (unsigned D = 0; D < 3; ++D)
      if (!Grid[D].contains(Launch.Grid[D]) ||
          !Block[D].contains(Launch.Block[D]))
        return false;
    return DynamicLds.contains(Launch.DynamicLds);
  }

  /// Makes \p Launch the only geometry that this admits.
  void setGeometry(const Geometry &Launch);
  const FieldFact *factAt(uint32_t Offset) const;
  /// The number of threads in a block, if it is known.
  std::optional<uint32_t> blockSize() const;

  bool operator==(const Specialization &) const = default;
  static void members(auto &Self, auto &&Visit) {
    Visit("kernel", Self.Kernel);
    Visit("fields", Self.Fields);
    Visit("grid", Self.Grid);
    Visit("block", Self.Block);
    Visit("dynamic_lds", Self.DynamicLds);
    Visit("compute_units", Self.ComputeUnits);
    Visit("tuning", Self.Choices);
    Visit("seen_constants", Self.SeenConstants);
  }
};

} // namespace hone

#endif
