// Inputs that made other specializers give wrong results.

#include "kernels/Harness.h"
#include <climits>

/// Index math for a variant to remove, so that each kernel is worth one.
__device__ int itemOf(int Width) {
  int Index = blockIdx.x * blockDim.x + threadIdx.x;
  return Index / Width * Width + Index % (Width + Width) % Width;
}

constexpr int Items = 256, Width = 24;
static const kernels::Shape Launched(Items / 64, 64);

template <typename F> static std::vector<double> tabulate(F Value) {
  std::vector<double> Values(Items);
  for (int I = 0; I < Items; ++I)
    Values[I] = Value(I);
  return Values;
}

static __device__ int Totals[Items];
static __device__ int Flag = 5;
static __device__ struct {
  int Count = 1;
  float Weight = 2;
} Split;

__global__ void staticVariables(int *Out, int Step, int Width) {
  static int Calls[Items];
  int I = itemOf(Width);
  Totals[I] += Step;
  Out[I] = Totals[I] + 100 * ++Calls[I] + 10000 * Flag +
           100000 * Split.Count * int(Split.Weight);
}

__global__ void changeStatics() {
  Flag = 6;
  Split.Count += 2;
  Split.Weight *= 2;
}

WORKLOAD(staticVariables) {
  auto Out = R.zeros<int>(Items);
  auto Launch = R.launch(KERNEL(staticVariables), Launched);
  Launch(Out.Device, 3, Width);
  R.expect(Out, std::vector<double>(Items, 250103));
  changeStatics<<<1, 1>>>();
  Launch(Out.Device, 4, Width + 1);
  Launch(Out.Device, 3, Width);
  R.expect(Out, std::vector<double>(Items, 1260310));
}

__constant__ int Coefficients[2] = {1, 2};

__global__ void hostWrittenConstant(int *Out, int Which, int Width) {
  Out[itemOf(Width)] = Coefficients[Which];
}

WORKLOAD(hostWrittenConstant) {
  auto Out = R.zeros<int>(Items);
  for (int Value : {7, 8}) {
    kernels::check(hipMemcpyToSymbol(Coefficients, &Value, 4, 4));
    R.launch(KERNEL(hostWrittenConstant), Launched)(Out.Device, 1, Width);
    R.expect(Out, std::vector<double>(Items, Value));
  }
}

template <typename F> __global__ void otherCaptures(F Body, int Width) {
  Body(itemOf(Width));
}

WORKLOAD(otherCaptures) {
  auto Out = R.zeros<int>(Items);
  for (char Divisor : {3, 5, 3}) {
    auto Body = [Divisor, To = Out.Device] __device__(int I) {
      To[I] = I / Divisor;
    };
    R.launch(KERNEL(otherCaptures<decltype(Body)>), Launched)(Body, Width);
    R.expect(Out, tabulate([&](int I) { return I / Divisor; }));
  }
}

template <typename F>
__global__ void emptyLambda(F Square, short Offset, char Factor, short Width,
                            int *Out) {
  int I = itemOf(Width);
  Out[I] = Square(I) / Factor + Offset;
}

WORKLOAD(emptyLambda) {
  auto Out = R.zeros<int>(Items);
  auto Square = [] __device__(int I) { return I * I; };
  for (short Offset : {-300, 300}) {
    R.launch(KERNEL(emptyLambda<decltype(Square)>),
             Launched)(Square, Offset, -3, Width, Out.Device);
    R.expect(Out, tabulate([&](int I) { return I * I / -3 + Offset; }));
  }
}

/// Gives 25 if the pointers are equal, and 15 if they are believed not to be.
__device__ int writeThroughBoth(int *Direct, int *Indirect) {
  *Direct = 10;
  *Indirect = 20;
  return *Direct + 5;
}

__global__ void loadedPointer(int *Data, int **Table, int *Out, int Width) {
  int I = itemOf(Width);
  Out[I] = writeThroughBoth(Data + I, *Table + I);
}

WORKLOAD(loadedPointer) {
  auto Data = R.zeros<int>(Items), Out = R.zeros<int>(Items);
  R.launch(KERNEL(loadedPointer),
           Launched)(Data.Device, R.upload(std::vector{Data.Device}).Device,
                     Out.Device, Width);
  R.expect(Out, std::vector<double>(Items, 25));
}

__global__ void integerAddress(int *Data, uintptr_t Address, int *Out,
                               int Width) {
  int I = itemOf(Width);
  Out[I] = writeThroughBoth(Data + I, reinterpret_cast<int *>(Address) + I);
}

WORKLOAD(integerAddress) {
  auto Data = R.zeros<int>(Items), Out = R.zeros<int>(Items);
  R.launch(KERNEL(integerAddress), Launched)(
      Data.Device, reinterpret_cast<uintptr_t>(Data.Device), Out.Device, Width);
  R.expect(Out, std::vector<double>(Items, 25));
}

__global__ void apartThenEqual(int *A, int *B, int *Out, int Width) {
  int I = itemOf(Width);
  Out[I] = writeThroughBoth(A + I, B + I);
}

WORKLOAD(apartThenEqual) {
  auto Pool = R.zeros<int>(2 * Items), Other = R.zeros<int>(Items);
  auto Out = R.zeros<int>(Items);
  for (int *B : {Other.Device, Pool.Device + Items, Pool.Device}) {
    R.launch(KERNEL(apartThenEqual), Launched)(Pool.Device, B, Out.Device,
                                               Width);
    R.expect(Out, std::vector<double>(Items, B == Pool.Device ? 25 : 15));
  }
}

__global__ void acrossBarrier(int *Board, int *Out, int Rounds, int Width) {
  int I = itemOf(Width), Sum = 0;
  for (int Round = 0; Round < Rounds; ++Round) {
    if (I == Items - 1 - Round)
      *Board = Round + 1;
    __syncthreads();
    Sum = 10 * Sum + *Board;
    __syncthreads();
  }
  Out[I] = Sum;
}

WORKLOAD(acrossBarrier) {
  auto Out = R.zeros<int>(Items);
  R.launch(KERNEL(acrossBarrier), {1, Items})(R.zeros<int>(1).Device,
                                              Out.Device, 4, Width);
  R.expect(Out, std::vector<double>(Items, 1234));
}

constexpr int LanesOfSum = 8;

__global__ void lanesInTurn(const int *In, int *Sums, int Lanes) {
  int I = itemOf(Lanes), Value = In[I];
  for (int Turn = 0; Turn < Lanes; ++Turn)
    if (I % Lanes == Turn)
      Sums[I / Lanes] += Value;
}

static std::vector<double> sumsOfLanes(const std::vector<int> &Values) {
  std::vector<double> Sums(Items / LanesOfSum);
  for (int I = 0; I < Items; ++I)
    Sums[I / LanesOfSum] += Values[I];
  return Sums;
}

WORKLOAD(lanesInTurn) {
  auto In = R.random<int>(Items, 1, 99),
       Sums = R.zeros<int>(Items / LanesOfSum);
  R.launch(KERNEL(lanesInTurn), Launched)(In.Device, Sums.Device, LanesOfSum);
  R.expect(Sums, sumsOfLanes(In));
}

__global__ void reduceWithoutBarrier(const int *In, int *Sums, int Lanes) {
  __shared__ int Partial[64];
  int I = itemOf(Lanes), T = threadIdx.x;
  Partial[T] = In[I];
  __syncthreads();
  for (int Step = Lanes / 2; Step > 0; Step /= 2)
    if (T % Lanes < Step)
      Partial[T] += Partial[T + Step];
  if (T % Lanes == 0)
    Sums[I / Lanes] = Partial[T];
}

WORKLOAD(reduceWithoutBarrier) {
  auto In = R.random<int>(Items, 1, 99),
       Sums = R.zeros<int>(Items / LanesOfSum);
  R.launch(KERNEL(reduceWithoutBarrier), Launched)(In.Device, Sums.Device,
                                                   LanesOfSum);
  R.expect(Sums, sumsOfLanes(In));
}

__global__ void fusedProducts(const float *X, float *Constants, float *Pairs,
                              float A, float B, float One, int Width) {
  int I = itemOf(Width);
  Constants[I] = A * B + X[I];
  Pairs[I] = One * X[I] + X[I + 1] * X[I + 2];
}

WORKLOAD(fusedProducts) {
  auto X = R.random<float>(Items + 2);
  auto Constants = R.zeros<float>(Items), Pairs = R.zeros<float>(Items);
  R.launch(KERNEL(fusedProducts), Launched)(
      X.Device, Constants.Device, Pairs.Device, 0.3f, 0.7f, 1.0f, Width);
  R.expect(Constants, tabulate([&](int I) { return fmaf(0.3f, 0.7f, X[I]); }));
  // Either product may be the fused one, but the hash must not depend on Hone.
  R.expect(Pairs, tabulate([&](int I) { return X[I] + X[I + 1] * X[I + 2]; }),
           1e-6);
}

__global__ void outOfRange(int *Masks, int *Casts, int *Quotients, int Bits,
                           float Large, int Zero, int AlsoZero, int Width) {
  int I = itemOf(Width);
  Masks[I] = (1u << Bits) - 1 + I;
  Casts[I] = int(Large) - I;
  Quotients[I] = I / Zero + I % Zero + 1000 * (AlsoZero / Zero);
}

WORKLOAD(outOfRange) {
  auto Masks = R.zeros<int>(Items), Casts = R.zeros<int>(Items);
  auto Quotients = R.random<int>(Items, 1000, 9999);
  R.launch(KERNEL(outOfRange), Launched)(
      Masks.Device, Casts.Device, Quotients.Device, 32, 3e9f, 0, 0, Width);
  // The device masks a shift count, and saturates a conversion.
  R.expect(Masks, tabulate([](int I) { return I; }));
  R.expect(Casts, tabulate([](int I) { return INT_MAX - I; }));
  R.record(Quotients);
}

/// Only the launch shows that the dividends are short.
__global__ void zerosInData(const short *Divisors, int *Narrow, long *Wide,
                            int Mask, long WideMask, int Width) {
  int I = itemOf(Width);
  Narrow[I] = (I & Mask) / Divisors[I];
  Wide[I] = (I & WideMask) / (unsigned short)Divisors[I];
}

WORKLOAD(zerosInData) {
  auto Divisors = R.random<short>(Items, -2, 2);
  auto Narrow = R.zeros<int>(Items);
  auto Wide = R.zeros<long>(Items);
  R.launch(KERNEL(zerosInData), Launched)(Divisors.Device, Narrow.Device,
                                          Wide.Device, 0x7f, 0x7fL, Width);
  R.record(Narrow);
  R.record(Wide);
}

__global__ void approximateMath(float *Out, float X, int Width) {
  const float Results[] = {__expf(X), __logf(X),        __sinf(X), __cosf(X),
                           rsqrtf(X), __fdividef(1, X), expf(X),   sqrtf(X)};
  int I = itemOf(Width);
  Out[I] = Results[I % 8];
}

WORKLOAD(approximateMath) {
  auto Out = R.zeros<float>(Items);
  double X = 1.7f;
  R.launch(KERNEL(approximateMath), Launched)(Out.Device, X, Width);
  double Exact[] = {exp(X),      log(X), sin(X), cos(X),
                    1 / sqrt(X), 1 / X,  exp(X), sqrt(X)};
  R.expect(Out, tabulate([&](int I) { return Exact[I % 8]; }), 1e-5);
}

__global__ void onlyBlockSize(int *Out, int Width) {
  Out[itemOf(Width)] = 1000 * blockDim.x + threadIdx.x;
}

WORKLOAD(onlyBlockSize) {
  for (int Block : {64, 128, 64}) {
    auto Out = R.zeros<int>(Items);
    R.launch(KERNEL(onlyBlockSize), {2, Block})(Out.Device, Width);
    R.expect(Out, tabulate([&](int I) {
               return I < 2 * Block ? 1000 * Block + I % Block : 0;
             }));
  }
}

__global__ void roundedOnce(unsigned short *Out, const double *Loaded,
                            double ForHalf, double ForBfloat, int Width) {
  int I = itemOf(Width);
  auto Half = _Float16(I % 4 == 0 ? ForHalf : Loaded[0]);
  auto Bfloat = __bf16(I % 4 == 1 ? ForBfloat : Loaded[1]);
  Out[I] = I % 2 ? __builtin_bit_cast(unsigned short, Bfloat)
                 : __builtin_bit_cast(unsigned short, Half);
}

WORKLOAD(roundedOnce) {
  // Each is just above a tie, and a detour through float would make it one.
  std::vector<double> Values = {1 + 0x1p-11 + 0x1p-40, 1 + 0x1p-8 + 0x1p-40};
  auto Out = R.zeros<unsigned short>(Items);
  R.launch(KERNEL(roundedOnce), Launched)(Out.Device, R.upload(Values).Device,
                                          Values[0], Values[1], Width);
  R.expect(Out, tabulate([](int I) { return I % 2 ? 0x3f81 : 0x3c01; }));
}
