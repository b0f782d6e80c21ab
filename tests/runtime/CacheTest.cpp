// The disk cache, and the commands `hone cache`, `run` and `flags`.

#include "jit/session/Session.h"
#include "runtime/core/Profile.h"
#include "tests/runtime/Matchers.h"
#include "llvm/Support/FileSystem.h"
#include <csignal>
#include <set>
#include <sys/stat.h>
#include <sys/wait.h>

using namespace llvm;

namespace hone::test {
namespace {

struct Cache : testing::Test {
  std::string add(const Twine &Key, size_t Bytes = 10) {
    std::string Name = DiskCache::nameFor(EntryKind::Variant, Key);
    CompileReply Reply{std::nullopt, std::string(Bytes, 'x'), ""};
    cantFail(Store.write(Name, Reply.toMessage()));
    return Name;
  }
  std::string pathOf(const std::string &Name) {
    return Here.cache() + "/" + Name;
  }
  std::string whyUnreadable(StringRef Name) {
    return toString(Store.read(Name).takeError());
  }
  Outcome hone(Words Line) {
    Line.insert(Line.begin(), {tool("hone"), "cache"});
    return run(Line, {"HONE_CACHE_DIR=" + Here.cache()});
  }

  Site Here;
  DiskCache Store{Here.cache(), 20'000};
};

TEST_F(Cache, IsPrivateAndTrustsNoFileThatOthersCouldWrite) {
  std::string Name = add("a"), Path = pathOf(Name);
  EXPECT_EQ(*sys::fs::getPermissions(Here.cache()), 0700);
  EXPECT_EQ(*sys::fs::getPermissions(Path), 0600);
  EXPECT_EQ(whyUnreadable(Name), "");
  chmod(Path.c_str(), 0620);
  EXPECT_THAT(whyUnreadable(Name), HasSubstr("another user"));
  chmod(Path.c_str(), 0644);
  if (chown(Path.c_str(), geteuid() + 1, -1) == 0)
    EXPECT_THAT(whyUnreadable(Name), HasSubstr("another user"));
}

TEST_F(Cache, EntryCannotPassForAnother) {
  std::string First = add("a"), Second = add("b");
  ASSERT_FALSE(sys::fs::rename(pathOf(First), pathOf(Second)));
  EXPECT_THAT(whyUnreadable(Second), HasSubstr("checksum"));
  ASSERT_EQ(mkfifo(pathOf(First).c_str(), 0600), 0);
  EXPECT_NE(whyUnreadable(First), "");
}

TEST_F(Cache, StaysWithinItsSize) {
  for (int I = 0; I < 200; ++I) {
    add(Twine(I), 500);
    uint64_t Total = 0;
    for (const DiskCache::File &File : cantFail(Store.list()))
      Total += File.Bytes;
    ASSERT_LE(Total, 20'000U);
    ASSERT_GE(Total, std::min(500 * I, 17'000));
  }
}

TEST_F(Cache, IsListedOnlyWhenItsWritersHaveFilledIt) {
  auto AddInNewProcess = [&](int Key) {
    cantFail(DiskCache(Here.cache(), 100'000)
                 .write(DiskCache::nameFor(EntryKind::Variant, Twine(Key)),
                        {std::string(4000, 'x'), ""}));
  };
  AddInNewProcess(0);
  // Only a listing finds this one.
  std::string Stray = pathOf(DiskCache::nameFor(EntryKind::Variant, "stray"));
  writeFile(Stray, std::string(200'000, 'x'));
  for (int Key = 1; Key < 20; ++Key)
    AddInNewProcess(Key);
  EXPECT_TRUE(sys::fs::exists(Stray));
  for (int Key = 20; Key < 60; ++Key)
    AddInNewProcess(Key);
  EXPECT_FALSE(sys::fs::exists(Stray));
  EXPECT_THAT(Here.cacheFiles(".variant").size(), testing::AnyOf(23U, 24U));
}

TEST_F(Cache, ClaimOfADeadPeerIsFree) {
  int Ready[2];
  ASSERT_EQ(pipe(Ready), 0);
  pid_t Peer = fork();
  if (!Peer) {
    char Claimed = Store.tryClaim("entry");
    std::ignore = write(Ready[1], &Claimed, 1);
    pause();
  }
  char Claimed = 0;
  EXPECT_TRUE(read(Ready[0], &Claimed, 1) == 1 && Claimed);
  EXPECT_FALSE(Store.tryClaim("entry"));
  EXPECT_TRUE(Store.tryClaim("other"));
  kill(Peer, SIGKILL);
  waitpid(Peer, nullptr, 0);
  EXPECT_TRUE(Store.tryClaim("entry"));
}

TEST_F(Cache, KeyCoversSnapshotTargetFactsAndOptions) {
  std::string File = readFile(program("runtime-part.co"));
  std::string Bytes = File.substr(File.find("\177ELF"));
  auto Original = cantFail(Image::copyOf(Bytes));
  CompileRequest Plain, Block, Tuned, Checked;
  Block.Spec.Block[0] = Bounds::exactly(64);
  Tuned.Spec.Choices.UnrollBudget = 1;
  Checked.Options.Checked = true;
  std::set<std::string> Names;
  for (const CompileRequest &What : {Plain, Plain, Block, Tuned, Checked})
    Names.insert(Session::entryName(*Original, What));

  std::string OtherTarget = Bytes;
  OtherTarget.replace(Bytes.find("xnack-"), 6, "xnack+");
  Names.insert(
      Session::entryName(*cantFail(Image::copyOf(OtherTarget)), Plain));
  Image Rebuilt = *Original;
  Rebuilt.Digest = "0";
  Names.insert(Session::entryName(Rebuilt, Plain));
  EXPECT_EQ(Names.size(), 6U);
}

TEST_F(Cache, ProfilesOfTwoProcessesAreMerged) {
  auto Entry = [](const char *Kernel, VariantState State) {
    Remembered One;
    One.Spec.Kernel = Kernel;
    One.State = State;
    return One;
  };
  Profile First(Store, "app"), Second(Store, "app");
  First.note(Entry("a", VariantState::Pending));
  First.note(Entry("a", VariantState::Active));
  Second.note(Entry("b", VariantState::Slower));
  Second.note(Entry("c", VariantState::Pending));
  Second.note(Entry("c", VariantState::Failed));
  cantFail(First.save());
  cantFail(Second.save());
  Profile Next(Store, "app");
  EXPECT_EQ(Next.recall("a").vec(),
            std::vector{Entry("a", VariantState::Active)});
  EXPECT_EQ(Next.recall("b").size(), 1U);
  EXPECT_TRUE(Next.recall("c").empty());
}

TEST_F(Cache, CommandVerifiesPrunesAndClearsOnlyItsOwnFiles) {
  std::string Good = add("good"), Bad = add("bad");
  ASSERT_EQ(truncate(pathOf(Bad).c_str(), 40), 0);
  for (const std::string &Name :
       Words{"notes.txt", "hone-notes.variant", Good + ".bak"})
    writeFile(pathOf(Name), "mine");
  EXPECT_THAT(hone({}).Out, HasSubstr("2 files"));
  Outcome Verified = hone({"verify"});
  EXPECT_EQ(Verified.Status, 1);
  EXPECT_THAT(Verified.Out,
              testing::AllOf(HasSubstr(Bad), Not(HasSubstr(Good))));
  EXPECT_THAT(hone({"prune"}).Out, HasSubstr("removed 1 file,"));
  EXPECT_EQ(hone({"verify"}).Status, 0);
  EXPECT_THAT(hone({"prune", "--size", "0"}).Out, HasSubstr("removed 1 file,"));
  add("new");
  EXPECT_THAT(hone({"clear"}).Out, HasSubstr("removed 1 file,"));
  EXPECT_EQ(Here.cacheFiles("").size(), 4U) << "the user's three, and the lock";
}

TEST(Command, MistakeGetsOneLineThatNamesIt) {
  for (auto [Line, Named] :
       {std::pair<Words, std::string>({"run", "--", "/no/such"}, "/no/such"),
        {{"run", "--fast", "--", "true"}, "--fast"},
        {{"run", "--mode", "quick", "--", "true"}, "quick"},
        {{"run", "--report", "/no/such/r.json", "true"}, "/no/such"},
        {{"run"}, "command"},
        {{"flags", "--static"}, "--static"},
        {{"cache", "purge"}, "purge"},
        {{"walk"}, "walk"}}) {
    Line.insert(Line.begin(), tool("hone"));
    Outcome Result = run(Line);
    EXPECT_GT(Result.Status, 0) << Named;
    EXPECT_THAT(Result.Err, HasSubstr(Named));
    EXPECT_EQ(StringRef(Result.Err).count('\n'), 1U) << Result.Err;
  }
}

TEST(Command, RunKeepsOutputStatusAndPreloads) {
  Outcome Result = run({tool("hone"), "run", "sh", "-c",
                        "echo $LD_PRELOAD $0; exit 3", "--mode"},
                       {"LD_PRELOAD=libm.so.6"});
  EXPECT_EQ(Result.Status, 3);
  EXPECT_THAT(Result.Out,
              testing::MatchesRegex("libm.so.6:/.*/libhone.so --mode\n"));
  EXPECT_THAT(Result.Err,
              testing::StartsWith("hone: no kernel launches were reported;"));
  const char *Script =
      "trap 'echo passed on; trap - TERM; kill $$' TERM; kill $PPID; "
      "while :; do sleep 0.01; done";
  Result = run({tool("hone"), "run", "--", "sh", "-c", Script});
  EXPECT_LT(Result.Status, 0);
  EXPECT_EQ(Result.Out, "passed on\n");
}

TEST(Command, ReportOnStandardOutputFollowsTheProgramsOwn) {
  Outcome Result =
      run({tool("hone"), "run", "--report", "/dev/stdout", "echo", "mine"});
  EXPECT_THAT(Result.Out, testing::StartsWith("mine\n{"));
}

TEST(Command, RunSumsUpAllProcessesOfAScript) {
  Folder Home;
  Outcome Result =
      runSimulated({tool("hone"), "run", "--mode", "eager", "--report",
                    Home / "run.json", "--", "sh", "-c",
                    "$0 steady 2 0; $0 steady 3 0", program("runtime-life")});
  EXPECT_EQ(Result.Out, "right\nright\n");
  EXPECT_EQ(Result.Err,
            "hone: specialized 1 of 1 kernel and 5 of 5 launches; 1 "
            "compiled, 1 from the cache\nhone:   work: 5 of 5 launches in 1 "
            "variant\n");
  Report Joint = cantFail(fromJsonText<Report>(readFile(Home / "run.json")));
  EXPECT_EQ(Joint.Processes.size(), 2U);
  EXPECT_EQ(Joint.Kernels.at(0).Launches, 5U);
}

} // namespace
} // namespace hone::test
