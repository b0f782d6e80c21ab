// Builds random kernels and compares their results with Hone off and on.

#ifndef HONE_TESTS_PROGRAMS_RANDOM_CHECK_H
#define HONE_TESTS_PROGRAMS_RANDOM_CHECK_H

#include "tests/programs/Tally.h"

namespace hone::test {

/// Which of the rewrites that the cost model chooses are made.
enum class Rewrites : bool { Worthwhile, AllThatAreLegal };

/// A complete HIP file with the kernels of \p Count seeds.
std::string randomProgram(unsigned FirstSeed, unsigned Count);

/// Checks those kernels, as one program, under `hone-sim --skew-approx`.
void checkRandomKernels(unsigned FirstSeed, unsigned Count, const Build &How,
                        Rewrites Which, Tally &Found);

} // namespace hone::test

#endif
