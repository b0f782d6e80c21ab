// MI200 and MI300 add or multiply two floats in one instruction. LLVM's SLP
// vectorizer finds such pairs only in trees that end in neighbouring stores or
// a sum. This pass pairs any two independent operations whose operands are side
// by side for free, such as those of two unrolled iterations.
//
// Legality: each half of a packed instruction rounds as the single one does.
// Only operations without effects move, and loads that no write precedes.

#include "jit/passes/Compatibility.h"
#include "jit/passes/Passes.h"
#include "jit/passes/analysis/Ids.h"
#include "jit/passes/branches/Hoist.h"
#include "jit/passes/floats/Packed.h"
#include "jit/passes/floats/PairCost.h"
#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/IR/CFG.h"
#include "llvm/IR/PatternMatch.h"
#include <deque>

using namespace llvm;
using namespace llvm::PatternMatch;

namespace hone {
namespace {

/// Equal for values that are computed alike.
hash_code formOf(const Value &V, unsigned Depth = 2) {
  const auto *I = dyn_cast<Instruction>(&V);
  if (!I)
    return hash_value(isa<Constant>(V));
  hash_code Form = hash_combine(I->getOpcode(), intrinsicOf(V));
  if (Depth && I->getType()->isFloatTy() &&
      !isa<PHINode, LoadInst, ExtractElementInst>(I))
    for (const Value *Operand : I->operand_values())
      Form = hash_combine(Form, formOf(*Operand, Depth - 1));
  return Form;
}

Value *withoutNegation(Value *V) {
  Value *Inner;
  return match(V, m_FNeg(m_Value(Inner))) ? Inner : V;
}

class Pairer {
public:
  Pairer(BasicBlock &Block, PairCost &Costs, KernelView &K)
      : Block(Block), Costs(Costs) {

    for (Instruction &I : Block) {

      if (I.getType()->isFloatTy() && isPackable(I, K)) {
        Open.insert({&I, formOf(I)});
        Alike[formOf(I)].push_back(&I);
        Order.push_back(&I);
      }
    }
  }

  bool run() {
    bool Changed = false;
    for (Instruction *First : Order)
      if (Open.contains(First))
        Changed |= pair(*First);
    return Changed;
  }

private:
  /// Those that use the partners of its operands, then the next of its form.
  SmallSetVector<Instruction *, 8> candidatesFor(Instruction &First,
                                                 size_t Form) {
    constexpr unsigned MaxOfEachKind = 8;
    SmallSetVector<Instruction *, 8> Found;
    auto Consider = [&](User *U) {
      auto *Other = dyn_cast<Instruction>(U);
      if (Open.contains(Other) && Other->getOpcode() == First.getOpcode())
        Found.insert(Other);
    };
    std::deque<Instruction *> &Next = Alike[Form];
    while (!Next.empty() && !Open.contains(Next.front()))
      Next.pop_front();
    for (Value *Operand : packedOperandsOf(First))
      if (Value *Partner = Costs.partnerOf(withoutNegation(Operand)))
        for (User *U : usersOf(*Partner))
          if (Found.size() < MaxOfEachKind)
            Consider(U);
    for (size_t N = 0; N < std::min<size_t>(Next.size(), MaxOfEachKind); ++N)
      Consider(Next[N]);
    return Found;
  }

  double costOf(Instruction &First, Instruction &Second) const {
    double Cost = Costs.ofResults(&First, &Second);
    for (auto [A, B] : zip(packedOperandsOf(First), packedOperandsOf(Second))) {
      // The back end takes a sign for free only if it is that of both halves.
      bool BothNegated = withoutNegation(A) != A && withoutNegation(B) != B;
      Cost +=
          BothNegated || (withoutNegation(A) == A && withoutNegation(B) == B)
              ? Costs.ofOperands(withoutNegation(A), withoutNegation(B), Block)
              : 1;
    }
    return Cost;
  }

  bool pair(Instruction &First) {
    size_t Form = Open.lookup(&First);
    Open.erase(&First);
    for (Instruction *Second : candidatesFor(First, Form)) {
      auto [Early, Late] = First.comesBefore(Second)
                               ? std::pair(&First, Second)
                               : std::pair(Second, &First);
      if (costOf(First, *Second) < 1 &&
          hoistBefore(packedOperandsOf(*Late), *Early, LoadRule::MayMove)) {
        Open.erase(Second);
        replace(First, *Second, *Early);
        return true;
      }
    }
    return false;
  }

  void replace(Instruction &Low, Instruction &High, Instruction &Place) {
    IRBuilder<> Builder(&Place);
    SmallVector<Value *, 3> Operands;
    for (auto [A, B] : zip(packedOperandsOf(Low), packedOperandsOf(High))) {
      bool IsNegated = withoutNegation(A) != A;
      Value *First = withoutNegation(A), *Second = withoutNegation(B);
      Costs.join(First, Second);
      Value *Pair = createPair(Builder, First, Second);
      Operands.push_back(IsNegated ? Builder.CreateFNeg(Pair) : Pair);
    }
    Low.andIRFlags(&High);
    Value *Both = createPacked(Builder, Low, Operands);
    std::array Halves{Builder.CreateExtractElement(Both, uint64_t(0)),
                      Builder.CreateExtractElement(Both, 1)};
    Costs.replace({&Low, &High}, Halves);
    Low.replaceAllUsesWith(Halves[0]);
    High.replaceAllUsesWith(Halves[1]);
  }

  BasicBlock &Block;
  PairCost &Costs;
  SmallVector<Instruction *> Order;
  /// The operations that may still be paired, and their forms.
  DenseMap<Instruction *, size_t> Open;
  DenseMap<hash_code, std::deque<Instruction *>> Alike;
};

} // namespace

PreservedAnalyses packPairs(KernelView &K) {
  // Each pair makes LLVM number its block again.
  constexpr size_t MaxBlockSize = 3000;
  if (!K.has("+packed-fp32-ops"))
    return PreservedAnalyses::all();
  PairCost Costs(K);
  bool Changed = false;
  for (BasicBlock *Block : ReversePostOrderTraversal(&K.Kernel))
    if (Block->size() <= MaxBlockSize)
      Changed |= Pairer(*Block, Costs, K).run();
  return keptBranches(Changed);
}

} // namespace hone
