#include "runtime/hip/code/Requests.h"

using namespace llvm;
using namespace std::chrono_literals;

namespace hone {

Requests::Requests(const Settings &Set, TaskThread &Home, DeviceLoader &Loader)
    : Cache(Set.Cache == CacheUse::Off ? "" : Set.CacheDir, Set.CacheBytes,
            Set.Cache == CacheUse::ReadOnly),
      Jit(Home, Loader, Cache, Set.Limits,
          [this](Error Problem) { warnOfCache(std::move(Problem)); }),
      Set(Set), Home(Home) {}

void Requests::finish() {
  Home.stop();
  Jit.stop();
  if (Hot)
    warnOfCache(Hot->save());
  std::lock_guard Held(Lock);
  IsFinished = true;
  Answered.notify_all();
}

void Requests::remember(Remembered Entry) {
  if (Entry.State == VariantState::Pending)
    HasNew = true;
  // Jobs are often killed, so it is not saved at exit alone.
  if (Hot->note(std::move(Entry)))
    Home.post([this] { warnOfCache(Hot->save()); }, 2s);
}

Expected<CompileReply> Requests::buildSource(StringRef Text,
                                             const SourceRequest &What,
                                             bool IsCached) {
  IsCached &= Set.Use != Mode::Off;
  std::string Entry =
      DiskCache::nameFor(EntryKind::Variant, toJsonText(What) + Text);
  if (IsCached)
    if (auto Stored = expectedToOptional(Cache.read(Entry)))
      return CompileReply::fromMessage(std::move(*Stored));
  auto Reply = Worker(Set.Limits).askSource(Text, What);
  if (!Reply)
    return Reply;
  if (!Reply->Result)
    return createStringError(Reply->Refusal);
  if (IsCached)
    warnOfCache(Cache.write(Entry, Reply->toMessage()));
  return Reply;
}

void Requests::warnOfCache(Error Problem) {
  std::string Why = toString(std::move(Problem));
  if (!Why.empty() && !HasWarnedOfCache.exchange(true))
    Logger(Set.Log).warnOncePerJob("cannot write to the cache: " + Why +
                                   "; set HONE_CACHE_DIR, or HONE_CACHE=off");
}

bool Requests::begin() {
  constexpr size_t MaxVariants = 2048;
  std::lock_guard Held(Lock);
  if (Total == MaxVariants)
    return false;
  ++Total;
  ++Pending;
  return true;
}

void Requests::end() {
  std::lock_guard Held(Lock);
  assert(Pending && "no request has begun");
  if (!--Pending)
    Answered.notify_all();
}

void Requests::forget(size_t Count) {
  std::lock_guard Held(Lock);
  Total -= std::min(Total, Count);
}

unsigned Requests::pending() {
  std::lock_guard Held(Lock);
  return Pending;
}

void Requests::await() {
  if (!pending() || !canBeAnswered())
    return;
  std::unique_lock Held(Lock);
  Answered.wait(Held, [&] { return !Pending || IsFinished; });
}

// Only new requests count, so a compile that takes longer is waited for in one
// run only.
void Requests::linger(std::chrono::steady_clock::duration Longest) {
  std::unique_lock Held(Lock);
  if (HasNew && Set.Cache == CacheUse::On && !HasWarnedOfCache)
    Answered.wait_for(Held, Longest, [&] { return !Pending; });
}

bool Requests::canBeAnswered() {
  // A call just after dlopen must give the home thread time to wake. Each wait
  // in vain shortens the next, since a constructor may make many launches.
  if (std::chrono::milliseconds Longest = Patience;
      !IsHomeReady && Longest > 0ms) {
    Home.await([this] { IsHomeReady = true; }, Longest);
    Patience = Longest / 8;
  }
  return IsHomeReady && !IsFinished;
}

} // namespace hone
