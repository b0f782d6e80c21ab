// Builds random kernels and compares their results with Hone off and on.

#ifndef HONE_TESTS_PROGRAMS_RANDOM_CHECK_H
#define HONE_TESTS_PROGRAMS_RANDOM_CHECK_H

#include "tests/support/Command.h"

namespace hone::test {

struct RandomTally {
  unsigned Kernels = 0;
  unsigned Specialized = 0; ///< Those of which a variant ran.
  unsigned Merged = 0;      ///< Those of which it merged threads or blocks.
  /// Wrong results and crashes, one line each.
  Words Faults;
};

/// A complete HIP file with the kernels of \p Count seeds.
std::string randomProgram(unsigned FirstSeed, unsigned Count);

/// Checks those kernels, as one program, under `hone-sim --skew-approx`.
llvm::Error checkRandomKernels(unsigned FirstSeed, unsigned Count,
                               const std::string &Gpu, RandomTally &Tally);

} // namespace hone::test

#endif
