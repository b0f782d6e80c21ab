// graph-workloads NAME SIZE LAUNCHES: captures one of some typical graphs,
// launches it, and prints a hash of its arrays. The kernel `mark` comes before
// each launch and after the last.

#include "tests/runtime/programs/Work.h"
#include <hip/hip_fp16.h>
#include <random>

#define GLOBAL extern "C" __global__ void
#define FOR_OWN(I, Count)                                                      \
  if (int I = blockIdx.x * blockDim.x + threadIdx.x; (I) < (Count))

GLOBAL mark() {}

namespace {

hipStream_t Stream;
std::vector<std::pair<void *, size_t>> Arrays;

template <typename T> T *upload(const std::vector<T> &Values) {
  T *Device;
  HIP(hipMalloc(&Device, Values.size() * sizeof(T)));
  HIP(hipMemcpy(Device, Values.data(), Values.size() * sizeof(T),
                hipMemcpyHostToDevice));
  Arrays.emplace_back(Device, Values.size() * sizeof(T));
  return Device;
}

template <typename T = float> T *array(size_t Count, float Size = 1) {
  static std::minstd_rand Random;
  std::vector<T> Values(Count);
  for (T &Value : Values)
    Value = T(float(int(Random() % 2001) - 1000) / 1000 * Size);
  return upload(Values);
}

template <typename... Ts>
void forEach(void (*Kernel)(Ts...), int Count, auto... Arguments) {
  Kernel<<<(Count + 255) / 256, 256, 0, Stream>>>(Arguments...);
}

template <typename T> __device__ T sumOfWave(T Own) {
  for (int Step = warpSize / 2; Step; Step /= 2)
    Own += __shfl_xor(Own, Step);
  return Own;
}

template <typename T> __device__ T sumOfBlock(T Own) {
  __shared__ T OfWaves[32];
  Own = sumOfWave(Own);
  if (threadIdx.x % warpSize == 0)
    OfWaves[threadIdx.x / warpSize] = Own;
  __syncthreads();
  T All = 0;
  for (unsigned Wave = 0; Wave < blockDim.x / warpSize; ++Wave)
    All += OfWaves[Wave];
  return All;
}

} // namespace

// Five elementwise kernels, each of which reads the last one's output.

GLOBAL scale(float *Out, const float *In, float By, int N) {
  FOR_OWN(I, N) Out[I] = In[I] * By;
}
GLOBAL add(float *Out, const float *A, const float *B, int N) {
  FOR_OWN(I, N) Out[I] = A[I] + B[I];
}
GLOBAL relu(float *Out, const float *In, int N) {
  FOR_OWN(I, N) Out[I] = fmaxf(In[I], 0);
}
GLOBAL square(float *Out, const float *In, int N) {
  FOR_OWN(I, N) Out[I] = In[I] * In[I];
}
GLOBAL shift(float *Out, const float *In, float By, int N) {
  FOR_OWN(I, N) Out[I] = In[I] + By;
}

static std::function<void()> elementwise(int N) {
  std::vector<float *> V(7);
  for (float *&One : V)
    One = array(N);
  return [=] {
    forEach(scale, N, V[1], V[0], 1.5F, N);
    forEach(add, N, V[2], V[1], V[6], N);
    forEach(relu, N, V[3], V[2], N);
    forEach(square, N, V[4], V[3], N);
    forEach(shift, N, V[5], V[4], 0.25F, N);
  };
}

// The four sides of two fields, each of which has a halo of two cells.

GLOBAL haloColumns(double *Field, int Width, int Height, int To, int From,
                   int Step) {
  FOR_OWN(Row, Height - 4)
  for (int K = 0; K < 2; ++K)
    Field[(Row + 2) * Width + To - K * Step] =
        Field[(Row + 2) * Width + From + K * Step];
}
GLOBAL haloRows(double *Field, int Width, int To, int From, int Step) {
  FOR_OWN(Column, Width - 4)
  for (int K = 0; K < 2; ++K)
    Field[(To - K * Step) * Width + Column + 2] =
        Field[(From + K * Step) * Width + Column + 2];
}

static std::function<void()> halos(int Side) {
  std::vector<double *> Fields = {array<double>(size_t(Side) * Side),
                                  array<double>(size_t(Side) * Side)};
  return [=] {
    for (double *Field : Fields) {
      forEach(haloColumns, Side, Field, Side, Side, 1, 2, 1);
      forEach(haloColumns, Side, Field, Side, Side, Side - 2, Side - 3, -1);
      forEach(haloRows, Side, Field, Side, 1, 2, 1);
      forEach(haloRows, Side, Field, Side, Side - 2, Side - 3, -1);
    }
  };
}

// A step of conjugate gradients, for a five-point Laplacian in sparse rows.

GLOBAL spmv(double *Out, const int *Starts, const int *Columns,
            const double *Values, const double *In, int N) {
  FOR_OWN(Row, N) {
    double Sum = 0;
    for (int K = Starts[Row]; K < Starts[Row + 1]; ++K)
      Sum += Values[K] * In[Columns[K]];
    Out[Row] = Sum;
  }
}
GLOBAL partialDots(double *Sums, const double *A, const double *B, int N) {
  double Own = 0;
  FOR_OWN(I, N) Own = A[I] * B[I];
  Own = sumOfBlock(Own);
  if (threadIdx.x == 0)
    Sums[blockIdx.x] = Own;
}
GLOBAL total(double *Out, const double *Sums, int N) {
  double Own = 0;
  for (int I = threadIdx.x; I < N; I += blockDim.x)
    Own += Sums[I];
  Own = sumOfBlock(Own);
  if (threadIdx.x == 0)
    *Out = Own;
}
GLOBAL divide(double *Out, const double *A, const double *B) { *Out = *A / *B; }
GLOBAL axpy(double *Y, const double *X, const double *By, double Sign, int N) {
  FOR_OWN(I, N) Y[I] += Sign * *By * X[I];
}
GLOBAL xpay(double *Y, const double *X, const double *By, int N) {
  FOR_OWN(I, N) Y[I] = X[I] + *By * Y[I];
}

static std::function<void()> conjugateGradient(int Side) {
  int N = Side * Side, Blocks = (N + 255) / 256;
  std::vector<int> Starts = {0}, Columns;
  std::vector<double> Values;
  for (int Row = 0; Row < N; ++Row) {
    for (int Column : {Row - Side, Row - 1, Row, Row + 1, Row + Side})
      if (Column >= 0 && Column < N) {
        Columns.push_back(Column);
        Values.push_back(Column == Row ? 4.5 : -1);
      }
    Starts.push_back(int(Columns.size()));
  }
  int *Rows = upload(Starts), *Places = upload(Columns);
  double *Matrix = upload(Values), *X = array<double>(N), *R = array<double>(N),
         *P = array<double>(N), *Q = array<double>(N),
         *Sums = array<double>(Blocks), *Scalars = array<double>(5);
  double *Old = Scalars, *New = Old + 1, *Pq = Old + 2, *Alpha = Old + 3,
         *Beta = Old + 4;
  return [=] {
    auto Dot = [&](double *Out, double *A, double *B) {
      forEach(partialDots, N, Sums, A, B, N);
      total<<<1, 256, 0, Stream>>>(Out, Sums, Blocks);
    };
    forEach(spmv, N, Q, Rows, Places, Matrix, P, N);
    Dot(Pq, P, Q);
    divide<<<1, 1, 0, Stream>>>(Alpha, Old, Pq);
    forEach(axpy, N, X, P, Alpha, 1.0, N);
    forEach(axpy, N, R, Q, Alpha, -1.0, N);
    Dot(New, R, R);
    divide<<<1, 1, 0, Stream>>>(Beta, New, Old);
    forEach(xpay, N, P, R, Beta, N);
    HIP(hipMemcpyAsync(Old, New, sizeof(double), hipMemcpyDeviceToDevice,
                       Stream));
  };
}

// One token through the layers of a transformer, with weights in half.

GLOBAL rmsNorm(float *Out, const float *In, int N) {
  float Own = 0;
  for (int I = threadIdx.x; I < N; I += blockDim.x)
    Own += In[I] * In[I];
  float Factor = rsqrtf(sumOfBlock(Own) / N + 1e-5F);
  for (int I = threadIdx.x; I < N; I += blockDim.x)
    Out[I] = In[I] * Factor;
}
GLOBAL multiply(float *Out, const float *A, const float *B, int N) {
  FOR_OWN(I, N) Out[I] = A[I] * B[I];
}
/// A wave for each row.
GLOBAL matVec(float *Out, const __half *Weights, const float *In, int Rows,
              int Columns) {
  int Row = blockIdx.x * (blockDim.x / warpSize) + threadIdx.x / warpSize;
  if (Row >= Rows)
    return;
  const auto *Own = reinterpret_cast<const __half2 *>(Weights + Row * Columns);
  float Sum = 0;
  for (int I = threadIdx.x % warpSize; I < Columns / 2; I += warpSize) {
    float2 Pair = __half22float2(Own[I]);
    Sum += Pair.x * In[2 * I] + Pair.y * In[2 * I + 1];
  }
  Sum = sumOfWave(Sum);
  if (threadIdx.x % warpSize == 0)
    Out[Row] = Sum;
}
GLOBAL rotary(float *X, int Position, int Head, int N) {
  FOR_OWN(I, N / 2) {
    float Angle = Position * exp2f(-13.3F * float(2 * I % Head) / Head);
    float A = X[2 * I], B = X[2 * I + 1], Cos = __cosf(Angle),
          Sin = __sinf(Angle);
    X[2 * I] = A * Cos - B * Sin;
    X[2 * I + 1] = A * Sin + B * Cos;
  }
}
GLOBAL toCache(__half *Cache, const float *In, int Position, int N) {
  FOR_OWN(I, N) Cache[Position * N + I] = __float2half(In[I]);
}
// These three have a block for each head.
GLOBAL scores(float *Out, const float *Q, const __half *Keys, int Tokens,
              int Head, int N) {
  for (int T = threadIdx.x; T < Tokens; T += blockDim.x) {
    float Sum = 0;
    for (int I = blockIdx.x * Head, K = 0; K < Head; ++K)
      Sum += Q[I + K] * __half2float(Keys[T * N + I + K]);
    Out[blockIdx.x * Tokens + T] = Sum * rsqrtf(float(Head));
  }
}
GLOBAL softmax(float *X, int Tokens) {
  X += blockIdx.x * Tokens;
  float Own = 0;
  for (int T = threadIdx.x; T < Tokens; T += blockDim.x)
    Own += X[T] = __expf(fminf(X[T], 30));
  float All = sumOfBlock(Own);
  for (int T = threadIdx.x; T < Tokens; T += blockDim.x)
    X[T] /= All;
}
GLOBAL attend(float *Out, const float *Weights, const __half *Values,
              int Tokens, int Head, int N) {
  for (int K = threadIdx.x; K < Head; K += blockDim.x) {
    float Sum = 0;
    for (int T = 0; T < Tokens; ++T)
      Sum += Weights[blockIdx.x * Tokens + T] *
             __half2float(Values[T * N + blockIdx.x * Head + K]);
    Out[blockIdx.x * Head + K] = Sum;
  }
}
GLOBAL silu(float *X, int N) { FOR_OWN(I, N) X[I] /= 1 + __expf(-X[I]); }

static std::function<void()> layerOf(int N, float *X) {
  const int Head = 64, Tokens = 64, Hidden = N * 11 / 4;
  auto Weights = [](int Count) { return array<__half>(Count, 0.05F); };
  __half *Wq = Weights(N * N), *Wk = Weights(N * N), *Wv = Weights(N * N),
         *Wo = Weights(N * N), *Wg = Weights(N * Hidden),
         *Wu = Weights(N * Hidden), *Wd = Weights(N * Hidden),
         *Keys = Weights(Tokens * N), *Values = Weights(Tokens * N);
  float *Gain = array(N), *H = array(N), *Q = array(N), *K = array(N),
        *V = array(N), *O = array(N), *G = array(Hidden), *U = array(Hidden),
        *S = array(N / Head * Tokens);
  return [=] {
    auto Normalize = [&] {
      rmsNorm<<<1, 1024, 0, Stream>>>(H, X, N);
      forEach(multiply, N, H, H, Gain, N);
    };
    auto Apply = [&](float *Out, __half *W, float *In, int Rows, int Columns) {
      matVec<<<Rows / 4, 256, 0, Stream>>>(Out, W, In, Rows, Columns);
    };
    Normalize();
    Apply(Q, Wq, H, N, N), Apply(K, Wk, H, N, N), Apply(V, Wv, H, N, N);
    forEach(rotary, N / 2, Q, Tokens - 1, Head, N);
    forEach(rotary, N / 2, K, Tokens - 1, Head, N);
    forEach(toCache, N, Keys, K, Tokens - 1, N);
    forEach(toCache, N, Values, V, Tokens - 1, N);
    scores<<<N / Head, 64, 0, Stream>>>(S, Q, Keys, Tokens, Head, N);
    softmax<<<N / Head, 64, 0, Stream>>>(S, Tokens);
    attend<<<N / Head, 64, 0, Stream>>>(H, S, Values, Tokens, Head, N);
    Apply(O, Wo, H, N, N);
    forEach(add, N, X, X, O, N);
    Normalize();
    Apply(G, Wg, H, Hidden, N), Apply(U, Wu, H, Hidden, N);
    forEach(silu, Hidden, G, Hidden);
    forEach(multiply, Hidden, G, G, U, Hidden);
    Apply(O, Wd, G, N, Hidden);
    forEach(add, N, X, X, O, N);
  };
}

static std::function<void()> decode(int N) {
  float *X = array(N);
  return [First = layerOf(N, X), Second = layerOf(N, X)] { First(), Second(); };
}

static void run(std::function<void()> (*Workload)(int)) {
  HIP(hipStreamCreate(&Stream));
  std::function<void()> Enqueue = Workload(std::stoi(Words.at(0)));
  hipGraph_t Graph;
  hipGraphExec_t Executable;
  HIP(hipStreamBeginCapture(Stream, hipStreamCaptureModeGlobal));
  Enqueue();
  HIP(hipStreamEndCapture(Stream, &Graph));
  HIP(hipGraphInstantiateWithFlags(&Executable, Graph, 0));
  for (int Left = std::stoi(Words.at(1)); Left; --Left) {
    mark<<<1, 1, 0, Stream>>>();
    HIP(hipGraphLaunch(Executable, Stream));
    HIP(hipStreamSynchronize(Stream));
    waitForHone();
  }
  mark<<<1, 1, 0, Stream>>>();
  HIP(hipStreamSynchronize(Stream));
  size_t Hash = 0;
  for (auto [Device, Bytes] : Arrays) {
    std::string Contents(Bytes, 0);
    HIP(hipMemcpy(Contents.data(), Device, Bytes, hipMemcpyDeviceToHost));
    Hash = Hash * 31 + std::hash<std::string>()(Contents);
  }
  printf("%zx\n", Hash);
}

int main(int Count, char **Given) {
  return runScenario(Count, Given,
                     {{"elementwise", [] { run(elementwise); }},
                      {"halos", [] { run(halos); }},
                      {"conjugate-gradient", [] { run(conjugateGradient); }},
                      {"decode", [] { run(decode); }}});
}
