// A program that starts no process must find none, while Hone's worker runs and
// after it has ended.

#include "tests/runtime/programs/Work.h"
#include <csignal>
#include <sys/prctl.h>
#include <sys/wait.h>

KERNEL(work)

static void requireNoChild() {
  siginfo_t About;
  REQUIRE(waitpid(-1, nullptr, WNOHANG) == -1 && errno == ECHILD);
  REQUIRE(waitid(P_ALL, 0, &About, WEXITED | WNOHANG) == -1);
  REQUIRE(wait(nullptr) == -1);
}

static void launchAndLook() {
  signal(SIGCHLD, [](int) { _exit(2); });
  // The worker must not keep a pipe open either.
  int Pipe[2];
  REQUIRE(pipe(Pipe) == 0);
  Job J;
  J.launch(work);
  J.check();
  requireNoChild();
  close(Pipe[1]);
  char Byte;
  REQUIRE(read(Pipe[0], &Byte, 1) == 0);
}

int main(int Count, char **Given) {
  return runScenario(Count, Given,
                     {{"plain", launchAndLook},
                      {"subreaper", [] {
                         REQUIRE(prctl(PR_SET_CHILD_SUBREAPER, 1) == 0);
                         launchAndLook();
                       }}});
}
