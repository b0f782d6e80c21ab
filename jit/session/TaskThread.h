// A background thread that behaves well inside someone else's program.

#ifndef HONE_JIT_SESSION_TASKTHREAD_H
#define HONE_JIT_SESSION_TASKTHREAD_H

#include "llvm/ADT/FunctionExtras.h"
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <map>
#include <mutex>

namespace hone {

/// Runs tasks one at a time. Unlike llvm::ThreadPool it can delay a task, takes
/// none of the application's signals, and never preempts a thread that wakes
/// it. The thread starts with the first task.
class TaskThread {
public:
  using Task = llvm::unique_function<void()>;

  explicit TaskThread(
      const char *Name, Task OnStart = [] {})
      : Name(Name), OnStart(std::move(OnStart)) {}
  ~TaskThread() { stop(); }

  void post(Task Work, std::chrono::milliseconds Delay = {});

  /// Posts \p Work and waits for it; false if it has not run within \p Limit.
  bool await(Task Work, std::chrono::milliseconds Limit);
  bool hasStarted() const { return IsRunning; }

  /// For a task that polls. Returns false at once if the thread is stopping.
  bool sleep(std::chrono::milliseconds Time);

  /// Waits a few seconds at most for the running task. No other will start.
  void stop();

private:
  using Clock = std::chrono::steady_clock;

  void start();
  void serve();

  const char *Name;
  Task OnStart;
  std::mutex Lock;
  std::condition_variable Changed;
  std::multimap<Clock::time_point, Task> Waiting;
  std::atomic<bool> IsRunning = false;
  bool IsStopped = false;
  pthread_t Thread{};
};

} // namespace hone

#endif
