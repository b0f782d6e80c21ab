// Keeps the application's signals from Hone's threads.

#ifndef HONE_JIT_SESSION_BLOCKEDSIGNALS_H
#define HONE_JIT_SESSION_BLOCKEDSIGNALS_H

#include <csignal>

namespace hone {

/// Blocks all signals for a while. A thread that is made meanwhile keeps that.
class BlockedSignals {
public:
  BlockedSignals() {
    sigset_t All;
    sigfillset(&All);
    pthread_sigmask(SIG_SETMASK, &All, &Before);
  }
  BlockedSignals(const BlockedSignals &) = delete;
  ~BlockedSignals() { pthread_sigmask(SIG_SETMASK, &Before, nullptr); }

private:
  sigset_t Before;
};

} // namespace hone

#endif
