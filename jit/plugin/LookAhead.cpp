#include "jit/plugin/LookAhead.h"
#include "llvm/IR/DiagnosticHandler.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/MDBuilder.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;

namespace hone {
namespace {

constexpr StringLiteral CopyFlag = "hone.look.ahead";

/// The user gets each remark and warning from the real run of the passes.
struct Silence : DiagnosticHandler {
  bool handleDiagnostics(const DiagnosticInfo &) override { return true; }
};

} // namespace

LookAhead::LookAhead(const Module &M, ModulePassManager &RestOfPipeline,
                     ModuleAnalysisManager &Analyses,
                     function_ref<bool(const Function &)> IsWanted) {
  SmallPtrSet<const GlobalValue *, 16> Wanted;
  for (const Function &F : M)
    if (!F.isDeclaration() && IsWanted(F))
      Wanted.insert(&F);
  if (Wanted.empty())
    return;
  ValueToValueMapTy Copies;
  Copy = CloneModule(M, Copies, [&](const GlobalValue *Global) {
    return !isa<Function>(Global) || Wanted.contains(Global);
  });
  Copy->addModuleFlag(Module::Warning, CopyFlag, 1);

  // Each instruction gets an alias scope as its label. That is the one kind of
  // metadata whose union LLVM takes when it makes one instruction of several.
  LLVMContext &Context = M.getContext();
  MDBuilder Builder(Context);
  MDNode *Domain = Builder.createAnonymousAliasScopeDomain();
  for (const GlobalValue *F : Wanted) {
    // Its callers may be missing from the copy.
    cast<Function>(Copies[F])->setLinkage(GlobalValue::ExternalLinkage);
    for (const Instruction &I : instructions(*cast<Function>(F)))
      if (isa<BinaryOperator, FPTruncInst>(I) &&
          I.getType()->isFPOrFPVectorTy()) {
        MDNode *Label = Builder.createAnonymousAliasScope(Domain);
        Origins[Label] = &I;
        cast<Instruction>(Copies[&I])
            ->setMetadata(LLVMContext::MD_alias_scope,
                          MDNode::get(Context, Label));
      }
  }

  std::unique_ptr<DiagnosticHandler> Usual = Context.getDiagnosticHandler();
  Context.setDiagnosticHandler(std::make_unique<Silence>());
  RestOfPipeline.run(*Copy, Analyses);
  Context.setDiagnosticHandler(std::move(Usual));
  Analyses.invalidate(*Copy, PreservedAnalyses::none());
  Analyses.clear(*Copy, CopyFlag);
}

bool LookAhead::isCopy(const Module &M) { return M.getModuleFlag(CopyFlag); }

Function *LookAhead::futureOf(const Function &F) const {
  Function *Future = Copy ? Copy->getFunction(F.getName()) : nullptr;
  return Future && !Future->isDeclaration() ? Future : nullptr;
}

SmallVector<const Instruction *, 2>
LookAhead::originsOf(const Instruction &Future) const {
  SmallVector<const Instruction *, 2> Found;
  if (const MDNode *Labels = Future.getMetadata(LLVMContext::MD_alias_scope))
    for (const Metadata *Label : Labels->operands())
      if (const Instruction *Origin = Origins.lookup(Label))
        Found.push_back(Origin);
  return Found;
}

} // namespace hone
