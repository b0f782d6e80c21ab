// A binary search of a sorted grid for each query, as in a Monte Carlo code
// that looks cross sections up by energy.

#include "kernels/Harness.h"

__global__ void search(const float *Grid, int Points, const float *Queries,
                       int *Found, int Count) {
  int Index = blockIdx.x * blockDim.x + threadIdx.x;
  if (Index >= Count)
    return;
  int Low = 0, High = Points;
  while (Low < High) {
    int Middle = (Low + High) / 2;
    if (Grid[Middle] < Queries[Index])
      Low = Middle + 1;
    else
      High = Middle;
  }
  Found[Index] = Low;
}

#ifndef __HIPCC_RTC__
WORKLOAD(search) {
  int Count = R.batch("queries", 16384, 524288);
  std::vector<float> Grid(R.size("points", 1000, 500, 1500, 100));
  for (float &Point : Grid)
    Point = R.uniform(-1, 1);
  std::sort(Grid.begin(), Grid.end());
  auto Queries = R.random<float>(Count);
  auto Found = R.zeros<int>(Count);
  R.launch(KERNEL(search), {kernels::ceilDiv(Count, 256), 256})(
      R.upload(Grid).Device, Grid.size(), Queries.Device, Found.Device, Count);

  std::vector<double> Reference;
  for (float Query : Queries)
    Reference.push_back(std::lower_bound(Grid.begin(), Grid.end(), Query) -
                        Grid.begin());
  R.expect(Found, Reference);
}
#endif
