// The time model, on kernels whose bound is known. How close it comes to
// hardware is the matter of bench/Model.cpp.

#include "sim/Chip.h"
#include "sim/time/Coalescer.h"
#include "tests/support/Command.h"
#include "llvm/ADT/StringExtras.h"
#include <gmock/gmock.h>

using namespace hone::test;

namespace {

struct Timed {
  double Us;
  std::string Bound;
  int64_t L1Bytes, L2Bytes, HbmBytes;
};

std::vector<Timed> launchesOf(const Outcome &Run, llvm::StringRef Kernel) {
  EXPECT_EQ(Run.Status, 0) << Run.Err;
  std::vector<Timed> All;
  for (const llvm::json::Object &Each : Run.Dispatches)
    if (Each.getString("kernel") == Kernel)
      All.push_back({*Each.getNumber("time_us"), Each.getString("bound")->str(),
                     *Each.getInteger("l1_bytes"), *Each.getInteger("l2_bytes"),
                     *Each.getInteger("hbm_bytes")});
  return All;
}

class WholeChip : public testing::TestWithParam<std::string> {
protected:
  static Outcome simulate(const char *Program, const char *Case,
                          Words Options = {}) {
    Options.insert(Options.end(), {"--gpu", GetParam()});
    return runSimulated({program(Program), Case}, {}, Options);
  }

  const sim::Chip &Shape = sim::Chip::named(GetParam());
};

INSTANTIATE_TEST_SUITE_P(Simulator, WholeChip,
                         testing::Values("mi300a", "mi300x", "mi250x"),
                         [](const auto &Info) { return Info.param; });

TEST_P(WholeChip, EachResourceBoundsItsKernel) {
  Outcome Run = simulate("sim-timed", "resources");
  EXPECT_EQ(Run.Out, std::to_string(Shape.units()) + " units\npassed\n");

  // Two waves on each SIMD, and then four on one unit, each with 1,024 FMAs.
  std::vector<Timed> Multiply = launchesOf(Run, "multiply");
  ASSERT_EQ(Multiply.size(), 4U);
  double RoundUs = 2 * 1024 * 4.0 / Shape.MHz;
  EXPECT_EQ(Multiply[0].Bound, "launch");
  EXPECT_EQ(Multiply[2].Bound, "valu");
  EXPECT_NEAR(Multiply[1].Us, Multiply[0].Us + RoundUs, 0.2 * RoundUs);
  EXPECT_NEAR(Multiply[2].Us, Multiply[1].Us, 0.2 * RoundUs);
  EXPECT_GT(Multiply[3].Us, Multiply[2].Us + 0.6 * RoundUs);

  // 2 MiB from HBM, the same from the caches, and 16 MiB from HBM.
  std::vector<Timed> Copy = launchesOf(Run, "copy");
  ASSERT_EQ(Copy.size(), 3U);
  EXPECT_EQ(Copy[0].L1Bytes, 4 << 20);
  EXPECT_GE(Copy[0].HbmBytes, 2 << 20);
  EXPECT_LT(Copy[1].HbmBytes, Copy[0].HbmBytes / 8);
  EXPECT_LT(Copy[1].Us, Copy[0].Us);
  EXPECT_GT(Copy[2].Us, Copy[2].HbmBytes / Shape.Timing->Hbm.WriteGBs / 1e3);
  EXPECT_THAT(Copy[2].Bound, testing::AnyOf("hbm", "infinity_cache"));

  for (auto [Kernel, Bound] :
       {std::pair("gather", "l1"), std::pair("readLds", "lds"),
        std::pair("count", "atomics")}) {
    std::vector<Timed> Pair = launchesOf(Run, Kernel);
    ASSERT_EQ(Pair.size(), 2U);
    EXPECT_GT(Pair[1].Us, 3 * Pair[0].Us) << Kernel;
    EXPECT_EQ(Pair[1].Bound, Bound);
  }

  // Four waves each write 16 rows of scratch, and read one.
  EXPECT_EQ(launchesOf(Run, "spill").at(0).L1Bytes, 4 * 17 * 256);
}

TEST_P(WholeChip, EventsFollowTheEstimates) {
  Outcome Run = simulate("sim-timed", "events", {"--noise", "1"});
  llvm::SmallVector<llvm::StringRef> Lines;
  llvm::SplitString(Run.Out, Lines);
  std::vector<Timed> Launches = launchesOf(Run, "multiply");
  ASSERT_EQ(Lines.size(), Launches.size() + 1);
  for (auto [Launch, Line] : llvm::zip(Launches, Lines))
    EXPECT_NEAR(std::stod(Line.str()),
                1e3 * (Launch.Us + Shape.Timing->MarkerUs), 1.5);
}

TEST_P(WholeChip, ChangesNoResult) {
  for (const char *Case : {"atomics", "memory", "calls", "gridSync"})
    EXPECT_EQ(simulate("sim-kernels", Case).Out, "passed\n") << Case;
  EXPECT_EQ(simulate("sim-host", "overlap").Out, "passed\n");
}

TEST(SimulatorNoise, OnlyAddsTimeAndRepeatsWithItsSeed) {
  auto Times = [](const Words &Noise) {
    Words Options = {"--gpu", "mi300a"};
    llvm::append_range(Options, Noise);
    std::vector<double> All;
    for (const Timed &Launch :
         launchesOf(runSimulated({program("sim-timed"), "events"}, {}, Options),
                    "multiply"))
      All.push_back(Launch.Us);
    return All;
  };
  std::vector<double> Quiet = Times({}), Noisy = Times({"--noise", "7"});
  EXPECT_EQ(Times({}), Quiet);
  EXPECT_THAT(Noisy, testing::Pointwise(testing::Gt(), Quiet));
  EXPECT_EQ(Times({"--noise", "7"}), Noisy);
  EXPECT_NE(Times({"--noise", "8"}), Noisy);
}

sim::LaneAccess strided(unsigned Bytes, uint64_t Stride,
                        uint64_t Active = ~0ULL) {
  sim::LaneAccess Access{{}, Active, Bytes};
  for (unsigned Lane = 0; Lane < 64; ++Lane)
    Access.Addresses[Lane] = 0x10000 + Lane * Stride;
  return Access;
}

TEST(SimulatorCoalescer, RequestsEachLineOnce) {
  auto Sectors = [](const sim::LaneAccess &Access, unsigned LineBytes) {
    std::vector<sim::Request> Requests;
    sim::appendRequests(Access, LineBytes, nullptr, Requests);
    std::vector<unsigned> All;
    All.reserve(Requests.size());
    for (sim::Request Each : Requests)
      All.push_back(Each.Sectors);
    return All;
  };
  using testing::ElementsAre;
  EXPECT_THAT(Sectors(strided(4, 4), 128), ElementsAre(15, 15));
  EXPECT_THAT(Sectors(strided(4, 4), 64), ElementsAre(3, 12, 3, 12));
  EXPECT_THAT(Sectors(strided(16, 0), 128), ElementsAre(1));
  EXPECT_THAT(Sectors(strided(4, 64, 0b1011), 128), ElementsAre(5, 4));
  EXPECT_THAT(Sectors(strided(8, 124, 0b10), 128), ElementsAre(8, 1));
}

TEST(SimulatorCoalescer, CountsBankConflicts) {
  EXPECT_EQ(sim::ldsCycles(strided(4, 0), false), 2U);
  EXPECT_EQ(sim::ldsCycles(strided(4, 0), true), 64U);
  EXPECT_EQ(sim::ldsCycles(strided(4, 8), false), 4U);
  EXPECT_EQ(sim::ldsCycles(strided(4, 132), false), 2U);
  EXPECT_EQ(sim::ldsCycles(strided(4, 128, 0xFF), false), 8U + 1);
  EXPECT_EQ(sim::ldsCycles(strided(16, 16), false), 8U);
  EXPECT_EQ(sim::l1Cycles(strided(4, 4, 0xFF0), 64), 4U);
  EXPECT_EQ(sim::l1Cycles(strided(4, 16), 64), 64U);
  EXPECT_EQ(sim::l1Cycles(strided(8, 32), 64), 32U);
}

} // namespace
