// The long run of random kernels, and a way to see one.

#include "tests/programs/random/Check.h"
#include "llvm/Support/CommandLine.h"

using namespace llvm;
using namespace hone::test;

int main(int ArgumentCount, char **Arguments) {
  cl::OptionCategory Ours("Options");
  cl::opt<unsigned> First("first", cl::desc("The first seed"), cl::init(1),
                          cl::cat(Ours));
  cl::opt<unsigned> Count("count", cl::desc("How many kernels"), cl::init(1),
                          cl::cat(Ours));
  cl::opt<std::string> Gpu(
      "gpu", cl::desc("One simulated GPU, not each in turn"), cl::cat(Ours));
  cl::opt<bool> Print("print", cl::desc("Print the source and stop"),
                      cl::cat(Ours));
  cl::HideUnrelatedOptions(Ours);
  cl::ParseCommandLineOptions(
      ArgumentCount, Arguments,
      "Checks that random kernels give the same bits with Hone off and on.\n");
  if (Print) {
    outs() << randomProgram(First, Count);
    return 0;
  }

  // This many seeds in a row have one chip and one set of flags. Every other
  // round of those has all legal rewrites.
  constexpr unsigned Batch = 100;
  Tally Found;
  for (unsigned Seed = First, End = First + Count, Next; Seed < End;
       Seed = Next) {
    Next = std::min<unsigned>(alignTo(Seed + 1, Batch), End);
    Build How = Build::numbered(Seed / Batch);
    if (!Gpu.empty())
      How.Gpu = Gpu;
    checkRandomKernels(Seed, Next - Seed, How,
                       Rewrites(Seed / Batch / Build::Count % 2), Found);
    Found.showProgress(How.name());
  }
  Found.showPasses();
  return Found.Faults.empty() ? 0 : 1;
}
