// The back end issues loads early, and joins neighbouring ones, only up to the
// nearest branch or barrier. After unrolling, those stand between the loads of
// consecutive trips. This brings such loads together.
//
// Legality: nothing writes what they read. A load moves only up to one that the
// same threads run equally often, across code that is sure to end.

#include "jit/passes/Passes.h"
#include "jit/passes/analysis/Memory.h"
#include "llvm/ADT/DepthFirstIterator.h"
#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/PostDominators.h"
#include "llvm/Analysis/UniformityAnalysis.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace hone {
namespace {

class LoadHoister {
public:
  explicit LoadHoister(KernelView &K) : K(K) {}

  bool run() {
    SmallPtrSet<BasicBlock *, 32> Done;
    for (BasicBlock *First : ReversePostOrderTraversal(&K.Kernel)) {
      Last = nullptr;
      for (BasicBlock *Block = First; Block && Done.insert(Block).second;
           Block = nextInStep(*Block)) {
        IsParted = true;
        for (Instruction &I : make_early_inc_range(*Block))
          visit(I);
      }
    }
    return Changed;
  }

private:
  /// The registers that the loads of one batch may fill.
  static constexpr uint64_t MaxBatchBytes = 16 * 4;

  /// The next block that runs exactly when \p Block does, if only branches
  /// without loops lie between.
  BasicBlock *nextInStep(BasicBlock &Block) {
    LoopInfo &Loops = K.get<LoopAnalysis>();
    BasicBlock *Next =
        K.get<PostDominatorTreeAnalysis>()[&Block]->getIDom()->getBlock();
    if (!Next || !Dominators.dominates(&Block, Next))
      return nullptr;
    df_iterator_default_set<BasicBlock *> Seen;
    Seen.insert(Next);
    for (BasicBlock *Between : depth_first_ext(&Block, Seen))
      if (Loops.getLoopFor(Between) != Loops.getLoopFor(Next) ||
          (Between != &Block && Loops.isLoopHeader(Between)) ||
          any_of(*Between, mayNotReturn))
        return nullptr;
    return Loops.isLoopHeader(Next) ? nullptr : Next;
  }

  static bool mayNotReturn(const Instruction &I) {
    const auto *Call = dyn_cast<CallBase>(&I);
    return Call && !Call->isInlineAsm() && !Call->willReturn();
  }

  void visit(Instruction &I) {
    if (mayNotReturn(I))
      Last = nullptr;
    IsParted |= isa<FenceInst>(I);
    if (!isa<LoadInst>(I) || !isPlainAccess(I) || !isInvariant(I) ||
        K.get<UniformityInfoAnalysis>().isUniform(&I))
      return;
    uint64_t Bytes = std::max<uint64_t>(sizeOfAccess(I), 4);
    if (Last && BatchBytes + Bytes <= MaxBatchBytes &&
        (!IsParted || moveAfterLast(I))) {
      BatchBytes += Bytes;
    } else {
      BatchBytes = Bytes;
      IsParted = false;
    }
    Last = &I;
  }

  /// Lists what must move for \p V to be known after Last, operands first.
  bool plan(Value *V, SmallSetVector<Instruction *, 8> &Moves, unsigned Depth) {
    constexpr unsigned MaxDepth = 8;
    auto *I = dyn_cast<Instruction>(V);
    if (!I || Moves.contains(I) || Dominators.dominates(I, Last))
      return true;
    return Depth < MaxDepth && !I->mayReadFromMemory() && !isa<PHINode>(I) &&
           isSafeToSpeculativelyExecute(I) &&
           all_of(
               I->operand_values(),
               [&](Value *O) { return plan(O, Moves, Depth + 1); }) &&
           Moves.insert(I);
  }

  bool moveAfterLast(Instruction &Load) {
    SmallSetVector<Instruction *, 8> Moves;
    if (!plan(*addressOf(Load), Moves, 0))
      return false;
    Moves.insert(&Load);
    for (Instruction *I : reverse(Moves))
      I->moveAfter(Last);
    // The back end would sink an invariant load to its first use again.
    Load.setMetadata(LLVMContext::MD_invariant_load, nullptr);
    return Changed = true;
  }

  KernelView &K;
  DominatorTree &Dominators = K.get<DominatorTreeAnalysis>();
  /// The batch's last load, and whether a branch or fence has followed it.
  Instruction *Last = nullptr;
  bool IsParted = false;
  uint64_t BatchBytes = 0;
  bool Changed = false;
};

} // namespace

PreservedAnalyses hoistLoads(KernelView &K) {
  bool Changed = LoadHoister(K).run();
  if (Changed)
    K.report().noteApplied("hoist-loads",
                           "loads start before the branches and barriers");
  return keptBranches(Changed);
}

} // namespace hone
