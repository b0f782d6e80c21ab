#include "tools/KernelRequest.h"
#include "jit/model/FactText.h"
#include "jit/model/Occupancy.h"
#include "runtime/core/Settings.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace hone {
namespace {

/// Makes an option take the names of \p E, in any case.
template <NamedEnum E> CLI::Option *acceptNames(CLI::Option *Option) {
  std::vector<std::string> Names;
  append_range(Names, enumNames(E()));
  return Option->check(CLI::IsMember(Names, CLI::ignore_case));
}

SetVector<StringRef> symbolsOf(ArrayRef<FoundKernel> Kernels) {
  SetVector<StringRef> Symbols;
  for (const FoundKernel &Kernel : Kernels)
    Symbols.insert(Kernel.Metadata->Name);
  return Symbols;
}

std::string listSome(ArrayRef<StringRef> Symbols,
                     std::string (*Describe)(StringRef)) {
  constexpr size_t Shown = 8;
  std::string Text = join(map_range(Symbols.take_front(Shown), Describe), ", ");
  if (Symbols.size() > Shown)
    Text += formatv(" and {0} more", Symbols.size() - Shown);
  return Text;
}

} // namespace

std::string kernelTitle(StringRef Symbol) {
  std::string Name = readableName(Symbol), Title;
  raw_string_ostream OS(Title);
  printEscapedString(Name == Symbol ? Name : Name + " (" + Symbol.str() + ")",
                     OS);
  return Title;
}

void KernelRequest::define(CLI::App &App, bool NeedsKernel) {
  App.add_option("binary", Path,
                 "An executable, library, object file or code object")
      ->required();
  App.add_option("kernel", Name, "A kernel's name, its symbol, or a glob")
      ->required(NeedsKernel);
  App.add_option("facts", Facts,
                 "What the variant may assume, such as arg2=128, arg0%16=0, "
                 "block=256 or grid=40,30");
  App.add_option("--target", Target, "Only this target, such as gfx90a");
  App.add_option("--object", ObjectNumber,
                 "Only this code object, as `hone inspect` numbers them");
  App.add_flag("--checked", Options.Checked,
               "Also run LLVM's machine verifier and legalizer checks");
  defineTuning(*App.add_option_group(
      "Tuning", "Each choice is left to the compiler unless it is given"));
}

void KernelRequest::defineTuning(CLI::App &App) {
  App.add_option("--compute-units", ComputeUnits,
                 "The size of the GPU that the grid has to fill");
  App.add_option("--unroll-budget", Choices.UnrollBudget,
                 "Fully unroll loops up to this many IR instructions");
  App.add_option("--merge-threads", Choices.MergeThreads,
                 "Make this many neighbouring threads one")
      ->check(CLI::Range(1, 1024));
  App.add_option("--waves-per-unit", Choices.WavesPerUnit,
                 "Leave registers for this many waves on each SIMD")
      ->check(CLI::Range(1, 20));
  acceptNames<Schedule>(App.add_option_function<std::string>(
      "--scheduler",
      [this](auto &Name) { Choices.Scheduler = enumNamed<Schedule>(Name); },
      "What the instruction scheduler aims for"));
  acceptNames<Placement>(
      App.add_option_function<std::vector<std::string>>(
             "--arrays",
             [this](auto &Names) {
               for (StringRef Name : Names)
                 Choices.Arrays.push_back(*enumNamed<Placement>(Name));
             },
             "Where each private array goes, separated by commas")
          ->delimiter(',')
          ->allow_extra_args(false));
  App.add_flag("!--ignore-overlap", Choices.UseOverlap,
               "Do not use facts that buffers are apart");
}

Expected<std::vector<FoundKernel>>
KernelRequest::kernelsOfChosenObjects() const {
  ArrayRef<CodeObject> Objects = Binary.objects();
  if (ObjectNumber && (*ObjectNumber < 1 || *ObjectNumber > Objects.size()))
    return failure("{0} has no code object {1}; it has {2}", Path,
                   *ObjectNumber, Objects.size());
  std::string Wanted = StringRef(Target).trim().lower();
  std::vector<FoundKernel> Kernels;
  SetVector<StringRef> Targets;
  for (unsigned Number = 1; const CodeObject &Object : Objects) {
    if (ObjectNumber.value_or(Number) == Number) {
      Targets.insert(Object.targetId());
      if (Wanted.empty() || Wanted == Object.targetId() ||
          Wanted == Object.processor())
        for (const KernelMetadata &Kernel : Object.kernels())
          Kernels.push_back({Number, &Object, &Kernel});
    }
    ++Number;
  }
  if (Kernels.empty())
    return failure("{0} has no code for '{1}', only for {2}", Path, Target,
                   join(Targets, ", "));
  return Kernels;
}

Expected<std::vector<FoundKernel>> KernelRequest::find() {
  if (Error Problem = HipBinary::open(Path).moveInto(Binary))
    return Problem;
  auto All = kernelsOfChosenObjects();
  if (!All || Name.empty())
    return All;
  auto Filter = KernelFilter::parse(Name);
  if (!Filter)
    return Filter.takeError();
  std::vector<FoundKernel> Matches;
  copy_if(*All, std::back_inserter(Matches), [&](const FoundKernel &Kernel) {
    return Filter->selects(Kernel.Metadata->Name);
  });
  if (Matches.empty())
    return failure("{0} has no kernel '{1}'; it has {2}", Path, Name,
                   listSome(symbolsOf(*All).getArrayRef(), readableName));
  return Matches;
}

Expected<CompiledKernel> KernelRequest::compileOne(const FoundKernel &Found,
                                                   Worker &Compiler) const {
  auto Source = Found.Object->snapshot();
  if (!Source)
    return Source.takeError();
  const KernelInfo *Info = Source->kernel(Found.Metadata->Name);
  if (!Info || !Info->Refusal.empty())
    return failure("it is left alone: {0}",
                   Info ? Info->Refusal : "it is not in the snapshot");
  auto Spec = parseFacts(Facts, *Info);
  if (!Spec)
    return Spec.takeError();
  // With no bound at all, no private array could be given LDS.
  if (Spec->blockSize() && Spec->DynamicLds == Bounds())
    Spec->DynamicLds = Bounds::exactly(0);
  Spec->Choices = Choices;
  Spec->ComputeUnits = ComputeUnits;
  auto Result = Compiler.compile(*Found.Object, *Spec, Options);
  if (!Result)
    return Result.takeError();

  CompiledKernel Made{Info->Name,
                      Found.Object->targetId().str(),
                      Found.ObjectNumber,
                      describeFacts(*Spec, *Info),
                      std::move(*Result),
                      {},
                      {}};
  if (auto Threads = Spec->blockSize()) {
    auto Limits =
        GpuLimits::of(Found.Object->processor(), Found.Metadata->WaveSize);
    auto [X, Y, Z] = Spec->Block;
    Dim3 Block =
        Made.Result.Merged.apply({.Block = {X.Min, Y.Min, Z.Min}}).Block;
    uint32_t Lds = Spec->DynamicLds.Min;
    Made.OccupancyBefore = Limits.occupancy(Made.Result.Before, *Threads, Lds);
    Made.OccupancyAfter = Limits.occupancy(Made.Result.After,
                                           Block[0] * Block[1] * Block[2], Lds);
  }
  return Made;
}

Expected<std::vector<CompiledKernel>> KernelRequest::compile() {
  auto Found = find();
  if (!Found)
    return Found.takeError();
  if (auto Symbols = symbolsOf(*Found); Symbols.size() > 1)
    return failure("name one of these kernels: {0}",
                   listSome(Symbols.getArrayRef(), kernelTitle));
  auto Chosen = Settings::fromEnvironment();
  if (!Chosen)
    return Chosen.takeError();
  Options.Checked |= Chosen->Options.Checked;
  Worker Compiler(Chosen->Limits);
  std::vector<CompiledKernel> All;
  for (const FoundKernel &Kernel : *Found)
    if (Error Problem =
            compileOne(Kernel, Compiler).moveInto(All.emplace_back()))
      return inContext(readableName(Kernel.Metadata->Name) + " for " +
                           Kernel.Object->targetId(),
                       std::move(Problem));
  return All;
}

void CompiledKernel::print(raw_ostream &OS) const {
  OS << formatv("{0} for {1}, code object {2}\n", kernelTitle(Symbol), Target,
                ObjectNumber)
     << "  facts: " << (Facts.empty() ? "none" : join(Facts, " ")) << '\n';
  auto Row = [&](StringRef Title, auto Before, auto After) {
    OS << formatv("  {0,-14} {1,9} {2,9}\n", Title, Before, After);
  };
  Row("", "original", "variant");
  json::Value After = encode(Result.After);
  Resources::members(Result.Before, [&](StringRef Key, uint32_t Before) {
    Row(Key, Before, *After.getAsObject()->getInteger(Key));
  });
  if (OccupancyBefore)
    Row("occupancy", *OccupancyBefore, *OccupancyAfter);
  if (const auto &[Threads, Blocks] = Result.Merged; Result.Merged != Merging())
    OS << formatv("  merged: {0:$[x]} threads into one, {1:$[x]} blocks into "
                  "one\n",
                  iterator_range(Threads), iterator_range(Blocks));
  for (const ArrayReport &Array : Result.Arrays)
    OS << formatv("  array {0}: {1} of {2} bytes in {3}: {4}\n", Array.Type,
                  Array.UsedBytes, Array.DeclaredBytes, nameOf(Array.Place),
                  Array.Reason);
  OS << formatv("  compiled in {0:F1} ms of CPU time\n", Result.CompileMs);
}

} // namespace hone
