// HIP lets the back end fuse a product into a sum, which then rounds once.
// Folding and unrolling change which products it finds, so the choice is made
// here, before the snapshot, and written out as calls of llvm.fma.

#include "jit/passes/analysis/Ids.h"
#include "jit/passes/pins/Pins.h"
#include "jit/plugin/LookAhead.h"
#include "jit/plugin/Plugin.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace hone {
namespace {

bool isContractable(const Instruction &I) {
  // The device has no fused operation on bfloat.
  return !I.getType()->getScalarType()->isBFloatTy() &&
         (I.hasAllowContract() ||
          I.getFunction()->hasFnAttribute(FusesAnyProduct));
}

bool isContractableSum(const Instruction &I) {
  return (I.getOpcode() == Instruction::FAdd ||
          I.getOpcode() == Instruction::FSub) &&
         isContractable(I);
}

/// The product that may be fused as operand \p Side of \p Sum, or null.
Instruction *productAt(const Instruction &Sum, unsigned Side) {
  Value *Operand = Sum.getOperand(Side), *Inner;
  auto *Product = dyn_cast<Instruction>(
      match(Operand, m_FNeg(m_Value(Inner))) ? Inner : Operand);
  return Product && Product->getOpcode() == Instruction::FMul &&
                 isContractable(*Product)
             ? Product
             : nullptr;
}

bool isHalfConversion(const Instruction &I) {
  return isa<FPTruncInst>(I) && I.getType()->isHalfTy() &&
         I.getOperand(0)->getType()->isFloatTy();
}

bool isProductOrFma(const Value &V) {
  return match(&V, m_FMul(m_Value(), m_Value())) ||
         is_contained<Intrinsic::ID>({Intrinsic::fma, Intrinsic::fmuladd},
                                     intrinsicOf(V));
}

/// What the back end fuses into each sum and conversion to half: an operand, or
/// null for none.
using Fusions = DenseMap<const Instruction *, const Instruction *>;

/// The back end sees one block at a time, and goes from its end. Of two
/// products it takes the one with fewer uses left, or else the first.
Fusions predictFusions(const Function &F) {
  Fusions Chosen;
  DenseMap<const Instruction *, unsigned> UsesFused;
  auto UsesLeft = [&](const Instruction *Product) {
    return Product->getNumUses() - UsesFused.lookup(Product);
  };
  for (const BasicBlock &Block : F)
    for (const Instruction &I : reverse(Block)) {
      if (!isContractableSum(I))
        continue;
      const Instruction *&Best = Chosen[&I];
      // The back end makes such a sum scalar, but not a product with more uses.
      bool NeedsOneLane =
          I.hasOneUse() && isa<ExtractElementInst>(I.user_back());
      for (unsigned Side : {0, 1})
        if (const Instruction *Product = productAt(I, Side);
            Product && Product->getParent() == &Block &&
            (!NeedsOneLane || Product->hasOneUse()) &&
            (!Best || UsesLeft(Product) < UsesLeft(Best)))
          Best = Product;
      if (Best)
        ++UsesFused[Best];
    }
  for (const Instruction &I : instructions(F)) {
    if (!isa<FPTruncInst>(I))
      continue;
    auto *Wide = dyn_cast<Instruction>(I.getOperand(0));
    bool Fuses = isHalfConversion(I) && Wide &&
                 Wide->getParent() == I.getParent() &&
                 (isProductOrFma(*Wide) || Chosen.lookup(Wide));
    Chosen[&I] = Fuses ? Wide : nullptr;
  }
  return Chosen;
}

/// As predictFusions, but for the code that the back end will really get. Of
/// several copies of a sum, the first decides.
Fusions chooseFusions(const Function &F, const LookAhead &Plain) {
  Fusions Chosen;
  SmallPtrSet<const Instruction *, 16> NeverFused;
  if (const Function *Future = Plain.futureOf(F)) {
    Fusions Later = predictFusions(*Future);
    auto Operands = make_second_range(Later);
    SmallPtrSet<const Instruction *, 16> Fused(Operands.begin(),
                                               Operands.end());
    for (const Instruction &Copy : instructions(*Future)) {
      if (Copy.getOpcode() == Instruction::FMul && !Fused.contains(&Copy))
        for (const Instruction *Origin : Plain.originsOf(Copy))
          NeverFused.insert(Origin);
      auto Found = Later.find(&Copy);
      if (Found == Later.end())
        continue;
      for (const Instruction *Origin : Plain.originsOf(Copy)) {
        if (!Found->second || isa<FPTruncInst>(Origin)) {
          Chosen.try_emplace(Origin, Found->second ? Origin : nullptr);
          continue;
        }
        for (unsigned Side : {0, 1})
          if (const Instruction *Product = productAt(*Origin, Side);
              is_contained(Plain.originsOf(*Found->second), Product))
            Chosen.try_emplace(Origin, Product);
      }
    }
  }
  // Some passes make a sum anew, without its label.
  for (auto [Sum, Operand] : predictFusions(F))
    Chosen.try_emplace(Sum, NeverFused.contains(Operand) ? nullptr : Operand);
  return Chosen;
}

Value *createFma(IRBuilder<> &Builder, Value *A, Value *B, Value *Addend) {
  return Builder.CreateIntrinsic(Intrinsic::fma, A->getType(), {A, B, Addend});
}

Value *fuse(Instruction &Sum, unsigned Side) {
  IRBuilder<> Builder(&Sum);
  Instruction *Product = productAt(Sum, Side);
  bool Subtracts = Sum.getOpcode() == Instruction::FSub;
  auto Negated = [&](Value *V, bool Negates) {
    return Negates ? Builder.CreateFNeg(V) : V;
  };
  Value *Factor =
      Negated(Product->getOperand(1),
              (Product != Sum.getOperand(Side)) != (Subtracts && Side == 1));
  return createFma(Builder, Product->getOperand(0), Factor,
                   Negated(Sum.getOperand(1 - Side), Subtracts && Side == 0));
}

/// Under -ffast-math, `fma(a, b, c * d) + e` is `fma(a, b, fma(c, d, e))`, for
/// a chain of any length. Null if \p Chain is not one.
Value *addAtEndOfChain(IRBuilder<> &Builder, Value *Chain, Value *Addend) {
  Value *A, *B, *Rest;
  if (!Chain->hasOneUse() || !isa<Instruction>(Chain) ||
      cast<Instruction>(Chain)->getParent() != Builder.GetInsertBlock())
    return nullptr;
  if (match(Chain, m_FMul(m_Value(A), m_Value(B))))
    return createFma(Builder, A, B, Addend);
  if (!match(Chain, m_Intrinsic<Intrinsic::fma>(m_Value(A), m_Value(B),
                                                m_Value(Rest))))
    return nullptr;
  Rest = addAtEndOfChain(Builder, Rest, Addend);
  return Rest ? createFma(Builder, A, B, Rest) : nullptr;
}

/// What replaces \p I, given the \p Product chosen for it; null if it stays.
Value *contracted(Instruction &I, const Instruction *Product) {
  IRBuilder<> Builder(&I);
  if (intrinsicOf(I) == Intrinsic::fmuladd) {
    Value *A = I.getOperand(0), *B = I.getOperand(1), *C = I.getOperand(2);
    return I.getType()->getScalarType()->isBFloatTy()
               ? Builder.CreateFAdd(Builder.CreateFMul(A, B), C)
               : createFma(Builder, A, B, C);
  }
  if (!isContractableSum(I))
    return nullptr;
  if (Product)
    return fuse(I, productAt(I, 0) == Product ? 0 : 1);
  if (I.getOpcode() == Instruction::FAdd && I.hasAllowReassoc())
    for (unsigned Side : {0, 1})
      if (intrinsicOf(*I.getOperand(Side)) == Intrinsic::fma)
        if (Value *Longer = addAtEndOfChain(Builder, I.getOperand(Side),
                                            I.getOperand(1 - Side)))
          return Longer;
  return nullptr;
}

} // namespace

bool mayContract(const Function &F) {
  return any_of(instructions(F), [](const Instruction &I) {
    return isHalfConversion(I) ||
           (isContractableSum(I) && (productAt(I, 0) || productAt(I, 1)));
  });
}

void pinContraction(Function &F, const LookAhead &Plain) {
  Fusions Chosen = chooseFusions(F, Plain);
  SmallVector<Instruction *> Conversions;
  for (Instruction &I : instructions(F))
    if (isHalfConversion(I) && Chosen.lookup(&I))
      Conversions.push_back(&I);
  for (Instruction &I : make_early_inc_range(instructions(F)))
    if (Value *Fused = contracted(I, Chosen.lookup(&I))) {
      I.replaceAllUsesWith(Fused);
      Chosen.erase(&I);
      RecursivelyDeleteTriviallyDeadInstructions(&I);
    }
  for (Instruction *Conversion : Conversions)
    if (isProductOrFma(*Conversion->getOperand(0)))
      fuseHalfConversion(*Conversion);
}

} // namespace hone
