// One translation unit, since HIP's headers take seconds.

#include "tests/programs/Folding.hip"
#include "tests/programs/Order.hip"
