// Every way to build a HIP program ends in variants with right results.

#include "tests/install/Project.h"

using namespace hone::test;
using namespace testing;

namespace {

class Builds : public Project {
protected:
  void SetUp() override {
    shell(R"(cp "$SOURCE"/tests/install/Part.hip .
             clang -fPIC -c "$SOURCE"/tests/install/Caller.c)");
  }

  void compile(const std::string &Part, const std::string &Flags) {
    shell("hipcc --offload-arch=gfx942 -fPIC -c Part.hip -DPART=" + Part +
          " -o " + Part + ".o " + Flags);
  }

  void expectParts(const std::string &Line,
                   const std::string &Output = "one 1024\nother 1024\n") {
    expectSpecialized(Line, Output, "work");
  }
};

TEST_F(Builds, OfManyFilesAndLibraries) {
  compile("one", "-O3 $(hone flags)");
  compile("other", "-O2 $(hone flags)");
  shell(R"(hipcc Caller.o one.o other.o -o files
           llvm-ar rc libother.a other.o
           hipcc Caller.o one.o -Wl,-u,other libother.a -o static
           hipcc -shared other.o -o libother.so
           hipcc Caller.o one.o -Wl,--no-as-needed ./libother.so -o shared
           hipcc Caller.o one.o -o opener
           hipcc Caller.o one.o other.o $(hone flags --link) -o linked)");
  expectParts("hone run -- ./files");
  expectParts("hone run -- ./static");
  expectParts("hone run -- ./shared");
  expectParts("hone run -- ./opener ./libother.so");
  expectParts("./linked");
  shell(
      "mkdir 'my code'; cp opener libother.so 'my code'; ln -s 'my code' link");
  expectParts("hone run -- link/opener link/libother.so");
  expectParts("hone run -- python3 -c 'import ctypes; "
              "ctypes.CDLL(\"./libother.so\").other(7)'",
              "other 1024\n");

  EXPECT_THAT(shell("hone inspect files"),
              ContainsRegex("code object 1: .*work.*code object 2: .*work"));
  for (std::string File : {"other.o", "libother.a", "libother.so"})
    EXPECT_THAT(shell("hone compile " + File + " work arg1=7"),
                HasSubstr("facts: arg1=7"));
  shell("hone compile files work --object 2 arg1=7 -o variant.co");
}

TEST_F(Builds, WithRelocatableDeviceCode) {
  compile("one", "-O3 -fgpu-rdc $(hone flags --rdc) -DCALLS_OTHER_FILE");
  compile("other", "-O3 -fgpu-rdc $(hone flags --rdc)");
  shell("hipcc --offload-arch=gfx942 -O3 -fgpu-rdc Caller.o one.o other.o "
        "$(hone flags --rdc) -o app");
  expectParts("hone run -- ./app");

  // AMD's clang does this by default, and each partition has the snapshot.
  const std::string Link =
      "hipcc --offload-arch=gfx942 -O3 -fgpu-rdc Caller.o one.o other.o "
      "-Xoffload-linker --lto-partitions=8 ";
  shell(Link + "$(hone flags --rdc) -o parts");
  EXPECT_NE(shell("grep -ao HONESNAP parts | wc -l"), "1\n");
  expectParts("hone run -- ./parts");
  EXPECT_THAT(
      shell(Link +
            "-o plain; hone-sim -- hone run --mode eager -- ./plain 2>&1"),
      HasSubstr("add `hone flags --rdc` to the link too"));
}

TEST_F(Builds, WithCcacheNoticeANewPlugin) {
  if (!has("ccache"))
    GTEST_SKIP() << "needs ccache";
  EXPECT_THAT(
      shell(
          R"(mkdir bin lib; cp "$BUILD"/bin/hone bin; cp "$BUILD"/lib/libhone-plugin.so lib
                       export CCACHE_DIR=$PWD/ccache CCACHE_STATSLOG=$PWD/log
                       build() { ccache hipcc --offload-arch=gfx942 -DPART=one $(bin/hone flags) -c Part.hip; }
                       build; build; echo >>lib/libhone-plugin.so; build
                       grep -x 'cache_miss\|.*_cache_hit' log)"),
      MatchesRegex("cache_miss\n[a-z]*_cache_hit\ncache_miss\n"));
}

TEST_F(Builds, WithOtherFlagsAndStripped) {
  compile("one", "-O1 -g --offload-compress $(hone flags)");
  compile("other", "-O3 -ffast-math --offload-compress --offload-arch=gfx90a "
                   "$(hone flags)");
  shell("hipcc Caller.o one.o other.o -o app; llvm-strip app");
  expectParts("hone run -- ./app");
  EXPECT_THAT(shell("hone inspect app"), HasSubstr("code object 3: gfx942"));
}

TEST_F(Builds, WithoutThePluginPassThrough) {
  compile("one", "-O3");
  shell("hipcc Caller.o one.o -o app");
  EXPECT_THAT(
      shell("hone-sim -- hone run --mode eager --report r.json -- ./app\n"
            "cat r.json"),
      AllOf(StartsWith("one 1024\n"), HasSubstr("without Hone's plugin")));
}

} // namespace
