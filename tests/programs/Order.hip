// Kernels that rely on the order within a wave, on pointers outside their
// array, or on all blocks being resident. Folding.hip must come first.

#include <numeric>

__global__ void highestLaneWins(const int *Places, int *Out, int Count) {
  if (globalId() < Count)
    Out[Places[globalId()]] = globalId();
}

WORKLOAD(highestLaneWins) {
  // Lanes 3 and 4 of each eight, which would be in different merged threads.
  std::vector<int> Places(Threads);
  for (int I = 0; I < Threads; ++I)
    Places[I] = I - (I % 8 == 4);
  auto Out = R.zeros<int>(Threads);
  R.launch(KERNEL(highestLaneWins),
           {Threads / 256, 256})(R.upload(Places).Device, Out.Device, Threads);
  R.expect(Out, tabulate(Threads, [](int I) {
             return I % 8 == 4 ? 0 : I + (I % 8 == 3);
           }));
}

__global__ void lastStoreWins(int *Out, int Second, int Third) {
  int *Own = Out + blockIdx.x * 128 + threadIdx.x;
  Own[0] = 1;
  Own[Second] = 2;
  Own[Third] = 3;
}

WORKLOAD(lastStoreWins) {
  auto Out = R.zeros<int>(256);
  R.launch(KERNEL(lastStoreWins), {2, 64})(Out.Device, 1, 2);
  R.expect(Out, tabulate(256, [](int I) {
             return I % 128 < 66 ? std::min(I % 128 + 1, 3) : 0;
           }));
}

/// A running sum, in which each lane waits for the one before.
template <typename Read, typename Add>
__device__ void sumInTurns(int Lanes, Read Before, Add Own) {
  for (int Turn = 1; Turn < Lanes; ++Turn)
    if (int(threadIdx.x) == Turn)
      Own(Before());
}

__global__ void volatileTurns(int *Sums, const int *, int Lanes) {
  __shared__ volatile int Cells[64];
  int T = threadIdx.x;
  Cells[T] = Sums[globalId()];
  sumInTurns(
      Lanes, [&] { return Cells[T - 1]; }, [&](int Sum) { Cells[T] += Sum; });
  Sums[globalId()] = Cells[T];
}

__global__ void relaxedTurns(int *Sums, const int *, int Lanes) {
  int *Own = Sums + globalId(), First = *Own;
  sumInTurns(
      Lanes, [&] { return __atomic_load_n(Own - 1, __ATOMIC_RELAXED); },
      [&](int Sum) { __atomic_store_n(Own, First + Sum, __ATOMIC_RELAXED); });
}

__global__ void aliasedTurns(int *Sums, const int *Same, int Lanes) {
  int First = Same[globalId()];
  sumInTurns(
      Lanes, [&] { return Same[globalId() - 1]; },
      [&](int Sum) { Sums[globalId()] = First + Sum; });
}

static void checkTurns(kernels::Run &R,
                       void (*Kernel)(int *, const int *, int)) {
  constexpr int Lanes = 8, Blocks = 4;
  auto Sums = R.random<int>(Blocks * Lanes, 1, 99);
  R.launch("", Kernel, {Blocks, Lanes})(Sums.Device, Sums.Device, Lanes);
  R.expect(Sums, tabulate(Blocks * Lanes, [&](int I) {
             return std::accumulate(&Sums[I - I % Lanes], &Sums[I] + 1, 0);
           }));
}

WORKLOAD(volatileTurns) { checkTurns(R, volatileTurns); }
WORKLOAD(relaxedTurns) { checkTurns(R, relaxedTurns); }
WORKLOAD(aliasedTurns) { checkTurns(R, aliasedTurns); }

__global__ void twoBranches(int *Cells, int Second, int First) {
  int *Cell = Cells + blockIdx.x;
  if (int(threadIdx.x) == First)
    *Cell = 2 * *Cell + 1;
  if (int(threadIdx.x) == Second)
    *Cell = 3 * *Cell + 1;
}

WORKLOAD(twoBranches) {
  for (auto [First, Second] : {std::pair(3, 5), std::pair(5, 3)}) {
    auto Cells = R.zeros<int>(2);
    R.launch(KERNEL(twoBranches), {2, 64})(Cells.Device, Second, First);
    R.expect(Cells, {4, 4});
  }
}

/// Zeros that have another allocation just before and just after them.
static kernels::Array<int> betweenNeighbours(kernels::Run &R, int Count) {
  std::vector<kernels::Array<int>> All(16);
  std::generate(All.begin(), All.end(), [&] { return R.zeros<int>(Count); });
  auto Exists = [&](int *Start) {
    return std::any_of(All.begin(), All.end(),
                       [&](auto &A) { return A.Device == Start; });
  };
  for (const auto &Array : All)
    if (Exists(Array.Device - Count) && Exists(Array.Device + Count))
      return Array;
  throw std::runtime_error("no allocations are neighbours");
}

__global__ void displacedBase(const int *Indices, int *Base, int *Array,
                              int *Out) {
  int I = globalId();
  Array[I] = 1;
  Base[Indices[I]] += 2;
  Out[I] = Array[I];
}

WORKLOAD(displacedBase) {
  // A base for indices from 1, for rows from the second rank on, and the end.
  for (int First : {1, Threads / 2, Threads, -Threads}) {
    auto Array = betweenNeighbours(R, Threads), Out = R.zeros<int>(Threads);
    std::vector<int> Indices(Threads);
    std::iota(Indices.begin(), Indices.end(), First);
    R.launch(KERNEL(displacedBase), {Threads / 256, 256})(
        R.upload(Indices).Device, Array.Device - First, Array.Device,
        Out.Device);
    R.expect(Out, std::vector<double>(Threads, 3));
  }
}

__global__ void lastElements(int *Begin, const int *End, int *Out, int Size,
                             int Count) {
  if (int T = threadIdx.x; T < Count) {
    Begin[Size - Count + T] = End[T - Count] + 100;
    Out[T] = End[T - Count];
  }
}

WORKLOAD(lastElements) {
  auto Array = betweenNeighbours(R, 1024), Out = R.zeros<int>(4);
  R.launch(KERNEL(lastElements), {1, 256})(Array.Device, Array.Device + 1024,
                                           Out.Device, 1024, 4);
  R.expect(Out, std::vector<double>(4, 100));
}

__global__ void farBase(const unsigned *Indices, const double *Base,
                        double *Out, int Rounds) {
  for (int Round = 0; Round < Rounds; ++Round)
    Out[globalId()] += Base[Indices[globalId() ^ Round % 2]];
}

WORKLOAD(farBase) {
  // The base lies in a small allocation, and the array over 2 GiB further on.
  auto Low = R.zeros<double>(1 << 19);
  void *Gap;
  kernels::check(hipMalloc(&Gap, 3UL << 30));
  auto High = R.zeros<double>(1 << 19), Out = R.zeros<double>(64);
  if (High.Device < Low.Device)
    std::swap(Low, High);
  double One = 1;
  kernels::check(hipMemcpy(High.Device, &One, 8, hipMemcpyHostToDevice));
  const double *Base = Low.Device + 1;
  R.launch(KERNEL(farBase), {1, 64})(
      R.upload(std::vector<unsigned>(64, High.Device - Base)).Device, Base,
      Out.Device, 100);
  R.expect(Out, std::vector<double>(64, 100));
  kernels::check(hipFree(Gap));
}

/// In LDS, its array would leave room for fewer blocks than the launch has.
__global__ void __launch_bounds__(256)
    waitForAllBlocks(const int *Keys, int *Out, unsigned *Arrived, int Bins,
                     int Count) {
  int Counts[200];
  for (int Bin = 0; Bin < Bins; ++Bin)
    Counts[Bin] = 0;
  for (int I = 0; I < Count; ++I)
    ++Counts[Keys[(globalId() + I) % 256] % Bins];
  __syncthreads();
  if (threadIdx.x == 0)
    for (atomicAdd(Arrived, 1); atomicAdd(Arrived, 0) < gridDim.x;)
      __builtin_amdgcn_s_sleep(1);
  __syncthreads();
  Out[globalId()] = Counts[Keys[threadIdx.x] % Bins];
}

WORKLOAD(waitForAllBlocks) {
  int Each, Units;
  kernels::check(hipOccupancyMaxActiveBlocksPerMultiprocessor(
      &Each, waitForAllBlocks, 256, 0));
  kernels::check(
      hipDeviceGetAttribute(&Units, hipDeviceAttributeMultiprocessorCount, 0));
  auto Out = R.zeros<int>(Each * Units * 256);
  R.launch(KERNEL(waitForAllBlocks),
           {Each * Units, 256})(R.zeros<int>(256).Device, Out.Device,
                                R.zeros<unsigned>(1).Device, 32, 300);
  R.expect(Out, std::vector<double>(Out.size(), 300));
}

/// Once the first test is known to hold, the sum must still read what the last
/// lane stored.
__global__ void sumAfterCollision(int *Cell, unsigned Writers, unsigned Adder) {
  if (threadIdx.x < Writers)
    *Cell = threadIdx.x;
  if (threadIdx.x == Adder)
    *Cell += 100;
}

WORKLOAD(sumAfterCollision) {
  auto Cell = R.zeros<int>(1);
  R.launch(KERNEL(sumAfterCollision), {1, 8})(Cell.Device, 33U, 4U);
  R.expect(Cell, {107});
}
