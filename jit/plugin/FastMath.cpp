// -ffast-math lets each pass change results, and a variant goes through other
// passes than the original. So the choices that it allows are made once, before
// the snapshot, and its flags are then taken away.

#include "jit/passes/Compatibility.h"
#include "jit/passes/analysis/Ids.h"
#include "jit/passes/pins/Pins.h"
#include "jit/plugin/Plugin.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/Analysis/InstructionSimplify.h"
#include "llvm/Analysis/TargetTransformInfo.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace hone {
namespace {

bool isQuickRoot(const Value &V) {
  return intrinsicOf(V) == Intrinsic::sqrt &&
         V.getType()->getScalarType()->isFloatTy() &&
         cast<Instruction>(V).hasApproxFunc();
}

/// The chip's instruction \p Id, on each element of \p X.
Value *applyToEach(IRBuilder<> &Builder, Intrinsic::ID Id, Value *X) {
  auto *Vector = dyn_cast<FixedVectorType>(X->getType());
  if (!Vector)
    return Builder.CreateUnaryIntrinsic(Id, X);
  Value *Result = PoisonValue::get(Vector);
  for (uint64_t Lane = 0; Lane < Vector->getNumElements(); ++Lane)
    Result = Builder.CreateInsertElement(
        Result, applyToEach(Builder, Id, Builder.CreateExtractElement(X, Lane)),
        Lane);
  return Result;
}

/// As a product, the quotient can be fused into a sum, and the reciprocal can
/// leave a loop.
Value *quickQuotient(Instruction &Division) {
  IRBuilder<> Builder(&Division);
  Builder.setFastMathFlags(Division.getFastMathFlags());
  Value *Dividend = Division.getOperand(0), *Divisor = Division.getOperand(1);
  Value *Reciprocal =
      isQuickRoot(*Divisor)
          ? applyToEach(Builder, Intrinsic::amdgcn_rsq,
                        cast<User>(Divisor)->getOperand(0))
          : applyToEach(Builder, Intrinsic::amdgcn_rcp, Divisor);
  return match(Dividend, m_FPOne()) ? Reciprocal
                                    : Builder.CreateFMul(Dividend, Reciprocal);
}

/// A division of doubles takes eight instructions, so those of one block share
/// a reciprocal.
void shareReciprocals(BasicBlock &Block) {
  MapVector<Value *, SmallVector<Instruction *>> ByDivisor;
  for (Instruction &I : Block)
    if (I.getOpcode() == Instruction::FDiv && I.hasAllowReciprocal())
      ByDivisor[I.getOperand(1)].push_back(&I);
  for (ArrayRef<Instruction *> Divisions : make_second_range(ByDivisor)) {
    if (Divisions.size() < 2)
      continue;
    IRBuilder<> Builder(Divisions[0]);
    Builder.setFastMathFlags(Divisions[0]->getFastMathFlags());
    Value *Reciprocal =
        Builder.CreateFDiv(ConstantFP::get(Divisions[0]->getType(), 1),
                           Divisions[0]->getOperand(1));
    for (Instruction *Division : Divisions) {
      Builder.SetInsertPoint(Division);
      Division->replaceAllUsesWith(
          Builder.CreateFMul(Division->getOperand(0), Reciprocal));
      Division->eraseFromParent();
    }
  }
}

void replace(Instruction &Old, Value *New) {
  Old.replaceAllUsesWith(New);
  RecursivelyDeleteTriviallyDeadInstructions(&Old);
}

AttributeList withoutPromises(AttributeList All, LLVMContext &Context) {
  for (unsigned Index : All.indexes())
    All = All.removeAttributeAtIndex(Context, Index, Attribute::NoFPClass);
  for (StringRef Name :
       {"approx-func-fp-math", "no-infs-fp-math", "no-nans-fp-math",
        "no-signed-zeros-fp-math", "unsafe-fp-math"})
    All = All.removeFnAttribute(Context, Name);
  return All;
}

} // namespace

// Only the cost model tells: it then takes such a product to be free.
bool fusesAnyProduct(const TargetTransformInfo &Target, Function &F) {
  Value *X = PoisonValue::get(Type::getDoubleTy(F.getContext()));
  unique_value Product(BinaryOperator::CreateFMul(X, X));
  unique_value Sum(BinaryOperator::CreateFAdd(Product.get(), X));
  return Target.getArithmeticInstrCost(Instruction::FMul, X->getType(),
                                       TargetTransformInfo::TCK_RecipThroughput,
                                       {}, {}, {},
                                       cast<Instruction>(Product.get())) == 0;
}

bool mayReassociate(const Function &F) {
  return any_of(instructions(F), [](const Instruction &I) {
    return isa<FPMathOperator>(I) && I.hasAllowReassoc();
  });
}

void simplifyLibraryMath(Function &F) {
  for (StringRef Name :
       {"unsafe-fp-math", "no-signed-zeros-fp-math", "no-nans-fp-math"})
    if (!F.getFnAttribute(Name).getValueAsBool())
      return;
  FastMathFlags Allowed;
  Allowed.setAllowReassoc();
  Allowed.setNoSignedZeros();
  Allowed.setNoNaNs();
  for (Instruction &I : make_early_inc_range(instructions(F))) {
    if (!isa<BinaryOperator>(I) || !isa<FPMathOperator>(I))
      continue;
    I.setFastMathFlags(Allowed);
    if (Value *Simpler = simplifyInstruction(&I, dataLayoutOf(F)))
      replace(I, Simpler);
  }
}

void spellOutApproximations(Function &F) {
  for (Instruction &I : make_early_inc_range(instructions(F)))
    if (I.getOpcode() == Instruction::FDiv && I.hasApproxFunc() &&
        (I.getType()->getScalarType()->isFloatTy() ||
         I.getType()->getScalarType()->isHalfTy()))
      replace(I, quickQuotient(I));
  for (Instruction &I : make_early_inc_range(instructions(F)))
    if (IRBuilder<> Builder(&I); isQuickRoot(I))
      replace(I, applyToEach(Builder, Intrinsic::amdgcn_sqrt, I.getOperand(0)));
  for_each(F, shareReciprocals);
}

void dropFastMath(Function &F) {
  F.setAttributes(withoutPromises(F.getAttributes(), F.getContext()));
  for (Instruction &I : instructions(F)) {
    if (auto *Call = dyn_cast<CallBase>(&I))
      Call->setAttributes(
          withoutPromises(Call->getAttributes(), F.getContext()));
    if (!isa<FPMathOperator>(I))
      continue;
    // This flag only selects the instructions of an approximation.
    FastMathFlags Kept;
    Kept.setApproxFunc(I.hasApproxFunc() && isApproximate(I));
    I.copyFastMathFlags(Kept);
  }
}

} // namespace hone
