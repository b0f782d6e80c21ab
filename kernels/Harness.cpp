#include "kernels/Harness.h"
#include "kernels/Rtc.h"
#include <algorithm>
#include <functional>
#include <iomanip>
#include <random>
#include <sstream>

namespace kernels {

void check(hipError_t Status) {
  if (Status != hipSuccess)
    throw std::runtime_error(hipGetErrorString(Status));
}

Workload::Workload(const char *Name, const char *File, void (*Body)(Run &))
    : Name(Name), File(File), Body(Body) {
  all().push_back(this);
}

std::vector<const Workload *> &Workload::all() {
  static std::vector<const Workload *> All;
  return All;
}

struct Run::State {
  const Workload &Work;
  const Options &Chosen;
  std::mt19937 Random;
  std::vector<void *> Buffers{};
  std::string Outputs{};
  std::ostringstream Words{};
  /// Each repeats a launch, which may change the outputs again.
  std::vector<std::function<void()>> Step{};
  bool KeepsLaunches = false;
};

Run::Run(const Workload &Work, const Options &Chosen) {
  std::string Seed = Work.Name + std::to_string(Chosen.ShapeSeed);
  std::seed_seq Sequence(Seed.begin(), Seed.end());
  Self = std::make_unique<State>(Work, Chosen, std::mt19937(Sequence));
}

Run::~Run() {
  for (void *Buffer : Self->Buffers)
    std::ignore = hipFree(Buffer);
}

double Run::uniform(double Low, double High) {
  return Low + (High - Low) * (Self->Random() * 0x1p-32);
}

int Run::size(const char *Name, int Usual, int Min, int Max, int Growth) {
  int Times = Self->Chosen.FullSize ? Growth : 1;
  int Value = Self->Chosen.ShapeSeed
                  ? int(uniform(Times * Min, Times * Max + 1))
                  : Times * Usual;
  Self->Words << ' ' << Name << '=' << Value;
  return Value;
}

int Run::batch(const char *Name, int Small, int Full) {
  int Usual = (Self->Chosen.FullSize ? Full : Small) * Self->Chosen.Scale;
  return size(Name, Usual, ceilDiv(Usual, 2), Usual + Usual / 2);
}

int Run::warpSize() {
  int Size;
  check(hipDeviceGetAttribute(&Size, hipDeviceAttributeWarpSize, 0));
  return Size;
}

void *Run::copyToDevice(const void *Bytes, size_t Size) {
  void *&Device = Self->Buffers.emplace_back();
  check(hipMalloc(&Device, Size));
  check(hipMemcpy(Device, Bytes, Size, hipMemcpyHostToDevice));
  return Device;
}

void Run::copyAndHash(void *Bytes, const void *Device, size_t Size) {
  check(hipMemcpy(Bytes, Device, Size, hipMemcpyDeviceToHost));
  Self->Outputs.append(static_cast<char *>(Bytes), Size);
}

void Run::compare(const std::vector<double> &Values,
                  const std::vector<double> &Reference, double Tolerance) {
  if (Values.size() != Reference.size())
    throw std::runtime_error("the reference has another size");
  auto [Got, Wanted] =
      std::ranges::mismatch(Values, Reference, [&](double A, double B) {
        return std::abs(A - B) <= Tolerance * (1 + std::abs(B));
      });
  if (Got != Values.end())
    throw std::runtime_error("element " + std::to_string(Got - Values.begin()) +
                             " is " + std::to_string(*Got) + ", not " +
                             std::to_string(*Wanted));
}

void Run::beginStep() {
  Self->Step.clear();
  Self->KeepsLaunches = true;
}

void Run::submit(const Launch &Next) {
  hipFunction_t Compiled = nullptr;
  if (Self->Chosen.UseRtc) {
    RtcKernel Kernel = compileWithConstants(Self->Work, Next, Self->Buffers);
    Self->Words << " compile_ms=" << Kernel.CompileMs;
    Compiled = Kernel.Function;
  }
  std::vector<std::string> Values;
  Values.reserve(Next.Arguments.size());
  for (const Launch::Argument &Argument : Next.Arguments)
    Values.emplace_back(static_cast<char *>(Argument.Bytes), Argument.Size);
  if (!Self->KeepsLaunches)
    Self->Step.clear();
  auto Repeat = [=, Kernel = Next.Kernel, Sizes = Next.Sizes]() mutable {
    std::vector<void *> Pointers(Values.size());
    std::ranges::transform(Values, Pointers.begin(),
                           [](std::string &Value) { return Value.data(); });
    auto [Grid, Block, Shared] = Sizes;
    check(Compiled ? hipModuleLaunchKernel(Compiled, Grid.x, Grid.y, Grid.z,
                                           Block.x, Block.y, Block.z, Shared,
                                           nullptr, Pointers.data(), nullptr)
                   : hipLaunchKernel(Kernel, Grid, Block, Pointers.data(),
                                     Shared, nullptr));
  };
  Repeat();
  Self->Step.emplace_back(std::move(Repeat));
}

/// The mean time of \p Count launches, after as many to warm up.
static double microsecondsOf(const std::function<void()> &Launch,
                             unsigned Count) {
  hipEvent_t Marks[2];
  for (hipEvent_t &Mark : Marks) {
    check(hipEventCreate(&Mark));
    for (unsigned I = 0; I < Count; ++I)
      Launch();
    check(hipEventRecord(Mark));
  }
  float Milliseconds;
  check(hipEventSynchronize(Marks[1]));
  check(hipEventElapsedTime(&Milliseconds, Marks[0], Marks[1]));
  for (hipEvent_t Mark : Marks)
    check(hipEventDestroy(Mark));
  return 1e3 * Milliseconds / Count;
}

std::string Run::execute() {
  Self->Work.Body(*this);
  auto Repeat = [&] {
    for (const std::function<void()> &Launch : Self->Step)
      Launch();
  };
  for (unsigned Done = 1; Done < Self->Chosen.Launches; ++Done) {
    Repeat();
    check(hipDeviceSynchronize());
  }
  if (Self->Step.size() > 1)
    Self->Words << " kernels=" << Self->Step.size();
  if (unsigned Count = Self->Chosen.TimedLaunches)
    Self->Words << " microseconds=" << microsecondsOf(Repeat, Count);
  std::ostringstream Line;
  Line << "hash=" << std::hex << std::setfill('0') << std::setw(16)
       << std::hash<std::string>()(Self->Outputs) << Self->Words.str();
  return Line.str();
}

} // namespace kernels
