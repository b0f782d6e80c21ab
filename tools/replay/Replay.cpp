// `hone replay`: runs recorded launches again and compares their outputs.

#include "jit/model/FactWords.h"
#include "runtime/core/Race.h"
#include "runtime/tune/Bisect.h"
#include "runtime/tune/Search.h"
#include "runtime/tune/VariantMaker.h"
#include "tools/replay/RecordingCommand.h"
#include "tools/report/Text.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace hone {
namespace {

class ReplayCommand : public RecordingCommand {
  void define(CLI::App &App) override {
    RecordingCommand::define(App);
    App.add_flag("--bisect", Bisects,
                 "Also run each kernel's variant, and name the first pass that "
                 "changes its results");
    App.footer("Example: hone replay recording --kernel 'conv*'");
  }

  /// Fails if some candidate of a race, or the tuned variant, is wrong.
  static Error bisect(Replay &Launch, const VariantMaker &Maker) {
    std::vector<Tuning> All = {Maker.store().choicesFor(
        Maker.facts(), [](const Twine &Line) { errs() << Line << '\n'; })};
    auto First = Maker.compile(All[0]);
    if (!First) {
      outs() << "    no variant: " << printable(toString(First.takeError()))
             << '\n';
      return Error::success();
    }
    append_range(All, rankedAlternatives(*First));
    for (const Tuning &Choices : All) {
      std::string Name = "variant '" + describeChoices(Choices) + "'";
      if (errorToBool(Maker.compile(Choices).takeError()))
        continue;
      std::optional<Culprit> Found;
      HONE_TRY(inContext(
          Name, bisectPasses(
                    [&](CompileOptions Options) {
                      return Maker.compile(Choices, std::move(Options));
                    },
                    [&](const Variant &Code) { return Launch.verify(&Code); })
                    .moveInto(Found)));
      if (Found && Found->Pass)
        return failure("{0} goes wrong at pass {1}, {2}: {3}", Name,
                       Found->Pass->Number, Found->Pass->Name,
                       Found->Difference);
      if (Found)
        return failure("{0} is wrong even with no optional pass: {1}", Name,
                       Found->Difference);
      outs() << "    " << printable(Name) << " matches too\n";
    }
    return Error::success();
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
        Bytes += Buffer.savedBytes();
      outs() << formatv("ok  {0}  {1}, {2} bytes\n", titleOf(Launch.entry()),
                        join(explainGeometry(Recorded.Shape), ", "), Bytes);
      outs().flush();
      if (!Bisects)
        return Error::success();
      auto Maker = VariantMaker::create(Launch, *Compiler, Setup);
      if (Maker)
        return bisect(Launch, *Maker);
      outs() << "    no variant: " << printable(toString(Maker.takeError()))
             << '\n';
      return Error::success();
    });
    outs() << formatv("{0} of {1} launches match{2}\n", Matched,
                      Source.Launches.size(), printable(Where));
    return Source.Loss.empty() ? status() : 1;
  }

  bool Bisects = false;
};

RegisterCommand<ReplayCommand>
    RegisterReplay("replay", "Run recorded launches and compare their outputs");

} // namespace
} // namespace hone
