// `./dev demo`: kernels/ with Hone off and on, in one table. Arguments go to
// the kernels program.

#include "bench/Suite.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;
using namespace hone::bench;

int main(int Count, char **Arguments) {
  ExitOnError Check("demo: ");
  Setup With{.Arguments = {Arguments + 1, Arguments + Count}};
  if (hasGpu())
    With = timedOnGpu(With.Arguments);
  errs() << "Running the kernels with Hone off...\n";
  SuiteRun Off = Check(runSuite(Way::Off, With));
  errs() << "Running the kernels with Hone on...\n";
  SuiteRun On = Check(runSuite(Way::Eager, With));

  std::string Figure = With.OnGpu ? "microseconds" : "instructions";
  outs() << (With.OnGpu ? "\nOn this machine's GPU: microseconds a launch.\n\n"
                        : "\nOn hone-sim, since no AMD GPU was found: executed "
                          "instructions, not time.\n\n")
         << formatv("{0,-14} {1,10} {2,10} {3,8}  results\n", "kernel",
                    "Hone off", "Hone on", "ratio");
  bool AllSame = true;
  for (auto [A, B] : zip_equal(Off, On)) {
    double Before = A.Figures.at(Figure), After = B.Figures.at(Figure);
    AllSame &= A.Hash == B.Hash;
    outs() << formatv(With.OnGpu ? "{0,-14} {1,10:F1} {2,10:F1}"
                                 : "{0,-14} {1,10:F0} {2,10:F0}",
                      A.Name, Before, After)
           << formatv(" {0,7:F2}x  ", Before / After)
           << (A.Hash == B.Hash ? "right, same bits" : "DIFFERENT BITS")
           << (B.Reported.Reason.empty() ? ""
                                         : "; left alone: " + B.Reported.Reason)
           << '\n';
  }
  outs() << formatv("{0,-36} {1,7:F2}x\n", "geometric mean",
                    meanRatio(Off, On, Figure));
  return AllSame ? 0 : 1;
}
