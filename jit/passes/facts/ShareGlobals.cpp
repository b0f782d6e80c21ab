// A variant is a code object of its own, but must use the original's device
// variables. It reads their addresses from a table that the loader fills in, so
// cached code holds no addresses.
//
// Legality: the plugin has fixed the layout of each such variable. All others
// are constant tables whose address is only read through.

#include "jit/passes/Passes.h"
#include "jit/passes/pins/Opaque.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/ReplaceConstant.h"
#include "llvm/Support/AMDGPUAddrSpace.h"

using namespace llvm;

namespace hone {

PreservedAnalyses redirectSharedGlobals(KernelView &K) {
  Module &M = *K.Kernel.getParent();
  SmallVector<Constant *> Shared;
  for (GlobalVariable &Variable : M.globals())
    if (Variable.isDeclaration() && Variable.isConstantUsed() &&
        Variable.getAddressSpace() != AMDGPUAS::LOCAL_ADDRESS)
      Shared.push_back(&Variable);
  if (Shared.empty())
    return PreservedAnalyses::all();
  convertUsersOfConstantsToInstructions(Shared);

  // Zeros would have no place in the file for the loader to patch.
  SmallVector<uint64_t> Unbound(Shared.size(), UINT64_MAX);
  Constant *Contents = ConstantDataArray::get(M.getContext(), Unbound);
  Type *TableType = Contents->getType();
  auto *Table = new GlobalVariable(
      M, TableType, /*isConstant=*/true, GlobalValue::ExternalLinkage, Contents,
      Variant::GlobalsTable, nullptr, GlobalValue::NotThreadLocal,
      AMDGPUAS::CONSTANT_ADDRESS, /*isExternallyInitialized=*/true);
  Table->setVisibility(GlobalValue::ProtectedVisibility);

  // The back end would work out the table's address anew for each load.
  SmallDenseMap<Function *, Instruction *> Starts;
  auto LoadAddress = [&](Function &F, size_t Index) {
    IRBuilder<> Builder(&*F.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
    Instruction *&Start = Starts[&F];
    if (!Start)
      Start =
          cast<Instruction>(throughRegister(Builder, Table, /*IsScalar=*/true));
    Builder.SetInsertPoint(Start->getNextNode());
    return Builder.CreateLoad(
        Shared[Index]->getType(),
        Builder.CreateConstInBoundsGEP2_64(TableType, Start, 0, Index));
  };
  for (auto [Index, Variable] : enumerate(Shared)) {
    K.report().Globals.push_back(Variable->getName().str());
    SmallDenseMap<Function *, Value *> Addresses;
    Variable->removeDeadConstantUsers();
    for (Use &U : make_early_inc_range(Variable->uses())) {
      Function *F = cast<Instruction>(U.getUser())->getFunction();
      Value *&Address = Addresses[F];
      if (!Address)
        Address = LoadAddress(*F, Index);
      U = Address;
    }
    cast<GlobalVariable>(Variable)->eraseFromParent();
  }
  return keptBranches(true);
}

} // namespace hone
