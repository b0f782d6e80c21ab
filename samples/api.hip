// Compiles a kernel from source text and lets Hone specialize it, where a
// hipRTC program would paste the degree into the text.
//
//   hipcc -O3 api.hip -o api $(hone flags --link) && ./api

#include <cstdio>
#include <hip/hip_runtime.h>
#include <hone/hone.h>
#include <vector>

static const char *const Source = R"(
template <typename T>
__global__ void polynomial(T *Values, int Count, int Degree) {
  int I = blockIdx.x * blockDim.x + threadIdx.x;
  if (I >= Count)
    return;
  T Sum = 0;
  for (int K = 0; K <= Degree; ++K)
    Sum = Sum * (I % 3) + K;
  Values[I] = Sum;
})";

static int fail(const char *Message) {
  std::fprintf(stderr, "%s\n", Message);
  return 1;
}

int main() {
  const int Count = 4096, Degree = 7;
  int *Values;
  if (hipMalloc(&Values, Count * sizeof(int)) != hipSuccess)
    return fail("hipMalloc failed");

  // If it does not compile, prepare returns the compiler's diagnostics.
  hone::SourceKernel Polynomial(Source, "polynomial<int>");
  hone::LaunchConfig Config{Count / 256, 256};
  if (hone::Status Prepared = Polynomial.prepare(Config, Values, Count, Degree);
      !Prepared)
    return fail(Prepared.message().c_str());
  // The first launch after the compile checks the variant; the second runs it.
  for (int Launch = 0; Launch < 2; ++Launch) {
    hone::wait(); // Optional: launches run the general kernel until then.
    if (hone::Status Launched =
            Polynomial.launch(Config, Values, Count, Degree);
        !Launched)
      return fail(Launched.message().c_str());
  }

  std::vector<int> Results(Count);
  if (hipMemcpy(Results.data(), Values, Count * sizeof(int),
                hipMemcpyDeviceToHost) != hipSuccess)
    return fail("hipMemcpy failed");
  int Wrong = 0;
  for (int I = 0; I < Count; ++I) {
    int Sum = 0;
    for (int K = 0; K <= Degree; ++K)
      Sum = Sum * (I % 3) + K;
    Wrong += Results[I] != Sum;
  }
  std::printf("%d of %d values are wrong\n", Wrong, Count);
  std::fprintf(stderr, "%d launch used a variant\n",
               int(hone::statistics().SpecializedLaunches));
  return Wrong != 0;
}
