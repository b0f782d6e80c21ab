#include "jit/session/ChildProcess.h"
#include "jit/model/Support.h"
#include "llvm/Support/Errno.h"
#include <csignal>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

using namespace llvm;

namespace hone {
namespace {

std::vector<char *> environmentWithoutPreloads() {
  std::vector<char *> Kept;
  for (char **Entry = environ; Entry && *Entry; ++Entry)
    if (!is_contained<StringRef>({"LD_PRELOAD", "LD_AUDIT"},
                                 StringRef(*Entry).split('=').first))
      Kept.push_back(*Entry);
  Kept.push_back(nullptr);
  return Kept;
}

/// Unlike sys::ExecuteNoWait, hands over descriptors. The child leads its own
/// process group, out of reach of signals meant for the application.
int spawnChild(int &Process, int Socket, int Output,
               ChildProcess::Program What) {
  posix_spawn_file_actions_t Files;
  posix_spawn_file_actions_init(&Files);
  posix_spawn_file_actions_adddup2(&Files, Socket, STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&Files, Output, STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&Files, Output, STDERR_FILENO);
  posix_spawnattr_t Attributes;
  posix_spawnattr_init(&Attributes);
  sigset_t None;
  sigemptyset(&None);
  posix_spawnattr_setsigmask(&Attributes, &None);
  posix_spawnattr_setflags(&Attributes,
                           POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK);
  char *Arguments[] = {What.Path.data(), What.Argument.data(), nullptr};
  int Code = posix_spawn(
      &Process, What.Path.c_str(), &Files, &Attributes, Arguments,
      What.KeepsPreloads ? environ : environmentWithoutPreloads().data());
  posix_spawnattr_destroy(&Attributes);
  posix_spawn_file_actions_destroy(&Files);
  return Code;
}

void closeDescriptor(int &Descriptor) {
  if (Descriptor >= 0)
    close(std::exchange(Descriptor, -1));
}

std::string firstLine(int File) {
  char Text[512];
  ssize_t Size = std::max<ssize_t>(pread(File, Text, sizeof(Text), 0), 0);
  return json::fixUTF8(StringRef(Text, Size).trim().split('\n').first);
}

} // namespace

Error ChildProcess::start() {
  std::lock_guard Guard(Lock);
  if (IsCancelled)
    return failure("the program ended before the compile did");
  if (Process)
    return Error::success();
  int Ends[2], Code;
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, Ends) == 0) {
    Socket = Ends[0];
    Output = memfd_create(What.Role, MFD_CLOEXEC);
    Code = spawnChild(Process, Ends[1], Output, What);
    close(Ends[1]);
  } else {
    Code = errno;
  }
  if (!Code)
    return Error::success();
  abandon();
  return failure("cannot start {0}: {1}", What.Path, sys::StrError(Code));
}

int ChildProcess::stop() {
  std::lock_guard Guard(Lock);
  int Status = 0;
  // If the application has reaped the process, its number may be another's.
  siginfo_t Info;
  if (Process &&
      waitid(P_PID, Process, &Info, WEXITED | WNOHANG | WNOWAIT) == 0) {
    kill(-Process, SIGKILL);
    sys::RetryAfterSignal(-1, waitpid, Process, &Status, 0);
  }
  abandon();
  return Status;
}

void ChildProcess::cancel() {
  std::lock_guard Guard(Lock);
  IsCancelled = true;
  if (Socket >= 0)
    shutdown(Socket, SHUT_RDWR);
}

void ChildProcess::abandon() {
  closeDescriptor(Socket);
  closeDescriptor(Output);
  Process = 0;
}

Expected<Message> ChildProcess::exchange(StringRef Text, StringRef Object,
                                         uint64_t Seconds) {
  HONE_TRY(start());
  Deadline Limit =
      std::chrono::steady_clock::now() + std::chrono::seconds(Seconds);
  if (Error Problem = sendMessage(Socket, Text, Object, Limit))
    return explain(std::move(Problem), Seconds);
  auto Reply = receiveMessage(Socket, Limit);
  if (!Reply)
    return explain(Reply.takeError(), Seconds);
  return Reply;
}

Error ChildProcess::explain(Error Cause, uint64_t Seconds) {
  std::string Detail = firstLine(Output);
  int Status = stop();
  bool TimedOut = false;
  handleAllErrors(std::move(Cause), [&](const ErrorInfoBase &Info) {
    TimedOut = Info.convertToErrorCode() == std::errc::timed_out;
    if (Detail.empty())
      Detail = Info.message();
  });
  if (TimedOut)
    return failure("the {0} took more than {1} s", What.Role, Seconds);
  if (WIFSIGNALED(Status))
    return failure("the {0} was killed by signal {1}: {2}", What.Role,
                   WTERMSIG(Status), Detail);
  return failure("the {0} failed: {1}", What.Role, Detail);
}

} // namespace hone
