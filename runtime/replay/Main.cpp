// hone-replayer: holds one recorded launch on a GPU for a client, whose socket
// is its standard input. A kernel that faults or hangs costs this process only,
// and each launch gets a fresh address space.

#include "jit/worker/Protocol.h"
#include "runtime/core/Settings.h"
#include "runtime/replay/Messages.h"
#include "runtime/replay/Stage.h"
#include <unistd.h>

using namespace llvm;
using namespace hone;

static Error serve(Stage &Scene, Message In, ReplayReply &Reply) {
  ReplayRequest Request;
  HONE_TRY(fromJsonText<ReplayRequest>(In.Text).moveInto(Request));
  if (Request.Action == ReplayAction::Restore) {
    Reply.NeedsNewLayout = !Scene.claimAddresses(Request.MayMove);
    if (Reply.NeedsNewLayout)
      return failure("there is no room for the recorded memory");
    HONE_TRY(Scene.restore(Request.Gpu));
    Reply.Device = Scene.device();
    return Error::success();
  }
  if (Request.Action == ReplayAction::CountWork ||
      Request.Action == ReplayAction::MeasurePeaks) {
    // The client has warned of wrong settings.
    Worker Compiler(Settings::fromEnvironment([](const auto &) {}).Limits);
    return Request.Action == ReplayAction::CountWork
               ? Scene.countWork(Compiler).moveInto(Reply.Work)
               : Scene.measurePeaks(Compiler).moveInto(Reply.Peak);
  }
  if (Request.New) {
    Request.New->Object = std::move(In.Object);
    HONE_TRY(Scene.add(*Request.New));
  }
  HONE_TRY(Scene.run(Request.Kernel, Request.Action == ReplayAction::TimeCold)
               .moveInto(Reply.Nanoseconds));
  return Request.Action == ReplayAction::Verify ? Scene.compare(Request.Allowed)
                                                : Error::success();
}

int main(int Count, char **Arguments) {
  if (Count != 2) {
    errs() << "hone-replayer is started by Hone; see `hone replay --help`\n";
    return 2;
  }
  followClient();
  const ExitOnError Check;
  std::unique_ptr<OpenLaunch> Source = Check(OpenLaunch::open(Arguments[1]));
  Stage Scene(*Source);
  while (true) {
    ReplayReply Reply;
    if (Error Problem =
            serve(Scene, Check(receiveMessage(STDIN_FILENO)), Reply))
      Reply.Failure = json::fixUTF8(toString(std::move(Problem)));
    Check(sendMessage(STDIN_FILENO, toJsonText(Reply), ""));
  }
}
