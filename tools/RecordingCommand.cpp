#include "tools/RecordingCommand.h"
#include "tools/report/Table.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace hone {

CLI::Validator numberBetween(double Least, double Most) {
  auto Check = [=](const std::string &Text) -> std::string {
    double Value;
    if (to_float(Text, Value) && Value >= Least && Value <= Most)
      return "";
    return formatv("'{0}' is no number from {1} to {2}", Text,
                   format("%g", Least), format("%g", Most));
  };
  return {Check, ""};
}

void RecordingCommand::define(CLI::App &App) {
  App.add_option("recording", Folder, "A folder made by `hone record`")
      ->type_name("DIR")
      ->required();
  App.add_option("--kernel", Globs, "Only the kernels that match")
      ->type_name("GLOB")
      ->allow_extra_args(false);
  App.add_option("--gpu", Options.Gpu, "Which GPU to use (default 0)")
      ->type_name("INDEX");
  App.add_option("--rtol", Options.Allowed.Relative,
                 "Relative tolerance, for atomics and fast math")
      ->check(numberBetween(0, 1));
  App.add_option("--atol", Options.Allowed.Absolute, "Absolute tolerance")
      ->check(numberBetween(0, 1e300));
  App.add_option("--type", TypeName,
                 "How to read values that differ: f32 (default), f64, f16 or "
                 "bf16")
      ->type_name("TYPE");
  App.add_option("--timeout", Options.Seconds,
                 "Give up on one run of the original after this (default 600)")
      ->type_name("SECONDS")
      ->check(numberBetween(1, 1e6));
}

Error RecordingCommand::open() {
  auto Type = enumNamed<FloatType>(TypeName);
  if (!Type)
    return failure("wrong type '{0}': expected one of {1}", TypeName,
                   join(enumNames(FloatType()), ", "));
  Options.Allowed.Type = *Type;
  HONE_TRY(Settings::fromEnvironment().moveInto(Setup));
  HONE_TRY(KernelFilter::parse(join(Globs, ",")).moveInto(Filter));
  HONE_TRY(Recording::open(Folder).moveInto(Source));
  if (!Source.Loss.empty())
    errs() << "hone: the recording was cut short: " << printable(Source.Loss)
           << "; its whole launches follow\n";
  if (Source.Launches.empty())
    return failure("'{0}' holds no launch", Folder);
  std::erase_if(Source.Launches, [&](const Recording::Entry &Entry) {
    return !isChosen(Entry.Kernel);
  });
  if (Source.Launches.empty())
    return failure("no kernel in '{0}' matches '{1}'", Folder,
                   join(Globs, ","));
  return Error::success();
}

void RecordingCommand::forEachLaunch(function_ref<Error(Replay &)> Visit) {
  for (const Recording::Entry &Entry : Source.Launches) {
    auto Launch = Replay::open(Entry, Options);
    if (Error Problem = Launch ? Visit(**Launch) : Launch.takeError())
      complain(Entry.Label + ": " + toString(std::move(Problem)));
  }
}

void RecordingCommand::complain(const Twine &Line) {
  ++Complaints;
  outs().flush();
  errs() << "hone: " << printable(Line.str()) << '\n';
}

} // namespace hone
