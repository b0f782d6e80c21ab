// Settings, reports, and the tables that threads share.

#include "jit/session/TaskThread.h"
#include "runtime/core/Allocations.h"
#include "runtime/core/HandleTable.h"
#include "runtime/core/Report.h"
#include <future>
#include <gmock/gmock.h>
#include <thread>

using namespace llvm;
using testing::HasSubstr;

namespace hone {
namespace {

class Variables {
public:
  Variables(std::initializer_list<std::pair<const char *, const char *>> Set)
      : Set(Set) {
    for (auto [Name, Value] : Set)
      setenv(Name, Value, 1);
  }
  ~Variables() {
    for (auto [Name, Value] : Set)
      unsetenv(Name);
  }

private:
  std::vector<std::pair<const char *, const char *>> Set;
};

TEST(Settings, AreReadAsPeopleTypeThem) {
  Variables Set = {{"HONE_MODE", " Eager\r\n"},
                   {"HONE_CACHE", "'READ_ONLY'"},
                   {"HONE_LOG", "1"},
                   {"HONE_TRIALS", "No"},
                   {"HONE_CACHE_SIZE", "1.5 GiB"},
                   {"HONE_HOT_LAUNCHES", "010"},
                   {"HONE_COMPILE_SECONDS", "90 s"},
                   {"HONE_HOME", "/opt/hone"},
                   {"HONE_CACHE_DIR", ""},
                   {"XDG_CACHE_HOME", "/xdg"},
                   {"HONE_REPORT", "out.json"}};
  Settings Read = cantFail(Settings::fromEnvironment());
  EXPECT_EQ(Read.Use, Mode::Eager);
  EXPECT_EQ(Read.Cache, CacheUse::ReadOnly);
  EXPECT_EQ(Read.Log, LogLevel::Info);
  EXPECT_FALSE(Read.Trials);
  EXPECT_EQ(Read.CacheBytes, 3ULL << 29);
  EXPECT_EQ(Read.HotLaunches, 10U);
  EXPECT_EQ(Read.Limits.Seconds, 90U);
  EXPECT_EQ(Read.CacheDir, "/xdg/hone");
  EXPECT_THAT(Read.Report, testing::MatchesRegex("/.*/out.json"));
}

TEST(Settings, WrongValueIsNamed) {
  for (auto [Name, Value] : {std::pair("HONE_MODE", "fast"),
                             {"HONE_CACHE_SIZE", "1,5G"},
                             {"HONE_CACHE_SIZE", "-1"},
                             {"HONE_COMPILE_MEMORY", "8"},
                             {"HONE_CACHE_SIZE", "99999999999T"},
                             {"HONE_EXACT_VARIANTS", "17"},
                             {"HONE_VERIFY", "always"},
                             {"HONE_KERNELS", "[a"}}) {
    Variables Set = {{Name, Value}};
    EXPECT_THAT(toString(Settings::fromEnvironment().takeError()),
                HasSubstr(std::string("'") + Value + "' for " + Name));
  }
}

TEST(Settings, MisspeltNameIsNamed) {
  for (auto [Name, Meant] : {std::pair("HONE_MOD", "HONE_MODE"),
                             {"HONE_KERNEL", "HONE_KERNELS"},
                             {"HONE_mode", "HONE_MODE"},
                             {"HONE_CACHE_PATH", "HONE_CACHE_"}}) {
    Variables Set = {{Name, "1"}};
    EXPECT_THAT(toString(Settings::fromEnvironment().takeError()),
                HasSubstr(std::string(Name) +
                          " is no setting (the nearest is " + Meant));
  }
}

TEST(Settings, UnknownNameGetsAWarningUnlessAToolSetsIt) {
  Variables Set = {{"HONE_DISABLE", "1"},
                   {"HONE_BUILD_DIR", "build"},
                   {"HONE_RUN_CHANNEL", "x"}};
  std::vector<std::string> Lines;
  Settings::fromEnvironment([&](auto &One) { Lines.push_back(One.line()); });
  EXPECT_THAT(Lines, testing::ElementsAre(HasSubstr(
                         "HONE_DISABLE is no setting (HONE_MODE=off")));
}

TEST(Settings, KernelListIsReadAsPeopleTypeIt) {
  // a(int *), b, ns::in::scale<float, 4>(float *), and an anonymous c().
  constexpr const char *Symbols[] = {
      "_Z1aPi", "b", "_ZN2ns2in5scaleIfLi4EEEvPT_", "_ZN12_GLOBAL__N_11cEv"};
  for (auto [List, Left] :
       {std::pair("-a -b", "..sc"),
        {"-a;-b", "..sc"},
        {"-a:-b", "..sc"},
        {"-a\r\n-b\r\n", "..sc"},
        {"- a, ! b,", "..sc"},
        {"-a\" \"-b", "..sc"},
        {"\u2013a\u00a0--b", "..sc"},
        {"-{a,b}", "..sc"},
        {"-a() -b.kd", "..sc"},
        {"-a (int *, int) [clone .kd]", ".bsc"},
        {"-::a<<<1, 2>>>(x) -b#2", "..sc"},
        {"a b", "ab.."},
        {"* -b", "a.sc"},
        {"-a, b", ".b.."},
        {"-void ns::in::scale<float, 4>(float*) -b", "a..c"},
        {"-in::scale <float,4>", "ab.c"},
        {"-scale<> -a", ".b.c"},
        {"-scale<fl* -a", ".b.c"},
        {"-*4> -a", ".b.c"},
        {"-scale<float, 8>", "absc"},
        {"-a -(anonymous namespace)::c()", ".bs."}}) {
    KernelFilter Filter = cantFail(KernelFilter::parse(List));
    std::string Selected;
    for (auto [Symbol, Letter] : zip(Symbols, "absc"))
      Selected += Filter.selects(Symbol) ? Letter : '.';
    EXPECT_EQ(Selected, Left) << List;
  }
}

TEST(Settings, UnclearKernelListIsNamedAndSelectsNothing) {
  for (auto [List, Cause] : {std::pair("-a b", "',-b' to exclude b too"),
                             {"-a|b", "',-b' to exclude b too"},
                             {"-a-b", "has a '-'"},
                             {"^a", "has a '^'"},
                             {"a>", "has a '>'"},
                             {"-a(int, -b", "'(' is not closed"},
                             {"-a<int, -b", "'<' is not closed"},
                             {"-(a|b)", "name is missing"},
                             {"a -", "name is missing"}}) {
    Variables Set = {{"HONE_KERNELS", List}};
    std::string Said;
    Settings Read =
        Settings::fromEnvironment([&](auto &One) { Said = One.line(); });
    EXPECT_THAT(Said, HasSubstr(Cause));
    EXPECT_FALSE(Read.Kernels.selects("other")) << List;
  }
}

TEST(Settings, KernelFilterMatchesReadableNames) {
  constexpr const char *Symbol = "_ZN2ns5scaleIfLi4EEEvPT_";
  EXPECT_EQ(readableName(Symbol), "ns::scale<float, 4>");
  for (auto [Globs, Selected] : {std::pair("scale", true),
                                 {"other, ns::*", true},
                                 {"ns::scale<float, 4>", true},
                                 {"-other", true},
                                 {"other", false},
                                 {"s*, !*float*", false},
                                 {"-scale", false}})
    EXPECT_EQ(cantFail(KernelFilter::parse(Globs)).selects(Symbol), Selected)
        << Globs;
}

TEST(Report, EachRankHasItsOwnFile) {
  Variables Batch = {{"SLURM_PROCID", "0"}};
  EXPECT_EQ(reportPathOfProcess("/a.b/run.json"), "/a.b/run.json");
  Variables Step = {{"SLURM_PROCID", "3"}, {"SLURM_STEP_NUM_TASKS", "8"}};
  EXPECT_EQ(reportPathOfProcess("/a.b/run.json"), "/a.b/run.3.json");
  Variables Inner = {{"OMPI_COMM_WORLD_RANK", "5"},
                     {"OMPI_COMM_WORLD_SIZE", "8"}};
  EXPECT_EQ(reportPathOfProcess("/a.b/run"), "/a.b/run.5");
}

TEST(Report, OnlyItsFileNameTakesTheProcessId) {
  EXPECT_EQ(reportPathOfProcess("/100%pure/%p.json"),
            "/100%pure/" + std::to_string(getpid()) + ".json");
}

Report reportWithFacts(ArrayRef<const char *> Facts, size_t Kernels = 1) {
  Report Run;
  for (size_t Index = 0; Index < Kernels; ++Index) {
    KernelReport &Kernel = Run.Kernels.emplace_back();
    Kernel.Symbol = R"(k<"],\">{)" + std::to_string(Index);
    for (const char *Fact : Facts) {
      Kernel.Variants.emplace_back().Facts = {Fact};
      Kernel.Variants.back().Launches = 1;
    }
  }
  return Run;
}

TEST(Report, VariantsWithTheSameFactsAreAddedUp) {
  Report Sum =
      Report::merge({reportWithFacts({"a", "b"}), reportWithFacts({"c", "b"}),
                     reportWithFacts({"c", "b"})});
  std::string Counts;
  for (const VariantReport &V : Sum.Kernels.at(0).Variants)
    Counts += V.Facts.at(0) + std::to_string(V.Launches);
  EXPECT_EQ(Counts, "a1b3c2");
}

TEST(Report, LongTextIsReadPartByPart) {
  Report Run = reportWithFacts({"a"}, 100);
  Run.Compiles = 7;
  std::string Text = toJsonText(Run, /*Indent=*/2);
  ASSERT_GT(Text.size(), 2 * detail::MaxWholeJson);
  EXPECT_EQ(Text, formatv("{0:2}", cantFail(json::parse(Text))).str());
  EXPECT_EQ(toJsonText(cantFail(fromJsonText<Report>(Text))), toJsonText(Run));

  auto Problem = [](const std::string &Damaged) {
    return toString(fromJsonText<Report>(Damaged).takeError());
  };
  for (size_t Size = 0; Size < Text.size(); Size += 499)
    EXPECT_NE(Problem(Text.substr(0, Size)), "") << Size;
  EXPECT_THAT(Problem(Text + "}"), HasSubstr("malformed"));
  EXPECT_THAT(Problem(Text.substr(0, Text.size() - 1) + ",}"),
              HasSubstr("malformed"));
  Text.replace(Text.rfind("pending"), 7, "unheard");
  EXPECT_THAT(Problem(Text), HasSubstr("kernels[99].variants[0].state"));
}

void inParallel(unsigned Count, function_ref<void(unsigned)> Work) {
  std::vector<std::jthread> All;
  All.reserve(Count);
  for (unsigned I = 0; I < Count; ++I)
    All.emplace_back(Work, I);
}

TEST(Threads, AllocationsAreFoundWhileOthersComeAndGo) {
  Allocations Memory;
  // They share a page, and so a hint.
  inParallel(4, [&](unsigned Thread) {
    for (uint64_t Round = 0; Round < 2000; ++Round) {
      Allocation Own{0x1000 + 256 * Thread, 100 + Round % 100};
      Memory.add(Own);
      for (int I = 0; I < 10; ++I)
        ASSERT_EQ(Memory.find(Own.Begin + Own.Size - 1), Own);
      ASSERT_FALSE(Memory.find(Own.Begin + Own.Size));
      Memory.remove(Own.Begin);
      ASSERT_FALSE(Memory.find(Own.Begin));
    }
  });
}

TEST(Threads, HandlesAreFoundWhileTheTableGrows) {
  std::vector<int> Keys(20'000);
  HandleTable<int> Table;
  std::atomic<size_t> Added = 0;
  inParallel(3, [&](unsigned Thread) {
    for (size_t I = 0; I < Keys.size(); ++I) {
      if (Thread == 0) {
        Table.set(&Keys[I], &Keys[I]);
        ++Added;
      } else if (size_t Count = Added) {
        ASSERT_EQ(Table.find(&Keys[I % Count]), &Keys[I % Count]);
      }
    }
  });
  Table.set(&Keys[5], nullptr);
  EXPECT_EQ(Table.find(&Keys[5]), nullptr);
  EXPECT_EQ(Table.find(nullptr), nullptr);
}

TEST(Threads, TasksRunInOrderAndStopWithoutTheDelayedOnes) {
  std::string Order;
  std::promise<void> Done;
  TaskThread Thread("test");
  Thread.post([&] { Order += "never"; }, std::chrono::hours(1));
  Thread.post([&] { Order += 'a'; });
  Thread.post([&] {
    Done.set_value();
    Order += Thread.sleep(std::chrono::hours(1)) ? 'x' : 'b';
  });
  Done.get_future().wait();
  Thread.stop();
  EXPECT_EQ(Order, "ab");
}

} // namespace
} // namespace hone
