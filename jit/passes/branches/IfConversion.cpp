// If-conversion. A branch that the lanes of a wave take differently costs about
// three instructions a side, and the wave mostly runs both sides anyway. Around
// little work, selects are cheaper.
//
// That work may include loads. A convolution tests each tap against the image's
// edge, and nearly all threads pass: loading anyway also lets the loads
// overlap.
//
// Legality: the region has one entry, one exit and no loop. It holds only plain
// loads, which are masked, and instructions that LLVM may speculate; a division
// by a variable is not one. Each forgets what its branch had implied.

#include "jit/passes/Compatibility.h"
#include "jit/passes/Passes.h"
#include "jit/passes/analysis/Memory.h"
#include "jit/passes/branches/Mask.h"
#include "jit/passes/cost/Instructions.h"
#include "jit/passes/cost/Likelihood.h"
#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/PostDominators.h"
#include "llvm/Analysis/UniformityAnalysis.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/CFG.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;

namespace hone {
namespace {

/// A single-entry single-exit region: blocks without loops that are entered
/// from Head alone, and left for Join.
struct Region {
  BasicBlock *Head, *Join;
  /// Each after its predecessors.
  SmallSetVector<BasicBlock *, 8> Blocks;

  bool leadsToJoin(BasicBlock *From) const {
    return From == Head || Blocks.contains(From);
  }
};

std::optional<Region> regionAt(BasicBlock &Head, KernelView &K) {
  const size_t MaxBlocks =
      4 + std::min(Head.getTerminator()->getNumSuccessors(), 16U);
  auto *After = K.get<PostDominatorTreeAnalysis>().getNode(&Head)->getIDom();
  if (Head.getTerminator()->getNumSuccessors() < 2 || !After->getBlock())
    return std::nullopt;
  Region R{&Head, After->getBlock(), {}};
  SmallSetVector<BasicBlock *, 8> Open(succ_begin(&Head), succ_end(&Head));
  while (Open.remove(R.Join), !Open.empty()) {
    const auto *Ready = find_if(Open, [&](BasicBlock *Block) {
      return all_of(predecessors(Block),
                    [&](auto *P) { return R.leadsToJoin(P); });
    });
    if (Ready == Open.end() || *Ready == &Head || R.Blocks.size() == MaxBlocks)
      return std::nullopt;
    BasicBlock *Next = *Ready;
    R.Blocks.insert(Next);
    Open.remove(Next);
    Open.insert(succ_begin(Next), succ_end(Next));
  }
  return R;
}

bool canBeMaskedWithoutBranch(Instruction &Load, LinearForms &Forms,
                              KernelView &K) {
  LinearAddress Address =
      Forms.address(*MaskedPointer::of(*addressOf(Load)).Pointer);
  return isPlainAccess(Load) && readableBytes(*Address.Base, K) &&
         Forms.rangeOf(Address.Offset).getMinSignedBits() <= 30;
}

/// The share of the threads that run \p Block; 0 if that is not known.
double shareRunning(BasicBlock &Block, const Region &R, Likelihoods &Odds) {
  auto *Branch = dyn_cast<BranchInst>(R.Head->getTerminator());
  if (!Branch || Block.getSinglePredecessor() != R.Head)
    return 0;
  return Odds.of(*Branch->getCondition(), Branch->getSuccessor(0) == &Block)
      .value_or(0);
}

uint64_t selectsFor(PHINode &Phi, const Region &R) {
  SmallPtrSet<Value *, 4> Choices;
  for (auto [From, Incoming] : zip(Phi.blocks(), Phi.incoming_values()))
    if (R.leadsToJoin(From) && !isa<UndefValue>(Incoming))
      Choices.insert(Incoming);
  return (std::max(Choices.size(), 1U) - 1) *
         divideCeil(dataLayoutOf(Phi).getTypeStoreSize(Phi.getType()), 4);
}

bool isWorthConverting(const Region &R, LinearForms &Forms, Likelihoods &Odds,
                       KernelView &K) {
  // The back end does not jump over less work than FreeWork.
  constexpr double FreeWork = 12, MaxWork = 100, MinShareForLoads = 0.5;
  constexpr uint64_t SelectsForEachBlock = 2;
  uint64_t Selects = 0;
  double Work = 0, InVain = 0;
  for (PHINode &Phi : R.Join->phis())
    Selects += selectsFor(Phi, R);
  for (BasicBlock *Block : R.Blocks) {
    double Own = 0;
    bool HasLoads = false;
    for (Instruction &I : *Block) {
      HasLoads |= isa<LoadInst>(I);
      if (auto *Phi = dyn_cast<PHINode>(&I))
        Selects += selectsFor(*Phi, R);
      else if (isa<LoadInst>(I) ? !canBeMaskedWithoutBranch(I, Forms, K)
                                : !isa<BranchInst, SwitchInst>(I) &&
                                      !isSafeToSpeculativelyExecute(&I))
        return false;
      // Arithmetic on addresses ends in the loads' offsets.
      bool IsAddress =
          I.hasOneUse() &&
          (isa<GetElementPtrInst>(I.user_back()) || isa<CastInst>(I));
      Own += I.isTerminator() || IsAddress ? 0 : instructionsFor(I);
    }
    Work += Own;
    if (Work > MaxWork)
      return false;
    double Share = shareRunning(*Block, R, Odds);
    if (HasLoads && Share < MinShareForLoads)
      return false;
    InVain += (1 - Share) * Own;
  }
  return Selects <= SelectsForEachBlock * R.Blocks.size() &&
         (Work <= FreeWork || InVain <= BranchCost);
}

class IfConverter {
public:
  explicit IfConverter(const Region &R)
      : R(R), Builder(R.Head->getTerminator()) {}

  void run() {
    noteEdges(*R.Head, nullptr);
    for (BasicBlock *Block : R.Blocks) {
      Value *Mask = nullptr;
      for (BasicBlock *From : predecessors(Block))
        Mask = either(Mask, Edges[{From, Block}]);
      for (PHINode &Phi : make_early_inc_range(Block->phis())) {
        Phi.replaceAllUsesWith(select(Phi));
        Phi.eraseFromParent();
      }
      for (Instruction &I : *Block) {
        forgetConditions(I);
        if (isa<LoadInst>(I))
          maskAccess(I, Mask);
      }
      R.Head->splice(Builder.GetInsertPoint(), Block, Block->begin(),
                     Block->getTerminator()->getIterator());
      noteEdges(*Block, Mask);
    }
    for (PHINode &Phi : R.Join->phis()) {
      Value *Chosen = select(Phi);
      Phi.removeIncomingValueIf(
          [&](unsigned N) { return Phi.getIncomingBlock(N) == R.Head; }, false);
      Phi.addIncoming(Chosen, R.Head);
    }
    ReplaceInstWithInst(R.Head->getTerminator(), BranchInst::Create(R.Join));
    DeleteDeadBlocks(R.Blocks.getArrayRef(), nullptr,
                     /*KeepOneInputPHIs=*/true);
  }

private:
  Value *either(Value *Earlier, Value *Condition) {
    return Earlier ? Builder.CreateLogicalOr(Earlier, Condition) : Condition;
  }

  /// \p Mask tells who runs \p Block; null means everyone.
  void noteEdges(BasicBlock &Block, Value *Mask) {
    auto Note = [&](BasicBlock *To, Value *Condition) {
      Value *&Edge = Edges[{&Block, To}];
      Edge = either(Edge, Mask ? Builder.CreateLogicalAnd(Mask, Condition)
                               : Condition);
    };
    if (auto *Switch = dyn_cast<SwitchInst>(Block.getTerminator())) {
      Value *AnyCase = Builder.getFalse();
      for (auto Case : Switch->cases()) {
        Value *Matches =
            Builder.CreateICmpEQ(Switch->getCondition(), Case.getCaseValue());
        Note(Case.getCaseSuccessor(), Matches);
        AnyCase = Builder.CreateOr(Matches, AnyCase);
      }
      return Note(Switch->getDefaultDest(), Builder.CreateNot(AnyCase));
    }
    auto *Branch = cast<BranchInst>(Block.getTerminator());
    if (Branch->isUnconditional()) {
      Edges[{&Block, Branch->getSuccessor(0)}] = Mask;
      return;
    }
    Note(Branch->getSuccessor(0), Branch->getCondition());
    Note(Branch->getSuccessor(1), Builder.CreateNot(Branch->getCondition()));
  }

  /// The value that most edges carry needs no select of its own.
  Value *select(PHINode &Phi) {
    SmallVector<std::pair<Value *, Value *>> Choices;
    for (auto [From, Incoming] : zip(Phi.blocks(), Phi.incoming_values()))
      if (R.leadsToJoin(From))
        Choices.emplace_back(Incoming, Edges[{From, Phi.getParent()}]);
    Value *Usual = max_element(Choices, [&](auto &A, auto &B) {
                     return count(Phi.incoming_values(), A.first) <
                            count(Phi.incoming_values(), B.first);
                   })->first;
    Value *Chosen = Usual;
    for (auto [Incoming, Edge] : Choices)
      if (Incoming != Usual)
        Chosen = Builder.CreateSelect(Edge, Incoming, Chosen);
    return Chosen;
  }

  const Region &R;
  IRBuilder<> Builder;
  DenseMap<std::pair<BasicBlock *, BasicBlock *>, Value *> Edges;
};

} // namespace

PreservedAnalyses convertIfs(KernelView &K) {
  if (K.Kernel.size() < 3)
    return PreservedAnalyses::all();
  LinearForms Forms(K);
  Likelihoods Odds(K);
  SmallVector<Region> Chosen;
  SmallPtrSet<BasicBlock *, 16> Heads;
  for (BasicBlock *Block : post_order(&K.Kernel))
    if (std::optional<Region> R = regionAt(*Block, K);
        R && isa<BranchInst, SwitchInst>(Block->getTerminator()) &&
        none_of(R->Blocks, [&](BasicBlock *B) { return Heads.contains(B); }) &&
        isWorthConverting(*R, Forms, Odds, K) &&
        K.get<UniformityInfoAnalysis>().hasDivergentTerminator(*Block)) {
      Heads.insert(Block);
      Chosen.push_back(std::move(*R));
    }

  for (const Region &R : Chosen)
    for (BasicBlock *Block : R.Blocks)
      for (Instruction &I : *Block)
        if (Use *Address = addressOf(I);
            Address && !MaskedPointer::of(*Address).Mask)
          *Address = spellAddress(Forms.address(**Address), &I);
  for (const Region &R : Chosen)
    IfConverter(R).run();
  return changedAnything(!Chosen.empty());
}

} // namespace hone
