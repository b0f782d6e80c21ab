// The folding sweep: each operation of Table.h, with each operand folded to
// each special value or narrowed to each critical width, with Hone off and on.

#ifndef HONE_TESTS_PROGRAMS_SWEEP_CHECK_H
#define HONE_TESTS_PROGRAMS_SWEEP_CHECK_H

#include "tests/programs/Tally.h"

namespace hone::test {

/// No family has more cases.
constexpr unsigned SweepCases = 161;

/// Runs the cases with these \p Numbers, under `hone-sim --skew-approx`.
void checkSweep(llvm::ArrayRef<unsigned> Numbers, const Build &How, bool Merged,
                Tally &Found);

} // namespace hone::test

#endif
