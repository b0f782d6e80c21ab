// Builds random kernels and compares their results with Hone off and on.

#ifndef HONE_TESTS_PROGRAMS_RANDOM_CHECK_H
#define HONE_TESTS_PROGRAMS_RANDOM_CHECK_H

#include "tests/programs/Tally.h"

namespace hone::test {

/// This many seeds in a row have one chip and one set of flags.
constexpr unsigned SeedsOfOneBuild = 100;
inline Build buildOfSeed(unsigned Seed) {
  return Build::numbered(Seed / SeedsOfOneBuild);
}

/// A complete HIP file with the kernels of \p Count seeds.
std::string randomProgram(unsigned FirstSeed, unsigned Count);

/// Checks those kernels, as one program with the build of the first, under
/// `hone-sim --skew-approx`.
void checkRandomKernels(unsigned FirstSeed, unsigned Count, Tally &Found);

} // namespace hone::test

#endif
