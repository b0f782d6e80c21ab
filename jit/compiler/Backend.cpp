// Sets up and runs LLVM's AMDGPU code generator.

#include "jit/compiler/Steps.h"
#include "jit/model/Support.h"
#include "jit/passes/Compatibility.h"
#include "jit/passes/Passes.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/DiagnosticPrinter.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/LegacyPassManager.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/Verifier.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/Target/TargetMachine.h"

using namespace llvm;

namespace hone {
namespace {

constexpr const char *AmdTriple = "amdgcn-amd-amdhsa";

/// Keeps the first error. LLVM's default handler would end the process.
struct FirstError : DiagnosticHandler {
  explicit FirstError(std::string &Message) : Message(Message) {}

  bool handleDiagnostics(const DiagnosticInfo &Diagnostic) override {
    if (Diagnostic.getSeverity() == DS_Error && Message.empty()) {
      raw_string_ostream OS(Message);
      DiagnosticPrinterRawOStream Printer(OS);
      Diagnostic.print(Printer);
    }
    return true;
  }

  std::string &Message;
};

/// Set for each compile, because linking through comgr resets all options.
void setOption(StringRef Name, StringRef Value) {
  if (cl::Option *Option = cl::getRegisteredOptions().lookup(Name)) {
    Option->reset();
    Option->addOccurrence(0, Name, Value);
  }
}

/// Atomics of all lanes on one address are combined within the wave first. A
/// tree takes a twentieth of the instructions of the default loop over the
/// lanes, but adds floats in another order, and is fragile around calls.
StringRef wayToCombineAtomics(Job &J) {
  auto Calls = [](const Instruction &I) {
    const auto *Call = dyn_cast<CallBase>(&I);
    return Call && !Call->isInlineAsm() && !isa<IntrinsicInst>(Call);
  };
  auto UpdatesFloat = [](const Instruction &I) {
    return isa<AtomicRMWInst>(I) &&
           cast<AtomicRMWInst>(I).isFloatingPointOperation();
  };
  if (any_of(instructions(J.Kernel), Calls))
    return "Iterative";
  if (!hasSharedAtomics(J))
    return "None";
  return any_of(instructions(J.Kernel), UpdatesFloat) ? "Iterative" : "DPP";
}

void setOptions(Job &J, bool Checked) {
  // formAddresses has done their work, and they would undo it.
  setLlvmFlag("amdgpu-scalar-ir-passes", J.Cautious.IsConventional);
  setLlvmFlag("disable-lsr", !J.Cautious.IsConventional);
  setOption("amdgpu-atomic-optimizer-strategy", wayToCombineAtomics(J));
  // CodeGenPrepare takes time quadratic in the length of a block.
  constexpr size_t MaxPreparedBlock = 1500;
  setLlvmFlag("disable-cgp", any_of(J.Kernel, [](const BasicBlock &Block) {
                return Block.size() > MaxPreparedBlock;
              }));
  // When only part of a spilled value fits in accumulation registers, LLVM 19
  // can lose one of the copies that reload it.
  setLlvmFlag("amdgpu-spill-vgpr-to-agpr", false);
  // promoteArrays has placed every array, and the report says where.
  setLlvmFlag("disable-promote-alloca-to-vector", true);
  setLlvmFlag("disable-promote-alloca-to-lds", true);
  // The first is LLVM 19's name, the second that of later versions.
  bool HidesLatency = J.Spec.Choices.Scheduler == Schedule::Latency;
  setLlvmFlag("amdgpu-enable-max-ilp-scheduling-strategy", HidesLatency);
  setOption("amdgpu-sched-strategy", HidesLatency ? "max-ilp" : "");
  setLlvmFlag("verify-machineinstrs", Checked);
  setLlvmFlag("enable-legalize-types-checking", Checked);
}

} // namespace

void setLlvmFlag(StringRef Name, bool Value) {
  setOption(Name, Value ? "true" : "false");
}

Expected<TargetMachine &> targetMachineFor(StringRef TargetId) {
  static StringMap<std::unique_ptr<TargetMachine>> Machines;
  std::unique_ptr<TargetMachine> &Machine = Machines[TargetId];
  if (Machine)
    return *Machine;

  LLVMInitializeAMDGPUTargetInfo();
  LLVMInitializeAMDGPUTarget();
  LLVMInitializeAMDGPUTargetMC();
  LLVMInitializeAMDGPUAsmPrinter();
  LLVMInitializeAMDGPUAsmParser();
  LLVMInitializeAMDGPUDisassembler();
  std::string Problem;
  TripleArgument Amdhsa(AmdTriple);
  const Target *Amd = TargetRegistry::lookupTarget(Amdhsa, Problem);
  if (!Amd)
    return createStringError(Problem);

  auto [Processor, Settings] = TargetId.split(':');
  SmallVector<std::string> Features;
  for (StringRef Setting : split(Settings, ':'))
    if (!Setting.empty())
      Features.push_back((Setting.take_back() + Setting.drop_back()).str());
  Machine.reset(Amd->createTargetMachine(Amdhsa, Processor, join(Features, ","),
                                         {}, Reloc::PIC_));
  return *Machine;
}

Expected<std::string> generateCode(Job &J, bool Checked) {
  Module &M = *J.Kernel.getParent();
  std::string Problem;
  if (raw_string_ostream OS(Problem); verifyModule(M, &OS))
    return failure("internal error: invalid IR: {0}",
                   StringRef(Problem).trim());

  setOptions(J, Checked);
  SmallString<0> Object;
  raw_svector_ostream OS(Object);
  legacy::PassManager Passes;
  Passes.add(new TargetLibraryInfoWrapperPass(J.Machine.getTargetTriple()));
  if (J.Machine.addPassesToEmitFile(Passes, OS, nullptr,
                                    CodeGenFileType::ObjectFile))
    return failure("internal error: LLVM cannot emit AMDGPU objects");
  M.getContext().setDiagnosticHandler(std::make_unique<FirstError>(Problem));
  // The code generator's LICM is there for expanded divisions. Looking for
  // memory to promote once more would take a seventh of a compile.
  setLlvmFlag("disable-licm-promotion", true);
  Passes.run(M);
  setLlvmFlag("disable-licm-promotion", false);
  M.getContext().setDiagnosticHandler(std::make_unique<DiagnosticHandler>());
  if (!Problem.empty())
    return failure("compile error: {0}", StringRef(Problem).trim());
  return Object.str().str();
}

} // namespace hone
