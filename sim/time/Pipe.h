// Resources that serve one thing at a time. All times are cycles since the
// start of the dispatch.

#ifndef HONE_SIM_TIME_PIPE_H
#define HONE_SIM_TIME_PIPE_H

#include <algorithm>
#include <cmath>

namespace sim {

/// Serves in the order of arrival.
class Pipe {
public:
  /// Queues work that arrives at \p Now, and gives the time when it starts.
  double reserve(double Now, double Cycles) {
    double Start = std::max(Now, Free);
    Free = Start + Cycles;
    Busy += Cycles;
    return Start;
  }

  /// Starts nothing more before \p Time.
  void stallUntil(double Time) { Free = std::max(Free, Time); }

  double freeAt() const { return Free; }
  double busyCycles() const { return Busy; }

private:
  double Free = 0, Busy = 0;
};

/// A path to memory with many queues along it, which the model does not see.
/// They make accesses wait well before the path is full, by the square of its
/// recent load.
class LoadedPipe : public Pipe {
public:
  /// Queues work that arrives at \p Now, and gives the cycles that it waits.
  double delay(double Now, double Cycles, double Queueing) {
    double Load = load(Now);
    return std::max(reserve(Now, Cycles) - Now, Queueing * Load * Load);
  }

  /// The share of the time before \p Now that it was busy.
  double load(double Now) {
    if (Now >= WindowStart + Window)
      closeWindow(Now);
    return std::min(Recent, 1.0);
  }

private:
  /// The load is a moving average over about one round trip to memory.
  static constexpr double Window = 128, Memory = 1024;

  void closeWindow(double Now) {
    double Length = Now - WindowStart;
    double Work = busyCycles() - BusyBefore;
    Recent += (Work / Length - Recent) * (1 - std::exp(-Length / Memory));
    WindowStart = Now;
    BusyBefore = busyCycles();
  }

  double WindowStart = 0, BusyBefore = 0, Recent = 0;
};

} // namespace sim

#endif
