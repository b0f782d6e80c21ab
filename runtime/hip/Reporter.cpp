#include "jit/session/Installation.h"
#include "runtime/core/Collector.h"
#include "runtime/hip/Runtime.h"
#include "runtime/record/Trace.h"
#include <unistd.h>

using namespace llvm;
using namespace std::chrono_literals;

namespace hone {

const Reporter::Address &Reporter::address() {
  std::call_once(AddressIsRead, [this] {
    To = {launcherRank(),
          Hone.Set.Report.empty() ? "" : reportPathOfProcess(Hone.Set.Report),
          Collector::address()};
  });
  return To;
}

void Reporter::keep(KernelReport Last) {
  std::lock_guard Held(Lock);
  Retired.Kernels.push_back(std::move(Last));
  if (Retired.Kernels.size() > 2 * RetiredAfterMerge) {
    Retired = Report::merge(Retired);
    RetiredAfterMerge = Retired.Kernels.size();
  }
}

Report Reporter::now() {
  Hone.Executables.flushCounts();
  Report Own;
  Own.Version = version();
  Own.Use = Hone.Set.Use;
  Own.Compiles = Hone.Variants.Jit.compiles();
  Own.CacheHits = Hone.Variants.Jit.cacheHits();
  Own.Synchronizations = Synchronizations;
  for (const auto &Target : Hone.Kernels.kernels())
    Own.Kernels.push_back(Target->report());
  std::vector<KernelReport> Fused = Hone.Executables.Fusions.reports();

  char Host[256] = "";
  gethostname(Host, sizeof(Host) - 1);
  Own.Processes.push_back({json::fixUTF8(program_invocation_name), Host,
                           uint32_t(getpid()), address().Rank,
                           Hone.Gpus.names(), /*IsFinished=*/false});
  std::lock_guard Held(Lock);
  append_range(Own.Kernels, Retired.Kernels);
  append_range(Own.Kernels, Fused);
  return Report::merge(Own);
}

void Reporter::start() {
  if (!address().File.empty() || !address().Collector.empty())
    Hone.Home.post([this] { reportInterim(); }, 250ms);
}

void Reporter::reportInterim() {
  double Begin = Hone.elapsedMs();
  Report Own = now();
  uint64_t Launches = 0;
  for (const KernelReport &One : Own.Kernels)
    Launches += One.Launches;
  auto IsDue = [&](auto &Last, double PauseMs) {
    if (Launches == Last.Launches || Begin < Last.Ms + PauseMs)
      return false;
    Last = {Begin, Launches};
    return true;
  };
  // The collector keeps all that it is sent, in memory.
  if (IsDue(LastSent, LastSent.Ms / 10))
    Collector::send(To.Collector, Own);
  // Thousands of ranks may share one file system, so they take turns.
  double PauseMs =
      To.Rank ? std::max(60e3, LastWritten.Ms / 4) + *To.Rank % 600 * 100 : 2e3;
  if (IsDue(LastWritten, PauseMs) && isReplaced(To.File))
    write(Own);

  // Reporting takes at most 0.2% of the time of one core.
  double NextMs = std::max(std::clamp(Begin / 8, 500.0, 60e3),
                           500 * (Hone.elapsedMs() - Begin));
  Hone.Home.post([this] { reportInterim(); },
                 std::chrono::milliseconds(int64_t(NextMs)));
}

void Reporter::write(const Report &Own) {
  if (To.File.empty())
    return;
  std::string Problem = toString(Own.write(To.File));
  if (!Problem.empty() && !HasWarned.exchange(true))
    Hone.Log(LogLevel::Warn, "", Problem);
}

/// A user who misspells a name would go on believing that it is excluded.
void Reporter::warnOfIdleExclusions(const Report &Own) {
  auto Symbols = to_vector_of<StringRef>(
      map_range(Own.Kernels, std::mem_fn(&KernelReport::Symbol)));
  if (!Symbols.empty())
    for (StringRef Glob : Hone.Set.Kernels.idleExclusions(Symbols))
      Hone.Log.warnOncePerJob("HONE_KERNELS excludes '" + briefName(Glob) +
                              "', but no kernel of that name was launched");
}

void Reporter::finish() {
  if (address().File.empty() && To.Collector.empty() && !Hone.Timeline &&
      !Hone.Set.Kernels.hasExclusions())
    return;
  Report Own = now();
  Own.Processes.front().IsFinished = true;
  warnOfIdleExclusions(Own);
  if (Hone.Timeline)
    if (Error Problem =
            Hone.Timeline->appendTo(Hone.Set.Trace, Own, Hone.elapsedMs()))
      Hone.Log(LogLevel::Warn, "",
               "cannot write the trace: " + toString(std::move(Problem)));
  Collector::send(To.Collector, Own);
  write(Own);
}

} // namespace hone
