// Time steps of diffusion on a periodic grid, captured once as a graph and
// replayed. Hone launches a graph of variants in its place.
//
//   hipcc $(hone flags) -O3 graph.hip -o graph
//   hone run -- ./graph

#include <cstdio>
#include <cstdlib>
#include <hip/hip_runtime.h>
#include <vector>

__host__ __device__ int nextValue(const int *Cells, int Index, int Width,
                                  int Height) {
  int X = Index % Width, Y = Index / Width;
  return (Cells[Y * Width + (X + 1) % Width] +
          Cells[Y * Width + (X + Width - 1) % Width] +
          Cells[(Y + 1) % Height * Width + X] +
          Cells[(Y + Height - 1) % Height * Width + X]) /
         4;
}

__global__ void diffuse(const int *In, int *Out, int Width, int Height) {
  int Index = blockIdx.x * blockDim.x + threadIdx.x;
  if (Index < Width * Height)
    Out[Index] = nextValue(In, Index, Width, Height);
}

static void check(hipError_t Status) {
  if (Status == hipSuccess)
    return;
  std::fprintf(stderr, "graph: %s\n", hipGetErrorString(Status));
  std::exit(1);
}

int main() {
  const int Width = 96, Height = 64, Count = Width * Height, Replays = 50;
  const size_t Bytes = Count * sizeof(int);
  std::vector<int> Cells(Count), Result(Count);
  for (int &Cell : Cells)
    Cell = std::rand() % 1000000;
  int *Even, *Odd;
  check(hipMalloc(&Even, Bytes));
  check(hipMalloc(&Odd, Bytes));
  check(hipMemcpy(Even, Cells.data(), Bytes, hipMemcpyHostToDevice));

  hipStream_t Stream;
  hipGraph_t Graph;
  hipGraphExec_t TwoSteps;
  check(hipStreamCreate(&Stream));
  check(hipStreamBeginCapture(Stream, hipStreamCaptureModeGlobal));
  diffuse<<<Count / 256, 256, 0, Stream>>>(Even, Odd, Width, Height);
  diffuse<<<Count / 256, 256, 0, Stream>>>(Odd, Even, Width, Height);
  check(hipStreamEndCapture(Stream, &Graph));
  check(hipGraphInstantiate(&TwoSteps, Graph, nullptr, nullptr, 0));
  check(hipGraphDestroy(Graph));
  for (int Replay = 0; Replay < Replays; ++Replay)
    check(hipGraphLaunch(TwoSteps, Stream));
  check(hipStreamSynchronize(Stream));
  check(hipMemcpy(Result.data(), Even, Bytes, hipMemcpyDeviceToHost));
  check(hipGraphExecDestroy(TwoSteps));

  for (int Step = 0; Step < 2 * Replays; ++Step) {
    std::vector<int> Before = Cells;
    for (int I = 0; I < Count; ++I)
      Cells[I] = nextValue(Before.data(), I, Width, Height);
  }
  int Wrong = 0;
  for (int I = 0; I < Count; ++I)
    Wrong += Result[I] != Cells[I];
  std::printf("%d of %d cells are wrong\n", Wrong, Count);
  return Wrong != 0;
}
