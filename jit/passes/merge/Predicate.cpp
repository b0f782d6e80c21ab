// Rewrites `if (c) A else B` as `if (any(c)) A; if (any(!c)) B`, with the
// accesses in A and B masked and their results selected.
//
// Legality: a side now also runs for sub-threads that did not take it. Its
// accesses are masked, and it forgets what its branch had implied. It has no
// other effects, since Independence.cpp allows none. A divisor that may then be
// 0 is hidden again, and LLVM learns nothing from its division.

#include "jit/passes/analysis/Memory.h"
#include "jit/passes/branches/Mask.h"
#include "jit/passes/merge/Steps.h"
#include "jit/passes/pins/Opaque.h"
#include "llvm/IR/CFG.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;

namespace hone {
namespace {

class Predicator {
public:
  /// Forks must come outer ones first.
  void rewrite(const Fork &F) {
    BasicBlock *Head = F.Branch->getParent();
    Value *Condition = F.Branch->getCondition();
    Value *Outer = Masks.lookup(Head);
    // An outer fork has moved the join if they had the same.
    BasicBlock *Join = F.Join;
    if (BasicBlock *End = SideEnds.lookup({Head, Join}))
      Join = End;

    // What the join's phis get from each side, or from the head if it is empty.
    std::array<SmallVector<Value *>, 2> Results;
    std::array<BasicBlock *, 2> Ends;
    for (unsigned S : {0, 1}) {
      Ends[S] = F.Sides[S].empty() ? Head : gather(F.Sides[S], Join, F.Join);
      for (PHINode &Phi : Join->phis())
        Results[S].push_back(Phi.removeIncomingValue(Ends[S], false));
    }

    F.Branch->eraseFromParent();
    IRBuilder<> Builder(Head);
    for (unsigned S : {0, 1}) {
      if (F.Sides[S].empty())
        continue;
      Value *Mask = S ? Builder.CreateNot(Condition) : Condition;
      if (Outer)
        Mask = Builder.CreateLogicalAnd(Outer, Mask);
      for (BasicBlock *Block : F.Sides[S])
        Masks[Block] = Mask;
      guard(Builder, Mask, F.Sides[S].front(), Ends[S], Results[S]);
    }
    for (auto [Phi, IfTrue, IfFalse] :
         zip(Join->phis(), Results[0], Results[1]))
      Phi.addIncoming(Builder.CreateSelect(Condition, IfTrue, IfFalse),
                      Builder.GetInsertBlock());
    Builder.CreateBr(Join);
  }

  void maskAccesses(Function &Kernel, const SubThreads &Shapes) {
    for (BasicBlock &Block : Kernel)
      if (Value *Mask = Masks.lookup(&Block))
        for (Instruction &I : make_early_inc_range(Block)) {
          if (isa<AssumeInst>(I)) {
            I.eraseFromParent();
            continue;
          }
          // Some sub-thread is active here, so what all sub-threads share is
          // needed.
          if (addressOf(I) && !Shapes.shapeOf(I).isShared())
            maskAccess(I, Mask);
        }
    for (BasicBlock &Block : Kernel)
      if (Masks.contains(&Block))
        for_each(Block, forgetConditions);
  }

private:
  /// Leads the edges from \p Side to \p Join through one new block.
  BasicBlock *gather(ArrayRef<BasicBlock *> Side, BasicBlock *Join,
                     BasicBlock *FirstJoin) {
    SmallSetVector<BasicBlock *, 4> Leaving;
    for (BasicBlock *Block : Side)
      if (is_contained(successors(Block), Join))
        Leaving.insert(Block);
    BasicBlock *End = SplitBlockPredecessors(Join, Leaving.getArrayRef(), "");
    for (BasicBlock *Block : Side)
      SideEnds[{Block, FirstJoin}] = End;
    return End;
  }

  /// Continues at \p Builder with `if (any(Mask)) First ... End`.
  static void guard(IRBuilder<> &Builder, Value *Mask, BasicBlock *First,
                    BasicBlock *End, MutableArrayRef<Value *> Results) {
    BasicBlock *Head = Builder.GetInsertBlock();
    BasicBlock *After =
        BasicBlock::Create(Head->getContext(), "", Head->getParent());
    BranchInst *Branch = Builder.CreateCondBr(Mask, First, After);
    Branch->setCondition(createMarkerCall(AnySubThread, Mask, Branch));
    End->getTerminator()->setSuccessor(0, After);
    Builder.SetInsertPoint(After);
    for (Value *&Result : Results) {
      if (!isa<Instruction>(Result))
        continue;
      PHINode *Phi = Builder.CreatePHI(Result->getType(), 2);
      Phi->addIncoming(Result, End);
      Phi->addIncoming(UndefValue::get(Result->getType()), Head);
      Result = Phi;
    }
  }

  DenseMap<BasicBlock *, Value *> Masks;
  /// For a block in a side, and that side's join in the source.
  DenseMap<std::pair<BasicBlock *, BasicBlock *>, BasicBlock *> SideEnds;
};

} // namespace

void predicate(ArrayRef<Fork> Forks, const SubThreads &Shapes) {
  if (Forks.empty())
    return;
  Function &Kernel = *Forks[0].Branch->getFunction();
  for (const Fork &F : Forks)
    for (ArrayRef<BasicBlock *> Side : F.Sides)
      if (!Side.empty())
        FoldSingleEntryPHINodes(Side.front());
  Predicator Rewriter;
  for (const Fork &F : Forks)
    Rewriter.rewrite(F);
  Rewriter.maskAccesses(Kernel, Shapes);
}

} // namespace hone
