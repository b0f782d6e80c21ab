// The values of the folding sweep.

#ifndef HONE_TESTS_PROGRAMS_SWEEP_CASES_H
#define HONE_TESTS_PROGRAMS_SWEEP_CASES_H

#include "tests/programs/sweep/Operands.h"
#include <array>
#include <vector>

/// What one launch does to the three operands.
using Case = std::array<Shaping, 3>;

/// Each of \p Operands folded to each special value and narrowed to each
/// critical width, first one at a time and then all together.
std::vector<Case> casesFor(Format Type, unsigned Operands);

/// Samples values of each operand in turn: pairs of special values, and random
/// ones.
std::vector<u64> samplesFor(Format Type);

/// \p Bits with all NaNs made alike, since their payloads may differ.
u64 withPlainNans(u64 Bits, Format Type);

#endif
