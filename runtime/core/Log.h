// Hone's lines on an application's standard error.

#ifndef HONE_RUNTIME_CORE_LOG_H
#define HONE_RUNTIME_CORE_LOG_H

#include "runtime/core/Settings.h"

namespace hone {

class Logger {
public:
  explicit Logger(LogLevel Shown) : Shown(Shown) {}

  /// \p Symbol names the kernel that the line is about, if any.
  void operator()(LogLevel Level, llvm::StringRef Symbol,
                  const llvm::Twine &Line) const;
  /// For a warning that all ranks of a job would give. Only the first does.
  void warnOncePerJob(const llvm::Twine &Line) const;

private:
  LogLevel Shown;
};

} // namespace hone

#endif
