#include "jit/session/Worker.h"
#include "jit/model/Support.h"
#include "jit/session/Installation.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Errno.h"
#include "llvm/Support/xxhash.h"
#include <csignal>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

using namespace llvm;

namespace hone {
namespace {

/// Tools that the application preloads must not follow it into the worker.
std::vector<char *> workerEnvironment() {
  std::vector<char *> Kept;
  for (char **Entry = environ; Entry && *Entry; ++Entry)
    if (!is_contained<StringRef>({"LD_PRELOAD", "LD_AUDIT"},
                                 StringRef(*Entry).split('=').first))
      Kept.push_back(*Entry);
  Kept.push_back(nullptr);
  return Kept;
}

/// Unlike sys::ExecuteNoWait, hands over descriptors. The worker leads its own
/// process group, out of reach of signals meant for the application.
int spawnWorker(int &Process, int Socket, int Output, uint64_t MemoryBytes) {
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
  std::string Path = workerPath(), Memory = utostr(MemoryBytes);
  char *Arguments[] = {Path.data(), Memory.data(), nullptr};
  int Code = posix_spawn(&Process, Path.c_str(), &Files, &Attributes, Arguments,
                         workerEnvironment().data());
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

Error Worker::start() {
  std::lock_guard Guard(Lock);
  if (IsCancelled)
    return failure("the program ended before the compile did");
  if (Process)
    return Error::success();
  int Ends[2], Code;
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, Ends) == 0) {
    Socket = Ends[0];
    Output = memfd_create("hone-worker", MFD_CLOEXEC);
    Code = spawnWorker(Process, Ends[1], Output, Limits.MemoryBytes);
    close(Ends[1]);
  } else {
    Code = errno;
  }
  if (!Code)
    return Error::success();
  abandon();
  return failure("cannot start {0}: {1}", workerPath(), sys::StrError(Code));
}

int Worker::stop() {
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

void Worker::cancel() {
  std::lock_guard Guard(Lock);
  IsCancelled = true;
  if (Socket >= 0)
    shutdown(Socket, SHUT_RDWR);
}

void Worker::abandon() {
  closeDescriptor(Socket);
  closeDescriptor(Output);
  Process = 0;
  SentObject.reset();
}

Expected<CompileReply> Worker::exchange(const CodeObject &Original,
                                        const CompileRequest &Request) {
  Deadline Limit =
      std::chrono::steady_clock::now() + std::chrono::seconds(Limits.Seconds);
  uint64_t Hash = xxh3_64bits(Original.bytes());
  StringRef Object = SentObject == Hash ? "" : Original.bytes();
  if (Error Problem = sendMessage(Socket, toJsonText(Request), Object, Limit))
    return Problem;
  SentObject = Hash;
  auto Reply = receiveMessage(Socket, Limit);
  if (!Reply)
    return Reply.takeError();
  return CompileReply::fromMessage(std::move(*Reply));
}

Error Worker::explain(Error Cause) {
  std::string Detail = firstLine(Output);
  int Status = stop();
  bool TimedOut = false;
  handleAllErrors(std::move(Cause), [&](const ErrorInfoBase &Info) {
    TimedOut = Info.convertToErrorCode() == std::errc::timed_out;
    if (Detail.empty())
      Detail = Info.message();
  });
  if (TimedOut)
    return failure("the worker took more than {0} s", Limits.Seconds);
  if (WIFSIGNALED(Status))
    return failure("the worker was killed by signal {0}: {1}", WTERMSIG(Status),
                   Detail);
  return failure("the worker failed: {0}", Detail);
}

Expected<CompileReply> Worker::ask(const CodeObject &Original,
                                   const CompileRequest &Request) {
  if (Error Problem = start())
    return Problem;
  auto Reply = exchange(Original, Request);
  if (!Reply)
    return explain(Reply.takeError());
  return Reply;
}

Expected<Variant> Worker::compile(const CodeObject &Original,
                                  const Specialization &Spec,
                                  const CompileOptions &Options) {
  auto Reply = ask(Original, {Spec, Options});
  if (!Reply)
    return Reply.takeError();
  if (!Reply->Result)
    return createStringError(Reply->Refusal);
  return std::move(*Reply->Result);
}

} // namespace hone
