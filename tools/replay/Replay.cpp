// `hone replay`: runs recorded launches again and compares their outputs.

#include "tools/replay/RecordingCommand.h"
#include "tools/report/Text.h"

using namespace llvm;

namespace hone {
namespace {

class ReplayCommand : public RecordingCommand {
  void define(CLI::App &App) override {
    RecordingCommand::define(App);
    App.footer("Example: hone replay recording --kernel 'conv*'");
  }

  Expected<int> run() override {
    HONE_TRY(open());
    size_t Matched = 0;
    std::string Where;
    forEachLaunch([&](Replay &Launch) -> Error {
      Where = " on " + Launch.device().describe();
      HONE_TRY(Launch.verify(nullptr));
      ++Matched;
      const RecordedLaunch &Recorded = Launch.source().Launch;
      uint64_t Bytes = 0;
      for (const RecordedBuffer &Buffer : Recorded.Buffers)
        Bytes += Buffer.size();
      outs() << formatv("ok  {0}  grid {1:$[x]}, block {2:$[x]}, {3} bytes\n",
                        printable(Launch.entry().Label),
                        iterator_range(Recorded.Shape.Grid),
                        iterator_range(Recorded.Shape.Block), Bytes);
      outs().flush();
      return Error::success();
    });
    outs() << formatv("{0} of {1} launches match{2}\n", Matched,
                      Source.Launches.size(), printable(Where));
    return Source.Loss.empty() ? status() : 1;
  }
};

RegisterCommand<ReplayCommand>
    RegisterReplay("replay", "Run recorded launches and compare their outputs");

} // namespace
} // namespace hone
