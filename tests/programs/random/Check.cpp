#include "tests/programs/random/Check.h"
#include "bench/Suite.h"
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

static Error compareOffAndOn(const Setup &With, Tally &Found) {
  auto Off = runSuite(Way::Off, With);
  if (!Off)
    return Off.takeError();
  auto On = runSuite(Way::Eager, With);
  if (!On)
    return On.takeError();
  for (auto [Before, After] : zip_equal(*Off, *On)) {
    Found.add(After.Name, After.Reported);
    if (Before.Hash != After.Hash)
      Found.Faults.push_back(After.Name + ": the results differ");
    if (any_of(After.Reported.Variants, isVerifiersQuibble)) {
      Setup Unchecked = With;
      Unchecked.Arguments = {After.Name};
      Unchecked.Environment.emplace_back("HONE_CHECKED=0");
      if (Error Problem = compareOffAndOn(Unchecked, Found))
        return Problem;
    }
  }
  return Error::success();
}

void checkRandomKernels(unsigned FirstSeed, unsigned Count, const Build &How,
                        Rewrites Which, Tally &Found) {
  Folder Scratch;
  Setup With{.SimulatorOptions = {"--skew-approx", "--gpu", How.Gpu},
             .Environment = {},
             .Program = Scratch / "random"};
  if (Which == Rewrites::AllThatAreLegal)
    With.Environment = {"HONE_PASSES=+retile,+order-blocks,+copy-tables,"
                        "+privatize-atomics,+merge-threads"};
  writeFile(Scratch / "random.hip", randomProgram(FirstSeed, Count));
  auto BuildWith = [&](const std::string &Flag) {
    return run({HONE_HIPCC, "-std=c++17", "-O3", "-Xarch_host", "-O0", "-w",
                "-I", HONE_SOURCE_DIR, "--offload-arch=" + How.Gpu, How.flag(),
                Flag, Scratch / "random.hip",
                std::string("-Wl,") + HONE_HARNESS, "-lhiprtc", "-o",
                With.Program});
  };
  if (Outcome Built = BuildWith(pluginFlag()); Built.Status != 0) {
    if (unsigned Half = Count / 2) {
      checkRandomKernels(FirstSeed, Half, How, Which, Found);
      checkRandomKernels(FirstSeed + Half, Count - Half, How, Which, Found);
    } else if (StringRef(BuildWith("-O3").Err).contains("Stack dump:")) {
      outs() << "seed " << FirstSeed << " crashes a plain build too\n";
    } else {
      Found.Faults.push_back(
          formatv("hipcc failed on seed {0}:\n{1}", FirstSeed, Built.Err));
    }
    return;
  }
  if (!errorToBool(compareOffAndOn(With, Found)))
    return;
  // One kernel stopped the program. Running each alone tells which.
  for (unsigned I = 0; I < Count; ++I) {
    With.Arguments = {formatv("random{0}_", FirstSeed + I)};
    if (Error Problem = compareOffAndOn(With, Found))
      Found.Faults.push_back(With.Arguments[0] + ": " +
                             toString(std::move(Problem)));
  }
}

} // namespace hone::test
