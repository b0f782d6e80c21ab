#include "tools/Spawn.h"
#include "jit/model/Support.h"
#include "jit/session/Installation.h"
#include "llvm/Support/Errno.h"
#include "llvm/Support/FileSystem.h"
#include <csignal>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

using namespace llvm;

namespace hone {
namespace {

void appendToVariable(const char *Name, const std::string &Item) {
  StringRef Old = getenv(Name);
  setenv(Name, (Old + (Old.empty() ? "" : ":") + Item).str().c_str(), 1);
}

/// After the user's own preloads, which then see the application's calls.
Error preloadLibrary() {
  std::string Library = libraryPath();
  if (!sys::fs::exists(Library))
    return failure("the library {0} is missing", Library);
  if (StringRef(Library).contains(':'))
    return failure(
        "{0} cannot be preloaded, since its path has a colon; move Hone",
        Library);
  // LD_PRELOAD cannot hold a path with a space.
  if (StringRef(Library).contains(' ')) {
    appendToVariable("LD_LIBRARY_PATH", installedPath("lib"));
    Library = "libhone.so";
  }
  appendToVariable("LD_PRELOAD", Library);
  return Error::success();
}

/// Why \p Program, which a shell might have understood, was not found.
std::string adviceOn(StringRef Program) {
  if (sys::fs::exists(Program))
    return Program.contains('/') ? "" : "; write ./" + Program.str();
  if (Program.contains('='))
    return "; set variables before `hone`";
  return Program.contains(' ') ? "; give its arguments as separate words" : "";
}

/// Unlike posix_spawn, ties the command's life to ours: a launcher that kills
/// this process means to kill the command.
Expected<pid_t> startCommand(ArrayRef<std::string> Command,
                             const sigset_t &Mask, sighandler_t OnChild) {
  std::vector<char *> Words;
  for (const std::string &Word : Command)
    Words.push_back(const_cast<char *>(Word.c_str()));
  Words.push_back(nullptr);
  volatile int Code = 0;
  pid_t Child = vfork(); // NOLINT(bugprone-unsafe-functions)
  if (Child == 0) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    signal(SIGCHLD, OnChild);
    sigprocmask(SIG_SETMASK, &Mask, nullptr);
    execvp(Words[0], Words.data());
    Code = errno;
    _exit(127);
  }
  if (Child < 0 || Code)
    return failure("cannot run '{0}': {1}{2}", Command[0],
                   sys::StrError(Code ? Code : errno),
                   Code == ENOENT ? adviceOn(Command[0]) : "");
  return Child;
}

} // namespace

Expected<int> runPreloaded(ArrayRef<std::string> Command) {
  HONE_TRY(preloadLibrary());
  sigset_t Watched, Before;
  sigemptyset(&Watched);
  for (int Signal :
       {SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGALRM})
    sigaddset(&Watched, Signal);
  sigprocmask(SIG_BLOCK, &Watched, &Before);
  pid_t Child;
  HONE_TRY(
      startCommand(Command, Before, signal(SIGCHLD, SIG_DFL)).moveInto(Child));

  int Status = 0;
  while (waitpid(Child, &Status, WNOHANG) == 0) {
    siginfo_t Info;
    int Signal = sigwaitinfo(&Watched, &Info);
    // The terminal signals the whole group, so the command has those already.
    if (Signal > 0 && Signal != SIGCHLD && Info.si_code != SI_KERNEL)
      kill(Child, Signal);
  }
  return Status;
}

int endLike(int WaitStatus) {
  if (!WIFSIGNALED(WaitStatus))
    return WEXITSTATUS(WaitStatus);
  int Signal = WTERMSIG(WaitStatus);
  rlimit NoCore{0, 0};
  setrlimit(RLIMIT_CORE, &NoCore);
  signal(Signal, SIG_DFL);
  sigset_t Only;
  sigemptyset(&Only);
  sigaddset(&Only, Signal);
  sigprocmask(SIG_UNBLOCK, &Only, nullptr);
  raise(Signal);
  return 128 + Signal;
}

} // namespace hone
