// A kernel that polls memory lets the host hold its stream back, and change a
// `__constant__` variable under launches that are already queued. It may also
// wait for its own blocks, and deadlock if fewer of them are resident at once.
//
// To poll, a loop must see another's write, and its course must depend on what
// it sees. Whatever is not understood counts as both.

#include "jit/passes/Compatibility.h"
#include "jit/plugin/Plugin.h"
#include "llvm/ADT/SCCIterator.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/CFG.h"
#include "llvm/IR/Dominators.h"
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

const Value *withoutBitCasts(const Value *V) {
  while (const auto *Cast = dyn_cast<BitCastInst>(V))
    V = Cast->getOperand(0);
  return V;
}

/// Whether \p V is the value that \p Swap found (0) or its success (1).
bool isPartOf(const Value *V, const AtomicCmpXchgInst &Swap, unsigned Index) {
  const auto *Part = dyn_cast<ExtractValueInst>(withoutBitCasts(V));
  return Part && Part->getAggregateOperand() == &Swap &&
         Part->getIndices()[0] == Index;
}

/// Whether \p Block leaves \p Retry if \p Swap has succeeded.
bool leavesOnSuccess(const BasicBlock &Block, const Loop &Retry,
                     const AtomicCmpXchgInst &Swap) {
  const auto *Branch = dyn_cast<BranchInst>(Block.getTerminator());
  return Branch && Retry.isLoopExiting(&Block) &&
         any_of(Swap.users(), [&](const User *Success) {
           bool StaysIf = Retry.contains(Branch->getSuccessor(0));
           return isPartOf(Success, Swap, 1) &&
                  isImpliedCondition(Branch->getCondition(), Success,
                                     dataLayoutOf(Swap), StaysIf) == false;
         });
}

/// The loop of a compare-and-swap that expects what it last found, and stops at
/// its first success. That ends unaided. Null for any other instruction.
const Loop *retryLoopOf(const Instruction &I, const LoopInfo &Loops,
                        const DominatorTree &Dominators) {
  const auto *Swap = dyn_cast<AtomicCmpXchgInst>(&I);
  const Loop *Retry = Swap ? Loops.getLoopFor(I.getParent()) : nullptr;
  if (!Retry || !Retry->isInnermost() || !Retry->getLoopLatch())
    return nullptr;
  const BasicBlock *Latch = Retry->getLoopLatch();
  const auto *Last =
      dyn_cast<PHINode>(withoutBitCasts(Swap->getCompareOperand()));
  bool Retries = Last && Last->getParent() == Retry->getHeader() &&
                 isPartOf(Last->getIncomingValueForBlock(Latch), *Swap, 0) &&
                 any_of(Retry->blocks(), [&](const BasicBlock *Block) {
                   return Dominators.dominates(Block, Latch) &&
                          leavesOnSuccess(*Block, *Retry, *Swap);
                 });
  return Retries ? Retry : nullptr;
}

/// Whether \p I reads past the caches, or lets later loads do so.
bool maySeeNewData(const Instruction &I) {
  if (const auto *Load = dyn_cast<LoadInst>(&I))
    return isSharedWithHost(Load->getPointerOperand()) &&
           (!Load->isSimple() || I.hasMetadata(LLVMContext::MD_nontemporal));
  if (const auto *Update = dyn_cast<AtomicRMWInst>(&I))
    return isSharedWithHost(Update->getPointerOperand());
  if (const auto *Swap = dyn_cast<AtomicCmpXchgInst>(&I))
    return isSharedWithHost(Swap->getPointerOperand());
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

/// Whether what \p Source sees may decide a branch of \p Blocks, other than
/// those of its own \p Retry loop.
bool maySteer(const Instruction &Source, const Cycle &Blocks,
              const Loop *Retry) {
  if (isa<FenceInst, CallBase>(Source))
    return true;
  SmallSetVector<const Instruction *, 16> Reached;
  Reached.insert(&Source);
  if (Retry && Retry->getNumBlocks() < Blocks.size()) {
    // The enclosing loop can tell by which way the retries ended.
    const BasicBlock *Exit = Retry->getUniqueExitBlock();
    if (!Exit)
      return true;
    for (const PHINode &Way : Exit->phis())
      if (!Retry->getExitingBlock())
        Reached.insert(&Way);
  }
  for (size_t Next = 0; Next < Reached.size(); ++Next)
    for (const User *U : Reached[Next]->users()) {
      const auto *I = cast<Instruction>(U);
      if (!Blocks.contains(I->getParent()) ||
          (Retry && Retry->contains(I) && (I == &Source || I->isTerminator())))
        continue;
      // What is stored may be loaded again, by this thread or another.
      if (I->isTerminator() || I->mayWriteToMemory())
        return true;
      Reached.insert(I);
    }
  return false;
}

bool hasPollingLoop(Function &F) {
  DominatorTree Dominators(F);
  LoopInfo Loops(Dominators);
  for (auto Found = scc_begin(&F); !Found.isAtEnd(); ++Found) {
    if (!Found.hasCycle())
      continue;
    Cycle Blocks(Found->begin(), Found->end());
    for (const BasicBlock *Block : *Found)
      for (const Instruction &I : *Block)
        if (maySeeNewData(I) &&
            maySteer(I, Blocks, retryLoopOf(I, Loops, Dominators)))
          return true;
  }
  return false;
}

} // namespace

bool mayPoll(Function &Kernel) {
  SmallSetVector<Function *, 8> Reached;
  Reached.insert(&Kernel);
  for (size_t Next = 0; Next < Reached.size(); ++Next) {
    Function &F = *Reached[Next];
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
      if (Function *Callee = Call->getCalledFunction())
        Reached.insert(Callee);
      else if (const auto *Text = dyn_cast<InlineAsm>(Call->getCalledOperand());
               !Text || StringRef(Text->getAsmString()).contains("branch"))
        return true;
    }
  }
  return false;
}

} // namespace hone
