// A snapshot holds a whole file's kernels. Only the body of the wanted one is
// ever read, so each other adds just its declaration to the cost of a compile.

#include "jit/compiler/Steps.h"
#include "jit/model/Support.h"
#include "jit/passes/facts/Inline.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace hone {

/// The original owns these variables; see passes/facts/ShareGlobals.cpp.
static void declareSharedGlobals(Module &M) {
  for (GlobalVariable &Variable : M.globals())
    if (Variable.isExternallyInitialized()) {
      Variable.setInitializer(nullptr);
      Variable.setComdat(nullptr);
      Variable.setLinkage(GlobalValue::ExternalLinkage);
    }
}

/// One variable's initializer may be all that uses another.
static void eraseUnusedGlobals(Module &M) {
  for (size_t Before = SIZE_MAX;
       M.global_size() < std::exchange(Before, M.global_size());)
    for (GlobalVariable &Variable : make_early_inc_range(M.globals())) {
      Variable.removeDeadConstantUsers();
      if (Variable.use_empty())
        Variable.eraseFromParent();
    }
}

Expected<std::unique_ptr<Module>>
isolateKernel(StringRef Bitcode, StringRef Kernel, LLVMContext &Context) {
  auto Loaded = getLazyBitcodeModule({Bitcode, "snapshot"}, Context);
  if (!Loaded)
    return Loaded.takeError();
  Module &M = **Loaded;
  Function *Entry = M.getFunction(Kernel);
  if (!Entry)
    return failure("the snapshot has no code for the kernel");

  SetVector<Function *> Reached;
  Reached.insert(Entry);
  for (size_t Next = 0; Next < Reached.size(); ++Next) {
    if (Error Problem = Reached[Next]->materialize())
      return Problem;
    for (CallBase *Call : callsOf(*Reached[Next]))
      Reached.insert(Call->getCalledFunction());
  }
  for (Function &F : M) {
    F.setComdat(nullptr);
    if (!Reached.contains(&F))
      F.deleteBody();
    else
      F.setLinkage(&F == Entry ? GlobalValue::ExternalLinkage
                               : GlobalValue::InternalLinkage);
  }
  if (Error Problem = M.materializeAll())
    return Problem;

  // This also drops the lists of constructors and of symbols to keep.
  M.setModuleInlineAsm("");
  for (GlobalAlias &Alias : make_early_inc_range(M.aliases()))
    if (Alias.use_empty())
      Alias.eraseFromParent();
  declareSharedGlobals(M);
  eraseUnusedGlobals(M);
  for (Function &F : make_early_inc_range(M))
    if (F.removeDeadConstantUsers(); F.isDeclaration() && F.use_empty())
      F.eraseFromParent();
  return Loaded;
}

} // namespace hone
