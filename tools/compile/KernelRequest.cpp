#include "tools/compile/KernelRequest.h"
#include "jit/model/FactText.h"
#include "jit/model/Occupancy.h"
#include "runtime/core/Settings.h"
#include "runtime/tune/Search.h"
#include "tools/Options.h"
#include "tools/report/Text.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace hone {
namespace {

SetVector<StringRef> symbolsOf(ArrayRef<FoundKernel> Kernels) {
  SetVector<StringRef> Symbols;
  for (const FoundKernel &Kernel : Kernels)
    Symbols.insert(Kernel.Metadata->Name);
  return Symbols;
}

/// Brief names, or symbols where those are alike.
std::string listApart(ArrayRef<StringRef> Symbols) {
  StringMap<unsigned> Counts;
  for (StringRef Symbol : Symbols)
    ++Counts[briefNameOf(Symbol)];
  std::vector<std::string> Names;
  for (StringRef Symbol : Symbols)
    Names.push_back(Counts[briefNameOf(Symbol)] > 1 ? briefName(Symbol)
                                                    : briefNameOf(Symbol));
  return listSome(Names);
}

} // namespace

std::string kernelTitle(StringRef Symbol) {
  std::string Name = readableName(Symbol);
  return printable(Name == Symbol ? Name : Name + " (" + Symbol.str() + ")");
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
  App.add_option("--target", Target, "Only this target, such as gfx90a")
      ->type_name("ARCH");
  App.add_option("--object", ObjectNumber,
                 "Only this code object, as `hone inspect` numbers them")
      ->type_name("N");
  App.add_flag("--checked", Options.Checked,
               "Also run LLVM's machine verifier and legalizer checks");
  defineTuning(App);
  definePassOptions(App);
}

void KernelRequest::definePassOptions(CLI::App &App) {
  auto AddNames = [&](const char *Option, std::vector<std::string> &Names,
                      const char *Help) {
    return App.add_option(Option, Names, Help)
        ->option_text("PASS")
        ->transform([](StringRef Name) { return Name.trim().lower(); })
        ->allow_extra_args(false);
  };
  for (CLI::Option *One :
       {App.add_flag("--time-passes", TimesPasses,
                     "List the passes that ran, with their numbers and times"),
        AddNames("--print-after", Options.PrintAfter,
                 "Print the kernel's IR after each run of this pass"),
        AddNames("--skip-pass", Choices.SkippedPasses,
                 "Leave out this optional pass of Hone's"),
        App.add_option("--pass-limit", Options.PassLimit,
                       "Run only the first N optional passes")
            ->type_name("N")})
    One->group("PASSES");
}

/// A name is right if such a pass runs when none is held back.
Error KernelRequest::checkPassNames(const FoundKernel &Found,
                                    Specialization Spec,
                                    Worker &Compiler) const {
  if (Options.PrintAfter.empty() && Choices.SkippedPasses.empty())
    return Error::success();
  Spec.Choices.SkippedPasses.clear();
  Variant Whole;
  HONE_TRY(Compiler
               .compile(*Found.Object, Spec,
                        {.ListPasses = true, .PassLimit = UINT32_MAX})
               .moveInto(Whole));
  for (const std::string &Pass :
       concat<const std::string>(Options.PrintAfter, Choices.SkippedPasses))
    if (none_of(Whole.Passes, [&](auto &Run) { return Run.Name == Pass; }))
      return failure("no pass '{0}' runs on it; --time-passes lists those "
                     "that do",
                     Pass);
  return Error::success();
}

void KernelRequest::defineTuning(CLI::App &App) {
  auto *Defaults = App.option_defaults();
  std::string Usual = Defaults->get_group();
  Defaults->group("TUNING (left to the compiler unless given)");
  App.add_option("--compute-units", ComputeUnits,
                 "The size of the GPU that the grid has to fill")
      ->type_name("N");
  App.add_option("--unroll-budget", Choices.UnrollBudget,
                 "Fully unroll loops up to N IR instructions")
      ->type_name("N");
  App.add_option("--merge-threads", Choices.MergeThreads,
                 "Make 1, 2 or 4 neighbouring threads one")
      ->type_name("N")
      ->transform(oneOf({"1", "2", "4"}));
  App.add_option("--waves-per-unit", Choices.WavesPerUnit,
                 "Leave registers for N waves on each SIMD")
      ->type_name("N")
      ->check(numberBetween(1, 20));
  addChoice<Schedule>(
      App, "--scheduler", Choices.Scheduler,
      "What the instruction scheduler aims for: occupancy or latency")
      ->type_name("AIM");
  App.add_option_function<std::vector<std::string>>(
         "--arrays",
         [this](auto &Names) {
           for (StringRef Name : Names)
             Choices.Arrays.push_back(*enumNamed<Placement>(Name));
         },
         "Where each private array goes: auto, registers, lds or scratch")
      ->option_text("PLACE,...")
      ->transform(oneOf(enumNames(Placement())))
      ->delimiter(',')
      ->allow_extra_args(false);
  App.add_flag_callback(
      "--ignore-overlap", [this] { Choices.UseOverlap = false; },
      "Do not use facts that buffers are apart");
  Defaults->group(Usual);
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
    return failure("{0} has no kernel '{1}'; choose from {2}", Path,
                   briefName(Name),
                   listKernels(symbolsOf(*All).getArrayRef(), Name));
  // As a glob, "scale<float*>" is also "scale<float>", and a name stands for
  // its overloads.
  auto IsOther = [&](const FoundKernel &Kernel) {
    StringRef Symbol = Kernel.Metadata->Name;
    return Name != briefNameOf(Symbol) && Name != readableName(Symbol) &&
           Name != kernelTitle(Symbol);
  };
  if (!all_of(Matches, IsOther))
    std::erase_if(Matches, IsOther);
  return Matches;
}

Expected<CompiledKernel> KernelRequest::compileOne(const FoundKernel &Found,
                                                   Worker &Compiler) const {
  auto Source = Found.Object->snapshot();
  if (!Source)
    return Source.takeError();
  auto Usable =
      Source->specializable(Found.Metadata->Name, Found.Metadata->Arguments);
  if (!Usable)
    return inContext("it is left alone", Usable.takeError());
  const KernelInfo *Info = *Usable;
  auto Spec = parseFacts(Facts, *Info);
  if (!Spec)
    return Spec.takeError();
  // With no bound at all, no private array could be given LDS.
  if (Spec->blockSize() && Spec->DynamicLds == Bounds())
    Spec->DynamicLds = Bounds::exactly(0);
  Spec->Choices = Choices;
  Spec->ComputeUnits = ComputeUnits;
  HONE_TRY(checkPassNames(Found, *Spec, Compiler));
  auto Result = Compiler.compile(*Found.Object, *Spec, Options);
  if (!Result)
    return Result.takeError();
  for (const PassRun &Pass : Result->Passes)
    if (is_contained(Choices.SkippedPasses, Pass.Name))
      return failure("the pass '{0}' cannot be skipped", Pass.Name);
  if (!TimesPasses)
    erase_if(Result->Passes, [](auto &Pass) { return Pass.Ir.empty(); });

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
                   listApart(Symbols.getArrayRef()));
  auto Chosen = Settings::fromEnvironment();
  if (!Chosen)
    return Chosen.takeError();
  Options.ListPasses = TimesPasses || !Options.PrintAfter.empty() ||
                       !Choices.SkippedPasses.empty();
  Options.Checked |= Chosen->Options.Checked;
  Worker Compiler(Chosen->Limits);
  std::vector<CompiledKernel> All;
  for (const FoundKernel &Kernel : *Found)
    if (Error Problem =
            compileOne(Kernel, Compiler).moveInto(All.emplace_back()))
      return inContext(briefNameOf(Kernel.Metadata->Name) + " for " +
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
  StringMap<uint32_t> After;
  Resources::members(
      Result.After, [&](StringRef Key, uint32_t Value) { After[Key] = Value; });
  Resources::members(Result.Before, [&](StringRef Key, uint32_t Before) {
    Row(Key, Before, After[Key]);
  });
  if (OccupancyBefore)
    Row("occupancy", *OccupancyBefore, *OccupancyAfter);
  if (!Result.Bound.empty())
    OS << "  bound by: " << Result.Bound << '\n';
  if (const Merging &Merged = Result.Merged; Merged.Reshaped)
    OS << formatv("  launched with: grid {0:$[x]}, block {1:$[x]}\n",
                  iterator_range(Merged.Reshaped->Grid),
                  iterator_range(Merged.Reshaped->Block));
  else if (Merged != Merging())
    OS << formatv("  merged: {0:$[x]} threads into one, {1:$[x]} blocks into "
                  "one\n",
                  iterator_range(Merged.Threads),
                  iterator_range(Merged.Blocks));
  for (const ArrayReport &Array : Result.Arrays)
    OS << formatv("  array {0}: {1} of {2} bytes in {3}: {4}\n", Array.Type,
                  Array.UsedBytes, Array.DeclaredBytes, nameOf(Array.Place),
                  Array.Reason);
  for (const Remark &One : Result.Remarks)
    OS << formatv("  {0} {1}: {2}\n", One.IsApplied ? "applied" : "declined",
                  One.Pass, printable(One.Text));
  for (const Tuning &Other : Result.Alternatives)
    OS << "  also worth racing: " << describeChoices(Other) << '\n';
  OS << formatv("  compiled in {0:F1} ms of CPU time\n", Result.CompileMs);

  if (!Result.Passes.empty())
    OS << formatv("  {0,6} {1,9}  pass\n", "number", "ms");
  for (const PassRun &Pass : Result.Passes)
    OS << formatv("  {0,6} {1,9:F3}  {2}\n",
                  Pass.Number ? utostr(Pass.Number) : "-", Pass.Ms, Pass.Name);
  for (const PassRun &Pass : Result.Passes)
    if (!Pass.Ir.empty())
      OS << "\n; ---- IR after " << Pass.Name << " ----\n" << Pass.Ir;
}

} // namespace hone
