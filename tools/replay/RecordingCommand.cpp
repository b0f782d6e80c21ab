#include "tools/replay/RecordingCommand.h"
#include "tools/report/Findings.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"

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
  Compiler.emplace(Setup.Limits);
  labelShapes();
  std::erase_if(Source.Launches, IsLeftOut);
  return Error::success();
}

void RecordingCommand::labelShapes() {
  StringSet<> Chosen;
  for (const Recording::Entry &Entry : Source.Launches)
    if (Entry.IsOneOfMany && Filter.selects(Entry.Kernel, Entry.Number))
      Chosen.insert(Entry.Kernel);
  std::vector<LaunchTimings> Shapes;
  std::vector<StringRef> Paths;
  for (const Recording::Entry &Entry : Source.Launches) {
    // Damage is reported when the launch has its turn.
    auto Launch = Chosen.contains(Entry.Kernel)
                      ? expectedToOptional(OpenLaunch::open(Entry.Path))
                      : std::nullopt;
    if (!Launch)
      continue;
    Paths.emplace_back(Entry.Path);
    LaunchTimings &Next = Shapes.emplace_back();
    Next.Name = Entry.Label;
    Next.Symbol = Entry.Kernel;
    Next.Shape = (*Launch)->Launch.Shape;
    if (auto Maker = expectedToOptional(VariantMaker::create(
            **Launch, /*ComputeUnits=*/0, *Compiler, Setup)))
      Next.Values = shapeValuesOf(*Maker);
  }
  for (auto [Path, Label] : zip(Paths, shapeLabels(Shapes)))
    ShapeLabels[Path] = Label;
}

std::string RecordingCommand::titleOf(const Recording::Entry &Launch) const {
  std::string Shape = ShapeLabels.lookup(Launch.Path);
  return printable(briefName(Launch.Label) +
                   (Shape.empty() ? "" : " (" + Shape + ")"));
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
        complain(titleOf(Entry) + ": " + toString(std::move(Problem)));
    } else if (std::string Why = toString(Launch.takeError()); Why == Last) {
      ++Repeats;
    } else {
      SumUp();
      complain(titleOf(Entry) + ": " + Why);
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
