// A program in the style of Kokkos with KERNELS instances of one template, for
// timing Hone's interfaces.
//
//   crowd COUNT ROUNDS    launches the first COUNT kernels, ROUNDS times
//   crowd api             launches all, and times each function of the API

#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <hip/hip_runtime.h>
#include <hone/hone.h>
#include <utility>

namespace library::detail {

template <typename T> struct View {
  T *Data;
  int Extents[2];
  long Strides[2];
  __device__ T &operator()(int I, int J) const {
    return Data[I * Strides[0] + J * Strides[1]];
  }
};

template <int Id> struct Smooth {
  View<float> In, Out;
  float Weight;
  __device__ void operator()(int I) const {
    float Sum = Id;
    for (int J = 0; J < In.Extents[1]; ++J)
      Sum += Weight * In(I, (J + Id) % In.Extents[1]);
    Out(I, 0) = Sum;
  }
};

template <typename Body> __global__ void forAll(Body Work, int Count) {
  if (int I = blockIdx.x * blockDim.x + threadIdx.x; I < Count)
    Work(I);
}

} // namespace library::detail

using namespace library::detail;

constexpr int Rows = 64, Columns = 4;
static float *In, *Out;

template <int Id> Smooth<Id> body() {
  return {{In, {Rows, Columns}, {Columns, 1}}, {Out, {Rows, 1}, {1, 1}}, 0.5F};
}

template <int Id> void launch() { forAll<<<1, Rows>>>(body<Id>(), Rows); }

template <int... Ids>
void launchFirst(int Count, std::integer_sequence<int, Ids...>) {
  static void (*const All[])() = {launch<Ids>...};
  for (int Id = 0; Id < Count; ++Id)
    All[Id]();
}

static double threadMicroseconds() {
  timespec Now;
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &Now);
  return 1e6 * Now.tv_sec + 1e-3 * Now.tv_nsec;
}

template <typename F> void time(const char *Name, int Calls, F Call) {
  double Start = threadMicroseconds();
  for (int I = 0; I < Calls; ++I)
    Call();
  std::printf("%s\t%f\n", Name, (threadMicroseconds() - Start) / Calls);
}

static void require(const hone::Status &Result) {
  if (Result)
    return;
  std::fprintf(stderr, "crowd: %s\n", Result.message().c_str());
  std::exit(1);
}

static void timeApi() {
  auto *Kernel = forAll<Smooth<0>>;
  auto Prepare = [&] {
    require(hone::prepare(Kernel, {1, Rows}, body<0>(), Rows));
  };
  time("prepare, the first call", 1, Prepare);
  hone::wait();
  time("prepare, again", 1000, Prepare);
  time("wait", 1000, hone::wait);
  time("ScopedOff", 1000, [] { hone::ScopedOff Off; });
  time("setEnabled", 1000, [&] { hone::setEnabled(Kernel, true); });
  time("statistics", 20, hone::statistics);
  time("report", 5, hone::report);
  auto Compile = [] {
    require(hone::SourceKernel("__global__ void k(int *P) { *P = 1; }", "k")
                .status());
  };
  Compile();
  time("SourceKernel, from the cache", 20, Compile);
}

int main(int Count, char **Words) {
  constexpr size_t Bytes = Rows * Columns * sizeof(float);
  if (hipMalloc(&In, Bytes) || hipMalloc(&Out, Bytes) ||
      hipMemset(In, 0, Bytes))
    return 1;
  bool IsApi = Count < 3;
  for (int Round = IsApi ? 1 : std::atoi(Words[2]); Round > 0; --Round)
    launchFirst(IsApi ? KERNELS : std::atoi(Words[1]),
                std::make_integer_sequence<int, KERNELS>());
  if (hipDeviceSynchronize())
    return 1;
  if (IsApi)
    timeApi();
}
