// The installed tree and the packages work from anywhere, and so do the
// samples.

#include "tests/install/Project.h"
#include "llvm/Config/llvm-config.h"

using namespace hone::test;
using namespace testing;

namespace {

const char *const Blurred = "0 of 19200 pixels are wrong\n";
const char *const Configure =
    "cmake -G Ninja -DCMAKE_BUILD_TYPE=Release -DCMAKE_CXX_COMPILER=clang++ "
    "-DCMAKE_HIP_ARCHITECTURES=gfx942 -S samples/cmake -B app ";

class Installed : public Project {
protected:
  void SetUp() override { shell(R"(cp -r "$SOURCE"/samples .)"); }

  /// Installs, then moves the tree to \p Prefix.
  void install(const std::string &Prefix) {
    shell(R"(cmake --install "$BUILD" --prefix first; mv first )" + Prefix);
  }
};

TEST_F(Installed, TreeServesACMakeProjectAfterAMove) {
  install("'moved here'");
  shell(std::string(Configure) + R"(-DCMAKE_PREFIX_PATH="$PWD/moved here"
                       cmake --build app)");
  expectSpecialized("app/blur", Blurred, "blur");
  // Nothing that runs or that the project read points back into the build.
  EXPECT_THAT(shell(R"(ldd app/blur moved*/bin/* moved*/lib/*.so
                       cat app/build.ninja moved*/lib/cmake/hone/*)"),
              AllOf(HasSubstr("moved here/lib/libhone.so"),
                    Not(HasSubstr(HONE_BINARY_DIR))));
}

TEST_F(Installed, TarballServesTheApiThroughPkgConfig) {
  shell(R"(cpack --config "$BUILD"/CPackConfig.cmake -G TGZ -B .
           mkdir root; tar -xf hone-*.tar.gz -C root --strip-components=1
           export PKG_CONFIG_PATH=$PWD/root/lib/pkgconfig
           hipcc --offload-arch=gfx942 -std=c++17 samples/api.hip -o api \
             $(pkg-config --cflags --libs hone))");
  expectSpecialized("./api", "0 of 4096 values are wrong\n", "polynomial");
}

TEST_F(Installed, DebianPackageNamesItsDependenciesAndPassesItsSelfTest) {
  EXPECT_THAT(shell(R"(cpack --config "$BUILD"/CPackConfig.cmake -G DEB -B .
                       dpkg-deb --extract hone-*.deb root
                       hone-sim -- root/usr/bin/hone doctor)"),
              AllOf(HasSubstr("/root/usr/"), ContainsRegex("GPU .*gfx942"),
                    HasSubstr("across the grid: same bits"),
                    HasSubstr("by HSA's timestamps"),
                    Not(HasSubstr("not used"))));
  std::string Depends = shell("dpkg-deb --field hone-*.deb Depends");
  EXPECT_THAT(Depends, AllOf(HasSubstr("hip-runtime-amd | libamdhip64-dev"),
                             HasSubstr("| clang-" +
                                       std::to_string(LLVM_VERSION_MAJOR))));
  if (has("dpkg-shlibdeps"))
    EXPECT_THAT(Depends, HasSubstr("libc6 (>= "));
}

TEST_F(Installed, FetchContentBuildsHoneForAProject) {
  if (!std::getenv("HONE_LONG_TESTS"))
    GTEST_SKIP() << "builds Hone again; set HONE_LONG_TESTS=1";
  shell(std::string(Configure) + R"(-DHONE_GIT_URL="file://$SOURCE" \
                       -DHONE_GIT_TAG=$(git -C "$SOURCE" rev-parse HEAD)
                       cmake --build app --target blur)");
  expectSpecialized("app/blur", Blurred, "blur");
}

class Doctor : public Project {
protected:
  /// What `hone doctor` prints when it must fail.
  std::string complaints(const std::string &Line) {
    return shell("if " + Line + "; then exit 1; fi");
  }
};

TEST_F(Doctor, PassesWithoutAGpu) {
  EXPECT_THAT(shell(R"(hone doctor "$BUILD"/programs/kernels)"),
              AllOf(HasSubstr("snapshots of"), ContainsRegex("ok +self-test")));
}

TEST_F(Doctor, SaysHowToMendEachProblem) {
  shell(R"(echo -e '#!/bin/sh\necho AMD clang version 17.0.0' >hipcc
           chmod +x hipcc; touch file)");
  EXPECT_THAT(
      complaints(R"(PATH=$PWD:$PATH HONE_CACHE_DIR=file/cache HONE_MODE=fast \
                    hone doctor "$BUILD"/programs/kernels-plain)"),
      AllOf(HasSubstr("HONE_MODE"), HasSubstr("set HONE_CACHE_DIR"),
            HasSubstr("add `hone flags`"), HasSubstr("is clang '17.0.0'")));
  EXPECT_THAT(complaints(R"(PATH=$PWD:$PATH hone-sim -- \
                            hone doctor "$BUILD"/programs/kernels-gfx90a)"),
              HasSubstr("--offload-arch=gfx942"));
}

class Samples : public Project {};

TEST_F(Samples, GraphRunsSpecialized) {
  expectSpecialized(R"(hone run -- "$BUILD"/programs/sample-graph)",
                    "0 of 6144 cells are wrong\n", "diffuse");
}

TEST_F(Samples, MpiRunsSpecializedInEachRank) {
  if (readFile(program("sample-mpi")).empty())
    GTEST_SKIP() << "CMake found no MPI";
  expectSpecialized(R"(mpiexec -n 2 hone run -- "$BUILD"/programs/sample-mpi)",
                    "2 ranks: the integral is 0.166667\n", "integrate");
}

} // namespace
