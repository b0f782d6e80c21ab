// Hone's build on other stacks than the one at hand, which are made up here.

#include "tests/install/Project.h"

using namespace hone::test;
using namespace testing;

namespace {

class Stacks : public Project {
protected:
  /// Makes the folder rocm, with this build's LLVM as \p Changes describe it.
  void makeLlvm(const std::string &Changes) {
    shell("mkdir -p rocm/llvm/lib/cmake/llvm");
    writeFile(Here / "rocm/llvm/lib/cmake/llvm/LLVMConfig.cmake",
              "include(" HONE_LLVM_DIR "/LLVMConfig.cmake)\n" + Changes);
  }

  /// What CMake says of the folder rocm, on one line.
  std::string configure() {
    return shell(R"(cmake -S "$SOURCE" -B build -G Ninja -DROCM_PATH=$PWD/rocm \
      -DCMAKE_C_COMPILER=clang -DCMAKE_CXX_COMPILER=clang++ -DHONE_BUILD_TESTS=OFF \
      -DCMAKE_PREFIX_PATH=)" HONE_ROCM_PATH R"( 2>&1 | tr -s '\n ' ' ')");
  }
};

TEST_F(Stacks, CMakeNamesAllThatIsMissingAtOnce) {
  makeLlvm("set(LLVM_VERSION_MAJOR 18)\nset(LLVM_LIBRARY_DIR /none)");
  shell(R"(mkdir -p rocm/include/hip
           printf '#define HIP_VERSION_M%s\n' 'AJOR 6' 'INOR 2' >rocm/include/hip/hip_version.h)");
  EXPECT_THAT(configure(),
              AllOf(HasSubstr("LLVM 19 or later"), HasSubstr("has LLVM 18"),
                    HasSubstr("has HIP 6.2"),
                    HasSubstr("no /none/libLLVMSupport.a"),
                    Not(HasSubstr("comgr")), HasSubstr("errors occurred")));
}

TEST_F(Stacks, CMakeNamesASnapshotOfLlvmThatIsTooEarly) {
  shell("mkdir -p headers/llvm/IR; touch headers/llvm/IR/MDBuilder.h");
  makeLlvm("set(LLVM_VERSION_MAJOR 19)\nlist(PREPEND LLVM_INCLUDE_DIRS " +
           Here / "headers)");
  EXPECT_THAT(configure(), HasSubstr("this snapshot of LLVM 19 lacks"));
}

TEST_F(Stacks, LlvmThatWasBuiltWithLibcxxIsFollowed) {
  makeLlvm("set(LLVM_LIBRARY_DIR " + Here / "rocm)");
  writeFile(
      Here / "support.cpp",
      "namespace std::inline __1 { template <class> struct basic_string; }"
      "void take(std::basic_string<char> *) {}");
  shell("clang++ -std=c++20 -c support.cpp; "
        "llvm-ar rc rocm/libLLVMSupport.a support.o");
  std::string Said = configure();
  if (shell("echo '#include <string>' | clang++ -stdlib=libc++ -E -xc++ - "
            ">/dev/null || echo missing")
          .empty())
    EXPECT_THAT(
        shell("ninja -C build -t commands hone-plugin"),
        ContainsRegex("-stdlib=libc\\+\\+[^\n]* -c .*\n"
                      "[^\n]*-stdlib=libc\\+\\+[^\n]*libhone-plugin.so"))
        << Said;
  else
    EXPECT_THAT(Said, HasSubstr("since LLVM was built with libc++"));
}

TEST_F(Stacks, DevFallsBackFromAnOldRocmToItsOwnToolchain) {
  makeLlvm("set(LLVM_VERSION_MAJOR 18)");
  // Its installer only says that it was called.
  EXPECT_THAT(shell(R"(cp -r "$SOURCE"/{dev,CMakeLists.txt,cmake} .
                       echo 'echo "installs $1"; false' >cmake/toolchain/install
                       env -u HONE_TOOLCHAIN -u HONE_BUILD_DIR ROCM_PATH=$PWD/rocm \
                         ./dev build 2>&1 | tr -s '\n ' ' '; ls build)"),
              AllOf(HasSubstr("has LLVM 18"),
                    ContainsRegex("installs [^ ]*/.toolchain/env"),
                    Not(HasSubstr("CMakeCache.txt"))));
}

TEST_F(Stacks, CraysCompilerGetsAdvice) {
  writeFile(Here / "project.cmake",
            "set(CMAKE_CXX_COMPILER_ID CrayClang)\n"
            "include(" HONE_SOURCE_DIR "/cmake/HoneEnable.cmake)\n"
            "hone_enable(app)");
  EXPECT_THAT(shell("! cmake -P project.cmake 2>&1"),
              AllOf(HasSubstr("Cray's"), HasSubstr("amdclang++")));
}

} // namespace
