// Whole programs give right results, and the same bits with Hone off and on.

#include "bench/Suite.h"
#include "tests/programs/random/Check.h"
#include "tests/programs/sweep/Check.h"
#include "llvm/Config/llvm-config.h"
#include <gmock/gmock.h>

using namespace hone;
using namespace hone::bench;
using namespace hone::test;
using namespace testing;

namespace {

SuiteRun runOrThrow(Way How, const Setup &With) {
  auto Kernels = runSuite(How, With);
  if (!Kernels)
    throw std::runtime_error(toString(Kernels.takeError()));
  return *Kernels;
}

const Words OnlyMerging = {"HONE_PASSES=+merge-threads,-retile,-copy-tables"};

struct Compared {
  SuiteRun Off, On;

  const KernelRun &operator[](llvm::StringRef Name) const {
    return On.at(llvm::find_if(On, [&](auto &K) { return K.Name == Name; }) -
                 On.begin());
  }
};

/// Runs \p Name off and on, with the compiler's checks. The program itself
/// compares each result with its reference.
Compared expectSameBits(const char *Name, const Words &SimulatorOptions,
                        const Words &Arguments = {},
                        const Words &Environment = {}) {
  Setup With{Arguments, SimulatorOptions, Environment, program(Name)};
  Compared Runs{runOrThrow(Way::Off, With), runOrThrow(Way::Eager, With)};
  for (auto [Off, On] : llvm::zip_equal(Runs.Off, Runs.On))
    EXPECT_EQ(Off.Hash, On.Hash) << On.Name;
  return Runs;
}

bool hasApplied(const KernelRun &Kernel, llvm::StringRef Pass) {
  return llvm::any_of(Kernel.Reported.Variants, [&](const VariantReport &Made) {
    return Made.Compiled &&
           llvm::any_of(Made.Compiled->Remarks, [&](const Remark &Each) {
             return Each.Pass == Pass && Each.IsApplied;
           });
  });
}

void expectVariantsRan(const Compared &Runs) {
  for (auto [Off, On] : llvm::zip_equal(Runs.Off, Runs.On)) {
    SCOPED_TRACE(On.Name + ": " + On.Reported.Reason);
    EXPECT_EQ(On.Reported.SpecializedLaunches, On.Reported.Launches);
    EXPECT_LT(On.Figures.at("instructions"), Off.Figures.at("instructions"));
  }
}

void expectNoneWorse(const Compared &Runs) {
  for (auto [Off, On] : llvm::zip_equal(Runs.Off, Runs.On)) {
    // A copy in LDS spends instructions to save accesses to memory.
    const char *Figure =
        hasApplied(On, "copy-tables") ? "memory" : "instructions";
    EXPECT_LE(On.Figures.at(Figure), Off.Figures.at(Figure)) << On.Name;
  }
  EXPECT_GT(meanRatio(Runs.Off, Runs.On, "instructions"), 2);
}

TEST(Kernels, KeepTheirBits) {
  Compared Runs = expectSameBits("kernels", {});
  EXPECT_GE(Runs.On.size(), 14U);
  expectVariantsRan(Runs);
  for (const char *Name : {"denseSolve", "massApply", "attention", "topK"})
    EXPECT_EQ(Runs[Name].Figures.at("scratch"), 0) << Name;
}

TEST(Kernels, KeepTheirBitsAtOtherShapesWithSkewedApproximations) {
  expectNoneWorse(
      expectSameBits("kernels", {"--skew-approx"}, {"--shapes", "1"}));
}

TEST(Kernels, KeepTheirBitsOnGfx90a) {
  expectNoneWorse(expectSameBits("kernels-gfx90a", {"--gpu", "gfx90a"}));
}

TEST(Kernels, AreReshapedForAWholeChip) {
  const std::map<std::string, std::string> Wanted = {
      {"laplacian", "order-blocks"},
      {"lookup", "copy-tables"},
      {"smallGrid", "retile"}};
  Words Names;
  for (const auto &[Kernel, Pass] : Wanted)
    Names.push_back(Kernel);
  Compared Runs = expectSameBits("kernels", {"--gpu", "mi300a"}, Names);
  for (const auto &[Kernel, Pass] : Wanted)
    EXPECT_TRUE(hasApplied(Runs[Kernel], Pass)) << Kernel;
}

TEST(Kernels, CompileForRadeon) {
  for (const KernelRun &Kernel : runOrThrow(Way::Eager, {}))
    for (auto [File, Target] : {std::pair("kernels-radeon.co", "gfx1030"),
                                std::pair("kernels-gfx90a", "gfx1100"),
                                std::pair("kernels-radeon.co", "gfx1200")}) {
      Words Line = {
          tool("hone"), "compile",     "--checked",           "--target",
          Target,       program(File), Kernel.Reported.Symbol};
      llvm::append_range(Line, Kernel.Reported.Variants.at(0).Facts);
      EXPECT_EQ(run(Line).Err, "");
    }
}

class Pitfalls : public TestWithParam<const char *> {};

TEST_P(Pitfalls, GiveRightValuesInVariants) {
  Compared Runs =
      expectSameBits("pitfalls", {"--skew-approx", "--gpu", GetParam()});
  expectVariantsRan(Runs);
  EXPECT_EQ(Runs["onlyBlockSize"].Reported.Variants.size(), 2U);
  EXPECT_GT(Runs["needsScratch"].Figures.at("scratch_bytes"), 0);
  EXPECT_GT(Runs["flatPointerOtherType"].Figures.at("lds"), 0);
  for (const char *Name :
       {"matrixCorner", "pivotedCorner", "flatPointerOtherType",
        "indexesItself", "subVectors", "copiedInAndOut", "interiorMarker",
        "sixteenDoubles", "chosenPointers", "bytesAndHalves"}) {
    EXPECT_EQ(Runs[Name].Figures.at("scratch"), 0) << Name;
    EXPECT_EQ(Runs[Name].Figures.at("scratch_bytes"), 0) << Name;
  }
}

TEST_P(Pitfalls, StayRightWithFactsThatLlvmMishandlesColdAndWarm) {
  Folder Cache;
  bench::Setup With{{},
                    {"--gpu", GetParam()},
                    {"HONE_CACHE_DIR=" + Cache / "cache"},
                    program("faults")};
  runOrThrow(Way::Off, With);
  for (bool IsWarm : {false, true})
    for (const KernelRun &Kernel : runOrThrow(Way::Eager, With)) {
      SCOPED_TRACE(Kernel.Name + ": " + Kernel.Reported.Reason);
      // Later LLVMs see that its two pointers are arguments, which may overlap.
      if (LLVM_VERSION_MAJOR > 19 && Kernel.Name == "aliasedTurns")
        EXPECT_THAT(Kernel.Reported.Reason, HasSubstr("overwrite each other"));
      else
        EXPECT_EQ(Kernel.Reported.SpecializedLaunches,
                  Kernel.Reported.Launches);
      EXPECT_EQ(Kernel.Reported.Variants.at(0).FromCache, IsWarm);
    }
}

INSTANTIATE_TEST_SUITE_P(, Pitfalls, Values("gfx942", "gfx90a"),
                         [](auto &Info) { return Info.param; });

TEST(Passes, GiveRightValuesWhereTheyAct) {
  Compared Runs = expectSameBits("passes", {}, {}, OnlyMerging);
  for (const KernelRun &Kernel : Runs.On) {
    SCOPED_TRACE(Kernel.Name + ": " + Kernel.Reported.Reason);
    ASSERT_EQ(Kernel.Reported.SpecializedLaunches, Kernel.Reported.Launches);
    if (Kernel.Name.starts_with("merged"))
      EXPECT_NE(Kernel.Reported.Variants.at(0).Compiled->Merged.Threads,
                Merging().Threads);
  }
  EXPECT_GT(Runs["mergedSmallBlocks"]
                .Reported.Variants.at(0)
                .Compiled->Merged.Blocks[0],
            1U);
  // A hundred times the iterations.
  EXPECT_LT(Runs["tenfoldNest"].Figures.at("code_bytes"),
            4 * Runs["usualNest"].Figures.at("code_bytes"));
}

TEST(Waves, GiveRightValuesWhenRegrouped) {
  Compared Runs = expectSameBits("waves", {}, {}, OnlyMerging);
  expectVariantsRan(Runs);
  for (auto [Off, On] : llvm::zip_equal(Runs.Off, Runs.On)) {
    SCOPED_TRACE(On.Name);
    const Merging &Merged = On.Reported.Variants.at(0).Compiled->Merged;
    EXPECT_EQ(Merged.hasThreads(), On.Name.starts_with("merged"));
    EXPECT_EQ(Merged.Blocks != Merging().Blocks, On.Name.starts_with("packed"));
    EXPECT_LT(1.5 * On.Figures.at("instructions"),
              Off.Figures.at("instructions"));
  }
}

TEST(Math, ShortFormsKeepTheBits) {
  for (const Words &Options : {Words{}, Words{"--skew-approx"}}) {
    Compared Runs = expectSameBits("math", Options, {}, OnlyMerging);
    expectVariantsRan(Runs);
    for (const KernelRun &Kernel : Runs.On)
      EXPECT_TRUE(Kernel.Reported.Variants.at(0).Compiled->Merged.hasThreads())
          << Kernel.Name;
  }
}

TEST(Allocas, OutsideTheEntryBlockArePromoted) {
  SuiteRun Runs = runOrThrow(Way::Eager, {{}, {}, {}, program("late-alloca")});
  EXPECT_EQ(Runs.at(0).Figures.at("scratch"), 0);
}

class EachBuild : public TestWithParam<unsigned> {};

TEST_P(EachBuild, KeepsTheBitsOfRandomKernels) {
  constexpr unsigned Count = 16;
  Tally Found;
  checkRandomKernels(GetParam() * Count, Count, Build::numbered(GetParam()),
                     Rewrites(GetParam() >= 2), Found);
  EXPECT_THAT(Found.Faults, IsEmpty());
  EXPECT_GT(Found.Variants, 2 * Found.Refused);
}

TEST_P(EachBuild, KeepsTheBitsInAPartOfTheSweep) {
  // The first cases fold all operands, and later ones narrow or fold one.
  Tally Found;
  checkSweep({GetParam(), 40 + 7 * GetParam()}, Build::numbered(GetParam()),
             /*Merged=*/false, Found);
  checkSweep({18 + GetParam()}, Build::numbered(GetParam()), /*Merged=*/true,
             Found);
  EXPECT_THAT(Found.Faults, IsEmpty());
  EXPECT_GT(Found.Variants, 9 * Found.Refused);
  EXPECT_GT(Found.Merged, 0U);
}

INSTANTIATE_TEST_SUITE_P(, EachBuild, Range(0U, Build::Count));

TEST(RandomKernels, DependOnTheirSeedAlone) {
  EXPECT_EQ(randomProgram(7, 3), randomProgram(7, 3));
  EXPECT_NE(randomProgram(7, 1).size(), randomProgram(8, 1).size());
}

} // namespace
