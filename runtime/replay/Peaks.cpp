#include "runtime/replay/Peaks.h"
#include "llvm/Support/Endian.h"

using namespace llvm;

namespace hone {
namespace {

constexpr uint32_t PeakBlock = 256;
/// A thread of `copy` moves this many bytes, and one of the others makes this
/// many multiply-adds on each trip: of pairs of floats, or of doubles.
constexpr uint64_t CopiedBytes = 16, StepsPerTrip = 64;

constexpr StringLiteral PeakKernels = R"(
typedef float Pair __attribute__((ext_vector_type(2)));
typedef float Quad __attribute__((ext_vector_type(4)));

extern "C" __global__ void copy(Quad *To, const Quad *From) {
  unsigned long I = blockIdx.x * 256ul + threadIdx.x;
  To[I] = From[I];
}

template <typename T> __device__ void multiplyAndAdd(T *Data, long Trips) {
  T Factor = Data[threadIdx.x], Sums[8];
  for (int I = 0; I < 8; ++I)
    Sums[I] = Data[threadIdx.x + 256 * (I + 1)];
#pragma nounroll
  for (long Trip = 0; Trip < Trips; ++Trip)
#pragma unroll
    for (int I = 0; I < 64; ++I)
      Sums[I % 8] = __builtin_elementwise_fma(Sums[I % 8], Factor, Factor);
  for (int I = 1; I < 8; ++I)
    Sums[0] += Sums[I];
  Data[threadIdx.x] = Sums[0];
}

extern "C" __global__ void floats(Pair *Data, long Trips) {
  multiplyAndAdd(Data, Trips);
}
extern "C" __global__ void doubles(double *Data, long Trips) {
  multiplyAndAdd(Data, Trips);
}
)";

class PeakTimer {
public:
  PeakTimer(hsa::Device &Gpu, hsa::Queue &Queue, const CodeObject &Code)
      : Gpu(Gpu), Queue(Queue), Code(Code) {}

  Expected<PeakRates> run() {
    // Both halves together are too large for any cache.
    uint64_t Half =
        alignTo(std::max<uint64_t>(Gpu.cacheBytes(),
                                   uint64_t(Gpu.info().ComputeUnits) << 20),
                PeakBlock * CopiedBytes);
    hsa::PoolMemory Memory;
    HONE_TRY(Gpu.allocate(MemoryKind::Device, 2 * Half).moveInto(Memory));
    uint64_t Data = hsa::toAddress(Memory.get());
    HONE_TRY(Gpu.clear(Data, CopiedBytes * PeakBlock * 8));

    PeakRates Peak;
    HONE_TRY(stepsPerNs("floats", Data).moveInto(Peak.Floats));
    HONE_TRY(stepsPerNs("doubles", Data).moveInto(Peak.Doubles));
    double CopyNs;
    HONE_TRY(leastNs("copy", Half / CopiedBytes / PeakBlock, Data, Data + Half)
                 .moveInto(CopyNs));
    return PeakRates{2 * Half / CopyNs, 4 * Peak.Floats, 2 * Peak.Doubles};
  }

private:
  /// Runs a kernel for long enough that the GPU raises its clocks.
  Expected<double> leastNs(StringRef Name, uint32_t Blocks, uint64_t First,
                           uint64_t Second) {
    using namespace std::chrono;
    hsa::LoadedKernel Kernel;
    HONE_TRY(hsa::LoadedKernel::load(Gpu, Code, Name).moveInto(Kernel));
    std::array<uint8_t, 16> Arguments;
    support::endian::write64le(&Arguments[0], First);
    support::endian::write64le(&Arguments[8], Second);
    hsa::Dispatch Launch;
    HONE_TRY(
        Queue.prepare(Kernel, {{Blocks, 1, 1}, {PeakBlock, 1, 1}}, Arguments, 0)
            .moveInto(Launch));
    double Least = HUGE_VAL;
    auto End = steady_clock::now() + 100ms;
    for (unsigned Runs = 0; Runs < 2 || steady_clock::now() < End; ++Runs) {
      double Ns;
      HONE_TRY(Queue.run(Launch).moveInto(Ns));
      Least = std::min(Least, Ns);
    }
    return Least;
  }

  /// The difference from a run with no trips leaves out the cost of a launch.
  Expected<double> stepsPerNs(StringRef Name, uint64_t Data) {
    constexpr uint64_t Trips = 32, BlocksPerUnit = 4;
    uint32_t Blocks = BlocksPerUnit * Gpu.info().ComputeUnits;
    double Idle, Busy;
    HONE_TRY(leastNs(Name, Blocks, Data, Trips).moveInto(Busy));
    HONE_TRY(leastNs(Name, Blocks, Data, 0).moveInto(Idle));
    if (Busy <= Idle)
      return failure(
          "the GPU's times vary too much; try again when it is idle");
    return double(Trips * StepsPerTrip * PeakBlock * Blocks) / (Busy - Idle);
  }

  hsa::Device &Gpu;
  hsa::Queue &Queue;
  const CodeObject &Code;
};

} // namespace

Expected<PeakRates> measurePeaks(hsa::Device &Gpu, hsa::Queue &Queue,
                                 Worker &Compiler) {
  CompileReply Reply;
  HONE_TRY(Compiler.askSource(PeakKernels, {"copy", Gpu.info().Target, {}})
               .moveInto(Reply));
  if (!Reply.Result)
    return createStringError(Reply.Refusal);
  CodeObject Code;
  HONE_TRY(CodeObject::parse(Reply.Result->Object).moveInto(Code));
  return PeakTimer(Gpu, Queue, Code).run();
}

} // namespace hone
