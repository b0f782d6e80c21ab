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

Cost runKernels(const char *Launches) {
  double Start = childSeconds();
  Outcome Run = runSimulated({program("kernels-plain"), "--time", Launches});
  if (Run.Status) {
    errs() << "bench-simulator: the kernels failed\n" << Run.Out << Run.Err;
    exit(1);
  }
  return {double(Run.total("")), childSeconds() - Start};
}

} // namespace

int main() {
  // Start-up and the host's references cost the same in both runs.
  Cost Short = runKernels("1"), Long = runKernels("20");
  double Millions = (Long.Instructions - Short.Instructions) / 1e6;
  double Seconds = Long.Seconds - Short.Seconds;
  outs() << formatv("\nhone-sim: {0:F0} million wave instructions in {1:F2} s "
                    "on one core, {2:F0} million a second\n",
                    Millions, Seconds, Millions / Seconds);
}
