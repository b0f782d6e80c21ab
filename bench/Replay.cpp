// What recording costs, and what tuning finds in kernels/. docs/replay.md has
// the figures.

#include "bench/Suite.h"
#include <sstream>

using namespace hone;
using namespace hone::test;
using namespace llvm;

namespace {

/// Runs `hone Arguments`, and returns what it prints.
std::string runHone(Words Arguments) {
  static const bool OnGpu = bench::hasGpu();
  Arguments.insert(Arguments.begin(), tool("hone"));
  if (!OnGpu)
    Arguments.insert(Arguments.begin(), {tool("hone-sim"), "--"});
  Outcome Run = run(Arguments, bench::Setup().Environment);
  if (Run.Status) {
    errs() << "bench-replay: a command failed\n" << Run.Out << Run.Err;
    exit(1);
  }
  return Run.Out;
}

/// The least of three runs.
double timeRecording(unsigned Megabytes) {
  double Least = HUGE_VAL, Most = 0;
  for (int Run = 0; Run < 3; ++Run) {
    Folder Scratch;
    std::istringstream Printed(
        runHone({"record", "--out", Scratch / "r", "--", program("subjects"),
                 "cost" + std::to_string(Megabytes)}));
    double Seconds, Kilobytes;
    Printed >> Seconds >> Kilobytes;
    Least = std::min(Least, Seconds);
    Most = std::max(Most, Kilobytes);
  }
  outs() << formatv("recording {0,3} MB of random data: {1:F3} s, {2:F1} MB "
                    "more memory\n",
                    Megabytes, Least, Most / 1024);
  return Least;
}

} // namespace

int main() {
  outs() << '\n';
  double Small = timeRecording(20), Large = timeRecording(200);
  outs() << formatv("ten times the data takes {0:F1} times as long\n\n",
                    Large / Small);
  outs().flush();

  Folder Scratch;
  runHone({"record", "--out", Scratch / "r", "--", program("kernels")});
  outs()
      << StringRef(runHone({"tune", Scratch / "r"})).rtrim().rsplit('\n').first
      << '\n';
}
