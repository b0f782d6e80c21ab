// Each MPI rank integrates x^5 over its share of [0, 1]. Ranks share Hone's
// cache, and each writes a report of its own: run.0.json, run.1.json...
//
//   hipcc $(hone flags) -O3 mpi.hip $(pkg-config --cflags --libs mpich) -o mpi
//   mpiexec -n 2 hone run --report run.json -- ./mpi

#include <cstdio>
#include <hip/hip_runtime.h>
#include <mpi.h>
#include <numeric>
#include <vector>

/// Each thread applies the midpoint rule to Samples slices.
__global__ void integrate(double *Sums, double Start, double Step, int Samples,
                          int Power) {
  int Index = blockIdx.x * blockDim.x + threadIdx.x;
  double Sum = 0;
  for (int Sample = 0; Sample < Samples; ++Sample) {
    double X = Start + (Index * Samples + Sample + 0.5) * Step, Area = Step;
    for (int I = 0; I < Power; ++I)
      Area *= X;
    Sum += Area;
  }
  Sums[Index] = Sum;
}

static void check(hipError_t Status) {
  if (Status == hipSuccess)
    return;
  std::fprintf(stderr, "mpi: %s\n", hipGetErrorString(Status));
  MPI_Abort(MPI_COMM_WORLD, 1);
}

int main(int Count, char **Words) {
  int Rank, Ranks, Gpus;
  MPI_Init(&Count, &Words);
  MPI_Comm_rank(MPI_COMM_WORLD, &Rank);
  MPI_Comm_size(MPI_COMM_WORLD, &Ranks);
  check(hipGetDeviceCount(&Gpus));
  check(hipSetDevice(Rank % Gpus));

  const int Threads = 4096, Samples = 8;
  std::vector<double> Sums(Threads);
  double *OnDevice;
  check(hipMalloc(&OnDevice, Threads * sizeof(double)));
  integrate<<<Threads / 256, 256>>>(OnDevice, double(Rank) / Ranks,
                                    1.0 / Ranks / Threads / Samples, Samples,
                                    5);
  check(hipMemcpy(Sums.data(), OnDevice, Threads * sizeof(double),
                  hipMemcpyDeviceToHost));
  check(hipFree(OnDevice));

  double Share = std::accumulate(Sums.begin(), Sums.end(), 0.0), Total;
  MPI_Reduce(&Share, &Total, 1, MPI_DOUBLE, MPI_SUM, 0, MPI_COMM_WORLD);
  if (Rank == 0)
    std::printf("%d ranks: the integral is %.6f\n", Ranks, Total);
  MPI_Finalize();
}
