#include "jit/session/TaskThread.h"
#include "jit/session/BlockedSignals.h"
#include <future>
#include <utility>

namespace hone {

void TaskThread::post(Task Work, std::chrono::milliseconds Delay) {
  {
    std::lock_guard Guard(Lock);
    Waiting.emplace(Clock::now() + Delay, std::move(Work));
    if (!IsRunning && !IsStopped)
      start();
  }
  Changed.notify_one();
}

bool TaskThread::await(Task Work, std::chrono::milliseconds Limit) {
  std::packaged_task<void()> Tracked(std::move(Work));
  std::future<void> Done = Tracked.get_future();
  post(std::move(Tracked));
  return Done.wait_for(Limit) == std::future_status::ready;
}

void TaskThread::start() {
  BlockedSignals Quiet;
  auto Serve = [](void *Self) -> void * {
    static_cast<TaskThread *>(Self)->serve();
    return nullptr;
  };
  IsRunning = pthread_create(&Thread, nullptr, Serve, this) == 0;
}

void TaskThread::serve() {
  sched_param Priority{};
  pthread_setschedparam(pthread_self(), SCHED_BATCH, &Priority);
  pthread_setname_np(pthread_self(), Name);
  OnStart();
  std::unique_lock Guard(Lock);
  while (!IsStopped) {
    if (Waiting.empty()) {
      Changed.wait(Guard);
    } else if (auto Due = Waiting.begin()->first; Due > Clock::now()) {
      Changed.wait_until(Guard, Due);
    } else {
      auto Next = Waiting.extract(Waiting.begin());
      Guard.unlock();
      std::exchange(Next.mapped(), nullptr)();
      Guard.lock();
    }
  }
}

bool TaskThread::sleep(std::chrono::milliseconds Time) {
  std::unique_lock Guard(Lock);
  return !Changed.wait_for(Guard, Time, [&] { return IsStopped; });
}

void TaskThread::stop() {
  {
    std::lock_guard Guard(Lock);
    if (std::exchange(IsStopped, true) || !IsRunning)
      return;
  }
  Changed.notify_one();
  // A task may be stuck in a file system or behind a kernel that never ends.
  constexpr int PatienceSeconds = 5;
  timespec Limit;
  clock_gettime(CLOCK_REALTIME, &Limit);
  Limit.tv_sec += PatienceSeconds;
  if (pthread_timedjoin_np(Thread, nullptr, &Limit) != 0)
    pthread_detach(Thread);
}

} // namespace hone
