// Runs the HIP programs beside this file on both chips.

#include "tests/support/Command.h"
#include <gmock/gmock.h>

using namespace hone::test;
using testing::ContainsRegex;
using testing::HasSubstr;

namespace {

class Chip : public testing::TestWithParam<std::string> {
protected:
  static Outcome simulate(const char *Program, const std::string &Case,
                          Words Options = {}, const Words &Environment = {}) {
    Options.insert(Options.end(), {"--gpu", GetParam()});
    return runSimulated({program(llvm::Twine("sim-") + Program), Case},
                        Environment, Options);
  }

  static Outcome passes(const char *Program, const std::string &Case,
                        const Words &Options = {},
                        const Words &Environment = {}) {
    Outcome Run = simulate(Program, Case, Options, Environment);
    EXPECT_EQ(Run.Status, 0) << Case << ": " << Run.Err;
    EXPECT_THAT(Run.Out, testing::EndsWith("passed\n")) << Case;
    return Run;
  }

  static void faults(const std::string &Case, const std::string &Message,
                     const Words &Options = {}) {
    Outcome Run = simulate("probes", Case, Options);
    EXPECT_NE(Run.Status, 0) << Case;
    EXPECT_THAT(Run.Err, ContainsRegex("hone-sim: " + Message + ".*pc 0x"));
  }
};

INSTANTIATE_TEST_SUITE_P(Simulator, Chip, testing::Values("gfx942", "gfx90a"),
                         [](const auto &Info) { return Info.param; });

TEST_P(Chip, IntegersConform) { passes("operations", "integers"); }
TEST_P(Chip, FloatsConform) { passes("operations", "floats"); }
TEST_P(Chip, MathLibraryConforms) { passes("operations", "math"); }
TEST_P(Chip, InstructionsConform) { passes("instructions", "all"); }

TEST_P(Chip, SkewMovesInexactResultsOnly) {
  EXPECT_EQ(passes("instructions", "approximations").Out,
            "1024 nearest\npassed\n");
  // Only the powers of two have exact reciprocals.
  EXPECT_EQ(passes("instructions", "approximations", {"--skew-approx"}).Out,
            "11 nearest\npassed\n");
}

TEST_P(Chip, SkewKeepsDivisionAndRootsRight) {
  passes("operations", "floats", {"--skew-approx"});
  passes("operations", "integers", {"--skew-approx"});
}

TEST_P(Chip, LanesExchangeValues) { passes("kernels", "crossLane"); }
TEST_P(Chip, Atomics) { passes("kernels", "atomics"); }
TEST_P(Chip, SharedMemoryAndGeometry) { passes("kernels", "memory"); }
TEST_P(Chip, CallsAndPrivateArrays) { passes("kernels", "calls"); }
TEST_P(Chip, DeviceHeap) { passes("kernels", "heap"); }
TEST_P(Chip, GroupsWaitForEachOther) { passes("kernels", "gridSync"); }
TEST_P(Chip, MatrixInstructions) { passes("kernels", "matrices"); }

TEST_P(Chip, HostMemory) { passes("host", "hostMemory"); }
TEST_P(Chip, CopiesAndFills) { passes("host", "copies"); }
TEST_P(Chip, VirtualMemory) { passes("host", "virtualMemory"); }
TEST_P(Chip, Symbols) { passes("host", "symbols"); }
TEST_P(Chip, Graphs) { passes("host", "graphs"); }
TEST_P(Chip, ThreadsAndStreams) { passes("host", "threads"); }
TEST_P(Chip, SpinningKernelLetsOthersRun) { passes("host", "overlap"); }

TEST_P(Chip, EachGpuHasItsOwnVariables) {
  passes("host", "severalGpus", {"--gpus", "3"});
}

TEST_P(Chip, EveryProcessAddsToTheStatistics) {
  Outcome Run = passes("host", "processes");
  EXPECT_EQ(Run.total("addKernel", "block_size"), 3 * 256U);
}

TEST_P(Chip, PrintfWorksAndCountsRepeatably) {
  Outcome Run = passes("host", "print");
  EXPECT_EQ(Run.Out, "thread 1 0.25\nthread 65 16.25\npassed\n");
  EXPECT_EQ(passes("host", "print").total("printKernel"),
            Run.total("printKernel"));
}

TEST_P(Chip, EventTimesFollowCycles) {
  Outcome Run = passes("host", "timing");
  EXPECT_EQ(Run.Out,
            std::to_string(Run.total("addKernel", "cycles")) + " ns\npassed\n");
}

TEST_P(Chip, CountsAreExact) {
  Outcome Run = passes("probes", "counted");
  constexpr uint64_t Waves = 6;
  EXPECT_EQ(Run.total("counted", "salu"), Waves * 33);
  EXPECT_EQ(Run.total("counted", "smem"), Waves * 1);
  EXPECT_EQ(Run.total("counted", "valu"), Waves * 12);
  EXPECT_EQ(Run.total("counted", "lds"), Waves * 10);
  EXPECT_EQ(Run.total("counted", "vmem"), Waves * 10);
  EXPECT_EQ(Run.total("counted", "scratch"), 0U);
  EXPECT_EQ(Run.total("counted", "instructions"), Waves * 66);
  EXPECT_EQ(Run.total("counted", "cycles"),
            Waves * (36 * 4 + 20 * 16 + 10 * 64));
  EXPECT_EQ(Run.total("counted", "vgprs"), 16U);
  EXPECT_EQ(Run.total("counted", "lds_bytes"), 16U);
}

TEST_P(Chip, ScratchIsCountedApart) {
  Outcome Run = passes("probes", "inScratch");
  EXPECT_EQ(Run.total("privateArray", "scratch"), 2U);
  EXPECT_EQ(Run.total("privateArray", "vmem"), 1U);
  EXPECT_GE(Run.total("privateArray", "scratch_bytes"), 32U);
}

TEST_P(Chip, UndefinedStateIsJunk) { passes("probes", "junk"); }

TEST_P(Chip, ScalarLoadsMissStoresUntilAnInvalidation) {
  passes("probes", "scalarCache");
}

TEST_P(Chip, HalfLoadsClearTheOtherHalf) { passes("probes", "sramEcc"); }

TEST_P(Chip, BadAddressesFault) {
  const std::string Unmapped = "write of 4 bytes at unmapped address ";
  faults("wild",
         Unmapped + "0x1230 in kernel 'storeTo' at 'global_store_dword");
  faults("hostPointer", Unmapped);
  faults("afterFree", Unmapped);
  faults("afterManagedFree", Unmapped);
  faults("otherGpu", Unmapped + ".*'storeTo'", {"--gpus", "2"});
  faults("pastLds", "LDS access of 4 bytes at address 0x40 is past the 64 "
                    "bytes.*'sharedArray' at 'ds_read_b32");
  faults("pastScratch", "scratch access of 4 bytes at address 0x19.*"
                        "'privateArray' at '.*_load_dword");
}

TEST_P(Chip, XnackReachesHostMemory) {
  passes("probes", "hostPointer", {}, {"HSA_XNACK=1"});
}

TEST_P(Chip, BadCodeFaults) {
  faults("trap", "trap in kernel 'trapping' at 's_trap 2'");
  faults("undeclaredVgpr", "register v200 is beyond.*'undeclaredVgpr'");
  faults("undeclaredSgpr", "register s90 is beyond.*'undeclaredSgpr'");
  faults("unsupported", "unsupported instruction v_cubeid_f32.*'unsupported'");
  faults("illegal", "illegal instruction.*'illegal' at '.long 0xffffffff'");
}

TEST_P(Chip, AllGroupsThatFitAreResident) { passes("residency", "fitting"); }

TEST_P(Chip, OneGroupTooManyDeadlocks) {
  Outcome Run = simulate("residency", "oneTooMany");
  EXPECT_NE(Run.Status, 0);
  EXPECT_THAT(Run.Err, ContainsRegex("hone-sim: deadlock: the 24 work-groups "
                                     ".* in kernel 'meet' .*pc 0x"));
}

TEST(SimulatorDeadlock, WaitsForTheHostOrAnotherStreamAreNone) {
  for (const char *Case : {"lateHost", "lateStream"}) {
    Outcome Run = runSimulated({program("sim-residency"), Case});
    EXPECT_EQ(Run.Out, "passed\n") << Case << ": " << Run.Err;
  }
}

TEST_P(Chip, FailedAssertionPrintsAndStops) {
  Outcome Run = simulate("probes", "assert");
  EXPECT_NE(Run.Status, 0);
  EXPECT_THAT(Run.Err, HasSubstr("Value == 1"));
  EXPECT_THAT(Run.Err, HasSubstr("trap in kernel 'asserting'"));
}

Outcome honeSim(Words Arguments, const Words &Environment = {}) {
  Arguments.insert(Arguments.begin(), tool("hone-sim"));
  return run(Arguments, Environment);
}

TEST(SimulatorCommand, KeepsOutputStatusAndPreloads) {
  Outcome Run = honeSim({"--gpu", "GFX90A", "--", "sh", "-c",
                         "echo $LD_PRELOAD $0; exit 3", "--gpus"},
                        {"LD_PRELOAD=libm.so.6"});
  EXPECT_EQ(Run.Status, 3);
  EXPECT_THAT(Run.Out, ContainsRegex("^libm.so.6:.* --gpus\n$"));
}

TEST(SimulatorCommand, NamesBadInputInOneLine) {
  const std::pair<Words, std::string> Cases[] = {
      {{"--", "no-such-program"}, "no-such-program"},
      {{"--gpu", "gfx1100", "--", "true"}, "gfx1100"},
      {{"--gpus", "9", "--", "true"}, "--gpus"},
      {{"--stats", "/no/such/folder/file", "--", "true"}, "/no/such/folder"},
      {{"--noise", "1", "--", "true"}, "whole chip"},
      {{"--gpu", "mi300a", "--noise", "x", "--", "true"}, "--noise"},
      {{"--fast", "--", "true"}, "--fast"},
      {{}, "no command"}};
  for (const auto &[Arguments, Named] : Cases) {
    Outcome Run = honeSim(Arguments);
    EXPECT_NE(Run.Status, 0) << Named;
    EXPECT_THAT(Run.Err, HasSubstr(Named));
    EXPECT_EQ(llvm::count(Run.Err, '\n'), 1) << Run.Err;
  }
}

} // namespace
