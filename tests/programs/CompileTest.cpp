// `hone compile` and `hone inspect`, as users call them, and the worker behind
// them.

#include "jit/session/Worker.h"
#include "tests/support/Command.h"
#include "llvm/ADT/StringExtras.h"
#include <fcntl.h>
#include <gmock/gmock.h>
#include <sys/resource.h>
#include <unistd.h>

using namespace hone;
using namespace hone::test;
using namespace testing;

namespace {

Outcome runHone(Words Line) {
  Line.insert(Line.begin(), tool("hone"));
  return run(Line);
}

/// The variants that `hone compile --checked --json` prints.
llvm::json::Array compileChecked(Words Line) {
  Line.insert(Line.begin(), {"compile", "--checked", "--json"});
  Outcome Result = runHone(Line);
  EXPECT_EQ(Result.Status, 0) << Result.Err;
  auto Parsed = llvm::expectedToOptional(llvm::json::parse(Result.Out));
  return Parsed ? *Parsed->getAsArray() : llvm::json::Array();
}

Variant variantIn(const llvm::json::Value &Entry) {
  return llvm::cantFail(fromJsonText<Variant>(
      llvm::formatv("{0}", *Entry.getAsObject()->get("compiled")).str()));
}

void expectRefusal(const Words &Line, const std::string &Cause) {
  Outcome Result = runHone(Line);
  EXPECT_GT(Result.Status, 0);
  EXPECT_THAT(Result.Err, HasSubstr(Cause));
  EXPECT_EQ(llvm::count(Result.Err, '\n'), 1) << Result.Err;
}

TEST(Inspect, ListsArgumentsAndWhichMatter) {
  Outcome Result = runHone({"inspect", program("kernels"), "saxpy"});
  EXPECT_THAT(Result.Out, AllOf(HasSubstr("saxpy (_Z5saxpyifPKfPf)"),
                                ContainsRegex("arg0 +4-byte integer, matters"),
                                ContainsRegex("arg1 +4-byte float\n"),
                                ContainsRegex("arg3 +8-byte pointer\n"),
                                Not(HasSubstr("conv2d"))));
}

TEST(Inspect, ReadsEachTargetOfACompressedBinary) {
  EXPECT_THAT(runHone({"inspect", program("kernels-gfx90a")}).Out,
              AllOf(HasSubstr(": gfx90a, version"),
                    HasSubstr(": gfx1100, version"), HasSubstr("conv2d")));
}

TEST(Inspect, SaysThatThePluginWasMissing) {
  EXPECT_THAT(runHone({"inspect", program("kernels-plain")}).Out,
              AllOf(HasSubstr("without Hone's plugin"), HasSubstr("conv2d")));
}

TEST(Plugin, AsksForNoHeapOrHostCalls) {
  std::string Bytes = readFile(program("kernels"));
  for (const char *Kind : {"hidden_heap_v1", "hidden_hostcall_buffer"})
    EXPECT_EQ(Bytes.find(Kind), std::string::npos) << Kind;
  EXPECT_NE(Bytes.find("hidden_group_size_x"), std::string::npos);
}

TEST(Inspect, ShowsListingsBeforeAndAfter) {
  Outcome Result = runHone({"inspect", program("pitfalls"), "matrixCorner",
                            "arg2=5", "--target=gfx942", "--ir", "--isa"});
  llvm::SmallVector<llvm::StringRef> Parts;
  llvm::StringRef(Result.Out).split(Parts, "\n; ---- ");
  ASSERT_EQ(Parts.size(), 5U) << Result.Err;
  EXPECT_THAT(Parts[1].str(), HasSubstr(" alloca "));
  EXPECT_THAT(Parts[2].str(),
              AllOf(HasSubstr("define"), Not(HasSubstr(" alloca "))));
  EXPECT_THAT(Parts[3].str(), HasSubstr("scratch_load"));
  EXPECT_THAT(Parts[4].str(),
              AllOf(HasSubstr("s_endpgm"), Not(HasSubstr("scratch_load"))));
}

TEST(Compile, WritesACodeObjectThatInspectReads) {
  Folder Scratch;
  std::string Path = Scratch / "my variant.co";
  compileChecked({program("kernels"), "denseSolve", "--target", "GFX942",
                  "Arg4 = 5", "block=128", "-o", Path});
  EXPECT_THAT(runHone({"inspect", Path}).Out,
              AllOf(HasSubstr("denseSolve"), HasSubstr("scratch_bytes=0 ")));
}

TEST(Compile, WritesThroughALinkOrToStandardOutput) {
  Folder Scratch;
  ASSERT_EQ(symlink("variant.co", (Scratch / "link").c_str()), 0);
  auto CompileTo = [](const std::string &Output) {
    return runHone({"compile", program("kernels"), "saxpy", "--target=gfx942",
                    "-o", Output});
  };
  ASSERT_EQ(CompileTo(Scratch / "link").Status, 0);
  std::string Object = readFile(Scratch / "variant.co");
  EXPECT_THAT(Object, StartsWith("\177ELF"));
  EXPECT_TRUE(CompileTo("-").Out == Object);
}

TEST(Compile, FollowsTuningChoices) {
  for (Placement Place : {Placement::Lds, Placement::Scratch}) {
    auto Made = compileChecked({program("pitfalls"), "flatPointerOtherType",
                                "--target=gfx942", "--arrays",
                                nameOf(Place).str(), "arg2=24", "block=128"});
    ASSERT_EQ(Made.size(), 1U);
    Variant Result = variantIn(Made[0]);
    EXPECT_EQ(Result.Arrays.at(0).Place, Place);
    EXPECT_EQ(Result.After.LdsBytes > 0, Place == Placement::Lds);
  }
}

// LLVM's D151289 was an assertion, which release builds lack. This shows only
// that such a kernel passes the machine verifier; Pitfalls runs it on gfx90a.
TEST(Compile, GivesAnEntryFunctionItsScratchResource) {
  for (auto [File, Target] :
       {std::pair("pitfalls", "gfx90a"), std::pair("arrays.co", "gfx1030")}) {
    Outcome Result =
        runHone({"inspect", program(File), "needsScratch", "arg2=3", "--target",
                 Target, "--checked", "--isa"});
    EXPECT_THAT(llvm::StringRef(Result.Out).rsplit("; ---- ").second.str(),
                HasSubstr("buffer_store_dword"))
        << Result.Err;
  }
}

// LLVM's D28187. gfx700 has no half arithmetic, so the legalizer promotes it.
TEST(Compile, PromotesSmallFloatsUnderTheLegalizersChecks) {
  Outcome Result = runHone({"inspect", program("arrays.co"), "promotedFloats",
                            "arg2=6", "--target=gfx700", "--checked", "--ir"});
  EXPECT_THAT(llvm::StringRef(Result.Out).rsplit("; ---- ").second.str(),
              AllOf(ContainsRegex("fadd.* half|fma\\.(v2)?f16"),
                    HasSubstr("fadd bfloat")))
      << Result.Err;
}

TEST(Compile, JoinsTheLoadsOfMergedThreadsWhoseStoresAreMasked) {
  Outcome Result =
      runHone({"inspect", program("passes"), "innerCells", "arg0%16=0",
               "arg0[36864]", "arg1=24", "arg2=16", "arg3=3", "grid=6",
               "block=256", "--target=gfx942", "--merge-threads=2", "--isa"});
  llvm::StringRef Isa = llvm::StringRef(Result.Out).rsplit("; ---- ").second;
  EXPECT_EQ(Isa.count("global_load_dwordx4"), 2U) << Isa.str() << Result.Err;
}

TEST(Compile, OffersMoreWavesWhereRegistersHaveReplacedSpills) {
  Outcome Result = runHone({"inspect", program("passes"), "manySums",
                            "block=64", "--target=gfx942"});
  EXPECT_THAT(Result.Out, HasSubstr("also worth racing: waves 3"))
      << Result.Err;
}

TEST(Compile, NamesWhatIsWrong) {
  std::string Kernels = program("kernels");
  for (const char *Verb : {"compile", "inspect"}) {
    expectRefusal({Verb, "/no/such/file", "k"}, "No such file");
    expectRefusal({Verb, HONE_SOURCE_DIR, "k"}, "not a HIP binary");
    expectRefusal({Verb, HONE_SOURCE_DIR "/LICENSE", "k"}, "not a HIP binary");
    expectRefusal({Verb, tool("hone"), "k"}, "not a HIP binary");
    expectRefusal({Verb, Kernels, "saxpi"}, "no kernel 'saxpi'");
    expectRefusal({Verb, Kernels, "saxpy", "arg0=many"}, "'arg0=many'");
    expectRefusal({Verb, Kernels, "saxpy", "arg7=1"}, "reads no 'arg7'");
    expectRefusal({Verb, Kernels, "s*", "arg0=1"}, "name one of");
    expectRefusal({Verb, Kernels, "saxpy", "--target=gfx1"}, "only for");
  }
  expectRefusal({"compile", program("kernels-plain"), "saxpy"}, "hone flags");
  expectRefusal({"compile", Kernels, "saxpy", "--arrays=heap"}, "heap");
  expectRefusal({"compile", program("pitfalls"), "matrixCorner", "arg2=5", "-o",
                 "/dev/null"},
                "--target");
}

TEST(Compile, KeepsItsInput) {
  Folder Scratch;
  std::string Copy = Scratch / "arrays.co",
              Bytes = readFile(program("arrays.co"));
  writeFile(Copy, Bytes);
  expectRefusal({"compile", Copy, "matrixCorner", "arg2=5", "--target=gfx1030",
                 "-o", Copy},
                "would overwrite");
  EXPECT_TRUE(readFile(Copy) == Bytes);
}

TEST(Worker, HoldsNoPipeOfItsClientOpen) {
  // Beyond what select can name, where a program with many sockets gets its
  // descriptors.
  rlimit Files;
  getrlimit(RLIMIT_NOFILE, &Files);
  Files.rlim_cur = Files.rlim_max;
  setrlimit(RLIMIT_NOFILE, &Files);
  int Ends[2];
  ASSERT_EQ(pipe2(Ends, O_NONBLOCK), 0);
  int High = fcntl(Ends[1], F_DUPFD, FD_SETSIZE);
  ASSERT_GE(High, 0);

  Worker Compiler;
  EXPECT_THAT(llvm::cantFail(Compiler.ask(CodeObject(), {})).Refusal,
              HasSubstr("not a code object"));
  close(Ends[1]);
  close(High);
  char Byte;
  EXPECT_EQ(read(Ends[0], &Byte, 1), 0);
  close(Ends[0]);
}

TEST(Inspect, RefusesFilesThatAreCutShort) {
  Folder Scratch;
  for (const char *Name : {"arrays.co", "kernels-radeon.co", "pitfalls"})
    for (size_t Size : {10, 30, 100, 5000}) {
      writeFile(Scratch / Name, readFile(program(Name)).substr(0, Size));
      expectRefusal({"inspect", Scratch / Name}, Name);
    }
}

} // namespace
