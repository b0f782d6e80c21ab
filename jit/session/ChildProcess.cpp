#include "jit/session/ChildProcess.h"
#include "jit/model/Support.h"
#include "jit/session/Detach.h"
#include "llvm/Support/Errno.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include <sys/mman.h>
#include <sys/socket.h>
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

/// The process is not this one's child, so a shell stands in as its parent. It
/// kills the process when descriptor 3 ends, and writes the status there.
constexpr const char *Supervisor = R"(
exec 4<&0 </dev/null
"$0" "$1" <&4 3<&- 4<&- &
process=$!
exec 2>/dev/null
{ read -r line <&3; kill -s KILL $process; } 4<&- &
wait $process
echo $? >&3
kill -s KILL $!
wait
kill -s KILL 0
)";

/// The shell's status for a process that a signal has killed starts here.
constexpr int Signalled = 128;

/// Has the supervisor end the process, and waits for both.
int collectStatus(int Lifeline) {
  // A process that is stuck in a driver outlasts SIGKILL.
  timeval Patience{5, 0};
  setsockopt(Lifeline, SOL_SOCKET, SO_RCVTIMEO, &Patience, sizeof(Patience));
  shutdown(Lifeline, SHUT_WR);
  std::string Text;
  for (char Next; sys::RetryAfterSignal(-1, recv, Lifeline, &Next, 1, 0) == 1;)
    Text += Next;
  int Status = 0;
  StringRef(Text).trim().getAsInteger(10, Status);
  return Status;
}

void closeDescriptor(int &Descriptor) {
  if (Descriptor >= 0)
    close(std::exchange(Descriptor, -1));
}

/// The first line of \p File, or the verdict of LLVM's machine verifier, which
/// prints the whole function before that.
std::string firstLine(int File) {
  auto Output = MemoryBuffer::getOpenFile(File, "", /*FileSize=*/UINT64_MAX);
  StringRef Text = Output ? (*Output)->getBuffer().trim() : "";
  if (size_t Verdict = Text.find("Bad machine code");
      Verdict != StringRef::npos)
    Text = Text.substr(Verdict);
  return json::fixUTF8(Text.take_front(512).split('\n').first.rtrim(" *"));
}

} // namespace

Error ChildProcess::start() {
  std::lock_guard Guard(Lock);
  if (IsCancelled)
    return failure("the program ended before the compile did");
  if (isRunning())
    return Error::success();
  std::error_code Code = spawn();
  if (!Code)
    return Error::success();
  abandon();
  return failure("cannot start {0}: {1}", What.Path, Code.message());
}

std::error_code ChildProcess::spawn() {
  if (auto Code = sys::fs::access(What.Path, sys::fs::AccessMode::Execute))
    return Code;
  int FarSocket = -1, FarLifeline = -1;
  auto Connect = [](int &Near, int &Far) {
    int Ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, Ends))
      return false;
    Near = Ends[0];
    Far = Ends[1];
    return true;
  };
  const char *Arguments[] = {
      "/bin/sh", "-c", Supervisor, What.Path.c_str(), What.Argument.c_str(),
      nullptr};
  Output = memfd_create(What.Role, MFD_CLOEXEC);
  std::error_code Code =
      Output >= 0 && Connect(Socket, FarSocket) &&
              Connect(Lifeline, FarLifeline)
          ? spawnDetached(const_cast<char **>(Arguments),
                          What.KeepsPreloads
                              ? environ
                              : environmentWithoutPreloads().data(),
                          {FarSocket, Output, Output, FarLifeline})
          : errnoAsErrorCode();
  closeDescriptor(FarSocket);
  closeDescriptor(FarLifeline);
  return Code;
}

int ChildProcess::stop() {
  std::lock_guard Guard(Lock);
  int Status = isRunning() ? collectStatus(Lifeline) : 0;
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
  closeDescriptor(Lifeline);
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
  if (Status > Signalled)
    return failure("the {0} was killed by signal {1}: {2}", What.Role,
                   Status - Signalled, Detail);
  return failure("the {0} failed: {1}", What.Role, Detail);
}

} // namespace hone
