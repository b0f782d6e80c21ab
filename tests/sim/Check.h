// What the simulator's HIP test programs share. Each is a set of named cases,
// and runs the one that its argument names.

#ifndef HONE_TESTS_SIM_CHECK_H
#define HONE_TESTS_SIM_CHECK_H

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <hip/hip_runtime.h>
#include <map>
#include <string>
#include <vector>

#define REQUIRE(...) require((__VA_ARGS__), #__VA_ARGS__, __LINE__)
#define HIP(...) REQUIRE((__VA_ARGS__) == hipSuccess)

inline void require(bool Holds, const char *Text, int Line) {
  if (Holds)
    return;
  fprintf(stderr, "line %d: %s does not hold\n", Line, Text);
  _Exit(1);
}

/// An array in the current GPU's memory.
template <typename T> class Buffer {
public:
  explicit Buffer(const std::vector<T> &Values) : Count(Values.size()) {
    HIP(hipMalloc(&Data, bytes()));
    HIP(hipMemcpy(Data, Values.data(), bytes(), hipMemcpyHostToDevice));
  }
  explicit Buffer(size_t Count) : Buffer(std::vector<T>(Count)) {}
  Buffer(const Buffer &) = delete;
  ~Buffer() { HIP(hipFree(Data)); }

  operator T *() const { return Data; }
  size_t bytes() const { return Count * sizeof(T); }

  std::vector<T> read() const {
    std::vector<T> Values(Count);
    HIP(hipGetLastError());
    HIP(hipMemcpy(Values.data(), Data, bytes(), hipMemcpyDeviceToHost));
    return Values;
  }

private:
  T *Data;
  size_t Count;
};

/// The values of \p Function at 0, 1 and so on.
template <typename F> auto tabulate(int Count, F Function) {
  std::vector<decltype(Function(0))> Values;
  for (int I = 0; I < Count; ++I)
    Values.push_back(Function(I));
  return Values;
}

template <typename T, typename F>
__global__ void fillKernel(T *Out, F Function) {
  int I = blockIdx.x * blockDim.x + threadIdx.x;
  Out[I] = Function(I);
}

/// What each thread of a launch gets from \p Function, given its index.
template <typename T, typename F>
std::vector<T> onDevice(int Blocks, int Threads, F Function) {
  Buffer<T> Out(Blocks * Threads);
  fillKernel<T><<<Blocks, Threads>>>(Out, Function);
  return Out.read();
}

inline bool isGfx942() {
  hipDeviceProp_t Properties;
  HIP(hipGetDeviceProperties(&Properties, 0));
  return std::string(Properties.gcnArchName).rfind("gfx942", 0) == 0;
}

inline int runCase(int Count, char **Arguments,
                   const std::map<std::string, void (*)()> &Cases) {
  REQUIRE(Count == 2 && Cases.count(Arguments[1]));
  Cases.at(Arguments[1])();
  HIP(hipDeviceSynchronize());
  puts("passed");
  return 0;
}

#endif
