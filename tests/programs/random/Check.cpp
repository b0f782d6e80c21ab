#include "tests/programs/random/Check.h"
#include "bench/Suite.h"
#include "jit/model/Support.h"
#include "tests/programs/random/Generator.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;
using namespace hone::bench;

namespace hone::test {

std::string randomProgram(unsigned FirstSeed, unsigned Count) {
  std::string Source = "#include \"tests/programs/random/Prelude.h\"\n\n";
  for (unsigned I = 0; I < Count; ++I)
    Source += KernelGenerator(FirstSeed + I).generate();
  return Source;
}

static void tallyKernel(const KernelRun &Off, const KernelRun &On,
                        RandomTally &Tally) {
  ++Tally.Kernels;
  Tally.Specialized += On.Reported.SpecializedLaunches > 0;
  Tally.Merged += any_of(On.Reported.Variants, [](const VariantReport &Made) {
    return Made.Compiled && Made.Compiled->Merged != Merging();
  });
  if (Off.Hash != On.Hash)
    Tally.Faults.push_back(On.Name + ": the results differ");
  for (const VariantReport &Made : On.Reported.Variants)
    if (Made.State == VariantState::Failed &&
        !StringRef(Made.Reason).starts_with("no gain"))
      Tally.Faults.push_back(On.Name + ": " + Made.Reason);
}

static Error compareOffAndOn(const Setup &With, RandomTally &Tally) {
  auto Off = runSuite(Way::Off, With);
  if (!Off)
    return Off.takeError();
  auto On = runSuite(Way::Eager, With);
  if (!On)
    return On.takeError();
  for (auto [Before, After] : zip_equal(*Off, *On))
    tallyKernel(Before, After, Tally);
  return Error::success();
}

Error checkRandomKernels(unsigned FirstSeed, unsigned Count,
                         const std::string &Gpu, RandomTally &Tally) {
  Folder Scratch;
  Setup With{.SimulatorOptions = {"--skew-approx", "--gpu", Gpu},
             .Environment = {},
             .Program = Scratch / "random"};
  writeFile(Scratch / "random.hip", randomProgram(FirstSeed, Count));
  Outcome Built =
      run({HONE_HIPCC, "-std=c++17", "-O3", "-Xarch_host", "-O0", "-w", "-I",
           HONE_SOURCE_DIR, "--offload-arch=" + Gpu, pluginFlag(),
           Scratch / "random.hip", std::string("-Wl,") + HONE_HARNESS,
           "-lhiprtc", "-o", With.Program});
  if (Built.Status != 0)
    return failure("hipcc failed on seeds {0} to {1}:\n{2}", FirstSeed,
                   FirstSeed + Count - 1, Built.Err);
  if (!errorToBool(compareOffAndOn(With, Tally)))
    return Error::success();
  // One kernel stopped the program. Running each alone tells which.
  for (unsigned I = 0; I < Count; ++I) {
    With.Arguments = {formatv("random{0}_", FirstSeed + I)};
    if (Error Problem = compareOffAndOn(With, Tally))
      Tally.Faults.push_back(With.Arguments[0] + ": " +
                             toString(std::move(Problem)));
  }
  return Error::success();
}

} // namespace hone::test
