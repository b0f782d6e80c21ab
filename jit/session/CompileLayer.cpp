#include "jit/model/Support.h"
#include "jit/session/Layers.h"
#include "llvm/ADT/ScopeExit.h"
#include "llvm/Support/MemoryBuffer.h"
#include <sched.h>
#include <unistd.h>

using namespace llvm;
using namespace std::chrono_literals;

namespace hone {

/// Whether one more worker, beside \p Busy ones, would take no core from the
/// application, or from anyone else.
static bool hasIdleCore(int Busy) {
  cpu_set_t Allowed;
  auto Load = MemoryBuffer::getFileAsStream("/proc/loadavg");
  if (!Load || sched_getaffinity(0, sizeof(Allowed), &Allowed))
    return false;
  // The text is like "0.55 0.60 0.86 2/128 17546": two threads are running.
  StringRef Field = (*Load)->getBuffer().split('/').first.rsplit(' ').second;
  long Running;
  return !Field.getAsInteger(10, Running) &&
         Running < sysconf(_SC_NPROCESSORS_ONLN) &&
         Busy + 1 < CPU_COUNT(&Allowed);
}

CompileLayer::CompileLayer(Session::Context &Shared, LoadLayer &Next)
    : Shared(Shared), Next(Next) {
  constexpr unsigned MaxWorkers = 4;
  while (Clients.size() < MaxWorkers)
    Clients.emplace_back(Shared.Limits);
}

void CompileLayer::emit(std::unique_ptr<VariantJob> Job) {
  std::lock_guard Held(Lock);
  auto Place = partition_point(Waiting, [&](const auto &Other) {
    return Other->Wanted.Priority >= Job->Wanted.Priority;
  });
  Waiting.insert(Place, std::move(Job));
  auto IsBusy = std::mem_fn(&Client::IsBusy);
  int Busy = count_if(Clients, IsBusy);
  auto Free = find_if_not(Clients, IsBusy);
  if (Free == Clients.end() || (Busy && !hasIdleCore(Busy)))
    return;
  Free->IsBusy = true;
  Free->Thread.post([this, &Own = *Free] { serve(Own); });
}

/// Two devices may want the same variant. The second job then waits, and finds
/// it in the cache.
std::unique_ptr<VariantJob> CompileLayer::takeJob(Client &For) {
  std::lock_guard Held(Lock);
  For.Key.clear();
  auto Found = find_if(Waiting, [&](const auto &Job) {
    return none_of(Clients,
                   [&](const Client &C) { return C.Key == Job->Result.Key; });
  });
  For.IsBusy = Found != Waiting.end();
  if (!For.IsBusy)
    return nullptr;
  std::unique_ptr<VariantJob> Job = std::move(*Found);
  Waiting.erase(Found);
  For.Key = Job->Result.Key;
  return Job;
}

void CompileLayer::serve(Client &Own) {
  while (std::unique_ptr<VariantJob> Job = takeJob(Own)) {
    std::string Problem = toString(compile(Own, *Job));
    Shared.Home.post([this, Problem, Job = std::move(Job)]() mutable {
      if (Problem.empty())
        return Next.emit(std::move(Job));
      Job->fail(VariantError::Kind::WorkerFailed, Problem);
    });
  }
  // Most programs settle early, and then the worker would only hold memory.
  Own.Thread.post(
      [&Own, Seen = ++Own.Served] {
        if (Own.Served == Seen)
          Own.Compiler.stop();
      },
      10s);
}

Error CompileLayer::compile(Client &Own, VariantJob &Job) {
  constexpr unsigned MaxFailuresInARow = 8;
  if (FailuresInARow >= MaxFailuresInARow)
    return failure("the worker failed {0} times in a row", MaxFailuresInARow);

  // Another process may be compiling the same. One that holds its claim for
  // longer than a compile may take is stopped or stuck, and is not waited for.
  const std::string &Key = Job.Result.Key;
  auto Limit = std::chrono::steady_clock::now() +
               std::chrono::seconds(Shared.Limits.Seconds);
  for (auto Pause = 10ms; !Shared.Cache.tryClaim(Key) &&
                          std::chrono::steady_clock::now() < Limit &&
                          Own.Thread.sleep(Pause);)
    Pause = std::min(Pause * 3 / 2, 1000ms);
  auto Release = make_scope_exit([&] { Shared.Cache.release(Key); });
  if (Job.readFrom(Shared))
    return Error::success();

  Shared.Compiles += Job.Wanted.What.isForVariant();
  CompileReply &Reply = Job.Result.Reply;
  ++FailuresInARow;
  HONE_TRY(Own.Compiler.ask(Job.Owner->Site.Original->Object, Job.Wanted.What)
               .moveInto(Reply));
  FailuresInARow = 0;
  if (!Reply.IsTransient)
    Shared.OnCacheError(Shared.Cache.write(Key, Reply.toMessage()));
  return Error::success();
}

void CompileLayer::stop() {
  for (Client &Own : Clients)
    Own.Compiler.cancel();
  for (Client &Own : Clients) {
    Own.Thread.stop();
    Own.Compiler.stop();
  }
}

void CompileLayer::abandon() {
  for (Client &Own : Clients)
    Own.Compiler.abandon();
}

} // namespace hone
