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

  /// The last report of each process.
  std::vector<Report> received() const;

  /// That of the collector on this host that started this process, if any.
  static std::string address();
  static void send(const std::string &Address, const Report &Own);

private:
  int File;
};

} // namespace hone

#endif
