#include "jit/worker/Protocol.h"
#include "jit/model/Support.h"
#include <climits>
#include <poll.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <thread>
#include <unistd.h>

using namespace llvm;

namespace hone {
namespace {

struct FrameHeader {
  std::array<char, 8> Magic = {'H', 'O', 'N', 'E', 'M', 'S', 'G', '1'};
  uint64_t TextBytes = 0, ObjectBytes = 0;
};

/// Calls \p Step, a non-blocking send or recv at an offset, until \p Size bytes
/// have moved.
Error transfer(int Socket, short Event, size_t Size, Deadline Limit,
               function_ref<ssize_t(size_t)> Step) {
  for (size_t Done = 0; Done < Size;) {
    ssize_t Moved = Step(Done);
    if (Moved > 0) {
      Done += Moved;
      continue;
    }
    if (Moved == 0 || (errno != EAGAIN && errno != EINTR))
      return failure("the connection was closed");
    auto Left = std::chrono::ceil<std::chrono::milliseconds>(
        Limit - std::chrono::steady_clock::now());
    if (Left.count() <= 0)
      return errorCodeToError(std::make_error_code(std::errc::timed_out));
    pollfd Wanted{Socket, Event, 0};
    poll(&Wanted, 1, std::min<int64_t>(Left.count(), INT_MAX));
  }
  return Error::success();
}

/// Memory grows with what arrives, not with what the header promises.
Error receiveBytes(int Socket, size_t Size, Deadline Limit, std::string &Out) {
  constexpr size_t Chunk = 1 << 20;
  return transfer(Socket, POLLIN, Size, Limit, [&](size_t Done) {
    Out.resize(std::min(Size, Done + Chunk));
    return recv(Socket, &Out[Done], Out.size() - Done, MSG_DONTWAIT);
  });
}

} // namespace

Message CompileReply::toMessage() const {
  return {toJsonText(*this), Result ? Result->Object : ""};
}

Expected<CompileReply> CompileReply::fromMessage(Message Source) {
  auto Reply = fromJsonText<CompileReply>(Source.Text);
  if (!Reply || !Reply->Result)
    return Reply;
  if (is_contained(Reply->Result->Merged.Threads, 0U) ||
      is_contained(Reply->Result->Merged.Blocks, 0U))
    return failure("the variant is damaged: it merges 0 threads or blocks");
  Reply->Result->Object = std::move(Source.Object);
  return Reply;
}

Error sendMessage(int Socket, StringRef Text, StringRef Object,
                  Deadline Limit) {
  FrameHeader Header{.TextBytes = Text.size(), .ObjectBytes = Object.size()};
  StringRef Head(reinterpret_cast<char *>(&Header), sizeof(Header));
  for (StringRef Part : {Head, Text, Object})
    HONE_TRY(transfer(Socket, POLLOUT, Part.size(), Limit, [&](size_t Done) {
      return send(Socket, Part.data() + Done, Part.size() - Done,
                  MSG_DONTWAIT | MSG_NOSIGNAL);
    }));
  return Error::success();
}

Expected<Message> receiveMessage(int Socket, Deadline Limit) {
  FrameHeader Header;
  std::string Head;
  HONE_TRY(receiveBytes(Socket, sizeof(Header), Limit, Head));
  std::memcpy(&Header, Head.data(), sizeof(Header));
  if (Header.Magic != FrameHeader().Magic ||
      std::max(Header.TextBytes, Header.ObjectBytes) > Message::MaxPartBytes)
    return failure("the message is damaged");
  Message Got;
  HONE_TRY(receiveBytes(Socket, Header.TextBytes, Limit, Got.Text));
  HONE_TRY(receiveBytes(Socket, Header.ObjectBytes, Limit, Got.Object));
  return Got;
}

void followClient() {
  rlimit None{0, 0};
  setrlimit(RLIMIT_CORE, &None);
  std::thread([] {
    pollfd Client{STDIN_FILENO, POLLRDHUP, 0};
    while (poll(&Client, 1, -1) <= 0)
      ;
    _exit(0);
  }).detach();
}

} // namespace hone
