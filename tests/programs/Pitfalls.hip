// One translation unit, since HIP's headers take seconds.

#include "tests/programs/Arrays.hip"
#include "tests/programs/Semantics.hip"
