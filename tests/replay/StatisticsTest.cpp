// The timing method, on seeded noise like a GPU's.

#include "runtime/tune/Baseline.h"
#include <gmock/gmock.h>
#include <random>

using namespace hone;
using namespace llvm;
using testing::ElementsAre;
using testing::HasSubstr;

namespace {

/// Kernels of known speed on a device with 3% jitter, rare long stalls, a clock
/// that wanders, and a cold start.
class NoisyDevice {
public:
  NoisyDevice(unsigned Seed, double Drift) : Random(Seed), Drift(Drift) {}

  Samples time(std::vector<double> TrueUs, const MeasurePlan &Plan = {}) {
    auto Run = [&](size_t I) -> Expected<double> {
      double Us = TrueUs[I] * std::lognormal_distribution(0.0, 0.03)(Random) *
                  (1 + Drift * std::sin(Seconds * 20)) *
                  (1 + std::max(0.0, 0.4 - Seconds));
      if (Random() % 25 == 0)
        Us *= 3;
      Seconds += 1e-3;
      return Us;
    };
    return cantFail(measure(TrueUs.size(), Run, Plan, [&] { return Seconds; }));
  }

private:
  std::mt19937 Random;
  double Drift, Seconds = 0;
};

constexpr unsigned Seeds = 300;

LaunchTimings timingsOf(std::vector<Estimate> Times) {
  LaunchTimings Out;
  Out.Name = "k";
  for (auto [Index, Us] : enumerate(Times)) {
    Out.Timings.emplace_back().Which = Contender(Index);
    Out.Timings.back().Us = Us;
  }
  return Out;
}

TEST(Statistics, IntervalUsesTheRanksOfTheBinomialTable) {
  std::vector<double> Ranks(100);
  std::iota(Ranks.rbegin(), Ranks.rend(), 1);
  Estimate Result = estimateMedian(Ranks);
  EXPECT_EQ(Result.Median, 50.5);
  EXPECT_EQ(Result.Low, 37);
  EXPECT_EQ(Result.High, 64);
  EXPECT_EQ(estimateMedian({3}).spread(), 0);
}

TEST(Statistics, EqualKernelsAreCalledEqual) {
  for (unsigned Seed = 0; Seed < Seeds; ++Seed) {
    Samples Taken = NoisyDevice(Seed, 0.05).time({100, 100});
    EXPECT_EQ(judge(Taken[1], Taken[0]), Verdict::Equal) << Seed;
  }
}

TEST(Statistics, FivePercentIsSeenThroughDrift) {
  for (unsigned Seed = 0; Seed < Seeds; ++Seed) {
    Samples Taken = NoisyDevice(Seed, 0.05).time({100, 105, 95});
    EXPECT_EQ(judge(Taken[1], Taken[0]), Verdict::Slower) << Seed;
    EXPECT_EQ(judge(Taken[2], Taken[0]), Verdict::Faster) << Seed;
  }
}

TEST(Statistics, BaselineCatchesFivePercentAndPassesNoChange) {
  for (unsigned Seed = 0; Seed < Seeds; ++Seed) {
    auto Run = [&](unsigned Which, double Us) {
      NoisyDevice Device(3 * Seed + Which, 0);
      return timingsOf({estimateMedian(Device.time({Us})[0])});
    };
    LaunchTimings Old = Run(0, 100);
    EXPECT_EQ(cantFail(findRegressions(Old, Run(1, 100), 0.03)).size(), 0U);
    EXPECT_EQ(cantFail(findRegressions(Old, Run(2, 105), 0.03)).size(), 1U);
  }
}

TEST(Statistics, WarmUpOutlastsAColdStartAndStopsWhenTight) {
  unsigned Covered = 0;
  for (unsigned Seed = 0; Seed < Seeds; ++Seed) {
    std::vector<double> Times = NoisyDevice(Seed, 0).time({100})[0];
    Estimate Result = estimateMedian(Times);
    EXPECT_LE(Result.spread(), MeasurePlan().Precision);
    EXPECT_LT(Times.size(), 3000U);
    // The stalls put the true median at 100.16.
    Covered += Result.Low <= 100.16 && 100.16 <= Result.High;
  }
  EXPECT_GE(Covered, Seeds * 95 / 100);
}

TEST(Statistics, EachRoundStartsWithTheNextContender) {
  std::string Order;
  auto Run = [&](size_t I) -> Expected<double> {
    Order += char('a' + I);
    return 1;
  };
  cantFail(measure(3, Run, {.WarmUpSeconds = 0, .MinRounds = 3}));
  EXPECT_EQ(Order, "abcbcacab");
}

TEST(Statistics, LostVariantIsJudgedByWhatRunsInstead) {
  LaunchTimings Old = timingsOf({{90, 90, 90}, {30, 30, 30}});
  EXPECT_THAT(cantFail(findRegressions(Old, timingsOf({{90, 90, 90}}), 0.03)),
              ElementsAre("k (default, gone; now original) takes 200.0% "
                          "longer: 90.00 us, was 30.00"));
}

TEST(Statistics, BaselineOfAnotherDeviceIsRefused) {
  LaunchTimings Old = timingsOf({{1, 1, 1}}), Now = Old;
  Old.Device.Name = "MI250";
  EXPECT_THAT(toString(findRegressions(Old, Now, 0).takeError()),
              HasSubstr("the baseline is from MI250"));
}

} // namespace
