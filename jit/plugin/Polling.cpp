// A kernel that polls memory lets the host hold its stream back, and change a
// `__constant__` variable under launches that are already queued. It may also
// wait for its own blocks, and deadlock if fewer of them are resident at once.
//
// To poll, a loop must see another's write, and its course must depend on what
// it sees. Whatever is not understood counts as both.

#include "jit/plugin/Plugin.h"
#include "llvm/ADT/SCCIterator.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/IR/CFG.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Support/AMDGPUAddrSpace.h"

using namespace llvm;

namespace hone {
namespace {

using Cycle = SmallPtrSet<const BasicBlock *, 8>;

bool isSharedWithHost(const Value *Pointer) {
  unsigned Space = Pointer->getType()->getPointerAddressSpace();
  return Space != AMDGPUAS::LOCAL_ADDRESS && Space != AMDGPUAS::PRIVATE_ADDRESS;
}

/// A compare-and-swap that expects what it last found ends unaided.
bool retriesWithItsResult(const AtomicCmpXchgInst &Swap) {
  const Value *Expected = Swap.getCompareOperand();
  while (const auto *Cast = dyn_cast<BitCastInst>(Expected))
    Expected = Cast->getOperand(0);
  const auto *Last = dyn_cast<PHINode>(Expected);
  return Last && any_of(Last->incoming_values(), [&](const Value *V) {
           const auto *Part = dyn_cast<ExtractValueInst>(V);
           return Part && Part->getAggregateOperand() == &Swap;
         });
}

/// Whether \p I reads past the caches, or lets later loads do so.
bool maySeeNewData(const Instruction &I) {
  if (const auto *Load = dyn_cast<LoadInst>(&I))
    return isSharedWithHost(Load->getPointerOperand()) &&
           (!Load->isSimple() || I.hasMetadata(LLVMContext::MD_nontemporal));
  if (const auto *Update = dyn_cast<AtomicRMWInst>(&I))
    return isSharedWithHost(Update->getPointerOperand());
  if (const auto *Swap = dyn_cast<AtomicCmpXchgInst>(&I))
    return isSharedWithHost(Swap->getPointerOperand()) &&
           !retriesWithItsResult(*Swap);
  if (const auto *Fence = dyn_cast<FenceInst>(&I)) {
    SmallVector<StringRef> Scopes;
    I.getContext().getSyncScopeNames(Scopes);
    StringRef Scope = Scopes[Fence->getSyncScopeID()];
    return Scope.empty() || Scope == "one-as" || Scope.starts_with("agent");
  }
  const auto *Call = dyn_cast<CallBase>(&I);
  if (!Call || Call->doesNotAccessMemory())
    return false;
  if (!isa<IntrinsicInst>(Call))
    return true;
  StringRef Name = Call->getCalledFunction()->getName();
  return Name.starts_with("llvm.amdgcn.") &&
         (Name.contains(".load") || Name.contains(".atomic") ||
          Name.contains("inv"));
}

/// Whether what \p Source sees may decide a branch of \p Loop.
bool maySteer(const Instruction &Source, const Cycle &Loop) {
  if (isa<FenceInst, CallBase>(Source))
    return true;
  SmallSetVector<const Instruction *, 16> Reached;
  Reached.insert(&Source);
  for (size_t Next = 0; Next < Reached.size(); ++Next)
    for (const User *U : Reached[Next]->users()) {
      const auto *I = cast<Instruction>(U);
      if (!Loop.contains(I->getParent()))
        continue;
      // What is stored may be loaded again, by this thread or another.
      if (I->isTerminator() || I->mayWriteToMemory())
        return true;
      Reached.insert(I);
    }
  return false;
}

bool hasPollingLoop(const Function &F) {
  for (auto Blocks = scc_begin(&F); !Blocks.isAtEnd(); ++Blocks) {
    if (!Blocks.hasCycle())
      continue;
    Cycle Loop(Blocks->begin(), Blocks->end());
    for (const BasicBlock *Block : *Blocks)
      for (const Instruction &I : *Block)
        if (maySeeNewData(I) && maySteer(I, Loop))
          return true;
  }
  return false;
}

} // namespace

bool mayPoll(const Function &Kernel) {
  SmallSetVector<const Function *, 8> Reached;
  Reached.insert(&Kernel);
  for (size_t Next = 0; Next < Reached.size(); ++Next) {
    const Function &F = *Reached[Next];
    if (F.isDeclaration() || F.isInterposable() || hasPollingLoop(F))
      return true;
    for (const Instruction &I : instructions(F)) {
      const auto *Call = dyn_cast<CallBase>(&I);
      // This barrier across the grid waits in hardware.
      if (Call &&
          Call->getCalledOperand()->getName().starts_with("llvm.amdgcn.ds.gws"))
        return true;
      if (!Call || isa<IntrinsicInst>(Call) || Call->doesNotAccessMemory())
        continue;
      if (const Function *Callee = Call->getCalledFunction())
        Reached.insert(Callee);
      else if (const auto *Text = dyn_cast<InlineAsm>(Call->getCalledOperand());
               !Text || StringRef(Text->getAsmString()).contains("branch"))
        return true;
    }
  }
  return false;
}

} // namespace hone
