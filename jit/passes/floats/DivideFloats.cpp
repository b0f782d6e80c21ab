// A correctly rounded float division takes eleven instructions. Multiplying by
// the reciprocal in double gives the same bits in three to five, where double
// runs as fast as float and the reciprocal is known or serves several
// divisions.
//
// Legality: denormals are kept, and the product is within 2^-52 of the
// quotient, and a quotient of floats is at least 2^-49 from any point halfway
// between floats, unless it is on one. That takes a denormal result and an even
// divisor. Then the product must be the quotient itself, which a reciprocal
// within 2^-54 ensures.

#include "jit/passes/Passes.h"
#include "jit/passes/analysis/Ids.h"
#include "jit/passes/cost/Likelihood.h"
#include "jit/passes/pins/Pins.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"

using namespace llvm;

namespace hone {
namespace {

/// 1 / y as the sum of two doubles. Low is null where High is close enough.
struct Reciprocal {
  Value *High, *Low;
};

Reciprocal reciprocalOf(Value *Divisor, IRBuilder<> &Builder) {
  Type *Wide = Builder.getDoubleTy();
  if (auto *Known = dyn_cast<ConstantFP>(Divisor)) {
    double Y = Known->getValue().convertToFloat(), High = 1 / Y;
    double Error = std::fma(-Y, High, 1);
    bool IsClose =
        std::fmod(Y, 2) != 0 || std::abs(Error) <= std::ldexp(1, -54);
    return {ConstantFP::get(Wide, High),
            IsClose ? nullptr : ConstantFP::get(Wide, Error * High)};
  }
  Value *One = ConstantFP::get(Wide, 1),
        *Y = Builder.CreateFPExt(Divisor, Wide);
  Value *High = Builder.CreateFDiv(One, Y);
  Value *Error = Builder.CreateIntrinsic(Intrinsic::fma, Wide,
                                         {Builder.CreateFNeg(Y), High, One});
  return {High, Builder.CreateFMul(Error, High)};
}

void multiplyInstead(Instruction &Division, Reciprocal By) {
  IRBuilder<> Builder(&Division);
  Type *Narrow = Division.getType(), *Wide = Builder.getDoubleTy();
  Value *X = Builder.CreateFPExt(Division.getOperand(0), Wide);
  Value *Product =
      By.Low
          ? Builder.CreateIntrinsic(Intrinsic::fma, Wide,
                                    {X, By.High, Builder.CreateFMul(X, By.Low)})
          : Builder.CreateFMul(X, By.High);
  Value *Quotient = Builder.CreateFPTrunc(Product, Narrow);
  // The sum goes wrong for zeros and infinities, which this instruction mends.
  if (By.Low)
    Quotient = Builder.CreateIntrinsic(
        Intrinsic::amdgcn_div_fixup, Narrow,
        {Quotient, Division.getOperand(1), Division.getOperand(0)});
  Division.replaceAllUsesWith(Quotient);
}

/// Where to compute the reciprocal; null if that would not pay.
Instruction *placeForReciprocal(Value *Divisor,
                                ArrayRef<Instruction *> Divisions,
                                KernelView &K) {
  if (auto *Known = dyn_cast<Constant>(Divisor))
    return isa<ConstantFP>(Known) && Known->isNormalFP() ? Divisions[0]
                                                         : nullptr;
  Instruction *Place = Divisions[0];
  for (Instruction *Division : Divisions)
    Place = K.get<DominatorTreeAnalysis>().findNearestCommonDominator(Place,
                                                                      Division);
  for (Loop *L = K.get<LoopAnalysis>().getLoopFor(Place->getParent());
       L && L->isLoopInvariant(Divisor) && L->getLoopPreheader();
       L = L->getParentLoop())
    Place = L->getLoopPreheader()->getTerminator();

  // It costs fourteen instructions, and saves six at each division.
  constexpr double MinUses = 3, ShareIfConditional = 0.5;
  double Uses = 0, Once = tripsAround(*Place->getParent(), K);
  for (Instruction *Division : Divisions)
    Uses +=
        tripsAround(*Division->getParent(), K) *
        (Division->getParent() == Place->getParent() ? 1 : ShareIfConditional);
  return Uses >= MinUses * Once ? Place : nullptr;
}

} // namespace

PreservedAnalyses expandFloatDivisions(KernelView &K) {
  if (!K.has("+full-rate-64-ops") || !keepsDenormals(K.Kernel))
    return PreservedAnalyses::all();
  MapVector<Value *, SmallVector<Instruction *>> ByDivisor;
  for (Instruction &I : instructions(K.Kernel))
    if (I.getOpcode() == Instruction::FDiv && I.getType()->isFloatTy() &&
        !isApproximate(I))
      ByDivisor[I.getOperand(1)].push_back(&I);
  for (ArrayRef<Instruction *> Divisions : make_second_range(ByDivisor)) {
    // The divisor may be a division that has been replaced.
    Value *Divisor = Divisions[0]->getOperand(1);
    if (Instruction *Place = placeForReciprocal(Divisor, Divisions, K)) {
      IRBuilder<> Builder(Place);
      Reciprocal By = reciprocalOf(Divisor, Builder);
      for (Instruction *Division : Divisions)
        multiplyInstead(*Division, By);
    }
  }
  return keptBranches(true);
}

} // namespace hone
