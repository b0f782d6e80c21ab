// Whatever fails, the application gets its results. Faults come from outside:
// a wrapped worker, damaged files, or another preloaded library.

#include "tests/runtime/Matchers.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Endian.h"
#include <random>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>

using namespace llvm;

namespace hone::test {
namespace {

const Words ShortRun = {"life", "steady", "3", "0"};

void expectFallback(const Ran &Run, const std::string &Reason) {
  ASSERT_TRUE(right(Run));
  EXPECT_EQ(Run.kernel().Launches, 3U);
  EXPECT_EQ(Run.kernel().SpecializedLaunches, 0U);
  EXPECT_THAT(Run.kernel().Reason, HasSubstr(Reason));
  EXPECT_LE(Run.Written.Compiles, 1U);
}

/// Runs a copy of the program whose snapshot \p Edit has changed.
Ran runWithSnapshot(function_ref<void(std::string &, size_t)> Edit) {
  Site Here({Eager});
  std::string Bytes = readFile(program("runtime-life")),
              Copy = Here.Home / "life";
  Edit(Bytes, Bytes.find("HONESNAP"));
  writeFile(Copy, Bytes);
  chmod(Copy.c_str(), 0700);
  return Here.run({Copy, "steady", "3", "0"});
}

TEST(Fallback, BinaryWithoutThePlugin) {
  expectFallback(Site({Eager}).run({"life-plain", "steady", "3", "0"}),
                 "built without Hone's plugin");
}

TEST(Fallback, DamagedSnapshot) {
  expectFallback(runWithSnapshot([](std::string &Bytes, size_t At) {
                   Bytes[At + 500] ^= 1;
                 }),
                 "the snapshot is damaged");
}

TEST(Fallback, SnapshotFromAnotherLlvm) {
  expectFallback(runWithSnapshot(
                     [](std::string &Bytes, size_t At) { Bytes[At + 12] = 7; }),
                 "the snapshot is from LLVM 7");
}

TEST(Fallback, CompileError) {
  // Bitcode that no compiler can read, under a checksum that is right.
  Ran Run = runWithSnapshot([](std::string &Bytes, size_t At) {
    constexpr size_t HeaderBytes = 48;
    std::string Old = Bytes.substr(
        At, HeaderBytes + support::endian::read64le(&Bytes[At + 16]) +
                support::endian::read64le(&Bytes[At + 24]));
    Snapshot Source = cantFail(Snapshot::parse(Old));
    std::string Junk(Source.Bitcode.size(), 'x');
    Source.Bitcode = Junk;
    Bytes.replace(At, Old.size(), Source.serialize());
  });
  expectFallback(Run, "itcode");
}

TEST(Fallback, WorkerThatFails) {
  for (auto [Script, Reason] :
       {std::pair("kill -9 $$", "killed by signal 9"),
        {"exec sleep 1000", "took more than 1 s"},
        {"echo 'no such library' >&2; exit 127", "no such library"},
        {"yes >&0", "damaged"},
        {"exec $WORKER 1000000", "worker"}}) {
    Site Here({Eager, "HONE_COMPILE_SECONDS=1"});
    Here.wrapWorker(Script);
    expectFallback(Here.run(ShortRun), Reason);
    EXPECT_THAT(Here.cacheFiles(".variant"), testing::IsEmpty()) << Script;
  }
}

// HIP itself needs the folder, so only the worker goes without.
TEST(Fallback, NoneIsNeededForAMissingTemporaryFolder) {
  Site Here({Eager});
  Here.wrapWorker("TMPDIR=/no/such exec $WORKER $1");
  EXPECT_EQ(Here.run(ShortRun).kernel().SpecializedLaunches, 3U);
}

TEST(Fallback, FailedLoad) {
  expectFallback(Site({Eager}).run(ShortRun, {"SHIM=fail-load"}),
                 "did not load: hipModuleLoadData gave hipErrorOutOfMemory");
}

/// Each fault takes what it needs from the generator, and checks the runs.
class Injector {
public:
  explicit Injector(unsigned Seed) : Random(Seed) {
    if (below(2))
      Here.Environment.push_back(Eager);
  }

  void workerKilled() {
    Here.wrapWorker(
        formatv("(sleep 0.{0:d3}; kill -9 $$) & exec $WORKER $1", below(120))
            .str());
    runSteady();
  }
  void workerHangs() {
    Here.wrapWorker(
        formatv("(sleep 0.{0:d3}; kill -STOP $$) & exec $WORKER $1", below(60))
            .str());
    runSteady({"HONE_COMPILE_SECONDS=1"});
  }
  void workerOutOfMemory() {
    runSteady({formatv("HONE_COMPILE_MEMORY={0}K", 1 + below(30'000))});
  }
  void cacheTruncated() {
    damageCache([&](std::string &Bytes) {
      Bytes.resize(below(2) * below(Bytes.size()));
    });
  }
  void cacheAltered() {
    damageCache([&](std::string &Bytes) {
      Bytes[below(Bytes.size())] ^= 1 << below(8);
    });
  }
  void cacheFull() {
    Ran Run = runSteady({"SHIM=disk-full"});
    expectVariant(Run);
    EXPECT_THAT(Run.Err, HasSubstr("No space left on device"));
    EXPECT_THAT(Here.cacheFiles(".tmp"), testing::IsEmpty());
  }
  void cacheReadOnly() {
    // Permissions would not stop root.
    expectVariant(runSteady({"HONE_CACHE_DIR=/proc/self"}));
  }
  void cacheMissing() {
    writeFile(Here.Home / "file", "");
    expectVariant(
        runSteady({"HONE_CACHE_DIR=" +
                   Here.Home / (below(2) ? "no/such/folder" : "file/cache")}));
  }
  void killedInWrite() {
    EXPECT_LT(
        Here.run({"life", "steady", "40", "10"}, {"SHIM=die-in-write"}).Status,
        0);
    EXPECT_EQ(Here.cacheFiles(".tmp").size(), 1U);
    expectVariant(runSteady());
  }
  void exitInCompile() {
    EXPECT_TRUE(right(Here.run({"life", "exit", delay()})));
  }
  void forkInCompile() { expectVariant(Here.run({"life", "fork", delay()})); }
  void deviceReset() { expectVariant(Here.run({"life", "reset", delay()})); }
  void libraryClosed() {
    expectVariant(
        Here.run({"life", "reopen", delay(), program("runtime-part.so")}),
        "biased");
  }
  void exitInCheck() { interruptCheck("exit"); }
  void resetInCheck() { interruptCheck("reset"); }
  void freeInCheck() { interruptCheck("free"); }
  void noMemoryForCheck() {
    Ran Run = Here.run({"life", "steady", "40", "50"},
                       {"HONE_VERIFY=on", "SHIM=no-spare-memory"});
    expectVariant(Run);
    EXPECT_THAT(Run.kernel().Variants.at(0).UncheckedBecause,
                HasSubstr("free memory"));
  }
  void sixteenThreads() {
    Ran Run = Here.run({"life", "threads"});
    expectVariant(Run);
    EXPECT_EQ(Run.kernel().Launches, 16U * 12);
    EXPECT_LE(Run.Written.Compiles, 2U);
  }

private:
  size_t below(size_t Limit) { return Random() % Limit; }
  std::string delay() { return utostr(below(80'000)); }

  void interruptCheck(const char *How) {
    Ran Run = Here.run({"life", "in-check", utostr(below(3000)), How},
                       {"HONE_VERIFY=on"});
    EXPECT_TRUE(right(Run));
    EXPECT_THAT(Run.Err, Not(HasSubstr("other results")));
  }

  Ran runSteady(const Words &More = {}) {
    Ran Run = Here.run({"life", "steady", "40", "10"}, More);
    EXPECT_TRUE(right(Run));
    return Run;
  }

  static void expectVariant(const Ran &Run, StringRef Name = "work") {
    EXPECT_TRUE(right(Run));
    EXPECT_GT(Run.kernel(Name).SpecializedLaunches, 0U)
        << Run.kernel(Name).Reason;
  }

  void damageCache(function_ref<void(std::string &)> Damage) {
    runSteady();
    for (const std::string &Path :
         Here.cacheFiles(below(2) ? ".variant" : "")) {
      std::string Bytes = readFile(Path);
      if (!Bytes.empty())
        Damage(Bytes);
      writeFile(Path, Bytes);
      chmod(Path.c_str(), 0600);
    }
    Ran Again = runSteady();
    expectVariant(Again);
    EXPECT_EQ(Again.Written.Compiles, 1U);
  }

  std::mt19937 Random;
  Site Here;
};

#define HONE_FAULT(Name) std::pair(#Name, &Injector::Name)
const std::array Faults = {
    HONE_FAULT(workerKilled),      HONE_FAULT(workerHangs),
    HONE_FAULT(workerOutOfMemory), HONE_FAULT(cacheTruncated),
    HONE_FAULT(cacheAltered),      HONE_FAULT(cacheFull),
    HONE_FAULT(cacheReadOnly),     HONE_FAULT(cacheMissing),
    HONE_FAULT(killedInWrite),     HONE_FAULT(exitInCompile),
    HONE_FAULT(forkInCompile),     HONE_FAULT(deviceReset),
    HONE_FAULT(libraryClosed),     HONE_FAULT(sixteenThreads),
    HONE_FAULT(exitInCheck),       HONE_FAULT(resetInCheck),
    HONE_FAULT(freeInCheck),       HONE_FAULT(noMemoryForCheck)};

/// Orphans become this process's children, so it can see that they end.
bool allDescendantsEnd() {
  for (int Try = 0; Try < 1000; ++Try) {
    pid_t Ended = waitpid(-1, nullptr, WNOHANG);
    if (Ended < 0)
      return true;
    if (!Ended)
      usleep(10'000);
  }
  return false;
}

TEST(Worker, IsNoChildOfTheApplicationAndEndsWithIt) {
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  for (const char *Role : {"plain", "subreaper"}) {
    onEachChipAndCache({"children", Role}, [](const Ran &Run) {
      EXPECT_EQ(Run.kernel().SpecializedLaunches, 1U);
    });
    // This one ends first, and leaves a process of its own behind.
    Site Here({Eager});
    Here.wrapWorker("sleep 1000 <&- & exit 3");
    Ran Failed = Here.run({"children", Role});
    EXPECT_TRUE(right(Failed));
    EXPECT_THAT(Failed.kernel().Reason, HasSubstr("the worker failed"));
  }
  EXPECT_TRUE(allDescendantsEnd());
}

unsigned seedCount() {
  unsigned Count = Faults.size();
  to_integer(getenv("HONE_TEST_FAULT_RUNS"), Count, 10);
  return Count;
}

class Fault : public testing::TestWithParam<unsigned> {};

TEST_P(Fault, LeavesRightResultsAndNoProcess) {
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  Injector Run(GetParam());
  (Run.*Faults[GetParam() % Faults.size()].second)();
  EXPECT_TRUE(allDescendantsEnd());
}

INSTANTIATE_TEST_SUITE_P(Seeded, Fault, testing::Range(0U, seedCount()),
                         [](const auto &Info) {
                           return Faults[Info.param % Faults.size()].first +
                                  utostr(Info.param);
                         });

} // namespace
} // namespace hone::test
