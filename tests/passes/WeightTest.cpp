// The weighing of machine code by its loops.

#include "jit/compiler/MachineCode.h"
#include <gtest/gtest.h>

using namespace hone;

namespace {

/// Each instruction takes one word.
std::optional<CodeWeight>
weighLines(std::initializer_list<const char *> Lines) {
  std::vector<MachineInstruction> Code;
  for (const char *Line : Lines)
    Code.push_back({4 * Code.size(), Line});
  return weigh(Code);
}

TEST(Weight, GrowsWithDepthAndLeavesOutWaiting) {
  CodeWeight Weight =
      weighLines({"s_mov_b32 s0, 0", "s_mov_b32 s1, 0", "s_waitcnt vmcnt(0)",
                  "s_add_i32 s1, s1, 1", "s_cbranch_scc1 65533",
                  "s_cbranch_vccnz 65531", "s_endpgm"})
          .value_or(CodeWeight());
  EXPECT_EQ(Weight.Loops, 2U);
  EXPECT_EQ(Weight.Nested, 2 + 2 * 16 + 2 * 256);
  EXPECT_EQ(Weight.Flat, 2 + 4 * 16);
}

TEST(Weight, FollowsAScalarCounter) {
  CodeWeight Weight =
      weighLines({"s_movk_i32 s4, 0xff00", "s_add_i32 s4, s4, 8",
                  "s_cmpk_lg_i32 s4, 0x220", "s_cbranch_scc1 65533",
                  "s_add_i32 s5, s5, 1", "s_cmp_lt_u32 s5, 40",
                  "s_cbranch_scc1 65533", "s_endpgm"})
          .value_or(CodeWeight());
  EXPECT_EQ(Weight.UncountedLoops, 1U);
  EXPECT_EQ(Weight.Nested, 2 + 3 * 100 + 3 * 16);
}

TEST(Weight, TakesNoJumpBackwardsForALoop) {
  CodeWeight Weight = weighLines({"s_cbranch_execz 1", "s_endpgm",
                                  "v_mov_b32 v0, 0", "s_branch 65533"})
                          .value_or(CodeWeight());
  EXPECT_EQ(Weight.Loops, 0U);
  EXPECT_EQ(Weight.Nested, 4);
}

TEST(Weight, IsUnknownWhereTheCodeLeavesItsFunction) {
  EXPECT_FALSE(weighLines({"s_swappc_b64 s[30:31], s[4:5]", "s_endpgm"}));
  EXPECT_FALSE(weighLines({"s_cbranch_scc0 9", "s_endpgm"}));
  EXPECT_FALSE(weighLines({"s_cbranch_scc0 65000", "s_endpgm"}));
}

} // namespace
