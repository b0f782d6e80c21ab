// The job script of docs/clusters.md works under a real Slurm.

#include "runtime/core/Report.h"
#include "tests/install/Project.h"

using namespace hone::test;
using namespace testing;

namespace {

class Slurm : public Project {};

TEST_F(Slurm, DocumentedScriptLeavesReportsAtItsTimeLimit) {
  if (!has("sbatch") || !has("bwrap") || !has("ip"))
    GTEST_SKIP() << "needs Slurm, bubblewrap and iproute2";
  // Without arguments, the program runs until it is killed.
  writeFile(Here / "app", R"(#!/bin/sh
    [ $# = 0 ] && scenario=until-killed || scenario=steady
    exec hone-sim --gpus 2 -- "$BUILD"/programs/runtime-life $scenario)");
  // Slurm looks at limits twice a minute, and the shortest is a minute. So the
  // limit is moved, once all ranks are at work.
  writeFile(Here / "submit", R"sh(
    job=$(sbatch --parsable --nodes=1 --gpus-per-node=2 --time=4 -o out job)
    trap 'rm -rf /tmp/hone-$job' EXIT
    queued() { [ -n "$(squeue --noheader --jobs $job)" ]; }
    until [ "$(grep -sc waiting out)" = 8 ] || ! queued; do sleep 0.5; done
    ! queued || scontrol update JobId=$job EndTime=now+1
    while queued; do sleep 0.5; done
    scontrol show job $job; cat out)sh");
  ASSERT_THAT(
      shell(R"(
    sed -n '/^#!.bin.bash/,/^```/p' "$SOURCE"/docs/clusters.md | sed '$d' >job
    chmod +x app; export BUILD SCRATCH=$PWD HONE_TRIALS=off
    "$SOURCE"/tests/install/with-slurm bash -e submit)"),
      AllOf(HasSubstr("JobState=TIMEOUT"), HasSubstr("DUE TO TIME LIMIT")));

  for (unsigned Rank = 0; Rank < 8; ++Rank) {
    SCOPED_TRACE(Rank);
    auto Run = llvm::expectedToOptional(hone::fromJsonText<hone::Report>(
        readFile(Here / ("run." + llvm::Twine(Rank) + ".json"))));
    ASSERT_TRUE(Run) << readFile(Here / "out");
    EXPECT_EQ(Run->Processes.at(0).Rank, Rank);
    EXPECT_FALSE(Run->Processes.at(0).IsFinished);
    EXPECT_GT(Run->Kernels.at(0).SpecializedLaunches, 0U);
    EXPECT_EQ(Run->Compiles, 0U);
  }
}

} // namespace
