#include "runtime/core/Log.h"
#include "jit/session/Files.h"
#include "runtime/core/Report.h"
#include <unistd.h>

using namespace llvm;

namespace hone {

void Logger::operator()(LogLevel Level, StringRef Symbol,
                        const Twine &Line) const {
  if (Level > Shown)
    return;
  std::string Text =
      ("hone: " + (Symbol.empty() ? "" : briefNameOf(Symbol) + ": ") + Line)
          .str();
  std::replace_if(Text.begin(), Text.end(), iscntrl, ' ');
  std::ignore = writeAll(STDERR_FILENO, Text + "\n");
}

void Logger::warnOncePerJob(const Twine &Line) const {
  (*this)(launcherRank().value_or(0) ? LogLevel::Info : LogLevel::Warn, "",
          Line);
}

} // namespace hone
