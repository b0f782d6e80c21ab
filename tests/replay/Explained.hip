// Kernels whose names, facts, shapes and work are known. The first argument
// names a scenario, and the others are its sizes.

#include "tests/replay/Scenario.h"
#include <map>
#include <string>

using Sizes = const std::vector<int> &;

template <typename T> static T *zeros(size_t Count) {
  return upload(std::vector<T>(Count));
}

/// Its grid is the same for each Count.
template <typename T>
__global__ void axpy(const T *x, T *y, int Count, T Factor) {
  for (int I = blockIdx.x * 64 + threadIdx.x; I < Count; I += 4 * 64)
    y[I] += Factor * x[I];
}

template <typename T> static void axpyOfEachSize(Sizes Counts) {
  for (int Count : Counts)
    axpy<T><<<4, 64>>>(zeros<T>(Count), zeros<T>(Count), Count, 0.1);
}

struct Record {
  int Words[100];
};

/// Which records it reads shows only in its data.
__global__ void pick(Record *Out, const Record *In, const int *Picks) {
  Out[threadIdx.x] = In[Picks[threadIdx.x]];
}

static void pickFewOfMany(Sizes) {
  std::vector<int> Picks(64);
  for (int I = 0; I < 64; ++I)
    Picks[I] = I % 2 * 400;
  pick<<<1, 64>>>(zeros<Record>(64), zeros<Record>(1000), upload(Picks));
}

struct Extent {
  int Sides[2];
};
struct Image {
  int *Pixels;
  Extent Size;
};

__constant__ Extent Tile;

namespace mesh {
template <typename Body>
__global__ void forEachCellOfTheMesh(Image Canvas, Body Paint) {
  for (int Row = 0; Row < Canvas.Size.Sides[1]; Row += Tile.Sides[1])
    Canvas.Pixels[Row * 64 + threadIdx.x] = Paint(Row);
}
} // namespace mesh

using Names = std::map<std::string, std::vector<std::string>>;

static void accelerate(Image Canvas, int Period, const Names &) {
  mesh::forEachCellOfTheMesh<<<1, 64>>>(
      Canvas, [=] __device__(int Row) { return Row % Period; });
}

static void advect(Image Canvas, int Period, const Names &) {
  mesh::forEachCellOfTheMesh<<<1, 64>>>(
      Canvas, [=] __device__(int Row) { return Row / Period; });
}

static void lambdas(Sizes) {
  Extent Step{{1, 1}};
  require(hipMemcpyToSymbol(Tile, &Step, sizeof(Step)));
  Image Canvas{zeros<int>(64 * 8), {{64, 8}}};
  accelerate(Canvas, 3, {});
  advect(Canvas, 3, {});
}

__global__ void addRows(int *Out, const int *Rows, int Count) {
  for (int Row = 0; Row < Count; ++Row)
    Out[threadIdx.x] += Rows[Row * 64 + threadIdx.x];
}

__global__ void addPicked(int *Out, const int *Values, const int *Picks) {
  Out[threadIdx.x] += Values[Picks[threadIdx.x]];
}

__global__ void addPointed(int *Out, int *const *Pointers) {
  Out[threadIdx.x] += Pointers[0][threadIdx.x];
}

/// Three kernels that get slices of one allocation of 8 MB.
static void slicesOfAPool(Sizes) {
  int *Pool = randomInts(2 << 20), *Out = Pool + 1000, *Far = Pool + 1'500'000;
  addRows<<<1, 64>>>(Out, Pool + 1'000'000, 100);
  addPicked<<<1, 64>>>(Out, Pool + 1'000'000, upload(std::vector(64, 700'000)));
  addPointed<<<1, 64>>>(Out, upload(std::vector{Far}));
  show("pool", Out, 64);
}

template <int Step> __global__ void update(int *Values) {
  Values[threadIdx.x] += Step;
}

/// Its size says whether the host waits after each launch.
static void shortSteps(Sizes Waits) {
  int *Values = zeros<int>(64);
  for (int Round = 0; Round < 60; ++Round)
    for (auto *Kernel : {update<1>, update<2>, update<3>}) {
      Kernel<<<1, 64>>>(Values);
      if (Waits.at(0))
        require(hipDeviceSynchronize());
    }
  show("steps", Values, 64);
}

int main(int Count, char **Words) {
  const std::map<std::string, void (*)(Sizes)> Scenarios = {
      {"floats", axpyOfEachSize<float>}, {"doubles", axpyOfEachSize<double>},
      {"pick", pickFewOfMany},           {"lambdas", lambdas},
      {"pool", slicesOfAPool},           {"steps", shortSteps}};
  std::vector<int> Numbers;
  for (int I = 2; I < Count; ++I)
    Numbers.push_back(std::atoi(Words[I]));
  Scenarios.at(Words[1])(Numbers);
  require(hipDeviceSynchronize());
}
