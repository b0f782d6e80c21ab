// What kernels use beyond arithmetic: other lanes, LDS, atomics, calls, scratch
// and matrices.

#include "tests/sim/Check.h"
#include <hip/hip_cooperative_groups.h>
#include <numeric>

/// Requires that \p Device gives each of 128 threads what \p Host says.
template <typename D, typename H> static void expectLanes(D Device, H Host) {
  REQUIRE(onDevice<decltype(Host(0))>(1, 128, Device) == tabulate(128, Host));
}

template <int Control, int Rows = 15, int Banks = 15, bool Zero = false,
          typename H>
static void expectDpp(H Source) {
  expectLanes(
      [] __device__(int I) {
        return __builtin_amdgcn_update_dpp(-1, I % 64, Control, Rows, Banks,
                                           Zero);
      },
      [=](int I) -> int { return Source(I % 64); });
}

static void crossLane() {
  expectLanes([] __device__(int I) { return __shfl(I, 5); },
              [](int I) { return I / 64 * 64 + 5; });
  expectLanes([] __device__(int I) { return __shfl_xor(I * 0.5, 9); },
              [](int I) { return (I ^ 9) * 0.5; });
  expectLanes([] __device__(int I) { return __shfl_up(I, 3, 16); },
              [](int I) { return I % 16 < 3 ? I : I - 3; });
  expectLanes([] __device__(int I) { return I % 2 ? __ballot(I % 4 == 1) : 0; },
              [](int I) { return I % 2 * 0x2222222222222222ULL; });
  expectLanes(
      [] __device__(int I) { return __all(I < 70) + 2 * __any(I == 70); },
      [](int I) { return I < 64 ? 1 : 2; });
  expectLanes([] __device__(int I) { return __syncthreads_count(I % 3 == 0); },
              [](int) { return 43; });
  expectLanes(
      [] __device__(int I) {
        return __builtin_amdgcn_ds_permute(4 * (I + 1), I);
      },
      [](int I) { return I % 64 ? I - 1 : I + 63; });
  expectLanes(
      [] __device__(int I) { return __builtin_amdgcn_ds_swizzle(I, 0x101F); },
      [](int I) { return I ^ 4; });
  expectDpp<0x1B>([](int L) { return L ^ 3; });
  expectDpp<0x102>([](int L) { return L % 16 < 14 ? L + 2 : -1; });
  expectDpp<0x111, 15, 15, true>([](int L) { return L % 16 ? L - 1 : 0; });
  expectDpp<0x123>([](int L) { return L % 16 < 3 ? L + 13 : L - 3; });
  expectDpp<0x138>([](int L) { return L - 1; });
  expectDpp<0x140, 15, 1>([](int L) { return L % 16 < 4 ? L ^ 15 : -1; });
  expectDpp<0x142, 10>([](int L) { return L & 16 ? L / 16 * 16 - 1 : -1; });
  expectDpp<0x143, 12>([](int L) { return L >= 32 ? 31 : -1; });
}

struct Totals {
  int Sum, Least, Most, Swapped;
  unsigned Bits, Wrapped;
  unsigned long long Wide;
  float Single;
  double Double;
};

__device__ static void contribute(Totals &T, int I) {
  atomicAdd(&T.Sum, I);
  atomicMin(&T.Least, 5 - I);
  atomicMax(&T.Most, I - 5);
  atomicXor(&T.Bits, I * 2654435761U);
  atomicInc(&T.Wrapped, 99);
  atomicAdd(&T.Wide, 1ULL << 31);
  unsafeAtomicAdd(&T.Single, 0.5F);
  unsafeAtomicAdd(&T.Double, 0.25);
  for (int Old = 0, Seen; (Seen = atomicCAS(&T.Swapped, Old, Old + 2)) != Old;)
    Old = Seen;
}

__global__ void atomicsKernel(Totals *Out) {
  __shared__ Totals Local;
  if (threadIdx.x == 0)
    Local = {};
  __syncthreads();
  contribute(Out[0], threadIdx.x);
  contribute(Local, threadIdx.x);
  __syncthreads();
  Out[1] = Local;
}

__managed__ int Arrivals = 5;

static void atomics() {
  onDevice<int>(2, 100, [] __device__(int) { return atomicAdd(&Arrivals, 1); });
  REQUIRE(Arrivals == 205);

  Buffer<Totals> Out(2);
  atomicsKernel<<<1, 256>>>(Out);
  unsigned Bits = 0;
  for (unsigned I = 0; I < 256; ++I)
    Bits ^= I * 2654435761U;
  for (const Totals &T : Out.read()) {
    REQUIRE(T.Sum == 32640 && T.Least == -250 && T.Most == 250);
    REQUIRE(T.Swapped == 512 && T.Bits == Bits && T.Wrapped == 56);
    REQUIRE(T.Wide == 1ULL << 39 && T.Single == 128 && T.Double == 64);
  }
}

__global__ void reverseKernel(double4 *Values) {
  extern __shared__ double4 Staged[];
  Staged[threadIdx.x] = Values[threadIdx.x];
  __syncthreads();
  Values[threadIdx.x] = Staged[blockDim.x - 1 - threadIdx.x];
}

struct [[gnu::packed]] Unaligned {
  char Tag;
  int64_t Value;
  short Small;
};

__global__ void positionKernel(int *Out) {
  dim3 At(blockIdx.x * 5 + threadIdx.x, blockIdx.y * 3 + threadIdx.y,
          blockIdx.z * 7 + threadIdx.z);
  Out[(At.z * 9 + At.y) * 10 + At.x] += (At.z * 9 + At.y) * 10 + At.x;
}

static void memory() {
  auto Element = [](int I) { return double4(I, -I, 2 * I, 0.5); };
  Buffer<double4> Values(tabulate(1000, Element));
  reverseKernel<<<1, 1000, Values.bytes()>>>(Values);
  REQUIRE(Values.read() ==
          tabulate(1000, [&](int I) { return Element(999 - I); }));

  expectLanes(
      [] __device__(int I) {
        __shared__ Unaligned Items[128];
        Items[I] = {char(-I), I * 0x100000001, short(-3 * I)};
        __syncthreads();
        return Items[I ^ 65].Tag + Items[I ^ 1].Value + Items[I ^ 2].Small;
      },
      [](int I) { return (I ^ 1) * 0x100000001 - (I ^ 65) - 3 * (I ^ 2); });

  Buffer<int> Cells(10 * 9 * 14);
  positionKernel<<<dim3(2, 3, 2), dim3(5, 3, 7)>>>(Cells);
  REQUIRE(Cells.read() == tabulate(10 * 9 * 14, [](int I) { return I; }));
}

[[gnu::noinline]] __host__ __device__ static int fibonacci(int N) {
  return N < 2 ? N : fibonacci(N - 1) + fibonacci(N - 2);
}
[[gnu::noinline]] __host__ __device__ static int negate(int N) { return -N; }
[[gnu::noinline]] __device__ static void increment(int *Anywhere) {
  ++*Anywhere;
}

template <int Size> __host__ __device__ int indexedArray(int I, int Uniform) {
  int Items[Size];
  for (int N = 0; N < Size; ++N)
    Items[N] = N * I;
  Items[Uniform % Size] = -7;
  return Items[(Uniform + 3) % Size] + (Size > 16 ? Items[I % Size] : Items[9]);
}

static void calls() {
  auto Indirect = [](int I) {
    int (*volatile Function)(int) = I % 3 ? fibonacci : negate;
    return Function(I % 10);
  };
  expectLanes(Indirect, Indirect);
  expectLanes(
      [] __device__(int I) {
        __shared__ int Shared[128];
        int Private = Shared[I] = I;
        increment(I % 2 ? &Private : &Shared[I]);
        return 1000 * Private + Shared[I];
      },
      [](int I) { return 1001 * I + (I % 2 ? 1000 : 1); });
  // The small array stays in registers, and is indexed through M0.
  for (int Uniform : {9, 30}) {
    auto Arrays = [=](int I) {
      return indexedArray<16>(I, Uniform) + indexedArray<200>(I, Uniform);
    };
    expectLanes(Arrays, Arrays);
  }
}

static void heap() {
  expectLanes(
      [] __device__(int I) {
        // A large block comes from the host, in the middle of the kernel.
        size_t Count = I == 3 ? 1 << 20 : 25;
        auto *Block = static_cast<volatile int *>(malloc(Count * sizeof(int)));
        Block[Count - 1] = I;
        __syncthreads();
        int Kept = Block[Count - 1];
        free(const_cast<int *>(Block));
        return Kept;
      },
      [](int I) { return I; });
}

__global__ void rotateKernel(int *Values, int Steps) {
  cooperative_groups::grid_group Grid = cooperative_groups::this_grid();
  for (int Step = 0; Step < Steps; ++Step) {
    int Next = Values[(Grid.thread_rank() + 100) % Grid.size()];
    Grid.sync();
    Values[Grid.thread_rank()] = Next;
    Grid.sync();
  }
}

static void gridSync() {
  Buffer<int> Values(tabulate(2048, [](int I) { return I; }));
  int *Data = Values, Steps = 3;
  void *Arguments[] = {&Data, &Steps};
  HIP(hipLaunchCooperativeKernel(rotateKernel, 16, 128, Arguments, 0, nullptr));
  HIP(hipDeviceSynchronize());
  REQUIRE(Values.read() ==
          tabulate(2048, [](int I) { return (I + 300) % 2048; }));

  // The first group waits for the last, which has not started.
  Buffer<int> Flag(1);
  REQUIRE(onDevice<int>(4, 64, [Flag = &Flag[0]] __device__(int I) {
            if (I == 255)
              atomicExch(Flag, 7);
            return I ? 7 : [&] {
              while (!atomicAdd(Flag, 0))
                continue;
              return atomicAdd(Flag, 0);
            }();
          }) == std::vector<int>(256, 7));

  // Likewise, with a barrier in the loop.
  Buffer<int> Late(1);
  REQUIRE(onDevice<int>(2, 128, [Late = &Late[0]] __device__(int I) {
            if (I == 255)
              atomicExch(Late, 7);
            while (!__syncthreads_and(atomicAdd(Late, 0)))
              continue;
            return atomicAdd(Late, 0);
          }) == std::vector<int>(256, 7));
}

template <typename T, int N>
using Vector __attribute__((ext_vector_type(N))) = T;

__host__ __device__ static int left(int I, int K) {
  return (I * 3 + K) % 7 - 3;
}
__host__ __device__ static int right(int K, int J) {
  return (K * 5 + J) % 9 - 4;
}

/// Multiplies an M x K by a K x M matrix and adds one, with the layouts of
/// AMD's matrix instruction calculator.
template <typename In, typename Out, int M, int K, typename F>
static void expectProduct(F Multiply) {
  constexpr int Inputs = M * K / 64, Outputs = M * M / 64;
  Buffer<Out> Product(M * M);
  onDevice<int>(1, 64, [=, Result = &Product[0]] __device__(int Lane) {
    Vector<In, Inputs> A, B;
    for (int N = 0; N < Inputs; ++N) {
      A[N] = left(Lane % M, Lane / M * Inputs + N);
      B[N] = right(Lane / M * Inputs + N, Lane % M);
    }
    Vector<Out, Outputs> D = Multiply(A, B, Vector<Out, Outputs>(1));
    for (int N = 0; N < Outputs; ++N) {
      int Row = sizeof(Out) == 8 ? 4 * N + Lane / 16
                                 : N / 4 * 8 + Lane / M * 4 + N % 4;
      Result[Row * M + Lane % M] = D[N];
    }
    return 0;
  });
  REQUIRE(Product.read() == tabulate(M * M, [](int At) {
            Out Sum = 1;
            for (int N = 0; N < K; ++N)
              Sum += left(At / M, N) * right(N, At % M);
            return Sum;
          }));
}

#define MFMA(Shape, Operand)                                                   \
  [] __device__(auto A, auto B, auto C) {                                      \
    return __builtin_amdgcn_mfma_##Shape(__builtin_bit_cast(Operand, A),       \
                                         __builtin_bit_cast(Operand, B), C, 0, \
                                         0, 0);                                \
  }

static void matrices() {
  using Halves = Vector<_Float16, 4>;
  expectProduct<float, float, 16, 4>(MFMA(f32_16x16x4f32, float));
  expectProduct<float, float, 32, 2>(MFMA(f32_32x32x2f32, float));
  expectProduct<_Float16, float, 16, 16>(MFMA(f32_16x16x16f16, Halves));
  expectProduct<_Float16, float, 32, 8>(MFMA(f32_32x32x8f16, Halves));
  using Shorts = Vector<short, 4>;
  expectProduct<__bf16, float, 16, 16>(MFMA(f32_16x16x16bf16_1k, Shorts));
  expectProduct<double, double, 16, 4>(MFMA(f64_16x16x4f64, double));
}

int main(int Count, char **Arguments) {
  return runCase(Count, Arguments,
                 {{"crossLane", crossLane},
                  {"atomics", atomics},
                  {"memory", memory},
                  {"calls", calls},
                  {"heap", heap},
                  {"gridSync", gridSync},
                  {"matrices", matrices}});
}
