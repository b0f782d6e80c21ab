// Linux hides a child from wait() if it was cloned without an exit signal, but
// only until it calls exec. So such a clone stands in between: it shares this
// process's memory, spawns the program, and exits, which leaves the program to
// init. If this process adopts orphans itself, as a subreaper or as a
// container's first process, the clone stays and adopts them instead.

#include "jit/session/Detach.h"
#include "jit/session/BlockedSignals.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SmallVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include <fcntl.h>
#include <future>
#include <sched.h>
#include <spawn.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

// The C library's other name for clone. ThreadSanitizer takes any call by the
// usual one for a fork.
// NOLINTNEXTLINE(bugprone-reserved-identifier,readability-identifier-naming)
extern "C" int __clone(int (*)(void *), void *Stack, int Flags, void *Data,
                       ...);

using namespace llvm;

namespace hone {
namespace {

struct SpawnRequest {
  char *const *Arguments, *const *Environment;
  SmallVector<int, 4> Files;
  bool MustStay;
  /// After it is set, the two arrays are gone.
  std::promise<int> Errno{};
  bool IsAnswered = false;
};

bool adoptsOrphans() {
  int IsSubreaper = 0;
  prctl(PR_GET_CHILD_SUBREAPER, &IsSubreaper);
  return IsSubreaper || getpid() == 1;
}

/// A pipe of the application's would not end while another process held it.
void closeFilesFrom(int First) {
  std::vector<int> Open;
  std::error_code Code;
  for (sys::fs::directory_iterator Entry("/proc/self/fd", Code), End;
       !Code && Entry != End; Entry.increment(Code))
    if (int File;
        to_integer(sys::path::filename(Entry->path()), File) && File >= First)
      Open.push_back(File);
  for_each(Open, close);
}

int spawnWithFiles(SpawnRequest &What) {
  int Count = What.Files.size();
  // One may have the number that another is to get.
  for (int &File : What.Files)
    if (File = fcntl(File, F_DUPFD_CLOEXEC, Count); File < 0)
      return errno;
  for (auto [Number, File] : enumerate(What.Files))
    dup2(File, Number);
  closeFilesFrom(Count);

  posix_spawnattr_t Attributes;
  posix_spawnattr_init(&Attributes);
  sigset_t Signals;
  sigemptyset(&Signals);
  posix_spawnattr_setsigmask(&Attributes, &Signals);
  // The application may ignore it, and then no wait would give a status.
  sigaddset(&Signals, SIGCHLD);
  posix_spawnattr_setsigdefault(&Attributes, &Signals);
  posix_spawnattr_setflags(&Attributes, POSIX_SPAWN_SETPGROUP |
                                            POSIX_SPAWN_SETSIGMASK |
                                            POSIX_SPAWN_SETSIGDEF);
  pid_t Process;
  int Code = posix_spawn(&Process, What.Arguments[0], nullptr, &Attributes,
                         What.Arguments, What.Environment);
  posix_spawnattr_destroy(&Attributes);
  for (int Number = 0; Number < Count; ++Number)
    close(Number);
  return Code;
}

int runClone(void *Data) {
  auto &What = *static_cast<SpawnRequest *>(Data);
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  prctl(PR_SET_CHILD_SUBREAPER, What.MustStay);
  What.Errno.set_value(spawnWithFiles(What));
  What.IsAnswered = true;
  while (What.MustStay && wait(nullptr) > 0)
    ;
  return 0;
}

/// The clone uses this thread's thread-local storage, so the thread does
/// nothing but wait for it, and that without the C library's bookkeeping.
void hostClone(SpawnRequest What) {
  constexpr size_t StackBytes = 256 << 10;
  std::unique_ptr<char[]> Stack(new char[StackBytes]);
  pid_t Clone = __clone(runClone, Stack.get() + StackBytes, CLONE_VM, &What);
  if (Clone < 0)
    return What.Errno.set_value(errno);
  while (syscall(SYS_wait4, Clone, nullptr, __WCLONE, nullptr) < 0 &&
         errno == EINTR)
    ;
  if (!What.IsAnswered)
    What.Errno.set_value(ECHILD);
}

} // namespace

std::error_code spawnDetached(char *const *Arguments, char *const *Environment,
                              ArrayRef<int> Files) {
  try {
    SpawnRequest What{Arguments, Environment, to_vector<4>(Files),
                      adoptsOrphans()};
    std::future<int> Errno = What.Errno.get_future();
    {
      BlockedSignals Quiet;
      std::thread(hostClone, std::move(What)).detach();
    }
    return {Errno.get(), std::generic_category()};
  } catch (const std::system_error &Problem) {
    return Problem.code();
  }
}

} // namespace hone
