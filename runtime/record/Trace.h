// A timeline of launches and compiles, in the JSON form that Perfetto opens.

#ifndef HONE_RUNTIME_RECORD_TRACE_H
#define HONE_RUNTIME_RECORD_TRACE_H

#include "runtime/core/Report.h"
#include "llvm/ADT/StringSet.h"
#include <deque>

namespace hone {

/// Thread-safe.
class Trace {
public:
  /// Later launches are counted, but not kept.
  static constexpr size_t MaxLaunches = 250'000;

  /// Notes a launch by this thread, \p Ms after Hone started.
  void addLaunch(llvm::StringRef Symbol, const Geometry &Shape, bool IsVariant,
                 double Ms);

  /// Adds the launches, and the compiles that \p Own lists, to the file at
  /// \p Path, which all processes of a job share. \p NowMs dates the others.
  llvm::Error appendTo(llvm::StringRef Path, const Report &Own, double NowMs);

  /// Empties the file, or creates it. Refuses one that is no trace.
  static llvm::Error reset(llvm::StringRef Path);

private:
  struct Event {
    llvm::StringRef Symbol;
    Geometry Shape;
    bool IsVariant;
    uint32_t Thread;
    double Ms;
  };

  std::string render(const Report &Own, double NowMs) const;

  std::mutex Lock;
  llvm::StringSet<> Symbols;
  std::deque<Event> Launches;
  uint64_t Dropped = 0;
};

} // namespace hone

#endif
