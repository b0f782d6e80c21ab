#include "tests/install/Project.h"

namespace hone::test {

Words Project::inShell(const std::string &Script) const {
  return {"bash",
          "-ec",
          "cd \"$0\"; SOURCE=$1 BUILD=$2 PATH=$2/bin:$PATH\n" + Script,
          Here / "",
          HONE_SOURCE_DIR,
          HONE_BINARY_DIR};
}

std::string Project::shell(const std::string &Script) {
  Outcome Result = run(inShell(Script));
  if (Result.Status != 0)
    throw std::runtime_error(Script + "\n" + Result.Out + Result.Err);
  return Result.Out;
}

bool Project::has(const std::string &Program) {
  bool IsThere = !shell("command -v " + Program + " || true").empty();
  EXPECT_TRUE(IsThere || !std::getenv("CI")) << Program << " is missing";
  return IsThere;
}

void Project::expectSpecialized(const std::string &Line,
                                const std::string &Output,
                                llvm::StringRef Kernel) {
  SCOPED_TRACE(Line);
  auto Costs = [&](const std::string &Mode) {
    Outcome Result = runSimulated(inShell(Line), {"HONE_MODE=" + Mode});
    EXPECT_EQ(Result.Status, 0) << Result.Err;
    EXPECT_EQ(Result.Out, Output) << Mode;
    std::vector<int64_t> Instructions;
    for (const llvm::json::Object &Dispatch : Result.Dispatches)
      if (Dispatch.getString("kernel")->contains(Kernel))
        Instructions.push_back(*Dispatch.getInteger("instructions"));
    return Instructions;
  };
  std::vector<int64_t> Off = Costs("off");
  EXPECT_THAT(Off, testing::Not(testing::IsEmpty()));
  EXPECT_THAT(Costs("eager"), testing::Pointwise(testing::Lt(), Off));
}

} // namespace hone::test
