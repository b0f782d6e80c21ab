// The bytes, operations and peaks that `hone bench` measures.

#include "runtime/record/Document.h"
#include "runtime/tune/Bench.h"
#include "tests/replay/Recorded.h"

using namespace hone;
using namespace hone::test;
using namespace llvm;
using testing::ContainsRegex;
using testing::HasSubstr;

namespace {

LaunchTimings benchOnce(const Recorded &Source, const Words &Scenario) {
  Source.recordExplained(Scenario);
  std::string Saved = Source.Scratch / "bench.json";
  EXPECT_THAT(Source.hone("bench", {"--seconds", "0", "--save", Saved}),
              SucceedsSaying("Measured peaks"));
  return cantFail(readDocument<BenchResults>(Saved)).Launches.at(0);
}

TEST(Roofline, HasTheWorkOfTheSourceAndThePeaksOfTheGpu) {
  Recorded Source;
  LaunchTimings Timed = benchOnce(Source, {"floats", "4096"});
  EXPECT_EQ(toJsonText(Timed.Work),
            toJsonText(LaunchWork{2 * 4 * 4096, 4 * 4096, 2 * 4096, 0}));
  // The small chip runs one instruction of 64 lanes in 4 ns, on the whole GPU.
  PeakRates Peak = Timed.Peak.value_or(PeakRates());
  EXPECT_NEAR(Peak.Floats, 64, 6);
  EXPECT_NEAR(Peak.Doubles, 32, 3);

  double Gbs = 3 * 4 * 4096 / (1000 * Timed.Timings.at(0).Us.Median);
  std::string Saved = Source.Scratch / "bench.json";
  EXPECT_THAT(run({tool("hone"), "report", Saved}).Out,
              ContainsRegex(
                  formatv("32.77 kB +16.38 kB +0.17 +original +{0:F2} +{1:F1}%",
                          Gbs, 100 * Gbs / Peak.Memory)
                      .str()));
  std::string Page = run({tool("hone"), "report", Saved, "--html", "-"}).Out;
  EXPECT_THAT(Page, HasSubstr("<div class=\"roofline\""));
  EXPECT_EQ(StringRef(Page).count("<title>axpy&lt;float&gt;, "), 2U);
}

TEST(Roofline, CountsDoublesApart) {
  EXPECT_EQ(toJsonText(benchOnce({}, {"doubles", "1024"}).Work),
            toJsonText(LaunchWork{2 * 8 * 1024, 8 * 1024, 0, 2 * 1024}));
}

TEST(Roofline, CountsOnlyTheBytesThatDataLeadsToAndEachOnce) {
  // Two records of 400 bytes lie in seven sectors each.
  EXPECT_EQ(toJsonText(benchOnce({}, {"pick"}).Work),
            toJsonText(LaunchWork{2 * 7 * 64 + 4 * 64, 64 * 400, 0, 0}));
}

} // namespace
