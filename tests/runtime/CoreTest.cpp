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
  EXPECT_EQ(Read.CacheDir, "/xdg/hone");
  EXPECT_THAT(Read.Report, testing::MatchesRegex("/.*/out.json"));
}

TEST(Settings, WrongValueIsNamed) {
  for (auto [Name, Value] : {std::pair("HONE_MODE", "fast"),
                             {"HONE_CACHE_SIZE", "1,5G"},
                             {"HONE_CACHE_SIZE", "-1"},
                             {"HONE_CACHE_SIZE", "99999999999T"},
                             {"HONE_EXACT_VARIANTS", "17"},
                             {"HONE_KERNELS", "[a"}}) {
    Variables Set = {{Name, Value}};
    EXPECT_THAT(toString(Settings::fromEnvironment().takeError()),
                HasSubstr(std::string("'") + Value + "' for " + Name));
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
