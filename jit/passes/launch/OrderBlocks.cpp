// An MI300 has an L2 on each die, and deals consecutive blocks to the dies in
// turn. What neighbouring blocks share, such as the rows of a stencil, is then
// fetched by every die. This gives each die runs of consecutive blocks instead.
//
// Legality: each block keeps its ids and its threads. The kernel cannot poll,
// and has no atomic whose order shows.

#include "jit/passes/Passes.h"
#include "jit/passes/analysis/Memory.h"
#include "jit/passes/cost/Coalescing.h"
#include "jit/passes/launch/Remap.h"
#include "llvm/IR/InstIterator.h"
#include <map>
#include <set>

using namespace llvm;

namespace hone {
namespace {

constexpr StringLiteral OrderPass = "order-blocks";

/// Of each Period of blocks, each die gets one run.
struct DieOrder {
  Geometry From, To;
  uint32_t Dies, Period, Run;

  DieOrder(const Geometry &From, uint32_t Dies, uint32_t Period)
      : From(From), To(From), Dies(Dies), Period(Period),
        Run(divideCeil(Period, Dies)) {
    To.Grid = {uint32_t(divideCeil(volumeOf(From.Grid), Period)) * Run * Dies,
               1, 1};
  }

  template <typename N> Mapped<N> operator()(const Ids<N> &New) const {
    N Turn = New.Block[0] / Dies;
    N InPeriod = New.Block[0] % Dies * Run + Turn % Run;
    N Block = Turn / Run * Period + InPeriod;
    return {{coordinatesOf(Block, From.Grid), New.Thread},
            {{InPeriod, Period}, {Block, uint32_t(volumeOf(From.Grid))}}};
  }
};

/// Finds the blocks that load the same lines as a typical one.
class BlockSharing {
public:
  BlockSharing(KernelView &K, const TimeModel &Model, const Geometry &Launch)
      : K(K), Model(Model), Launch(Launch), Blocks(volumeOf(Launch.Grid)) {
    Dim3 At = Model.busyBlock();
    Middle = (At[2] * Launch.Grid[1] + At[1]) * Launch.Grid[0] + At[0];
  }

  /// The distance, in blocks, within which they share a good part of their
  /// lines; 0 if they do not.
  uint32_t reach() {
    constexpr double LeastShare = 0.1;
    Footprint Own = footprintOf(Middle);
    DenseSet<uint64_t> Left = Own.Lines;
    // Every die needs what even distant blocks share.
    for (uint64_t Line : footprintOf((Middle + Blocks / 3 + 1) % Blocks).Lines)
      Left.erase(Line);
    uint32_t Reach = 0;
    for (uint32_t Distance : distancesToTry(Own)) {
      size_t Before = Left.size();
      for (uint32_t Block : {Middle - Distance, Middle + Distance})
        for (uint64_t Line : footprintOf(Block).Lines)
          Left.erase(Line);
      if (double(Before - Left.size()) > LeastShare * Own.Lines.size())
        Reach = Distance;
    }
    return Reach;
  }

private:
  struct Footprint {
    DenseSet<uint64_t> Lines;
    /// For each load, the address of its first thread.
    std::map<const Instruction *, uint64_t> Starts;
  };

  Footprint footprintOf(uint32_t Block) {
    std::vector<ThreadPlace> Threads =
        LaunchPlan{Launch}.threadsOf(coordinatesOf(Block, Launch.Grid));
    ThreadSample Sample(K, Threads);
    Footprint Found;
    for (const TimeModel::Access &A : Model.accesses()) {
      if (!isa<LoadInst>(A.I) ||
          getLoadStoreAddressSpace(A.I) == AMDGPUAS::LOCAL_ADDRESS)
        continue;
      ArrayRef<uint64_t> Addresses = Sample.valuesOf(**addressOf(*A.I)).Values;
      Found.Starts[A.I] = Addresses[0];
      WaveAccess All{{}, sizeOfAccess(*A.I)};
      for (unsigned T : Sample.running(*A.I->getParent()).set_bits())
        All.Addresses.push_back(Addresses[T]);
      for (uint64_t Line : All.pieces(Chip::LineBytes))
        Found.Lines.insert(Line);
    }
    return Found;
  }

  /// The neighbours in the grid, and the block that gets as far through an
  /// array as the loads from it are apart.
  std::set<uint32_t> distancesToTry(const Footprint &Own) {
    std::set<uint32_t> Distances{1, Launch.Grid[0],
                                 Launch.Grid[0] * Launch.Grid[1]};
    std::map<uint64_t, std::set<uint64_t>> ByArray;
    for (uint64_t Start : make_second_range(Own.Starts))
      ByArray[Start >> ThreadSample::ArrayBit].insert(Start);
    if (Distances.size() == 2 && Launch.Grid[0] == Blocks) {
      uint32_t Later = Middle + (Blocks - Middle) / 2;
      for (auto [Load, Start] : footprintOf(Later).Starts) {
        uint64_t Earlier = Own.Starts.at(Load);
        auto &Starts = ByArray[Earlier >> ThreadSample::ArrayBit];
        double Pace = double(Start - Earlier) / (Later - Middle);
        uint64_t Widest = 0, Last = *Starts.begin();
        for (uint64_t Next : Starts)
          Widest = std::max(Widest, Next - std::exchange(Last, Next));
        if (Later > Middle && Start > Earlier &&
            Distances.size() < MaxDistances)
          Distances.insert(std::min<double>(std::round(Widest / Pace), Blocks));
        Starts = {Earlier};
      }
    }
    std::erase_if(Distances, [&](uint32_t Distance) {
      return !Distance || Distance > Middle || Middle + Distance >= Blocks;
    });
    return Distances;
  }

  static constexpr size_t MaxDistances = 5;

  KernelView &K;
  const TimeModel &Model;
  const Geometry &Launch;
  const uint32_t Blocks;
  uint32_t Middle;
};

/// Long runs share the most, and short ones spread uneven work. Where no run
/// could keep its lines for a whole \p Reach, each Reach is dealt out alike, so
/// that the blocks that far apart meet on one die.
uint32_t periodFor(uint32_t Reach, uint32_t Blocks, double BytesOfBlock,
                   const Chip &Gpu) {
  constexpr uint64_t ReachesInRun = 16, LeastReachesInRun = 4;
  bool HasRoom =
      3 * Reach * BytesOfBlock < Chip::L2BytesPerUnit * Gpu.unitsPerDie();
  if (Reach >= ReachesInRun * Gpu.Dies &&
      (!HasRoom || Blocks / Gpu.Dies < LeastReachesInRun * Reach))
    return Reach;
  return divideCeil(Blocks,
                    divideCeil(Blocks, ReachesInRun * Reach * Gpu.Dies));
}

} // namespace

PreservedAnalyses orderBlocks(KernelView &K) {
  std::optional<Geometry> Launch = remappableLaunch(K);
  bool IsForced = K.isForced(OrderPass);
  if (!Launch || (!IsForced && (Chip(K).Dies == 1 ||
                                volumeOf(Launch->Grid) < K.Spec.ComputeUnits)))
    return PreservedAnalyses::all();
  TimeModel Model(K);
  TimeEstimate Time = Model.estimate(Model.currentPlan());
  uint32_t Blocks = volumeOf(Launch->Grid);
  // At worst, each die fetches what each of its blocks asks its L2 for.
  double Unshared = std::min(Model.Gpu.Dies * Time[Resource::Memory],
                             Time[Resource::L2] * Model.Gpu.L2BytesPerCycle /
                                 Chip::MemoryBytesPerCycle);
  if (!IsForced && 2 * Unshared < Time.cycles())
    return PreservedAnalyses::all();
  uint32_t Reach = BlockSharing(K, Model, *Launch).reach();
  Reach = std::max<uint32_t>(Reach, IsForced);
  if (!Reach)
    return K.report().noteMissed(OrderPass, "neighbouring blocks share little");
  bool ShowsOrder = any_of(instructions(K.Kernel), [](Instruction &I) {
    const auto *Update = dyn_cast<AtomicRMWInst>(&I);
    return Update ? !commutes(*Update) : I.isAtomic() && !isa<FenceInst>(I);
  });
  if (ShowsOrder || seemsToRace(K, Model, volumeOf(Launch->Block)))
    return K.report().noteMissed(OrderPass, "the order of its blocks may show");

  double BytesOfBlock = Time[Resource::Memory] * Chip::MemoryBytesPerCycle *
                        Model.Gpu.Units / Blocks;
  DieOrder Order(*Launch, std::max(Model.Gpu.Dies, 2U),
                 periodFor(Reach, Blocks, BytesOfBlock, Model.Gpu));
  if (!isLaunchable(Order.To))
    return PreservedAnalyses::all();
  K.report().noteApplied(
      OrderPass,
      formatv("runs of {0} blocks share the L2 of one die", Order.Run));
  remap(K, Order.To, Order);
  return changedAnything(true);
}

} // namespace hone
