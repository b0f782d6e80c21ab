#include "jit/passes/cost/TimeModel.h"
#include "jit/passes/Passes.h"
#include "jit/passes/analysis/Ids.h"
#include "jit/passes/analysis/Memory.h"
#include "jit/passes/branches/Mask.h"
#include "jit/passes/cost/Instructions.h"
#include "jit/passes/cost/Likelihood.h"
#include "jit/passes/cost/Traffic.h"
#include "jit/passes/waves/Shuffle.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ScalarEvolution.h"
#include "llvm/Analysis/UniformityAnalysis.h"

using namespace llvm;

namespace hone {

double TimeEstimate::cycles() const {
  // Loads that are about equal do not overlap perfectly.
  double Cubes = 0;
  for (double Load : Loads)
    Cubes += Load * Load * Load;
  return std::cbrt(Cubes);
}

Resource TimeEstimate::bound() const {
  return Resource(max_element(Loads) - Loads.begin());
}

uint32_t maxWavesOf(const Function &Kernel) {
  uint32_t Most = UINT32_MAX;
  to_integer(Kernel.getFnAttribute(WavesAttribute)
                 .getValueAsString()
                 .split(',')
                 .second,
             Most);
  return Most;
}

std::vector<ThreadPlace> LaunchPlan::threadsOf(Dim3 Block) const {
  constexpr uint32_t MaxSampled = 256;
  std::vector<ThreadPlace> Threads;
  for (uint32_t Number : seq(std::min(blockSize(), MaxSampled)))
    Threads.push_back(thread(Block, Number));
  return Threads;
}

namespace {

/// A few lanes of a few waves, of blocks from all over the grid.
struct Probes {
  static constexpr unsigned Blocks = 12, Waves = 4, Lanes = 3;

  SmallVector<Dim3, Blocks> Chosen;
  std::vector<ThreadPlace> Threads;

  Probes(const LaunchPlan &Plan, uint32_t WaveSize) {
    // Multiples of these spread evenly, and meet no edge that repeats.
    constexpr std::array Steps{0.8191725134, 0.6710436067, 0.5497004779};
    uint32_t Size = Plan.blockSize(), WaveThreads = WaveSize * Plan.SubThreads;
    for (unsigned N : seq(Blocks)) {
      Dim3 &Block = Chosen.emplace_back();
      for (auto [At, Side, Step] : zip(Block, Plan.Launch.Grid, Steps))
        At = uint32_t(std::fmod(0.47 + N * Step, 1) * Side);
      for (unsigned Wave : seq(Waves)) {
        uint32_t First = alignDown(Size * Wave / Waves, WaveThreads);
        uint32_t Last = std::min(First + WaveThreads, Size) - 1;
        for (unsigned Lane : seq(Lanes))
          Threads.push_back(
              Plan.thread(Block, First + (Last - First) * Lane / (Lanes - 1)));
      }
    }
  }
};

} // namespace

TimeModel::TimeModel(KernelView &K) : Gpu(K), K(K) {
  assert(K.launch().blockSize() && "the model needs the block's shape");
  Probes Spread(currentPlan(), K.Limits.WaveSize);
  ThreadSample Sample(K, Spread.Threads);
  for (Loop *L : K.get<LoopAnalysis>().getLoopsInPreorder()) {
    bool IsCounted =
        K.get<ScalarEvolutionAnalysis>().getSmallConstantTripCount(L);
    std::optional<double> Seen = IsCounted ? std::nullopt : Sample.tripsOf(*L);
    GuessesTrips |= !IsCounted && !Seen;
    Trips[L] = Seen ? *Seen : hone::tripsOf(*L, K);
  }
  for (BasicBlock &Block : K.Kernel)
    if (!isRare(Block, K))
      Work.push_back(workOf(Block));
  findAccesses();
}

double TimeModel::runsOf(const BasicBlock &Block) const {
  double Runs = 1;
  for (Loop *L = K.get<LoopAnalysis>().getLoopFor(&Block); L;
       L = L->getParentLoop())
    Runs *= tripsOf(*L);
  return Runs;
}

TimeModel::BlockWork TimeModel::workOf(BasicBlock &Block) const {
  UniformityInfo &Uniformity = K.get<UniformityInfoAnalysis>();
  double Runs = runsOf(Block);
  BlockWork Own{&Block};
  // The longest chain of loads that leads to each value.
  DenseMap<const Value *, unsigned> Chains;
  double Meetings = 0;
  for (Instruction &I : Block) {
    bool IsScalar = I.isTerminator() ||
                    (Uniformity.isUniform(&I) && I.getType()->isIntOrPtrTy());
    if (!addressOf(I))
      (IsScalar ? Own.Scalar : Own.Vector) +=
          Runs * instructionsFor(I) *
          (isLoopOverhead(I, K) ? LeftByUnrolling : 1);
    unsigned Chain = 0;
    for (Value *Operand : I.operand_values())
      Chain = std::max(Chain, Chains.lookup(Operand));
    if (isa<LoadInst>(I) && !isPrivate(*addressOf(I)) &&
        !argumentOffsetOf(I, K)) {
      double &Waits = getLoadStoreAddressSpace(&I) == AMDGPUAS::LOCAL_ADDRESS
                          ? Own.LdsWaits
                          : Own.MemoryWaits;
      Waits = std::max<double>(Waits, ++Chain);
    }
    Chains[&I] = Chain;
    Meetings +=
        isShuffle(I) + 3 * (intrinsicOf(I) == Intrinsic::amdgcn_s_barrier);
  }
  // The trips of an unrolled loop wait together.
  constexpr double UnrolledSize = 200, InFlight = 32, IfUncounted = 4;
  Loop *L = K.get<LoopAnalysis>().getLoopFor(&Block);
  if (L && L->getNumBlocks() == 1)
    Runs /= std::clamp(
        std::min(UnrolledSize * Runs / (Own.Vector + Runs), tripsOf(*L)), 1.0,
        K.get<ScalarEvolutionAnalysis>().getSmallConstantTripCount(L)
            ? InFlight
            : IfUncounted);
  Own.MemoryWaits *= Runs;
  Own.LdsWaits = Own.LdsWaits * Runs + Meetings * runsOf(Block);
  return Own;
}

void TimeModel::findAccesses() {
  LinearForms Forms(K);
  JoinedAccesses Neighbours(K, Forms);
  for (const BlockWork &Own : Work)
    for (Instruction &I : *Own.Block) {
      Use *Address = addressOf(I);
      if (!Address || isPrivate(*Address) || argumentOffsetOf(I, K) ||
          !Forms.positionOf(&I))
        continue;
      Access A{&I, runsOf(*Own.Block), Neighbours.countAt(I)};
      auto [Base, Offset] = Forms.address(*MaskedPointer::of(*Address).Pointer);
      ConstantRange Range = Forms.rangeOf(Offset);
      if (uint64_t Readable = readableBytes(*Base, K))
        A.Extent = double(Readable);
      if (!isa<PHINode, SelectInst>(Base))
        A.Extent = std::min(
            A.Extent, (Range.getUpper() - Range.getLower()).roundToDouble());
      Accesses.push_back(A);
    }
  constexpr size_t MaxAccesses = 96;
  size_t Every = divideCeil(Accesses.size(), MaxAccesses), Next = 0;
  erase_if(Accesses, [&](const Access &) { return Next++ % Every; });
  for (Access &A : Accesses)
    A.Runs *= double(Every);
}

LaunchPlan TimeModel::currentPlan() const {
  Geometry Least;
  for (unsigned D : seq(3)) {
    Least.Grid[D] = std::max(K.launch().Grid[D].Min, 1U);
    Least.Block[D] = K.launch().Block[D].Min;
  }
  return {.Launch = Least, .MaxWaves = maxWavesOf(K.Kernel)};
}

TimeModel::Survey TimeModel::survey(const LaunchPlan &Plan) const {
  Probes Spread(Plan, K.Limits.WaveSize);
  ThreadSample Sample(K, Spread.Threads);
  constexpr unsigned Waves = Probes::Blocks * Probes::Waves;
  std::array<double, Probes::Blocks> Weights{};
  BlockWork Mean{};
  for (const BlockWork &Own : Work) {
    const BitVector &Running = Sample.running(*Own.Block);
    double Share = 0;
    for (unsigned Wave : seq(Waves))
      if (Running.find_first_in(Wave * Probes::Lanes,
                                (Wave + 1) * Probes::Lanes) >= 0) {
        Share += 1.0 / Waves;
        Weights[Wave / Probes::Waves] += Own.weight() / Probes::Waves;
      }
    Mean.Vector += Share * Own.Vector;
    Mean.Scalar += Share * Own.Scalar;
    Mean.MemoryWaits += Share * Own.MemoryWaits;
    Mean.LdsWaits += Share * Own.LdsWaits;
  }
  const double *Most = max_element(Weights);
  return {Mean, Spread.Chosen[Most - Weights.begin()],
          *Most ? Mean.weight() / *Most : 0};
}

TimeEstimate TimeModel::estimate(const LaunchPlan &Plan) const {
  auto [Wave, Busiest, Activity] = survey(Plan);
  Wave.Vector *= Plan.SubThreads * Plan.InstructionShare;
  std::vector<ThreadPlace> Sampled = Plan.threadsOf(Busiest);
  ThreadSample Sample(K, Sampled);
  double Whole = Activity * Plan.blockSize() / double(Sampled.size());
  Traffic Moved = trafficOf(*this, Plan, Sample, Plan.blocks() * Whole, K);
  auto Waves =
      double(divideCeil(Plan.blockSize(), K.Limits.WaveSize * Plan.SubThreads));

  // The blocks that the busiest compute unit runs in all, and at once.
  double Blocks = std::ceil(Plan.blocks() / Gpu.Units);
  Resources Used;
  Used.LdsBytes = staticLdsBytes(*K.Kernel.getParent()) + Plan.CopiedBytes;
  double Occupancy = std::min<double>(
      Plan.MaxWaves,
      K.Limits.occupancy(Used, Plan.blockSize() / Plan.SubThreads,
                         K.Spec.DynamicLds.Min));
  double Resident = std::clamp(
      std::floor(Occupancy * GpuLimits::UnitsPerCu / Waves), 1.0, Blocks);
  double WavesOfSimd = std::ceil(Blocks * Waves / GpuLimits::UnitsPerCu);

  // A line that is wanted again mostly is so at once, and then still there. The
  // L2 also holds what is being written.
  double InL1 = Moved.overflowOf(Gpu.L1Bytes, Resident * Whole);
  double InL2 = Moved.overflowOf(Chip::L2BytesPerUnit * Gpu.unitsPerDie() / 2,
                                 Gpu.unitsPerDie() * Resident * Whole);
  double Distinct = std::min(Moved.DistinctBytes, Moved.LoadedBytes);
  double Repeated = InL1 * InL1 * (Moved.LoadedBytes - Distinct);
  double Missed = Distinct + Repeated + Moved.GatheredBytes;
  Moved.MemoryBytes +=
      InL2 * Repeated * Moved.SparseBytes / (Moved.LoadedBytes + 1);
  double Latency =
      std::lerp(Chip::CacheLatency, Chip::MemoryLatency,
                std::min(1.0, Moved.MemoryBytes / (Moved.LoadedBytes + 1)));
  // A wave also waits for its arguments, for a copy, and for its last store.
  double Alone = Chip::CyclesPerInstruction * (Wave.Vector + Wave.Scalar) +
                 Latency * Wave.MemoryWaits + Chip::LdsLatency * Wave.LdsWaits +
                 Chip::CacheLatency * (Plan.CopiedBytes ? 4 : 2);
  auto Copied = double(Plan.CopiedBytes);

  TimeEstimate Time;
  Time[Resource::Latency] = Alone * Blocks / Resident;
  Time[Resource::Dispatch] =
      Plan.blocks() / Gpu.Units *
      std::max(Gpu.BlockInterval, Waves * Gpu.WaveInterval);
  Time[Resource::Valu] = WavesOfSimd * Wave.Vector * Chip::CyclesPerInstruction;
  Time[Resource::Salu] = WavesOfSimd * Wave.Scalar * Chip::CyclesPerInstruction;
  Time[Resource::Lds] = Blocks * (Whole * Moved.LdsCycles + Copied / 128);
  Time[Resource::L1] = Blocks * (Whole * Moved.L1Cycles + Copied / 64);
  // The L2 takes writes at half the rate of reads.
  Time[Resource::L2] = Blocks *
                       (Whole * (Missed + 2 * Moved.StoredBytes) + Copied) /
                       Gpu.L2BytesPerCycle;
  Time[Resource::Memory] = Plan.blocks() / Gpu.Units * Whole *
                           Moved.MemoryBytes / Chip::MemoryBytesPerCycle;
  Time[Resource::Atomics] =
      Plan.blocks() * Whole * Moved.AtomicTurns * Chip::AtomicInterval;
  return Time;
}

PreservedAnalyses estimateTime(KernelView &K) {
  if (K.launch().blockSize() && K.Spec.ComputeUnits) {
    TimeModel Model(K);
    TimeEstimate Time = Model.estimate(Model.currentPlan());
    // A loop that data ends may outlast any launch.
    K.report().Bound = Time.cycles() < Chip::Launch && !Model.guessesTrips()
                           ? "launch"
                           : nameOf(Time.bound());
  }
  return PreservedAnalyses::all();
}

} // namespace hone
