// `hone bench --baseline` compares only launches of one shape.

#include "runtime/tune/Baseline.h"
#include "tests/replay/Recorded.h"

using namespace hone;
using namespace hone::test;
using namespace llvm;

namespace {

class Guarded : public testing::Test {
protected:
  static Outcome bench(const Words &Scenario, Words Options) {
    Recorded Launches;
    Launches.recordExplained(Scenario);
    Options.insert(Options.end(), {"--seconds", "0", "--times-only"});
    return Launches.hone("bench", Options);
  }

  void SetUp() override {
    ASSERT_EQ(bench({"floats", "256", "8192"}, {"--save", Saved}).Status, 0);
  }

  Folder Scratch;
  const std::string Saved = Scratch / "baseline.json";
};

TEST_F(Guarded, LaunchesAreMatchedByShapeInAnyOrder) {
  EXPECT_THAT(bench({"floats", "8192", "512", "256"}, {"--baseline", Saved}),
              SucceedsSaying("compared 2 of 3 launches"));
  EXPECT_THAT(bench({"floats", "8192", "256"},
                    {"--baseline", Saved, "--kernel", "axpy#1"}),
              SucceedsSaying("compared 1 of 1 launch"));
}

// The smaller launch is faster, and has the same name and geometry.
TEST_F(Guarded, AnotherShapeIsRefused) {
  Outcome Smaller = bench({"floats", "256", "264"}, {"--baseline", Saved});
  EXPECT_THAT(Smaller,
              FailsSaying("axpy<float>#2: not compared, since the baseline has "
                          "Count = 8192 and the recording Count = 2"));
  EXPECT_THAT(Smaller.Err, testing::Not(testing::HasSubstr("no regression")));
  EXPECT_THAT(
      bench({"doubles", "256"}, {"--baseline", Saved}),
      FailsSaying("in the baseline, but not in the recording; record it"));
}

// Such a file of format 1 has the facts and the geometry, but no values.
TEST(Shapes, OfABaselineFollowFromItsFacts) {
  LaunchTimings Old, Now;
  Old.Facts = {"arg2%16=0", "arg2=64", "arg21=1"};
  Now.Values = {{"arg2", "n", "64"}, {"arg3", "m", "5"}};
  EXPECT_TRUE(compareShapes(Old, Now).isEmpty());
  Now.Values[0].Value = "2048";
  Now.Shape = {.Grid = {32, 1, 1}, .DynamicLds = 16};
  ShapeDifference Found = compareShapes(Old, Now);
  EXPECT_EQ(Found.Before, (Words{"n = 64", "grid 1x1x1", "no dynamic LDS"}));
  EXPECT_EQ(Found.Now, (Words{"n = 2048", "grid 32x1x1", "dynamic LDS 16"}));
}

} // namespace
