// What the plugin, each command and the API cost, on a small input and on a
// large one. docs/overhead.md has the figures.

#include "bench/Suite.h"
#include "jit/session/DiskCache.h"
#include "jit/session/Files.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Program.h"
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

using namespace llvm;
using namespace hone;
using namespace hone::test;

namespace {

const ExitOnError Must("bench-interfaces: ");

struct Scale {
  unsigned Kernels, CacheEntries, ReportedKernels, Ranks, Megabytes;
};
constexpr Scale Scales[] = {{100, 500, 200, 40, 20},
                            {1000, 50'000, 20'000, 4000, 200}};

/// Each row has a cell for each scale.
MapVector<StringRef, std::vector<std::string>> Rows;
StringSet<> Titles;

void addCell(StringRef Title, std::string Text) {
  Rows[Titles.insert(Title).first->first()].push_back(std::move(Text));
}

std::chrono::microseconds toDuration(timeval Time) {
  return std::chrono::seconds(Time.tv_sec) +
         std::chrono::microseconds(Time.tv_usec);
}

/// Runs a shell command in the current folder, with its output in "out".
sys::ProcessStatistics execute(const std::string &Line) {
  std::optional<sys::ProcessStatistics> Used;
  if (sys::ExecuteAndWait("/bin/sh", {"sh", "-c", "exec >out 2>err; " + Line},
                          std::nullopt, {}, 0, 0, nullptr, nullptr, &Used))
    Must(createStringError("`" + Line + "` failed: " + readFile("err")));
  // Hone detaches its workers; as a subreaper, this process adopts them.
  for (rusage Orphan; wait3(nullptr, 0, &Orphan) > 0;) {
    Used->TotalTime +=
        toDuration(Orphan.ru_utime) + toDuration(Orphan.ru_stime);
    Used->PeakMemory = std::max<uint64_t>(Used->PeakMemory, Orphan.ru_maxrss);
  }
  return *Used;
}

/// The least CPU time of several runs, and the peak memory of one process.
void measure(StringRef Title, const std::string &Line, int Runs = 3) {
  double Ms = HUGE_VAL, Megabytes = 0;
  for (int Run = 0; Run < Runs; ++Run) {
    sys::ProcessStatistics Used = execute(Line);
    Ms = std::min(Ms, Used.TotalTime.count() / 1e3);
    Megabytes = Used.PeakMemory / 1024.0;
  }
  addCell(Title, formatv("{0,6:F0} ms {1,4:F0} MB", Ms, Megabytes));
}

/// Commands inherit this process's peak memory, so that has to stay low.
void inChildProcess(function_ref<void()> Work) {
  pid_t Child = fork();
  if (!Child) {
    Work();
    _exit(0);
  }
  waitpid(Child, nullptr, 0);
}

void benchBuild(const Scale &Size) {
  std::string Build =
      formatv(HONE_HIPCC " -std=c++17 -O3 -DKERNELS={0} -I\"$SOURCE\"/include "
                         "\"$SOURCE\"/bench/Crowd.hip ",
              Size.Kernels);
  measure("hipcc", Build + "$(hone flags --link | cut -d ' ' -f 2-) -o plain",
          1);
  measure("hipcc with the plugin", Build + "$(hone flags --link) -o crowd", 1);
  measure("hone inspect", "hone inspect crowd");
  measure("hone compile", "hone compile crowd '*<7>>' arg0+12=4 block=64");
}

void benchRuns(const std::string &OnGpu) {
  std::string Run = OnGpu + "hone run ", Cold = "rm -rf cache; ";
  measure("program, Hone off", Run + "--mode off ./crowd 20 1");
  measure("program, nothing hot", Cold + Run + "./crowd 20 1");
  measure("program, 20 compiles", Cold + Run + "--mode eager ./crowd 20 1");
  measure("program, 20 cache hits",
          Run + "--mode eager --report run.json ./crowd 20 1");
  measure("hone record, 20 launches",
          "rm -rf rec; " + OnGpu + "hone record --out rec ./crowd 20 1");
  measure("hone replay, 20 launches", OnGpu + "hone replay rec", 1);
  measure("hone bench, one launch", OnGpu + "hone bench rec --kernel '*<7>>'");
  measure("hone tune, one launch",
          OnGpu + "hone tune rec --fresh --kernel '*<7>>'");

  execute(Cold + OnGpu + "./crowd api");
  std::string Figures = readFile("out");
  for (StringRef Line : split(StringRef(Figures).trim(), '\n')) {
    auto [Name, Text] = Line.split('\t');
    double Microseconds = 0;
    to_float(Text, Microseconds);
    addCell("API: " + Name.str(), formatv("{0,9:F2} us     ", Microseconds));
  }
}

void benchData(const Scale &Size, const std::string &OnGpu) {
  measure("hone record, much data",
          OnGpu + "hone record --out data " + program("subjects") + " cost" +
              utostr(Size.Megabytes),
          1);
  measure("hone replay, much data", OnGpu + "hone replay data", 1);
}

void benchCache(const Scale &Size, const std::string &OnGpu) {
  DiskCache Cache("cache", UINT32_MAX);
  Message Entry = Must(Cache.read(listFiles("cache", ".variant").front()));
  for (unsigned Index = 0; Index < Size.CacheEntries; ++Index)
    Must(Cache.write(DiskCache::nameFor(EntryKind::Variant, Twine(Index)),
                     Entry));
  measure("program, 1 compile, full cache",
          OnGpu + "hone run --mode eager ./crowd 2 1", 1);
  measure("hone cache", "hone cache", 1);
  measure("hone cache clear", "hone cache clear", 1);
}

/// \p Count kernels, whose variants are this rank's alone.
void writeReport(const Twine &Path, unsigned Count, unsigned Rank) {
  Report Run = Must(fromJsonText<Report>(readFile("run.json")));
  Run.Kernels.resize(1);
  Run.Kernels[0].Variants.at(0).Facts.push_back("arg1=" + utostr(Rank));
  Run.Kernels.resize(Count, Run.Kernels[0]);
  for (auto [Index, Kernel] : enumerate(Run.Kernels))
    Kernel.Symbol += utostr(Index);
  writeFile(Path, toJsonText(Run, /*Indent=*/2));
}

void benchReports(const Scale &Size) {
  execute("mkdir ranks");
  inChildProcess([&] {
    writeReport("large.json", Size.ReportedKernels, 0);
    writeReport("run.json", 1, 0);
    for (unsigned Rank = 0; Rank < Size.Ranks; ++Rank)
      writeReport("ranks/run." + Twine(Rank) + ".json", 10, Rank);
  });
  measure("hone report, many kernels", "hone report large.json");
  measure("hone report --html", "hone report large.json --html page.html");
  measure("hone report, many ranks", "hone report ranks", 1);
}

} // namespace

int main() {
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  std::string OnGpu = bench::hasGpu() ? "" : "hone-sim -- ";
  setenv("PATH", (tool("") + ":" + getenv("PATH")).c_str(), 1);
  setenv("SOURCE", HONE_SOURCE_DIR, 1);
  setenv("HONE_CACHE_DIR", "cache", 1);
  setenv("HONE_TUNING_DIR", "tuning", 1);
  for (const Scale &Size : Scales) {
    errs() << formatv("Measuring {0} kernels, {1} cache entries, a report of "
                      "{2} kernels and {3} ranks...\n",
                      Size.Kernels, Size.CacheEntries, Size.ReportedKernels,
                      Size.Ranks);
    Folder Scratch;
    Must(errorCodeToError(sys::fs::set_current_path(Scratch / "")));
    if (&Size == Scales) {
      measure("hone flags", "hone flags");
      measure("hone run true", "hone run true");
      measure("hone doctor", OnGpu + "hone doctor", 1);
    }
    benchBuild(Size);
    benchRuns(OnGpu);
    benchData(Size, OnGpu);
    benchCache(Size, OnGpu);
    benchReports(Size);
  }
  outs() << "\nCPU time and peak memory, for the small input and the large\n";
  for (const auto &[Title, Cells] : Rows)
    outs() << formatv("  {0,-34}{1}\n", Title, join(Cells, "   "));
}
