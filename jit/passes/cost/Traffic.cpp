#include "jit/passes/cost/Traffic.h"
#include "jit/passes/analysis/Memory.h"
#include "jit/passes/cost/Coalescing.h"
#include "jit/passes/cost/Instructions.h"
#include "llvm/Analysis/LoopInfo.h"
#include <map>

using namespace llvm;

namespace hone {
namespace {

/// Stores and atomics go through to the L2 in pieces of this size.
constexpr uint64_t StoreBytes = 64;

class TrafficCounter {
public:
  TrafficCounter(const TimeModel &Model, const LaunchPlan &Plan,
                 ThreadSample &Sample, KernelView &K)
      : Model(Model), Plan(Plan), Sample(Sample), K(K) {}

  void add(const TimeModel::Access &A) {
    const BitVector &Running = Sample.running(*A.I->getParent());
    if (Running.none())
      return;
    Value &Pointer = **addressOf(*A.I);
    const ThreadSample::Column &Addresses = Sample.valuesOf(Pointer);
    bool IsLds =
        Plan.InLds.contains(A.I) ||
        Pointer.getType()->getPointerAddressSpace() == AMDGPUAS::LOCAL_ADDRESS;
    double Runs = A.Runs / A.Joined;
    // A row that starts where the data says is still walked in order.
    Loop *L = K.get<LoopAnalysis>().getLoopFor(A.I->getParent());
    IsGather = Addresses.IsData && isa<LoadInst>(A.I) && L &&
               stepOf(*A.I, *L) >= Chip::LineBytes;
    SmallVector<uint64_t, 256> Lines;
    for (const WaveAccess &Wave : instructionsOf(A, Addresses.Values, Running))
      if (IsLds)
        Total.LdsCycles += Runs * Wave.ldsCycles();
      else
        addGlobal(A, Wave, Lines);
    if (!Lines.empty())
      addLines(A, Lines);
  }

  Traffic finish(double Repeats) {
    for (const auto &[Key, Array] : Arrays) {
      Total.MemoryBytes += std::min(Array.Bytes, Array.Extent / Repeats);
      if (Key.second)
        continue;
      Total.DistinctBytes += std::min(Array.Bytes, Array.Extent);
      // A block that goes all over an array needs all of it.
      Total.WorkingSets.emplace_back(Array.Bytes > Array.Extent ? Array.Extent
                                                                : Array.AtOnce,
                                     Array.Extent);
    }
    return Total;
  }

private:
  /// The machine instructions that the sampled waves would run for \p A.
  std::vector<WaveAccess> instructionsOf(const TimeModel::Access &A,
                                         ArrayRef<uint64_t> Addresses,
                                         const BitVector &Running) const {
    uint64_t Size = sizeOfAccess(*A.I), Count = Plan.SubThreads;
    auto SubThreadsStep = [&](uint64_t Step) {
      return all_of(seq<size_t>(Addresses.size()), [&](size_t T) {
        return Addresses[T] == Addresses[T - T % Count] + T % Count * Step;
      });
    };
    // Each instruction makes the accesses of this many sub-threads.
    uint64_t Together = 1, Bytes = Size * A.Joined;
    if (Count > 1 && isPlainAccess(*A.I) && !Plan.OneByOne.contains(A.I)) {
      if (SubThreadsStep(0)) {
        Together = Count;
      } else if (SubThreadsStep(Size)) {
        Together = std::clamp<uint64_t>(Chip::WidestAccess / Size, 1, Count);
        Bytes = std::max(Bytes, Size * Together);
      }
    }
    std::vector<WaveAccess> Made;
    size_t WaveThreads = K.Limits.WaveSize * Count;
    for (size_t First = 0; First < Addresses.size(); First += WaveThreads)
      for (size_t Sub = 0; Sub < Count; Sub += Together) {
        WaveAccess Wave{{}, Bytes};
        for (size_t T = First + Sub;
             T < std::min(First + WaveThreads, Addresses.size()); T += Count)
          if (Running[T])
            Wave.Addresses.push_back(Addresses[T]);
        if (!Wave.Addresses.empty())
          Made.push_back(std::move(Wave));
      }
    return Made;
  }

  void addGlobal(const TimeModel::Access &A, const WaveAccess &Wave,
                 SmallVectorImpl<uint64_t> &Lines) {
    double Runs = A.Runs / A.Joined;
    auto Own = Wave.pieces(Chip::LineBytes);
    append_range(Lines, Own);
    bool IsLoad = isa<LoadInst>(A.I);
    if (IsLoad && isScalarLoad(*A.I, K))
      return;
    Total.L1Cycles += Runs * Wave.l1Cycles();
    uint64_t LineBytes = Own.size() * Chip::LineBytes;
    bool IsSparse = 4 * Own.size() > Wave.Addresses.size() &&
                    LineBytes > 2 * Wave.Bytes * Wave.Addresses.size();
    Total.SparseBytes +=
        IsLoad && IsSparse && !IsGather ? Runs * double(LineBytes) : 0;
    if (IsGather)
      Total.GatheredBytes += Runs * double(LineBytes) *
                             std::max(0.0, 1 - Model.Gpu.L1Bytes / A.Extent);
    else if (IsLoad)
      Total.LoadedBytes += Runs * double(LineBytes);
    else
      Total.StoredBytes +=
          Runs * double(Wave.pieces(StoreBytes).size() * StoreBytes);
    if (!A.I->isAtomic() || IsLoad)
      return;
    // The back end combines the lanes that all update one place.
    double Turns =
        all_equal(Wave.Addresses) ? 1 : double(Wave.Addresses.size());
    // A line takes updates of different words together.
    if (Wave.pieces(4).size() == Wave.Addresses.size())
      Turns = double(Own.size());
    Total.AtomicTurns += Runs * Turns / std::ceil(A.Extent / Chip::LineBytes);
  }

  /// How far \p I moves on a trip of \p L, in the first thread that runs it.
  uint64_t stepOf(Instruction &I, const Loop &L) {
    ThreadSample &Later = NextTrips.try_emplace(&L, Sample, L).first->second;
    int T = Sample.running(*I.getParent()).find_first();
    return AbsoluteDifference(Later.valuesOf(**addressOf(I)).Values[T],
                              Sample.valuesOf(**addressOf(I)).Values[T]);
  }

  /// Counts the \p Lines of the first trip that are new to the block, and those
  /// that they sweep on later trips.
  void addLines(const TimeModel::Access &A, MutableArrayRef<uint64_t> Lines) {
    bool PassesL1 = IsGather || !isa<LoadInst>(A.I);
    sort(Lines);
    ArrayUse &Array = Arrays[{
        Lines[0] * Chip::LineBytes >> ThreadSample::ArrayBit, PassesL1}];
    double Bytes = 0, Stretches = 0;
    uint64_t Last = 0;
    for (uint64_t Line : Lines)
      if (Array.Lines.insert(Line).second) {
        Bytes += Chip::LineBytes;
        Stretches += Line != std::exchange(Last, Line) + 1;
      }
    Array.AtOnce += Bytes;
    for (Loop *L = K.get<LoopAnalysis>().getLoopFor(A.I->getParent());
         L && Bytes; L = L->getParentLoop())
      Bytes += (Model.tripsOf(*L) - 1) *
               std::min(Bytes, Stretches * double(stepOf(*A.I, *L)));
    Array.Bytes += Bytes;
    Array.Extent = std::max(Array.Extent, A.Extent);
  }

  struct ArrayUse {
    DenseSet<uint64_t> Lines;
    double Bytes = 0, AtOnce = 0, Extent = 0;
  };

  const TimeModel &Model;
  const LaunchPlan &Plan;
  ThreadSample &Sample;
  KernelView &K;
  std::map<const Loop *, ThreadSample> NextTrips;
  /// By the array's number, and whether the L1 is of no use to them.
  std::map<std::pair<uint64_t, bool>, ArrayUse> Arrays;
  /// Whether the access at hand jumps about by its data.
  bool IsGather = false;
  Traffic Total;
};

} // namespace

double Traffic::overflowOf(double Bytes, double Blocks) const {
  double Needed = 1;
  for (auto [OfBlock, Extent] : WorkingSets)
    Needed += std::min(Blocks * OfBlock, Extent);
  return std::max(0.0, 1 - Bytes / Needed);
}

Traffic trafficOf(const TimeModel &Model, const LaunchPlan &Plan,
                  ThreadSample &Sample, double Repeats, KernelView &K) {
  TrafficCounter Counter(Model, Plan, Sample, K);
  for (const TimeModel::Access &A : Model.accesses())
    Counter.add(A);
  return Counter.finish(Repeats);
}

} // namespace hone
