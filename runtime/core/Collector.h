// Brings the reports of a command's processes back to `hone run`. They append
// to a file in its memory, so nothing is left behind however it ends.

#ifndef HONE_RUNTIME_CORE_COLLECTOR_H
#define HONE_RUNTIME_CORE_COLLECTOR_H

#include "runtime/core/Report.h"

namespace hone {

class Collector {
public:
  /// Sets the variable by which the children of this process find it.
  Collector();
  Collector(const Collector &) = delete;
  ~Collector();

  std::vector<Report> received() const;

  /// Whether a collector on this host started this process.
  static bool isListening();
  static void send(const Report &Own);

private:
  int File;
};

} // namespace hone

#endif
