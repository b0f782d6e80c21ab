// How many wave instructions hone-sim executes in a second of processor time.
// docs/simulator.md has the method.

#include "tests/support/Command.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;
using namespace hone::test;

namespace {

struct Cost {
  double Instructions, Seconds;
};

Cost runKernels(const char *Chip, const char *Launches) {
  double Start = childSeconds();
  Outcome Run = runSimulated({program("kernels-plain"), "--launches", Launches},
                             {}, {"--gpu", Chip});
  if (Run.Status) {
    errs() << "bench-simulator: the kernels failed\n" << Run.Out << Run.Err;
    exit(1);
  }
  return {double(Run.total("")), childSeconds() - Start};
}

void printThroughput(const char *Chip, const char *Launches) {
  // Start-up and the host's references cost the same in both runs.
  Cost Short = runKernels(Chip, "1"), Long = runKernels(Chip, Launches);
  double Millions = (Long.Instructions - Short.Instructions) / 1e6;
  double Seconds = Long.Seconds - Short.Seconds;
  outs() << formatv(
      "hone-sim --gpu {0}: {1:F0} million wave instructions in {2:F2} s "
      "on one core, {3:F1} million a second\n",
      Chip, Millions, Seconds, Millions / Seconds);
}

} // namespace

int main() {
  printThroughput("gfx942", "40");
  printThroughput("mi300a", "2");
}
