// Launches the sweep's kernels, and prints a line with a hash for each case of
// each operation. A line that starts with "wrong" differs from the host.

#include "tests/programs/sweep/Families.h"
#include <CLI/CLI.hpp>
#include <hip/hip_runtime_api.h>

namespace {

struct Options {
  std::string CodeObject, Show;
  std::vector<size_t> Cases;
  bool Merged = false, OtherRounding = false;
};

void check(hipError_t Status) {
  if (Status != hipSuccess)
    throw std::runtime_error(hipGetErrorString(Status));
}

/// Memory that the host and the device both reach. A page is left over, so that
/// no two are neighbours.
char *allocate(size_t Bytes) {
  void *Memory;
  check(hipMallocManaged(&Memory, Bytes + 8));
  return static_cast<char *>(Memory);
}

class Sweep {
public:
  Sweep(const Family &Listed, const Options &Chosen)
      : Listed(Listed), Chosen(Chosen),
        Cases(casesFor(Listed.Type, Listed.Operands)),
        Values(samplesFor(Listed.Type)),
        In(allocate(Values.size() * Listed.Type.Bytes)) {
    for (size_t Index = 0; Index < Values.size(); ++Index)
      std::memcpy(In + Index * Listed.Type.Bytes, &Values[Index],
                  Listed.Type.Bytes);
  }

  void run(hipModule_t Module, size_t Number) {
    static char *Results = allocate(8 * MaxOperations * MaxThreads),
                *Formats = allocate(sizeof(Format) * MaxOperations),
                *Cells = allocate(8 * MaxThreads);
    if (Number >= Cases.size())
      return;
    auto &[A, B, C] = Cases[Number];
    void *Arguments[] = {&In, &Results, &Formats, &Cells, &A, &B, &C};
    hipFunction_t Kernel;
    check(hipModuleGetFunction(&Kernel, Module, Listed.Kernel));
    check(hipModuleLaunchKernel(Kernel, threads() / BlockThreads, 1, 1,
                                BlockThreads, 1, 1, 0, nullptr, Arguments,
                                nullptr));
    check(hipDeviceSynchronize());
    for (size_t Index = 0; Index < Listed.Operations.size(); ++Index)
      report(Number, Index, reinterpret_cast<Format *>(Formats)[Index],
             Results + 8 * Index * MaxThreads);
  }

private:
  /// Hone merges only the threads of a grid that fills the GPU.
  size_t threads() const { return Chosen.Merged ? MaxThreads : 512; }

  void report(size_t Number, size_t Index, Format Result, const char *Bytes) {
    // The rest are random, and the host's time is better spent elsewhere.
    constexpr size_t CheckedOnHost = 512;
    const Operation &Op = Listed.Operations[Index];
    const Case &Launch = Cases[Number];
    u64 Hash = 0;
    bool Checks = Op.Answer && !Chosen.OtherRounding;
    for (size_t Thread = 0; Thread < threads(); ++Thread) {
      u64 Got = 0;
      std::memcpy(&Got, Bytes + Thread * Result.Bytes, Result.Bytes);
      Got = Result.FractionBits ? withPlainNans(Got, Result) : Got;
      Hash = (Hash ^ Got ^ Hash >> 29) * 0x9e3779b97f4a7c15;
      if (Thread >= CheckedOnHost)
        continue;
      size_t At = Thread + Index * SampleStep;
      std::array Loaded{Values[At], Values[Samples + At],
                        Values[2 * Samples + At]};
      std::optional<u64> Wanted =
          Checks ? Op.Answer(Launch, Loaded) : std::nullopt;
      bool IsWrong = Wanted && withPlainNans(*Wanted, Result) != Got;
      if (IsWrong || Chosen.Show == Listed.Kernel)
        std::printf("%s %s case %zu: %s is %llx with %llx %llx %llx loaded\n",
                    IsWrong ? "wrong" : "value", Listed.Kernel, Number, Op.Text,
                    Got, Loaded[0], Loaded[1], Loaded[2]);
      Checks &= !IsWrong;
    }
    std::printf("%s case %zu (", Listed.Kernel, Number);
    for (const Shaping &Way : Launch)
      std::printf(" %u&%llx|%llx", Way.SignShift, Way.Mask, Way.Constant);
    std::printf(" ): %s hash %llx\n", Op.Text, Hash);
  }

  const Family &Listed;
  const Options &Chosen;
  std::vector<Case> Cases;
  std::vector<u64> Values;
  char *In;
};

} // namespace

int main(int Count, char **Words) try {
  Options Chosen;
  CLI::App App("Launches the kernels of the folding sweep.");
  App.add_option("code", Chosen.CodeObject, "Their code object")->required();
  App.add_option("cases", Chosen.Cases, "The numbers of the cases")->required();
  App.add_flag("--merged", Chosen.Merged, "Launch enough threads to merge");
  App.add_flag("--other-rounding", Chosen.OtherRounding,
               "The code has only the kernels with floats, and was built with "
               "flags that change their results");
  App.add_option("--show", Chosen.Show, "Run one kernel, and print its values");
  CLI11_PARSE(App, Count, Words);

  std::vector<Family> Families = familiesWithFloats();
  if (!Chosen.OtherRounding)
    std::ranges::move(familiesWithoutFloats(), std::back_inserter(Families));
  std::vector<Sweep> Sweeps;
  for (const Family &Listed : Families)
    if (Chosen.Show.empty() || Chosen.Show == Listed.Kernel)
      Sweeps.emplace_back(Listed, Chosen);
  // To Hone each load brings new kernels, whose first launch it folds whole.
  for (size_t Number : Chosen.Cases) {
    hipModule_t Module;
    check(hipModuleLoad(&Module, Chosen.CodeObject.c_str()));
    for (Sweep &Next : Sweeps)
      Next.run(Module, Number);
    check(hipModuleUnload(Module));
  }
} catch (const std::exception &Problem) {
  std::fprintf(stderr, "sweep-launcher: %s\n", Problem.what());
  return 1;
}
