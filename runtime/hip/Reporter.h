// Gathers the report, and hands it to HONE_REPORT and to `hone run`: at exit,
// and now and then before, so that a service or a killed job has one too.

#ifndef HONE_RUNTIME_HIP_REPORTER_H
#define HONE_RUNTIME_HIP_REPORTER_H

#include "runtime/core/Report.h"
#include <mutex>

namespace hone {

class Runtime;

/// Thread-safe.
class Reporter {
public:
  explicit Reporter(Runtime &Hone) : Hone(Hone) {}

  /// Begins the interim reports, if anyone wants them.
  void start();
  /// Writes the last report, and the trace.
  void finish();

  Report now();
  /// Keeps the last report of a kernel that is being unloaded.
  void keep(KernelReport Last);
  /// The host has waited for a stream or a device.
  void countSynchronization() {
    Synchronizations.fetch_add(1, std::memory_order_relaxed);
  }

private:
  /// What the environment says. The application may be changing that while the
  /// home thread reports, so it is read once.
  struct Address {
    std::optional<uint32_t> Rank;
    std::string File, Collector; ///< Empty if there is none.
  };

  const Address &address();
  void reportInterim();
  void write(const Report &Own);
  void warnOfIdleExclusions(const Report &Own);

  Runtime &Hone;
  std::once_flag AddressIsRead;
  Address To;
  std::atomic<bool> HasWarned = false;
  std::atomic<uint64_t> Synchronizations = 0;
  /// For the home thread: when each last got a report, and of how many
  /// launches.
  struct {
    double Ms = 0;
    uint64_t Launches = 0;
  } LastSent, LastWritten;

  std::mutex Lock;
  Report Retired;
  size_t RetiredAfterMerge = 0;
};

} // namespace hone

#endif
