#include "sim/driver/Engine.h"
#include <cfenv>
#include <csignal>
#include <thread>
#include <utility>

using namespace sim;

uint32_t
Engine::add(const std::function<std::unique_ptr<Queue>(uint32_t)> &Make) {
  std::lock_guard Lock(Mutex);
  uint32_t Id = 0;
  while (Slots.contains(Id))
    ++Id;
  auto New = std::make_shared<Slot>();
  New->Work = Make(Id);
  Slots[Id] = New;
  if (!std::exchange(Started, true))
    start();
  return Id;
}

void Engine::remove(uint32_t Id) {
  std::unique_lock Lock(Mutex);
  auto Node = Slots.extract(Id);
  Lock.unlock();
  if (!Node)
    return;
  Node.mapped()->Removed = true;
  std::lock_guard Finished(Node.mapped()->Busy);
}

void Engine::wake() {
  {
    std::lock_guard Lock(Mutex);
    WakeRequested = true;
  }
  Woken.notify_one();
}

void Engine::start() {
  // A real GPU takes none of the program's signals.
  sigset_t All, Before;
  sigfillset(&All);
  pthread_sigmask(SIG_SETMASK, &All, &Before);
  std::thread([this] { run(); }).detach();
  pthread_sigmask(SIG_SETMASK, &Before, nullptr);
}

bool Engine::advanceAll() {
  std::unique_lock Lock(Mutex);
  std::vector<std::shared_ptr<Slot>> Current;
  Current.reserve(Slots.size());
  for (const auto &Entry : Slots)
    Current.push_back(Entry.second);
  WakeRequested = false;
  Lock.unlock();

  uint64_t Before = BusyTurns;
  for (const auto &S : Current) {
    std::lock_guard Busy(S->Busy);
    BusyTurns += !S->Removed && S->Work->advance();
  }
  return BusyTurns != Before;
}

void Engine::run() {
  pthread_setname_np(pthread_self(), "hone-sim");
  // A program built with fast math flushes denormals, and threads inherit that.
  fesetenv(FE_DFL_ENV);
  // A doorbell is a plain store, so an idle GPU has to poll.
  constexpr std::chrono::microseconds ShortestNap(20), LongestNap(1000);
  for (auto Nap = ShortestNap;;) {
    if (advanceAll()) {
      Nap = ShortestNap;
      continue;
    }
    std::unique_lock Lock(Mutex);
    bool WasWoken = Woken.wait_for(Lock, Nap, [&] { return WakeRequested; });
    Nap = WasWoken ? ShortestNap : std::min(Nap * 2, LongestNap);
  }
}
