// The long run of random kernels, and a way to see one.

#include "tests/programs/random/Check.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;
using namespace hone::test;

int main(int ArgumentCount, char **Arguments) {
  cl::OptionCategory Ours("Options");
  cl::opt<unsigned> First("first", cl::desc("The first seed"), cl::init(1),
                          cl::cat(Ours));
  cl::opt<unsigned> Count("count", cl::desc("How many kernels"), cl::init(1),
                          cl::cat(Ours));
  cl::opt<std::string> Gpu("gpu", cl::desc("The simulated GPU"),
                           cl::init("gfx942"), cl::cat(Ours));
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

  constexpr unsigned Batch = 100;
  RandomTally Tally;
  for (unsigned Done = 0; Done < Count; Done += Batch) {
    size_t Known = Tally.Faults.size();
    if (Error Problem = checkRandomKernels(
            First + Done, std::min(Batch, Count - Done), Gpu, Tally))
      Tally.Faults.push_back(toString(std::move(Problem)));
    for (const std::string &Fault : drop_begin(Tally.Faults, Known))
      outs() << Fault << '\n';
    outs() << formatv("{0} kernels: {1} specialized, {2} merged, {3} faults\n",
                      Tally.Kernels, Tally.Specialized, Tally.Merged,
                      Tally.Faults.size());
    outs().flush();
  }
  return Tally.Faults.empty() ? 0 : 1;
}
