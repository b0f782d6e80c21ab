// The table of the folding sweep, as the host sees it.

#ifndef HONE_TESTS_PROGRAMS_SWEEP_FAMILIES_H
#define HONE_TESTS_PROGRAMS_SWEEP_FAMILIES_H

#include "tests/programs/sweep/Cases.h"
#include <optional>

struct Operation {
  const char *Text;
  /// The bits of the answer for these loaded operands, where C++ fixes them.
  /// Null if it never does.
  std::optional<u64> (*Answer)(const Case &, const std::array<u64, 3> &);
};

struct Family {
  const char *Kernel;
  Format Type;
  unsigned Operands;
  std::vector<Operation> Operations;
};

std::vector<Family> familiesWithFloats();
std::vector<Family> familiesWithoutFloats();

#endif
