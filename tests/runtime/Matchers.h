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
/// For the tests of each node's own variants; tests/graphs/ has the others.
inline const std::string Unfused = "HONE_FUSION=off";

inline testing::AssertionResult right(const Ran &Run) {
  if (Run.isRight())
    return testing::AssertionSuccess();
  return testing::AssertionFailure() << "status " << Run.Status << "\n"
                                     << Run.Out << Run.Err;
}

/// Hands \p Check an eager run that is right, on each chip, with a cold cache
/// and then with a warm one.
inline void onEachChipAndCache(const Words &Scenario,
                               llvm::function_ref<void(const Ran &)> Check) {
  for (std::string Chip : {"gfx942", "gfx90a"}) {
    Site Here({Eager});
    for (bool IsWarm : {false, true}) {
      SCOPED_TRACE(testing::PrintToString(Scenario) + " on " + Chip +
                   (IsWarm ? ", warm" : ", cold"));
      Ran Run = Here.run(Scenario, {}, {"--gpu", Chip});
      ASSERT_TRUE(right(Run));
      Check(Run);
    }
  }
}

} // namespace hone::test

#endif
