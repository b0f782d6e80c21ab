#include "jit/passes/floats/PairCost.h"
#include "jit/passes/analysis/Memory.h"
#include "jit/passes/cost/Instructions.h"
#include "llvm/IR/PatternMatch.h"
#include <map>

using namespace llvm;
using namespace llvm::PatternMatch;

namespace hone {

PairCost::PairCost(KernelView &K) : Loops(K.get<LoopAnalysis>()) {
  LinearForms Forms(K);
  for (BasicBlock &Block : K.Kernel) {
    findWideAccesses(Block, Forms);
    for (Instruction &I : Block) {
      if (isa<LoadInst>(I) && K.get<UniformityInfoAnalysis>().isUniform(&I))
        Placed.insert(&I);
      for (Value *Operand :
           make_filter_range(I.operand_values(), IsaPred<ConstantFP>))
        ++Literals[{&Block, Operand}];
    }
  }
}

/// The back end joins neighbouring accesses, from the lowest on.
void PairCost::findWideAccesses(BasicBlock &Block, LinearForms &Forms) {
  using Row = std::tuple<unsigned, unsigned, Value *, std::vector<Term>>;
  std::map<Row, std::map<int64_t, Instruction *>> Rows;
  unsigned Fences = 0;
  for (Instruction &I : Block) {
    Fences += isa<FenceInst>(I);
    if (isPlainAccess(I) && getLoadStoreType(&I)->isFloatTy()) {
      auto [Base, Offset] = Forms.address(**addressOf(I));
      if (!Rows[{I.getOpcode(), Fences, Base, Offset.Terms}]
               .try_emplace(Offset.Constant, &I)
               .second)
        Placed.insert(&I);
    }
  }
  for (auto &Accesses : make_second_range(Rows)) {
    int64_t End = INT64_MIN;
    for (auto [At, Low] : Accesses) {
      auto High = Accesses.find(At + 4);
      // LDS is read by twos even at a distance.
      bool IsJoined =
          At <= End || (Accesses.size() > 1 && getLoadStoreAddressSpace(Low) ==
                                                   AMDGPUAS::LOCAL_ADDRESS);
      if (IsJoined)
        Placed.insert(Low);
      if (At < End || High == Accesses.end())
        continue;
      End = At + 8;
      if (isa<LoadInst>(Low)) {
        makePartners(Low, High->second);
      } else {
        StoredBeside[Low->getOperand(0)] = High->second->getOperand(0);
        StoredBeside[High->second->getOperand(0)] = Low->getOperand(0);
      }
    }
  }
}

void PairCost::makePartners(Value *A, Value *B) {
  Partners[A] = B;
  Partners[B] = A;
}

void PairCost::join(Value *A, Value *B) {
  if (A != B && isFree(A) && isFree(B))
    makePartners(A, B);
}

void PairCost::replace(std::array<Value *, 2> Old,
                       std::array<Value *, 2> Halves) {
  for (Value *V : Old)
    Partners.erase(partnerOf(V));
  makePartners(Halves[0], Halves[1]);
}

/// Whether the instruction that makes \p V can put it in any register.
bool PairCost::isFree(Value *V) const {
  return isa<Instruction>(V) && !isa<ExtractElementInst>(V) &&
         !Partners.contains(V) && !Placed.contains(V);
}

static bool areOnePair(Value *A, Value *B) {
  Value *Vector;
  uint64_t First, Second;
  return match(A, m_ExtractElt(m_Value(Vector), m_ConstantInt(First))) &&
         match(B, m_ExtractElt(m_Specific(Vector), m_ConstantInt(Second))) &&
         First / 2 == Second / 2;
}

double PairCost::ofOperands(Value *A, Value *B, const BasicBlock &Block) const {
  const Loop *L = Loops.getLoopFor(&Block);
  if (L && L->isLoopInvariant(A) && L->isLoopInvariant(B))
    return 0;
  // Only an unpacked instruction has room for a literal. Equal ones share a
  // move.
  if (isa<Constant>(A) && A == B)
    return costsMoves(*A)
               ? 2.0 / std::max<size_t>(Literals.lookup({&Block, A}), 2)
               : 0;
  if (A == B || partnerOf(A) == B || areOnePair(A, B))
    return 0;
  return !isFree(A) + !isFree(B);
}

double PairCost::ofResults(Value *A, Value *B) const {
  auto Strays = [&](Value *V, Value *Other) {
    return StoredBeside.lookup(V) && StoredBeside.lookup(V) != Other;
  };
  return Strays(A, B) + Strays(B, A);
}

} // namespace hone
