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

/// One request, which may take several attempts.
struct Compilation {
  const CodeObject &Original;
  const KernelMetadata &Metadata;
  const Snapshot &Source;
  const KernelInfo &Info;
  const CompileOptions &Options;
  TargetMachine &Machine;

  Error link(Job &J) const {
    auto Relocatable = generateCode(J, Options.Checked);
    if (!Relocatable)
      return Relocatable.takeError();
    HONE_TRY(linkCodeObject(Original.targetId(), *Relocatable)
                 .moveInto(J.Result.Object));
    auto Linked = CodeObject::parse(J.Result.Object);
    if (!Linked)
      return Linked.takeError();
    if (Error Problem = checkInterface(*Linked, Original, J))
      return Problem;
    J.Result.After = Linked->kernel(Info.Name)->Used;
    if (!Options.Listings)
      return Error::success();
    return joinErrors(disassemble(Original, Info.Name, Machine)
                          .moveInto(J.Result.Original->Isa),
                      disassemble(*Linked, Info.Name, Machine)
                          .moveInto(J.Result.Specialized->Isa));
  }

  /// Sets \p Objection if the variant works but costs too much.
  Expected<Variant> attempt(const Specialization &Spec,
                            std::string &Objection) const {
    LLVMContext Context;
    Context.setDiscardValueNames(!Options.Listings);
    auto M = isolateKernel(Source.Bitcode, Info.Name, Context);
    if (!M)
      return inContext("the snapshot is damaged", M.takeError());
    Job J(*(*M)->getFunction(Info.Name), Machine, Info, Spec,
          GpuLimits::of(Original.processor(), Metadata.WaveSize));
    J.Result.Before = Metadata.Used;
    if (Options.Listings)
      J.Result.Original = {to_string(**M), ""};
    if (Error Problem = optimize(J))
      return Problem;
    if (Options.Listings)
      J.Result.Specialized = {to_string(**M), ""};
    if (Error Problem = link(J))
      return Problem;
    Objection = toString(checkCost(J, Metadata, Spec));
    return std::move(J.Result);
  }
};

/// Fills in the next open choice with a safer value; false if none is left.
bool retreat(Tuning &Choices, const Variant &Rejected) {
  constexpr uint32_t CautiousUnrollBudget = 48;
  if (!Choices.MergeThreads && Rejected.Merged != Merging())
    Choices.MergeThreads = 1;
  else if (!Choices.UnrollBudget)
    Choices.UnrollBudget = CautiousUnrollBudget;
  else
    return false;
  return true;
}

} // namespace

Expected<Variant> compile(const CodeObject &Original, const Snapshot &Source,
                          const Specialization &Spec,
                          const CompileOptions &Options) {
  double Start = TimeRecord::getCurrentTime().getProcessTime();
  const KernelInfo *Info = Source.kernel(Spec.Kernel);
  const KernelMetadata *Metadata = Original.kernel(Spec.Kernel);
  if (!Info || !Metadata)
    return failure("the snapshot has no kernel {0}", Spec.Kernel);
  if (Error Problem = checkRequest(Spec, *Info, *Metadata))
    return Problem;
  auto Machine = targetMachineFor(Original.targetId());
  if (!Machine)
    return Machine.takeError();

  Compilation Request{Original, *Metadata, Source, *Info, Options, *Machine};
  Specialization Next = Spec;
  std::erase_if(Next.Fields, [&](const FieldFact &Fact) {
    return is_contained(Spec.Choices.UnusedFields, Fact.Offset);
  });
  while (true) {
    std::string Objection;
    auto Result = Request.attempt(Next, Objection);
    if (!Result)
      return Result;
    Result->CompileMs =
        1e3 * (TimeRecord::getCurrentTime().getProcessTime() - Start);
    if (Objection.empty())
      return Result;
    if (!retreat(Next.Choices, *Result))
      return createStringError(Objection);
  }
}

} // namespace hone
