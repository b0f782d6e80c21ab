#include "tools/replay/RecordingCommand.h"
#include "runtime/tune/Bench.h"
#include "tools/report/Text.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace hone {

void RecordingCommand::define(CLI::App &App) {
  App.add_option("recording", Folder, "A folder made by `hone record`")
      ->type_name("DIR")
      ->required();
  addKernelGlobs(App, Globs);
  App.add_option("--gpu", Options.Gpu, "Which GPU to use (default 0)")
      ->type_name("INDEX")
      ->check(numberBetween(0, 1000));
  App.add_option("--rtol", Options.Allowed.Relative,
                 "Relative tolerance, for atomics and fast math")
      ->check(numberBetween(0, 1));
  App.add_option("--atol", Options.Allowed.Absolute, "Absolute tolerance")
      ->check(numberBetween(0, 1e300));
  addChoice<FloatType>(
      App, "--type", Options.Allowed.Type,
      "How to read values that differ: f32 (default), f64, f16 or bf16")
      ->type_name("TYPE");
  addSeconds(App, "--timeout", Timeout, 1,
             "Give up on one run of the original after this (default 600)");
}

Error RecordingCommand::explainMismatch() const {
  std::string Wanted = briefName(join(Globs, ","));
  SmallVector<StringRef> Symbols;
  std::vector<std::string> Labels;
  for (const Recording::Entry &Entry : Source.Launches) {
    Symbols.push_back(Entry.Kernel);
    if (Filter.selects(Entry.Kernel))
      Labels.push_back(briefName(Entry.Label));
  }
  if (!Labels.empty())
    return failure(
        "no launch in '{0}' has the number in '{1}'; choose from {2}", Folder,
        Wanted, listSome(Labels));
  return failure("no kernel in '{0}' matches '{1}'; choose from {2}", Folder,
                 Wanted, listKernels(Symbols, Wanted));
}

Error RecordingCommand::open() {
  Options.Seconds = Timeout;
  HONE_TRY(Settings::fromEnvironment().moveInto(Setup));
  HONE_TRY(KernelFilter::parse(join(Globs, ",")).moveInto(Filter));
  HONE_TRY(Recording::open(Folder).moveInto(Source));
  if (!Source.Loss.empty())
    errs() << "hone: the recording was cut short: " << printable(Source.Loss)
           << "; its whole launches follow\n";
  if (Source.Launches.empty())
    return failure("'{0}' holds no launch; record again", Folder);
  auto IsLeftOut = [&](const Recording::Entry &Entry) {
    return !Filter.selects(Entry.Kernel, Entry.Number);
  };
  if (all_of(Source.Launches, IsLeftOut))
    return explainMismatch();
  std::erase_if(Source.Launches, IsLeftOut);
  Compiler.emplace(Setup.Limits);
  return Error::success();
}

std::string RecordingCommand::shapeOf(const Replay &Launch) {
  constexpr size_t Room = 80;
  auto Maker =
      expectedToOptional(VariantMaker::create(Launch, *Compiler, Setup));
  return listSome(
      explainShape(Launch.source().Launch.Shape,
                   Maker ? shapeValuesOf(*Maker) : std::vector<ShapeValue>()),
      ", ", Room);
}

std::string RecordingCommand::titleOf(const Replay &Launch) {
  std::string Name = briefName(Launch.entry().Label);
  return printable(
      Launch.entry().IsOneOfMany ? Name + " (" + shapeOf(Launch) + ")" : Name);
}

void RecordingCommand::forEachLaunch(function_ref<Error(Replay &)> Visit) {
  // Without the right GPU, all launches fail alike.
  std::string Last;
  size_t Repeats = 0;
  auto SumUp = [&] {
    if (Repeats)
      complain("the same for " + countOf(std::exchange(Repeats, 0),
                                         "more launch", "more launches"));
    Last.clear();
  };
  for (const Recording::Entry &Entry : Source.Launches) {
    auto Launch = Replay::open(Entry, Options);
    if (Launch) {
      SumUp();
      if (Error Problem = Visit(**Launch))
        complain(titleOf(**Launch) + ": " + toString(std::move(Problem)));
    } else if (std::string Why = toString(Launch.takeError()); Why == Last) {
      ++Repeats;
    } else {
      SumUp();
      complain(briefName(Entry.Label) + ": " + Why);
      Last = Why;
    }
  }
  SumUp();
}

void RecordingCommand::complain(const Twine &Line) {
  ++Complaints;
  outs().flush();
  errs() << "hone: " << printable(Line.str()) << '\n';
}

} // namespace hone
