// Estimates how long a launch takes on the whole chip, and what limits it.
//
// A few threads from all over the grid tell what an average wave executes, and
// one busy block where its accesses go. That gives the load on each resource
// that blocks share. The time is near the largest of those loads,
// or the time that its waves spend waiting, if that is more.

#ifndef HONE_JIT_PASSES_COST_TIMEMODEL_H
#define HONE_JIT_PASSES_COST_TIMEMODEL_H

#include "jit/passes/cost/Chip.h"
#include "jit/passes/cost/ThreadSample.h"

namespace hone {

enum class Resource : uint8_t {
  Latency,
  Dispatch,
  Valu,
  Salu,
  Lds,
  L1,
  L2,
  Memory,
  Atomics
};
inline auto enumNames(Resource) {
  return std::array{"latency", "dispatch", "valu",   "salu",   "lds",
                    "l1",      "l2",       "memory", "atomics"};
}

struct TimeEstimate {
  /// The cycles that each resource would take if it were the only limit.
  std::array<double, size_t(Resource::Atomics) + 1> Loads{};

  double &operator[](Resource R) { return Loads[size_t(R)]; }
  double operator[](Resource R) const { return Loads[size_t(R)]; }
  /// Without the fixed cost of a launch.
  double cycles() const;
  Resource bound() const;
};

/// A way to run the kernel that a pass is thinking of.
struct LaunchPlan {
  Geometry Launch;
  /// The ids that the kernel sees in a thread of Launch. The SubThreads that
  /// would become one are next to each other.
  std::function<ThreadPlace(Dim3 Block, Dim3 Thread)> Place =
      [](Dim3 Block, Dim3 Thread) { return ThreadPlace{Block, Thread}; };
  unsigned SubThreads = 1;
  /// The share of the instructions that would be left.
  double InstructionShare = 1;
  /// The accesses that sub-threads would make one by one, since they are masked
  /// or not proved to be neighbours.
  llvm::SmallPtrSet<const llvm::Instruction *, 8> OneByOne{};
  /// The accesses that would go to a copy of this many bytes in LDS.
  llvm::SmallPtrSet<const llvm::Instruction *, 8> InLds{};
  uint64_t CopiedBytes = 0;
  /// The most waves that a SIMD would hold.
  uint32_t MaxWaves = UINT32_MAX;

  double blocks() const { return double(volumeOf(Launch.Grid)); }
  uint32_t blockSize() const { return volumeOf(Launch.Block); }
  ThreadPlace thread(Dim3 Block, uint32_t Number) const {
    return Place(Block, coordinatesOf(Number, Launch.Block));
  }
  /// The first few waves of \p Block.
  std::vector<ThreadPlace> threadsOf(Dim3 Block) const;
};

/// Holds the least and the most waves that a SIMD is to hold.
inline constexpr llvm::StringLiteral WavesAttribute = "amdgpu-waves-per-eu";
/// The most that it allows.
uint32_t maxWavesOf(const llvm::Function &Kernel);

/// The kernel must not change while this is in use, and its block size must be
/// known.
class TimeModel {
public:
  explicit TimeModel(KernelView &K);

  const Chip Gpu;

  /// The launch as it stands.
  LaunchPlan currentPlan() const;
  TimeEstimate estimate(const LaunchPlan &Plan) const;
  /// A block of the launch as it stands that does as much as any.
  Dim3 busyBlock() const { return survey(currentPlan()).Busiest; }
  double tripsOf(const llvm::Loop &L) const { return Trips.at(&L); }
  /// Whether the facts leave the trips of some loop open.
  bool guessesTrips() const { return GuessesTrips; }

  struct Access {
    llvm::Instruction *I;
    /// How often a thread that reaches it makes it.
    double Runs;
    /// The neighbouring accesses or trips that the back end makes one with it.
    unsigned Joined = 1;
    /// The bytes that all threads together may reach, if that is known.
    double Extent = HUGE_VAL;
  };
  /// Those outside private arrays; in a long kernel, some stand for the others.
  llvm::ArrayRef<Access> accesses() const { return Accesses; }

private:
  /// What a wave does in one basic block, on all trips.
  struct BlockWork {
    llvm::BasicBlock *Block;
    double Vector = 0, Scalar = 0;
    /// How often it waits for memory, and for LDS or a barrier.
    double MemoryWaits = 0, LdsWaits = 0;

    double weight() const { return Vector + Scalar + 4 * MemoryWaits; }
  };

  struct Survey {
    BlockWork Wave; ///< On average.
    Dim3 Busiest;
    /// The mean work of a block, over that of the busiest.
    double Activity;
  };

  Survey survey(const LaunchPlan &Plan) const;
  double runsOf(const llvm::BasicBlock &Block) const;
  BlockWork workOf(llvm::BasicBlock &Block) const;
  void findAccesses();

  KernelView &K;
  llvm::DenseMap<const llvm::Loop *, double> Trips;
  bool GuessesTrips = false;
  std::vector<BlockWork> Work;
  std::vector<Access> Accesses;
};

} // namespace hone

#endif
