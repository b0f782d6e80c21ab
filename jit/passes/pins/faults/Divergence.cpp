// The faults that concern only values that differ between lanes; see Faults.h.

#include "jit/passes/Compatibility.h"
#include "jit/passes/pins/Opaque.h"
#include "jit/passes/pins/faults/Faults.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/UniformityAnalysis.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Support/KnownBits.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace hone {
namespace {

using UsesByValue = MapVector<Instruction *, SmallSetVector<Use *, 4>>;

/// Whether lanes may leave \p L on different trips.
bool hasDivergentExit(const Loop &L, UniformityInfo &Uniformity,
                      const DominatorTree &Dominators) {
  auto Diverges = [&](const BasicBlock *Block) {
    return Uniformity.hasDivergentTerminator(*Block);
  };
  return any_of(L.blocks(), [&](const BasicBlock *Block) {
    bool IsOnEveryTrip =
        L.getLoopLatch() && Dominators.dominates(Block, L.getLoopLatch());
    return L.isLoopExiting(Block) &&
           (IsOnEveryTrip ? Diverges(Block) : any_of(L.blocks(), Diverges));
  });
}

/// Whether \p I adds to a pointer or an integer that is in a pair of vector
/// registers, so that both of its words are.
bool stepsVectorRegisters(const Instruction &I, UniformityInfo &Uniformity) {
  return (isa<GetElementPtrInst>(I) || I.getOpcode() == Instruction::Add) &&
         I.getType()->isIntOrPtrTy() && isa<PHINode>(I.getOperand(0)) &&
         Uniformity.isDivergent(I.getOperand(0));
}

/// Whether the back end may compute a part of \p I in a scalar register.
bool hasSeparateParts(const Instruction &I, UniformityInfo &Uniformity) {
  Type *Ty = I.getType();
  return Ty->isSingleValueType() && !isa<LoadInst>(I) &&
         !stepsVectorRegisters(I, Uniformity) &&
         dataLayoutOf(I).getTypeSizeInBits(Ty) > 32 &&
         (!Ty->isDoubleTy() || isa<BitCastInst>(I));
}

/// One part of a wide value may be the same in all lanes that are still in a
/// loop. LLVM 19 reads it from its scalar register after the loop, where it has
/// the value of the last lane to leave. Returns the uses that must get such
/// values in vector registers.
UsesByValue wideResultsOfLoops(Function &F, FunctionAnalysisManager &AM) {
  UniformityInfo &Uniformity = AM.getResult<UniformityInfoAnalysis>(F);
  UsesByValue Results;
  for (const Loop *L : AM.getResult<LoopAnalysis>(F).getLoopsInPreorder()) {
    if (!hasDivergentExit(*L, Uniformity,
                          AM.getResult<DominatorTreeAnalysis>(F)))
      continue;
    auto IsOutside = [&](const Use &U) {
      return !L->contains(cast<Instruction>(U.getUser()));
    };
    for (BasicBlock *Block : L->blocks())
      for (Instruction &I : *Block)
        if (hasSeparateParts(I, Uniformity) && any_of(I.uses(), IsOutside))
          for (Use &U : I.uses())
            // Uses within the loop share the register, if that costs nothing.
            if (IsOutside(U) || Uniformity.isDivergent(&I))
              Results[&I].insert(&U);
  }
  return Results;
}

/// Whether \p I is a 64-bit multiply-add that takes more than one instruction.
/// The back end also makes one of `x * (y + 1)`.
bool isLongMultiplyAdd(Instruction &I) {
  const DataLayout &Layout = dataLayoutOf(I);
  auto IsLongProduct = [&](Value *V) {
    Value *A = nullptr, *B = nullptr;
    return match(V, m_Mul(m_Value(A), m_Value(B))) &&
           std::max(computeKnownBits(A, Layout).countMaxActiveBits(),
                    computeKnownBits(B, Layout).countMaxActiveBits()) > 32 &&
           std::max(ComputeMaxSignificantBits(A, Layout),
                    ComputeMaxSignificantBits(B, Layout)) > 32;
  };
  if (I.getType()->getScalarSizeInBits() != 64)
    return false;
  if (match(&I, m_c_Mul(m_Value(), m_AddLike(m_Value(), m_One()))))
    return IsLongProduct(&I);
  return is_contained({Instruction::Add, Instruction::Sub}, I.getOpcode()) &&
         any_of(I.operand_values(), IsLongProduct);
}

/// Whether \p U, or integer arithmetic on it, may need just the low word, as a
/// shift's count and a vector's index do.
bool leadsToLowWord(const Use &U, unsigned Depth = 0) {
  // LLVM counts sign bits through this many operations.
  constexpr unsigned MaxDepth = 6;
  const auto &I = *cast<Instruction>(U.getUser());
  if (!isa<BinaryOperator, SelectInst, FreezeInst>(I))
    return !isa<GetElementPtrInst, ICmpInst, PHINode, StoreInst>(I);
  const APInt *Constant = nullptr;
  if ((I.isShift() && U.getOperandNo() == 1) ||
      (match(&I, m_Shl(m_Value(), m_APInt(Constant))) && Constant->uge(32)) ||
      (match(&I, m_And(m_Value(), m_APInt(Constant))) && Constant->isIntN(32)))
    return true;
  return Depth < MaxDepth &&
         any_of(
             I.uses(),
             [&](const Use &Next) { return leadsToLowWord(Next, Depth + 1); });
}

/// LLVM 19 finds no sign bit at all in the low word of a long multiply-add. A
/// sum with that word then seems to have nothing but sign bits, so that
/// `max(int(row * width + x - 1), 0)` becomes 0.
UsesByValue lowWordsOfMultiplyAdds(Function &F, FunctionAnalysisManager &AM) {
  UsesByValue Uses;
  for (Instruction &I : instructions(F))
    if (isLongMultiplyAdd(I) &&
        AM.getResult<UniformityInfoAnalysis>(F).isDivergent(&I))
      for (Use &U : I.uses())
        if (leadsToLowWord(U))
          Uses[&I].insert(&U);
  return Uses;
}

/// The high word stays in sight, so that it is computed only if it is used.
Value *hideLowWord(IRBuilder<> &Builder, Value *Wide) {
  if (Wide->getType()->isVectorTy())
    return behindAssembly(Builder, Wide);
  constexpr uint64_t Low = 0;
  Value *Words = Builder.CreateBitCast(
      Wide, FixedVectorType::get(Builder.getInt32Ty(), 2));
  Value *Hidden =
      behindAssembly(Builder, Builder.CreateExtractElement(Words, Low));
  return Builder.CreateBitCast(Builder.CreateInsertElement(Words, Hidden, Low),
                               Wide->getType());
}

/// Whether the back end may make a shift by 1 to 4 bits of \p V, alone or
/// together with a sum.
bool isSmallScaling(const Value *V) {
  const APInt *By;
  return (match(V, m_Shl(m_Value(), m_APInt(By))) && By->ule(4)) ||
         (match(V, m_Mul(m_Value(), m_APInt(By))) && By->abs().ule(17));
}

/// `(x << 2) + y` becomes a scalar instruction even if lanes differ (#198508;
/// LLVM 22). The back end mends that for two in a row, but gives a longer chain
/// the first lane's value.
void addChainsOfScaledSums(Function &F, FunctionAnalysisManager &AM,
                           UsesByValue &Uses) {
  constexpr unsigned MaxInARow = 2;
  DenseMap<const Value *, unsigned> InARow;
  for (Instruction &I : instructions(F)) {
    bool Scales = isSmallScaling(&I);
    if (!I.getType()->isIntOrIntVectorTy(32) ||
        !(Scales || match(&I, m_CombineOr(m_AddLike(m_Value(), m_Value()),
                                          m_Sub(m_Value(), m_Value())))) ||
        !AM.getResult<UniformityInfoAnalysis>(F).isDivergent(&I))
      continue;
    bool IsLink = !Scales && any_of(I.operand_values(), isSmallScaling);
    unsigned Longest = 0;
    for (Use &Operand : I.operands()) {
      unsigned Length = InARow.lookup(Operand);
      if (Length == MaxInARow && (Scales || IsLink))
        Uses[cast<Instruction>(Operand)].insert(&Operand);
      else
        Longest = std::max(Longest, Length);
    }
    InARow[&I] = Longest + IsLink;
  }
}

void replaceUses(const UsesByValue &Faulty,
                 function_ref<Value *(IRBuilder<> &, Value *)> Hide) {
  for (const auto &[I, Uses] : Faulty) {
    IRBuilder<> Builder(&**I->getInsertionPointAfterDef());
    Value *Hidden = Hide(Builder, I);
    for (Use *U : Uses)
      U->set(Hidden);
  }
}

} // namespace

void avoidDivergenceFaults(Function &F, FunctionAnalysisManager &Analyses) {
  // All these uses are divergent already, so hiding changes no uniformity.
  UsesByValue Faulty = wideResultsOfLoops(F, Analyses);
  if (LLVM_VERSION_MAJOR >= 22)
    addChainsOfScaledSums(F, Analyses, Faulty);
  replaceUses(Faulty, [](IRBuilder<> &Builder, Value *V) {
    return behindAssembly(Builder, V);
  });
  replaceUses(lowWordsOfMultiplyAdds(F, Analyses), hideLowWord);
}

} // namespace hone
