// The whole folding sweep.

#include "tests/programs/sweep/Check.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/Support/CommandLine.h"

using namespace llvm;
using namespace hone::test;

int main(int ArgumentCount, char **Arguments) {
  cl::OptionCategory Ours("Options");
  cl::opt<unsigned> First("first", cl::desc("The first case"), cl::cat(Ours));
  cl::opt<unsigned> Count("count", cl::desc("How many cases"),
                          cl::init(SweepCases), cl::cat(Ours));
  cl::list<unsigned> Builds("builds", cl::CommaSeparated, cl::cat(Ours),
                            cl::desc("Which chips and flags, from 0 to 5"));
  cl::HideUnrelatedOptions(Ours);
  cl::ParseCommandLineOptions(
      ArgumentCount, Arguments,
      "Checks that folded operations give the same bits as the originals.\n");

  // A process gets at most 2,048 variants.
  constexpr unsigned Batch = 20;
  Tally Found;
  unsigned End = std::min(First + Count, SweepCases);
  for (unsigned Case = First; Case < End; Case += Batch)
    for (unsigned Number : seq(Build::Count)) {
      if (!Builds.empty() && !is_contained(Builds, Number))
        continue;
      for (bool Merged : {false, true})
        checkSweep(to_vector(seq(Case, std::min(Case + Batch, End))),
                   Build::numbered(Number), Merged, Found);
      Found.showProgress(Build::numbered(Number).name());
    }
  return Found.Faults.empty() ? 0 : 1;
}
