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

/// How to compile, and afterwards what was wrong with that.
struct Attempt {
  Specialization Spec;
  Caution Cautious = {};
  std::string Objection = {};
  /// Whether Spec and Cautious have been changed to something safer.
  bool CanRetreat = false;
};

/// Gives up the next thing that may have cost \p Rejected registers or code;
/// false if none is left.
bool takeFewerResources(Attempt &Next, const Job &Rejected) {

  constexpr uint32_t CautiousUnrollBudget = 48;
  Tuning &Choices = Next.Spec.Choices;
  if (Rejected.HasPairs)
    Next.Cautious.AvoidsPairs = true;
  else if (!Choices.MergeThreads && Rejected.Result.Merged != Merging())
    Choices.MergeThreads = 1;
  else if (!Choices.UnrollBudget)
    Choices.UnrollBudget = CautiousUnrollBudget;
  else
    return false;
  return true;
}

/// One request, which may take several attempts.
struct Compilation {
  const CodeObject &Original;
  const KernelMetadata &Metadata;
  const Snapshot &Source;
  const KernelInfo &Info;
  const CompileOptions &Options;
  TargetMachine &Machine;

  Expected<CodeObject> link(Job &J) const {
    auto Relocatable = generateCode(J, Options.Checked);
    if (!Relocatable)
      return Relocatable.takeError();
    HONE_TRY(linkCodeObject(Original.targetId(), *Relocatable)
                 .moveInto(J.Result.Object));
    auto Linked = CodeObject::parse(J.Result.Object);
    if (!Linked)
      return Linked;
    HONE_TRY(checkInterface(*Linked, Original, J));
    J.Result.After = Linked->kernel(Info.Name)->Used;
    return Linked;
  }

  /// Sets the objection to a variant that works but does not win, and what to
  /// try next.
  Error review(Job &J, const CodeObject &Linked, Attempt &This) const {
    std::vector<MachineInstruction> Old, New;
    if (Options.Listings || isComparable(J)) {
      HONE_TRY(disassemble(Original, Info.Name, Machine).moveInto(Old));
      HONE_TRY(disassemble(Linked, Info.Name, Machine).moveInto(New));
    }
    if (Options.Listings) {
      J.Result.Original->Isa = listingOf(Old);
      J.Result.Specialized->Isa = listingOf(New);
    }
    This.Objection = toString(checkCost(J, Metadata, This.Spec));
    if (!This.Objection.empty()) {
      This.CanRetreat = takeFewerResources(This, J);
    } else if (isComparable(J)) {
      This.Objection = toString(checkLength(J, Old, New));
      This.CanRetreat = !std::exchange(This.Cautious.IsConventional, true);
    }
    return Error::success();
  }

  Expected<Variant> run(Attempt &This) const {
    LLVMContext Context;
    Context.setDiscardValueNames(!Options.Listings);
    auto M = isolateKernel(Source.Bitcode, Info.Name, Context);
    if (!M)
      return inContext("the snapshot is damaged", M.takeError());
    Job J(*(*M)->getFunction(Info.Name), Machine, Info, This.Spec,
          GpuLimits::of(Original.processor(), Metadata.WaveSize));
    J.Cautious = This.Cautious;
    J.Result.Before = Metadata.Used;
    if (Options.Listings)
      J.Result.Original = {to_string(**M), ""};
    HONE_TRY(optimize(J));
    if (Options.Listings)
      J.Result.Specialized = {to_string(**M), ""};
    auto Linked = link(J);
    if (!Linked)
      return Linked.takeError();
    HONE_TRY(review(J, *Linked, This));
    return std::move(J.Result);
  }
};

} // namespace

Expected<Variant> compile(const CodeObject &Original, const Snapshot &Source,
                          const Specialization &Spec,
                          const CompileOptions &Options) {
  double Start = TimeRecord::getCurrentTime().getProcessTime();
  const KernelMetadata *Metadata = Original.kernel(Spec.Kernel);
  if (!Metadata)
    return failure("the code object has no kernel {0}", Spec.Kernel);
  const KernelInfo *Info = nullptr;
  HONE_TRY(
      Source.specializable(Spec.Kernel, Metadata->Arguments).moveInto(Info));
  if (Error Problem = checkRequest(Spec, *Info, *Metadata))
    return Problem;
  auto Machine = targetMachineFor(Original.targetId());
  if (!Machine)
    return Machine.takeError();

  Compilation Request{Original, *Metadata, Source, *Info, Options, *Machine};
  Attempt Next{Spec};

  std::erase_if(Next.Spec.Fields, [&](const FieldFact &Fact) {
    return is_contained(Spec.Choices.UnusedFields, Fact.Offset);
  });
  while (true) {
    auto Result = Request.run(Next);
    if (!Result)
      return Result;
    Result->CompileMs =
        1e3 * (TimeRecord::getCurrentTime().getProcessTime() - Start);
    if (Result->Merged != Merging() && !Spec.Choices.MergeThreads)
      Result->Alternatives.emplace_back(Spec.Choices).MergeThreads = 1;
    if (Next.Objection.empty())
      return Result;
    if (!Next.CanRetreat)
      return createStringError(Next.Objection);
  }
}

} // namespace hone
