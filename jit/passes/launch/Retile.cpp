// A kernel that shares nothing within a block is a loop nest over its threads'
// coordinates, and may be tiled in any way. This gives the lanes of a wave the
// coordinate along which addresses are next to each other, which the source may
// have given to threadIdx.y, or to `index / n`. It also cuts blocks that leave
// most of the chip idle, and joins those that are too small to keep it busy.
//
// Legality: each thread keeps its ids. The kernel cannot poll, and uses no LDS,
// barrier or fence between waves. Its waves either keep their threads, or
// Independence.h proves that it does not rely on that.

#include "jit/passes/Passes.h"
#include "jit/passes/cost/Choice.h"
#include "jit/passes/cost/Likelihood.h"
#include "jit/passes/launch/Independence.h"
#include "jit/passes/launch/Remap.h"
#include "jit/passes/waves/Shuffle.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/UniformityAnalysis.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace hone {
namespace {

constexpr StringLiteral RetilePass = "retile";
constexpr uint32_t TileThreads = 256;
/// An offer must leave less than this share of the time of an earlier one.
constexpr double Tie = 0.97;

/// The threads have four coordinates: x % Row, x / Row, y and z. A block is a
/// tile of two of them.
struct Tiling {
  static constexpr unsigned Axes = 4;

  Geometry From, To;
  std::array<uint32_t, Axes> Sizes;
  /// The axes of the new x, y and z. The last two share z.
  std::array<unsigned, Axes> Order;

  Tiling(const Geometry &From, uint32_t Row, unsigned Fast, unsigned Slow,
         uint32_t Width)
      : From(From),
        Sizes{Row, uint32_t(divideCeil(extent(0), Row)), extent(1), extent(2)},
        Order{Fast, Slow} {
    copy_if(seq(Axes), Order.begin() + 2,
            [&](unsigned Axis) { return Axis != Fast && Axis != Slow; });
    Width = std::min(Width, Sizes[Fast]);
    To.Block = {Width, std::min(TileThreads / Width, Sizes[Slow]), 1};
    To.Grid = {uint32_t(divideCeil(Sizes[Fast], To.Block[0])),
               uint32_t(divideCeil(Sizes[Slow], To.Block[1])),
               Sizes[Order[2]] * Sizes[Order[3]]};
  }

  uint32_t extent(unsigned D) const { return From.Grid[D] * From.Block[D]; }

  template <typename N> Mapped<N> operator()(const Ids<N> &New) const {
    Mapped<N> Old;
    std::array<N, Axes> At;
    for (unsigned D : {0, 1}) {
      At[Order[D]] = New.Block[D] * To.Block[D] + New.Thread[D];
      Old.Limits.emplace_back(At[Order[D]], Sizes[Order[D]]);
    }
    At[Order[2]] = New.Block[2] % Sizes[Order[2]];
    At[Order[3]] = New.Block[2] / Sizes[Order[2]];
    std::array Global{At[1] * Sizes[0] + At[0], At[2], At[3]};
    Old.Limits.emplace_back(Global[0], extent(0));
    for (unsigned D : {0, 1, 2}) {
      Old.Block[D] = Global[D] / From.Block[D];
      Old.Thread[D] = Global[D] % From.Block[D];
    }
    return Old;
  }
};

/// The lengths of the rows into which the kernel may cut its x coordinate.
SmallSetVector<uint32_t, 4> rowLengthsOf(KernelView &K, uint32_t Extent) {
  constexpr size_t MaxRows = 4;
  SmallSetVector<uint32_t, 4> Rows;
  Rows.insert(Extent);
  for (Instruction &I : instructions(K.Kernel)) {
    uint64_t Row = 0;
    if (match(&I, m_Shr(m_Value(), m_ConstantInt(Row))) && Row < 31)
      Row = 1ULL << Row;
    else if (!I.isIntDivRem() || !match(I.getOperand(1), m_ConstantInt(Row)))
      continue;
    if (Row > 1 && Row < Extent && Rows.size() < MaxRows &&
        K.get<UniformityInfoAnalysis>().isDivergent(&I) && !mayDependOnData(I))
      Rows.insert(Row);
  }
  return Rows;
}

/// Keeps the fastest of the mappings that it is offered.
class Retiler {
public:
  Retiler(KernelView &K, const Geometry &Launch) : K(K), Launch(Launch) {}

  PreservedAnalyses run() {
    // A new launch must promise more than the model's error. Where compute
    // units stand idle, there is nothing to lose.
    constexpr double MarginToTile = 0.85, MarginToResize = 0.9;
    double Margin =
        double(volumeOf(Launch.Grid)) < Model.Gpu.Units ? Tie : MarginToResize;
    offerSizes();
    std::optional<Choice> Resized = std::exchange(Best, std::nullopt);
    offerTiles();
    if (Best && !IsForced &&
        Best->Share > Tie * std::min(1.0, Resized ? Resized->Share : 1))
      Best.reset();
    if (!Best || !mayRegroupLanes() ||
        !isWorthwhile(K, RetilePass, Best->Share, MarginToTile))
      Best = Resized && isWorthwhile(K, RetilePass, Resized->Share, Margin)
                 ? Resized
                 : std::nullopt;
    if (!Best)
      return K.report().noteMissed(RetilePass, Obstacle);
    const Dim3 &Block = Best->To.Block;
    K.report().noteApplied(
        RetilePass, formatv("blocks of {0} x {1} threads ease its limit, {2}",
                            Block[0], Block[1], nameOf(Now.bound())));
    remap(K, Best->To, Best->Emit);
    return changedAnything(true);
  }

private:
  struct Choice {
    Geometry To;
    std::function<Mapped<Emitted>(const Ids<Emitted> &)> Emit;
    double Share; ///< Of the time.
  };

  void offer(const auto &Map) {
    if (!isLaunchable(Map.To) || volumeOf(Map.To.Block) < K.Limits.WaveSize)
      return;
    double Share = Model.estimate(planOf(Map)).cycles() / Now.cycles();
    if (!Best || Share < Tie * Best->Share)
      Best = {Map.To, Map, Share};
  }

  void offerSizes() {
    uint32_t Size = volumeOf(Launch.Block), Wave = K.Limits.WaveSize;
    // With this many on each compute unit, one more or less matters little.
    constexpr double ManyBlocks = 4;
    constexpr double ClearlyBound = 0.85;
    bool HasFewBlocks =
        double(volumeOf(Launch.Grid)) < ManyBlocks * Model.Gpu.Units;
    if (Size % Wave)
      return;
    if (HasFewBlocks) {
      for (uint32_t Threads = TileThreads; Threads >= Wave; Threads /= 2)
        if (Threads < Size)
          offer(Resizing(Launch, Threads));
    } else if (Now[Resource::Dispatch] > ClearlyBound * Now.cycles()) {
      for (uint32_t Threads = 2 * Size; Threads <= MaxBlockThreads;
           Threads *= 2)
        offer(Resizing(Launch, Threads));
    }
  }

  void offerTiles() {
    // No tile helps a launch that only computes, or that moves each byte once.
    constexpr double Significant = 0.6;
    if (!IsForced &&
        std::max({Now[Resource::L1], Now[Resource::L2],
                  Now[Resource::Dispatch]}) < Significant * Now.cycles() &&
        volumeOf(Launch.Block) % K.Limits.WaveSize == 0)
      return;
    for (uint32_t Row : rowLengthsOf(K, Launch.Grid[0] * Launch.Block[0])) {
      auto Sizes = Tiling(Launch, Row, 0, 1, 1).Sizes;
      bool IsLine = count(Sizes, 1U) == Tiling::Axes - 1;
      for (unsigned Fast : seq(Tiling::Axes))
        for (unsigned Slow : seq(Tiling::Axes)) {
          if (Fast == Slow || Sizes[Fast] == 1)
            continue;
          if (IsLine)
            offer(Tiling(Launch, Row, Fast, Slow, TileThreads));
          else if (Sizes[Slow] > 1)
            for (uint32_t Width : {64, 16})
              offer(Tiling(Launch, Row, Fast, Slow, Width));
        }
    }
  }

  bool mayRegroupLanes() {
    LaneOverlap Overlap(K);
    if (any_of(instructions(K.Kernel), isShuffle) ||
        dependsOnWaves(K, nullptr) || reliesOnWaves(K, Overlap))
      Obstacle = "it may rely on which threads share a wave";
    else if (seemsToRace(K, Model, K.Limits.WaveSize))
      Obstacle = "its threads seem to race";
    else
      return true;
    return false;
  }

  KernelView &K;
  const Geometry Launch;
  const TimeModel Model{K};
  const TimeEstimate Now = Model.estimate(Model.currentPlan());
  const bool IsForced = K.isForced(RetilePass);
  std::optional<Choice> Best;
  std::string Obstacle = "no other blocks would be faster";
};

} // namespace

PreservedAnalyses retile(KernelView &K) {
  std::optional<Geometry> Launch = remappableLaunch(K);
  if (!Launch)
    return PreservedAnalyses::all();
  if (sharesBetweenWaves(K))
    return K.report().noteMissed(RetilePass,
                                 "the threads of a block work together");
  return Retiler(K, *Launch).run();
}

} // namespace hone
