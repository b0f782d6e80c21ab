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
