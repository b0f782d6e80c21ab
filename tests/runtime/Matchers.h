// GoogleTest's view of a run.

#ifndef HONE_TESTS_RUNTIME_MATCHERS_H
#define HONE_TESTS_RUNTIME_MATCHERS_H

#include "tests/runtime/Harness.h"
#include <gmock/gmock.h>

namespace hone::test {

using testing::Contains;
using testing::HasSubstr;
using testing::Not;

inline const std::string Eager = "HONE_MODE=eager", Off = "HONE_MODE=off";

inline testing::AssertionResult right(const Ran &Run) {
  if (Run.isRight())
    return testing::AssertionSuccess();
  return testing::AssertionFailure() << "status " << Run.Status << "\n"
                                     << Run.Out << Run.Err;
}

} // namespace hone::test

#endif
