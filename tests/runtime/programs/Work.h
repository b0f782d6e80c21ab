// The kernel that the runtime's test programs launch, and its host reference.
// A program that gets a wrong result or an unexpected error exits with 1.

#ifndef HONE_TESTS_RUNTIME_PROGRAMS_WORK_H
#define HONE_TESTS_RUNTIME_PROGRAMS_WORK_H

#include <cstdio>
#include <cstdlib>
#include <dlfcn.h>
#include <functional>
#include <hip/hip_runtime.h>
#include <map>
#include <string>
#include <unistd.h>
#include <vector>

#define REQUIRE(...) require(__VA_ARGS__, #__VA_ARGS__, __LINE__)
#define HIP(...) REQUIRE((__VA_ARGS__) == hipSuccess)

inline void require(bool Holds, const char *What, int Line) {
  if (Holds)
    return;
  fprintf(stderr, "line %d: failed: %s\n", Line, What);
  _exit(1);
}

/// Count and Width matter to the code; Step does not.
__host__ __device__ inline int blend(const int *In, int Index, int Count,
                                     int Width, int Step) {
  int Sum = Step;
  for (int K = 0; K < Width; ++K)
    Sum += In[(Index + 3 * K) % Count] * (K + 1);
  return Sum;
}

/// A kernel of its own for each use, so that `--stats` tells them apart.
#define KERNEL(Name)                                                           \
  extern "C" __global__ void Name(const int *In, int *Out, int Count,          \
                                  int Width, int Step) {                       \
    int Index = blockIdx.x * blockDim.x + threadIdx.x;                         \
    if (Index < Count)                                                         \
      Out[Index] = blend(In, Index, Count, Width, Step);                       \
  }

/// As the kernel's argument segment lays them out.
struct Arguments {
  int *In = nullptr, *Out = nullptr;
  int Count = 256, Width = 5, Step = 0;
};

/// Buffers, and the values for the next launch.
struct Job : Arguments {
  static constexpr int Capacity = 4096;

  Job() : Input(Capacity) {
    for (int I = 0; I < Capacity; ++I)
      Input[I] = I * 37 % 101;
    HIP(hipMalloc(&In, Capacity * sizeof(int)));
    HIP(hipMalloc(&Out, Capacity * sizeof(int)));
    HIP(hipMemcpy(In, Input.data(), Capacity * sizeof(int),
                  hipMemcpyHostToDevice));
  }
  Job(const Job &) = delete;

  dim3 grid() const { return (Count + Block - 1) / Block; }
  template <typename Kernel> void launch(Kernel K, hipStream_t On = nullptr) {
    K<<<grid(), Block, 0, On>>>(In, Out, Count, Width, Step);
  }
  template <typename Kernel> hipKernelNodeParams node(Kernel K) {
    return {Block, nullptr, reinterpret_cast<void *>(K), grid(), Pointers, 0};
  }

  /// Compares the output, plus \p Extra, with the host's, and clears it.
  void check(hipStream_t On = nullptr, int Extra = 0) {
    HIP(hipGetLastError());
    HIP(hipStreamSynchronize(On));
    std::vector<int> Got(Count), Zeros(Count);
    HIP(hipMemcpy(Got.data(), Out, Count * sizeof(int), hipMemcpyDeviceToHost));
    for (int I = 0; I < Count; ++I)
      REQUIRE(Got[I] == blend(Input.data(), I, Count, Width, Step) + Extra);
    HIP(hipMemcpy(Out, Zeros.data(), Count * sizeof(int),
                  hipMemcpyHostToDevice));
  }

  unsigned Block = 64;
  std::vector<int> Input;
  void *Pointers[5] = {&In, &Out, &Count, &Width, &Step};
  size_t Bytes = offsetof(Arguments, Step) + sizeof(int);
  void *Buffer[5] = {
      HIP_LAUNCH_PARAM_BUFFER_POINTER, static_cast<Arguments *>(this),
      HIP_LAUNCH_PARAM_BUFFER_SIZE, &Bytes, HIP_LAUNCH_PARAM_END};
};

/// Calls hone::wait if Hone is there, so that no test depends on a delay.
inline void waitForHone() {
  if (void *Wait = dlsym(RTLD_DEFAULT, "_ZN4hone3api4waitEv"))
    reinterpret_cast<void (*)()>(Wait)();
}

/// The words after the scenario's name.
inline std::vector<std::string> Words;

/// Runs the scenario that the first argument names, and prints "right".
inline int
runScenario(int Count, char **Given,
            const std::map<std::string, std::function<void()>> &All) {
  REQUIRE(Count > 1 && All.count(Given[1]));
  Words.assign(Given + 2, Given + Count);
  All.at(Given[1])();
  puts("right");
  return 0;
}

#endif
