// Kernels that a program compiles with hipRTC are specialized with no rebuild.

#include "tests/install/Project.h"

using namespace hone::test;
using namespace testing;

namespace {

class Rtc : public Project {
protected:
  void SetUp() override {
    shell(
        R"(cp "$SOURCE"/samples/rtc.py "$SOURCE"/tests/install/rtc_cases.py .)");
  }

  /// Both streams of Python with \p Arguments, under `hone run Options`.
  std::string python(const std::string &Options, const std::string &Arguments) {
    return shell("HONE_CACHE_DIR=$PWD/cache hone-sim -- hone run " + Options +
                 " -- python3 " + Arguments + " 2>&1");
  }

  const std::string Right = "0 of 1024 sums are wrong\n";
  const std::string Eager = "--mode eager --rtc";
};

TEST_F(Rtc, SampleIsSpecializedWithTheFlag) {
  expectSpecialized("hone run --rtc -- python3 rtc.py", Right, "windowSum");
}

TEST_F(Rtc, SummaryNamesTheFlag) {
  EXPECT_THAT(python("--mode eager", "rtc.py"),
              AllOf(HasSubstr(Right),
                    HasSubstr("compiled by hipRTC; use `hone run --rtc`")));
}

TEST_F(Rtc, VariantsAreFoundAfterAnotherCompileOfTheText) {
  EXPECT_THAT(python(Eager, "rtc.py"), HasSubstr("1 compiled, 0 from"));
  EXPECT_THAT(python(Eager, "rtc.py"), HasSubstr("0 compiled, 1 from"));
}

TEST_F(Rtc, ProgramsOwnCacheServesOnlyIfFilledWithTheFlag) {
  python(Eager, "rtc_cases.py cached with");
  EXPECT_THAT(python(Eager, "rtc_cases.py cached with"),
              AllOf(HasSubstr(Right), HasSubstr("50 of 50 launches")));
  EXPECT_THAT(python("--mode eager", "rtc_cases.py cached with"),
              AllOf(HasSubstr(Right), HasSubstr("0 of 50 launches")));
  python("--mode eager", "rtc_cases.py cached without");
  EXPECT_THAT(python(Eager, "rtc_cases.py cached without"),
              AllOf(HasSubstr(Right), HasSubstr("program's own cache")));
}

TEST_F(Rtc, CodeThatCannotBeRebuiltRunsAsItIs) {
  EXPECT_THAT(python(Eager, "rtc_cases.py damaged"),
              AllOf(HasSubstr(Right), HasSubstr("could not be built")));
  EXPECT_THAT(python(Eager, "rtc_cases.py linked"),
              AllOf(HasSubstr(Right), HasSubstr("linked from several files")));
}

TEST_F(Rtc, FloatsKeepTheirBitsInEveryMode) {
  for (std::string Flags : {"-O3", "-ffast-math"}) {
    auto Digest = [&](const std::string &Text) {
      return Text.substr(Text.find("digest"), 20);
    };
    std::string On = python(Eager, "rtc_cases.py floats " + Flags);
    EXPECT_THAT(On, HasSubstr("1 of 1 launch in"));
    EXPECT_EQ(Digest(On), Digest(python("--mode off --rtc",
                                        "rtc_cases.py floats " + Flags)));
  }
}

} // namespace
