// What the HIP programs of these tests share.

#ifndef HONE_TESTS_REPLAY_SCENARIO_H
#define HONE_TESTS_REPLAY_SCENARIO_H

#include <cstdio>
#include <cstdlib>
#include <hip/hip_runtime.h>
#include <random>
#include <vector>

inline void require(hipError_t Status) {
  if (Status == hipSuccess)
    return;
  std::printf("FAILED: %s\n", hipGetErrorName(Status));
  std::exit(3);
}

template <typename T> T *upload(const std::vector<T> &Values) {
  T *Copy;
  require(hipMalloc(&Copy, Values.size() * sizeof(T)));
  require(hipMemcpy(Copy, Values.data(), Values.size() * sizeof(T),
                    hipMemcpyDefault));
  return Copy;
}

inline int *randomInts(size_t Count) {
  static std::mt19937 Random(1);
  std::vector<int> Values(Count);
  for (int &Value : Values)
    Value = Random();
  return upload(Values);
}

inline void show(const char *Name, const int *Values, size_t Count) {
  require(hipGetLastError());
  std::vector<unsigned> Copy(Count);
  require(hipMemcpy(Copy.data(), Values, 4 * Count, hipMemcpyDefault));
  unsigned Sum = 0;
  for (unsigned Value : Copy)
    Sum = 31 * Sum + Value;
  std::printf("%s %u\n", Name, Sum);
  std::fflush(stdout);
}

#endif
