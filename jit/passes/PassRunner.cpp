#include "jit/passes/PassRunner.h"
#include "jit/passes/Passes.h"
#include "jit/passes/analysis/Ranges.h"
#include "llvm/IR/Module.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Support/ScopedPrinter.h"
#include "llvm/Transforms/Scalar/IndVarSimplify.h"
#include <chrono>

using namespace llvm;

namespace hone {
namespace {

enum class Need : bool { Optional, Required };

struct RegisteredPass {
  StringLiteral Name;
  PreservedAnalyses (*Function)(KernelView &);
  Stage Expects;
  Need Is;
};

constexpr RegisteredPass PassRegistry[] = {
#define HONE_PASS(NAME, FUNCTION, STAGE, NEED)                                 \
  {NAME, FUNCTION, Stage::STAGE, Need::NEED},
#include "jit/passes/Passes.def"
};

const RegisteredPass *findPass(StringRef Name) {
  const auto *Found = find_if(
      PassRegistry, [&](const RegisteredPass &P) { return P.Name == Name; });
  return Found == std::end(PassRegistry) ? nullptr : Found;
}

struct KernelPass : PassInfoMixin<KernelPass> {
  explicit KernelPass(const RegisteredPass &Entry) : Entry(&Entry) {}

  PreservedAnalyses run(Function &Kernel,
                        FunctionAnalysisManager &Analyses) const {
    KernelView K(Kernel, Analyses);
    return Entry->Function(K);
  }

  const RegisteredPass *Entry;
};

} // namespace

struct PassRunner::Managers {
  Managers(const Facts &Given, PassReport &Report) : Builder(&Given.Machine) {
    Functions.registerPass([&] { return FactsAnalysis({Given, Report}); });
    Functions.registerPass([] { return GeometryAnalysis(); });
    Functions.registerPass([] { return RangeAnalysis(); });
    Builder.registerModuleAnalyses(Modules);
    Builder.registerCGSCCAnalyses(CallGraphs);
    Builder.registerFunctionAnalyses(Functions);
    Builder.registerLoopAnalyses(Loops);
    Builder.crossRegisterProxies(Loops, Functions, CallGraphs, Modules);
    Builder.registerPipelineParsingCallback(
        [](StringRef Name, FunctionPassManager &Passes, auto) {
          const RegisteredPass *Own = findPass(Name);
          if (Own)
            Passes.addPass(KernelPass(*Own));
          return Own != nullptr;
        });
    // A 64-bit counter costs a GPU twice what a 32-bit one does.
    Builder.registerPipelineParsingCallback(
        [](StringRef Name, LoopPassManager &Passes, auto) {
          if (Name == "indvars-narrow")
            Passes.addPass(IndVarSimplifyPass(/*WidenIndVars=*/false));
          return Name == "indvars-narrow";
        });
  }

  template <typename Manager> Manager parse(StringRef Text) {
    Manager Passes;
    if (Error Problem = Builder.parsePassPipeline(Passes, Text))
      report_fatal_error(std::move(Problem), /*gen_crash_diag=*/false);
    return Passes;
  }

  PassBuilder Builder;
  // Each refers to those before it, which must outlive it.
  LoopAnalysisManager Loops;
  FunctionAnalysisManager Functions;
  CGSCCAnalysisManager CallGraphs;
  ModuleAnalysisManager Modules;
};

PassRunner::PassRunner(Function &Kernel, const Facts &Given,
                       CompileOptions Options)
    : Kernel(Kernel), Given(Given), Options(std::move(Options)),
      Llvm(std::make_unique<Managers>(Given, Report)) {}

PassRunner::~PassRunner() = default;

KernelView PassRunner::view() { return {Kernel, Llvm->Functions}; }

void PassRunner::enter(StringRef Name) {
  Stage Next = Stage::Optimize;
  if (const RegisteredPass *Own = findPass(Name))
    Next = Own->Expects;
  else if (is_contained({"instsimplify", "dce", "adce", "infer-address-spaces"},
                        Name))
    Next = std::min(Reached, Stage::Lower);
  assert(Next >= Reached && "this pass comes too late");
  Reached = Next;
}

bool PassRunner::runOne(StringRef Pass) {
  StringRef Name = Pass.take_until([](char C) { return C == '<'; });
  enter(Name);
  const RegisteredPass *Own = findPass(Name);
  bool IsOptional = !Own || Own->Is == Need::Optional;
  // Hone's own passes may rely on those of LLVM that run just before.
  if (!Report.Refusal.empty() ||
      (Own && IsOptional &&
       is_contained(Given.Spec.Choices.SkippedPasses, Name)) ||
      (IsOptional && OptionalPasses == Options.PassLimit))
    return false;
  OptionalPasses += IsOptional;

  auto Start = std::chrono::steady_clock::now();
  bool Changed = !Llvm->parse<FunctionPassManager>(Pass)
                      .run(Kernel, Llvm->Functions)
                      .areAllPreserved();
  std::chrono::duration<double, std::milli> Took =
      std::chrono::steady_clock::now() - Start;
  if (Changed)
    Applied.insert(Name);
  if (Options.ListPasses)
    Log.push_back({Name.str(), IsOptional ? OptionalPasses : 0, Took.count(),
                   is_contained(Options.PrintAfter, Name) ? to_string(Kernel)
                                                          : std::string()});
  return Changed;
}

bool PassRunner::run(ArrayRef<StringRef> Passes) {
  bool Changed = false;
  for (StringRef Pass : Passes)
    Changed |= runOne(Pass);
  return Changed;
}

void PassRunner::runOnModule(StringRef Pass) {
  Llvm->parse<ModulePassManager>(Pass).run(*Kernel.getParent(), Llvm->Modules);
  Llvm->Modules.clear();
}

} // namespace hone
