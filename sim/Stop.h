// How the simulator ends a process that it cannot go on with.

#ifndef HONE_SIM_STOP_H
#define HONE_SIM_STOP_H

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/Twine.h"
#include <cstdio>

namespace sim {

inline std::string hex(uint64_t Value) {
  return "0x" + llvm::utohexstr(Value, /*LowerCase=*/true);
}

/// Prints one line and aborts the process, as ROCr does on a GPU's fault.
[[noreturn]] inline void stop(const llvm::Twine &Message) {
  fflush(stdout);
  fprintf(stderr, "hone-sim: %s\n", Message.str().c_str());
  abort();
}

} // namespace sim

#endif
