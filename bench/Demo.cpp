// `./dev demo`: kernels/ with Hone off and on, in one table. Arguments go to
// the kernels program.

#include "bench/Suite.h"

using namespace llvm;
using namespace hone::bench;

int main(int Count, char **Arguments) {
  ExitOnError Check("demo: ");
  Setup With = timedAtFullSize({Arguments + 1, Arguments + Count});
  errs() << "Running the kernels with Hone off...\n";
  SuiteRun Off = Check(runSuite(Way::Off, With));
  errs() << "Running the kernels with Hone on, in eager mode...\n";
  SuiteRun On = Check(runSuite(Way::Eager, With));

  outs() << '\n' << sourceOfTimes(With);
  printTimes("Hone off", Off, On);
  bool AllSame = true;
  for (auto [A, B] : zip_equal(Off, On)) {
    AllSame &= A.Hash == B.Hash;
    if (A.Hash != B.Hash)
      outs() << A.Name << ": DIFFERENT BITS\n";
    if (!B.Reported.Reason.empty())
      outs() << A.Name << " was left alone: " << B.Reported.Reason << '\n';
  }
  if (AllSame)
    outs() << "\nAll results are right, and have the same bits.\n";
  outs() << "The default mode times each variant and drops one that loses; "
            "./dev bench kernels runs it too.\n";
  return AllSame ? 0 : 1;
}
