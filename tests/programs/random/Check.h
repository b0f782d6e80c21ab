// Builds random kernels and compares their results with Hone off and on.

#ifndef HONE_TESTS_PROGRAMS_RANDOM_CHECK_H
#define HONE_TESTS_PROGRAMS_RANDOM_CHECK_H

#include "tests/programs/Tally.h"

namespace hone::test {

/// A complete HIP file with the kernels of \p Count seeds.
std::string randomProgram(unsigned FirstSeed, unsigned Count);

/// Checks those kernels, as one program, under `hone-sim --skew-approx`.
void checkRandomKernels(unsigned FirstSeed, unsigned Count, const Build &How,
                        Tally &Found);

} // namespace hone::test

#endif
