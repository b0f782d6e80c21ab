#include "jit/compiler/Compiler.h"
#include "jit/compiler/Comgr.h"
#include "jit/compiler/Steps.h"
#include "jit/model/Support.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/ScopedPrinter.h"
#include "llvm/Support/Timer.h"
#include "llvm/Target/TargetMachine.h"

using namespace llvm;

namespace hone {
namespace {

/// Gives up the next thing that may have cost \p Rejected registers or code;
/// false if none is left.
bool takeFewerResources(Tuning &Choices, const PassRunner &Rejected) {
  constexpr uint32_t CautiousUnrollBudget = 48;
  auto Skips = [&](ArrayRef<StringRef> Passes) {
    bool WereUsed = any_of(
        Passes, [&](StringRef Name) { return Rejected.hasApplied(Name); });
    if (WereUsed)
      Choices.SkippedPasses.insert(Choices.SkippedPasses.end(), Passes.begin(),
                                   Passes.end());
    return WereUsed;
  };
  if (Skips({"shorten-math", "pack-pairs", "hoist-loads", "overlap-trips",
             "count-strided-trips"}))
    return true;
  if (!Choices.MergeThreads && Rejected.hasApplied("merge-threads"))
    Choices.MergeThreads = 1;
  else if (!Choices.UnrollBudget)
    Choices.UnrollBudget = CautiousUnrollBudget;
  else
    return false;
  return true;
}

/// The choices that the race should try beside \p Chosen.
std::vector<Tuning> alternativesTo(const KernelView &K, const Variant &Made,
                                   std::vector<Doubt> Doubts) {
  constexpr size_t MaxAlternatives = 2;
  const Tuning &Chosen = K.Spec.Choices;
  std::vector<Tuning> Others;
  if (Made.Merged != Merging() && !Chosen.MergeThreads)
    Others.emplace_back(Chosen).MergeThreads = 1;
  // Registers have replaced spills, but may have cost more waves than needed.
  if (uint32_t Waves = K.Limits.wavesFor(Made.After);
      Made.Before.Spills && !Chosen.WavesPerUnit &&
      Waves + 1 < K.Limits.wavesFor(Made.Before))
    Others.emplace_back(Chosen).WavesPerUnit = Waves + 1;
  stable_sort(Doubts, [](const Doubt &A, const Doubt &B) {
    return A.Confidence < B.Confidence;
  });
  for (const Doubt &Close : Doubts) {
    // The first alternative has none of these.
    if (Others.size() == MaxAlternatives ||
        (Close.IsApplied &&
         is_contained({"merge-threads", "retile"}, StringRef(Close.Pass))))
      continue;
    Tuning &Other = Others.emplace_back(Chosen);
    (Close.IsApplied ? Other.SkippedPasses : Other.ForcedPasses)
        .push_back(Close.Pass);
  }
  return Others;
}

/// One request, which may take several attempts.
struct Compilation {
  const CodeObject &Original;
  const KernelMetadata &Metadata;
  const KernelInfo &Info;
  const CompileOptions &Options;
  /// Gives a new module that holds the kernel.
  function_ref<Expected<std::unique_ptr<Module>>(LLVMContext &)> Load;
  Error (*Optimize)(PassRunner &);

  /// Fills in the code of \p Made, and what that uses.
  Error link(const KernelView &K, Variant &Made) const {
    auto Relocatable = generateCode(K, Options.Checked);
    if (!Relocatable)
      return Relocatable.takeError();
    HONE_TRY(linkCodeObject(Original.targetId(), *Relocatable)
                 .moveInto(Made.Object));
    CodeObject Linked;
    HONE_TRY(CodeObject::parse(Made.Object).moveInto(Linked));
    HONE_TRY(checkInterface(Linked, Original, Metadata, Made, K));
    Made.Before = Metadata.Used;
    Made.After = Linked.kernel(Info.Name)->Used;
    if (!Options.Listings)
      return Error::success();
    HONE_TRY(disassemble(Original, Info.Name, K.Machine)
                 .moveInto(Made.Original->Isa));
    return disassemble(Linked, Info.Name, K.Machine)
        .moveInto(Made.Specialized->Isa);
  }

  Expected<Variant> attempt(Specialization Spec, TargetMachine &Machine) const {
    LLVMContext Context;
    Context.setDiscardValueNames(!Options.Listings);
    auto M = Load(Context);
    if (!M)
      return inContext("the snapshot is damaged", M.takeError());
    Variant Made;
    if (Options.Listings)
      Made.Original = {to_string(**M), ""};
    Facts Given{Info, Spec, Machine,
                GpuLimits::of(Original.processor(), Metadata.WaveSize),
                Metadata.Used};
    PassRunner Passes(*(*M)->getFunction(Info.Name), Given, Options);
    HONE_TRY(Optimize(Passes));
    if (Options.Listings)
      Made.Specialized = {to_string(**M), ""};
    KernelView K = Passes.view();
    Made.Merged = K.launch().Merged;
    Made.Globals = std::move(Passes.Report.Globals);
    Made.Arrays = std::move(Passes.Report.Arrays);
    Made.Remarks = std::move(Passes.Report.Remarks);
    Made.Bound = Passes.Report.Bound;
    Made.Passes = std::move(Passes.Log);
    HONE_TRY(link(K, Made));
    Made.Alternatives = alternativesTo(K, Made, Passes.Report.Doubts);

    Error Objection =
        Options.PassLimit ? Error::success() : checkCost(Made, K, Metadata);
    if (!Objection)
      return Made;
    if (!takeFewerResources(Spec.Choices, Passes))
      return Objection;
    consumeError(std::move(Objection));
    return attempt(std::move(Spec), Machine);
  }

  Expected<Variant> run(const Specialization &Spec) const {
    double Start = TimeRecord::getCurrentTime().getProcessTime();
    HONE_TRY(checkRequest(Spec, Info, Metadata));
    auto Machine = targetMachineFor(Original.targetId());
    if (!Machine)
      return Machine.takeError();
    Specialization Used = Spec;
    std::erase_if(Used.Fields, [&](const FieldFact &Fact) {
      return is_contained(Spec.Choices.UnusedFields, Fact.Offset);
    });
    auto Result = attempt(std::move(Used), *Machine);
    if (Result)
      Result->CompileMs =
          1e3 * (TimeRecord::getCurrentTime().getProcessTime() - Start);
    return Result;
  }
};

} // namespace

Expected<Variant> compile(const CodeObject &Original, const Snapshot &Source,
                          const Specialization &Spec,
                          const CompileOptions &Options) {
  const KernelMetadata *Metadata = Original.kernel(Spec.Kernel);
  if (!Metadata)
    return failure("the code object has no kernel {0}", Spec.Kernel);
  const KernelInfo *Info = nullptr;
  HONE_TRY(
      Source.specializable(Spec.Kernel, Metadata->Arguments).moveInto(Info));
  auto Load = [&](LLVMContext &Context) {
    return isolateKernel(Source.Bitcode, Info->Name, Context);
  };
  return Compilation{Original, *Metadata, *Info, Options, Load, optimize}.run(
      Spec);
}

Expected<Variant> compile(const CodeObject &Original, const Fusion &Plan,
                          const Specialization &Spec,
                          const CompileOptions &Options) {
  if (Plan.Chains.empty() || Original.kernels().empty())
    return failure("there is nothing to fuse");
  KernelMetadata Metadata;
  Metadata.Arguments = Plan.Info.Arguments;
  Metadata.WaveSize = Original.kernels().front().WaveSize;
  Metadata.MaxBlockSize = MaxBlockThreads;
  Metadata.Used = Plan.resources();
  auto Load = [&](LLVMContext &Context) { return fuseParts(Plan, Context); };
  return Compilation{Original, Metadata, Plan.Info,
                     Options,  Load,     optimizeFused}
      .run(Spec);
}

} // namespace hone
