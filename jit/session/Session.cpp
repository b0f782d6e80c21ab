#include "jit/session/Session.h"
#include "jit/model/Support.h"
#include "llvm/ADT/ScopeExit.h"

using namespace llvm;
using namespace std::chrono_literals;

namespace hone {

class Session::Library {
public:
  Library(Session &Owner, LoadSite Site)
      : Original(Site.Original), Dylib(Owner.Orc->open(std::move(Site))),
        Owner(Owner) {}
  Library(const Library &) = delete;
  ~Library() {
    Owner.Home.post([&Orc = *Owner.Orc, &Dylib = Dylib] { Orc.close(Dylib); });
  }

  const std::shared_ptr<const Image> Original;
  Linker::Library &Dylib;

private:
  Session &Owner;
};

struct Session::Job {
  std::shared_ptr<Library> Owner;
  Request Wanted;
  std::string Entry;
  CompileReply Reply;
  Answer Result;
};

Session::Session(TaskThread &Home, DeviceLoader &Loader, DiskCache &Cache,
                 WorkerLimits Limits, std::function<void(Error)> OnCacheError)
    : Home(Home), Loader(Loader), Cache(Cache), Limits(Limits),
      OnCacheError(std::move(OnCacheError)), Compiler(Limits) {}

std::string Session::entryName(const Image &Original,
                               const CompileRequest &What) {
  const CodeObject &Object = Original.Object;
  const KernelMetadata *Kernel = Object.kernel(What.Spec.Kernel);
  return DiskCache::nameFor(
      EntryKind::Variant,
      formatv("{0} {1} {2} {3} {4}", Original.identity(), Object.version(),
              Object.symbols().size(),
              toJsonText(Kernel ? Kernel->Used : Resources()),
              toJsonText(What)));
}

std::shared_ptr<Session::Library> Session::open(LoadSite Site) {
  if (!Orc)
    Orc.emplace(Loader);
  return std::make_shared<Library>(*this, std::move(Site));
}

void Session::request(std::shared_ptr<Library> Owner, Request Wanted) {
  auto Work = std::make_shared<Job>();
  Work->Entry = entryName(*Owner->Original, Wanted.What);
  Work->Owner = std::move(Owner);
  Work->Wanted = std::move(Wanted);
  Orc->link(
      Work->Owner->Dylib, Work->Wanted.What.Spec.Kernel,
      [this, Work](Linker::Delivery To) { produce(Work, std::move(To)); },
      [Work](Expected<uint64_t> Handle) {
        if (Error Problem = std::move(Handle).moveInto(Work->Result.Handle))
          Work->Result.Reason = toString(std::move(Problem));
        Work->Wanted.OnAnswer(std::move(Work->Result));
      });
}

void Session::produce(const std::shared_ptr<Job> &Work,
                      Linker::Delivery Deliver) {
  auto Finish = [Work, Deliver = std::move(Deliver)]() mutable {
    if (!Work->Reply.Result)
      return Deliver(createStringError(Work->Reply.Refusal));
    Variant &Code = *Work->Reply.Result;
    std::string Object = std::exchange(Code.Object, {});
    Work->Result.Compiled = Code;
    Code.Object = std::move(Object);
    Deliver(std::move(Code));
  };
  if (readCache(*Work))
    return Finish();
  Work->Wanted.OnMiss();
  CompileThread.post([this, Work, Finish = std::move(Finish)]() mutable {
    compile(*Work);
    Home.post(std::move(Finish));
  });
}

bool Session::readCache(Job &Work) {
  auto Entry = expectedToOptional(Cache.read(Work.Entry));
  if (!Entry ||
      errorToBool(
          CompileReply::fromMessage(std::move(*Entry)).moveInto(Work.Reply)))
    return false;
  ++CacheHits;
  return Work.Result.FromCache = true;
}

/// A peer that holds a claim for longer than a compile may take is stopped or
/// stuck, and is not waited for.
void Session::awaitClaim(const Job &Work) {
  auto Limit =
      std::chrono::steady_clock::now() + std::chrono::seconds(Limits.Seconds);
  for (auto Pause = 10ms; !Cache.tryClaim(Work.Entry) &&
                          std::chrono::steady_clock::now() < Limit &&
                          CompileThread.sleep(Pause);)
    Pause = std::min(Pause * 3 / 2, 1000ms);
}

void Session::compile(Job &Work) {
  constexpr unsigned MaxFailuresInARow = 8;
  auto Fail = [&](Error Cause) {
    Work.Reply.Refusal = toString(std::move(Cause));
    Work.Result.WorkerFailed = true;
  };
  if (FailuresInARow == MaxFailuresInARow)
    return Fail(
        failure("the worker failed {0} times in a row", FailuresInARow));

  awaitClaim(Work);
  auto Release = make_scope_exit([&] { Cache.release(Work.Entry); });
  if (readCache(Work))
    return;
  ++Compiles;
  auto Reply = Compiler.ask(Work.Owner->Original->Object, Work.Wanted.What);
  stopWorkerIfIdle();
  FailuresInARow = Reply ? 0 : FailuresInARow + 1;
  if (!Reply)
    return Fail(Reply.takeError());
  Work.Reply = std::move(*Reply);
  // comgr works in temporary files, so its failure may be a full disk's.
  if (StringRef(Work.Reply.Refusal).contains("comgr: "))
    return;
  if (Error Problem = Cache.write(Work.Entry, Work.Reply.toMessage()))
    OnCacheError(std::move(Problem));
}

/// Most programs settle early, and then the worker would only hold memory.
void Session::stopWorkerIfIdle() {
  CompileThread.post(
      [this, Seen = compiles()] {
        if (compiles() == Seen)
          Compiler.stop();
      },
      10s);
}

void Session::stop() {
  Compiler.cancel();
  CompileThread.stop();
  Compiler.stop();
}

} // namespace hone
