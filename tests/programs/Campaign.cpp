// The long runs that compare results with Hone off and on.

#include "tests/programs/random/Check.h"
#include "tests/programs/sweep/Check.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;
using namespace hone::test;

namespace {

/// Prints the faults that are new since the last call, and the totals.
void showProgress(const Tally &Found, const Build &How) {
  static size_t Shown = 0;
  for (const std::string &Fault :
       drop_begin(Found.Faults, std::exchange(Shown, Found.Faults.size())))
    outs() << Fault << '\n';
  outs() << formatv("{0} kernels: {1} variants, {2} of them merged, {3} "
                    "refused, {4} faults (last: {5})\n",
                    Found.Kernels, Found.Variants, Found.Merged, Found.Refused,
                    Found.Faults.size(), How.name());
  outs().flush();
}

void runRandomKernels(unsigned First, unsigned Count, Tally &Found) {
  for (unsigned Seed = First, End = First + Count; Seed < End;) {
    unsigned Next = std::min<unsigned>(alignTo(Seed + 1, SeedsOfOneBuild), End);
    checkRandomKernels(Seed, Next - Seed, Found);
    showProgress(Found, buildOfSeed(Seed));
    Seed = Next;
  }
}

void runSweep(unsigned First, unsigned Count, Tally &Found) {
  // A process gets at most 2,048 variants.
  constexpr unsigned CasesOfOneProcess = 20;
  for (unsigned Case = First, End = First + Count; Case < End;
       Case += CasesOfOneProcess)
    for (unsigned Number : seq(Build::Count)) {
      for (bool Merged : {false, true})
        checkSweep(
            to_vector(seq(Case, std::min(Case + CasesOfOneProcess, End))),
            Build::numbered(Number), Merged, Found);
      showProgress(Found, Build::numbered(Number));
    }
}

} // namespace

int main(int ArgumentCount, char **Arguments) {
  cl::OptionCategory Ours("Options");
  cl::opt<bool> Sweep("sweep", cl::cat(Ours),
                      cl::desc("Run the folding sweep, not random kernels"));
  cl::opt<unsigned> First("first", cl::cat(Ours),
                          cl::desc("The first seed, or case of the sweep"));
  cl::opt<unsigned> Count("count", cl::cat(Ours),
                          cl::desc("How many; one kernel, or the whole sweep"));
  cl::opt<bool> Print("print", cl::cat(Ours),
                      cl::desc("Print the random kernels and stop"));
  cl::HideUnrelatedOptions(Ours);
  cl::ParseCommandLineOptions(
      ArgumentCount, Arguments,
      "Checks that kernels give the same bits with Hone off and on.\n");
  if (!Count)
    Count = Sweep ? SweepCases - std::min<unsigned>(First, SweepCases) : 1;
  if (Print) {
    outs() << randomProgram(First, Count);
    return 0;
  }
  Tally Found;
  (Sweep ? runSweep : runRandomKernels)(First, Count, Found);
  return Found.Faults.empty() ? 0 : 1;
}
