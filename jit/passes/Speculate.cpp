// A convolution tests each tap against the image's edge. Each test is a branch
// around one load, which then has to finish before the next can start. Nearly
// all threads pass, so it is cheaper to load anyway and select the result.

#include "jit/passes/Likelihood.h"
#include "jit/passes/Mask.h"
#include "jit/passes/Memory.h"
#include "jit/passes/Passes.h"
#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/Analysis/UniformityAnalysis.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/CFG.h"

using namespace llvm;

namespace hone {
namespace {

/// `if (Condition == Outcome) Body`, after which both ways meet at Join.
struct Triangle {
  BranchInst *Branch;
  BasicBlock *Body, *Join;
  bool Outcome;
};

std::optional<Triangle> triangleAt(BasicBlock &Head) {
  auto *Branch = dyn_cast<BranchInst>(Head.getTerminator());
  if (!Branch || !Branch->isConditional())
    return std::nullopt;
  for (bool Outcome : {true, false}) {
    BasicBlock *Body = Branch->getSuccessor(!Outcome);
    BasicBlock *Join = Branch->getSuccessor(Outcome);
    if (Body->getSinglePredecessor() && Body->getSingleSuccessor() == Join)
      return Triangle{Branch, Body, Join, Outcome};
  }
  return std::nullopt;
}

bool isWorthFlattening(const Triangle &T, LinearForms &Forms, Job &J) {
  // What a branch costs, and the most that is worth running in vain.
  constexpr unsigned BranchWords = 2, MaxWork = 12;
  constexpr double MinLikelihood = 0.5;
  const DataLayout &Layout = J.Kernel.getDataLayout();
  uint64_t SelectedWords = 0, Work = 0;
  for (PHINode &Phi : T.Join->phis())
    if (Phi.getIncomingValueForBlock(T.Body) !=
        Phi.getIncomingValueForBlock(T.Branch->getParent()))
      SelectedWords += divideCeil(Layout.getTypeStoreSize(Phi.getType()), 4);
  for (Instruction &I : drop_end(*T.Body)) {
    if (isa<LoadInst>(I) && isPlainAccess(I)) {
      LinearAddress Address =
          Forms.address(*MaskedPointer::of(*addressOf(I)).Pointer);
      if (!readableBytes(*Address.Base, J) ||
          Forms.rangeOf(Address.Offset).getMinSignedBits() > 30)
        return false;
    } else if (!isSafeToSpeculativelyExecute(&I)) {
      return false;
    }
    Work += I.getType()->isFPOrFPVectorTy() || isa<LoadInst>(I);
  }
  return SelectedWords <= BranchWords && Work <= MaxWork &&
         likelihoodOf(*T.Branch->getCondition(), T.Outcome, J) >= MinLikelihood;
}

void respellAddresses(const Triangle &T, LinearForms &Forms) {
  for (Instruction &I : *T.Body)
    if (Use *Address = addressOf(I);
        Address && !MaskedPointer::of(*Address).Mask)
      *Address = spellAddress(Forms.address(**Address), &I);
}

void flatten(const Triangle &T) {
  BasicBlock *Head = T.Branch->getParent();
  IRBuilder<> Builder(T.Branch);
  Value *Mask = T.Branch->getCondition();
  if (!T.Outcome)
    Mask = Builder.CreateNot(Mask);
  for (Instruction &I : *T.Body) {
    forgetConditions(I);
    if (isa<LoadInst>(I))
      maskAccess(I, Mask);
  }
  Head->splice(T.Branch->getIterator(), T.Body, T.Body->begin(),
               T.Body->getTerminator()->getIterator());
  for (PHINode &Phi : T.Join->phis())
    Phi.setIncomingValueForBlock(
        Head, Builder.CreateSelect(Mask, Phi.getIncomingValueForBlock(T.Body),
                                   Phi.getIncomingValueForBlock(Head)));
  T.Branch->setCondition(Builder.getInt1(!T.Outcome));
}

} // namespace

bool speculateLoads(Job &J) {
  SmallVector<Triangle> Chosen;
  for (BasicBlock &Block : J.Kernel)
    if (std::optional<Triangle> T = triangleAt(Block))
      Chosen.push_back(*T);
  if (Chosen.empty())
    return false;

  LinearForms Forms(J);
  erase_if(Chosen, [&](const Triangle &T) {
    return !isWorthFlattening(T, Forms, J) ||
           J.get<UniformityInfoAnalysis>().isUniform(T.Branch->getCondition());
  });
  for (const Triangle &T : Chosen)
    respellAddresses(T, Forms);
  for (const Triangle &T : Chosen)
    flatten(T);
  if (!Chosen.empty())
    J.forgetAnalyses();
  return !Chosen.empty();
}

} // namespace hone
