// The math library scales an argument that might be denormal. A sum of squares
// plus a softening constant cannot be, once the constant is known.
//
// Legality: the bound holds for any rounding, and a NaN fails the test too.

#include "jit/passes/Passes.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace hone {

/// A number that the float \p V is not below; -1 if it might be negative.
static double floorOf(Value *V, unsigned Depth = 0) {
  constexpr unsigned MaxDepth = 8;
  constexpr double Unknown = -1;
  const APFloat *Number;
  if (match(V, m_APFloat(Number)))
    return Number->isNaN() || Number->isNegative() ? Unknown
                                                   : Number->convertToDouble();
  if (match(V, m_FAbs(m_Value())))
    return 0;
  if (Depth == MaxDepth)
    return Unknown;
  // Half of the true bounds leaves room for any rounding.
  auto Halved = [&](double Product) {
    const fltSemantics &Format =
        V->getType()->getScalarType()->getFltSemantics();
    bool MayUnderflow =
        Product / 2 < APFloat::getSmallestNormalized(Format).convertToDouble();
    return MayUnderflow ? 0 : Product / 2;
  };
  auto OfProduct = [&](Value *A, Value *B) {
    double First = floorOf(A, Depth + 1);
    if (A == B)
      return First < 0 ? 0 : Halved(First * First);
    double Second = First < 0 ? Unknown : floorOf(B, Depth + 1);
    return Second < 0 ? Unknown : Halved(First * Second);
  };
  auto OfSum = [&](double First, Value *B) {
    double Second = First < 0 ? Unknown : floorOf(B, Depth + 1);
    return Second < 0 ? Unknown : std::max(First, Second);
  };
  Value *A, *B, *C;
  if (match(V, m_FMul(m_Value(A), m_Value(B))))
    return OfProduct(A, B);
  if (match(V, m_FAdd(m_Value(A), m_Value(B))))
    return OfSum(floorOf(A, Depth + 1), B);
  if (match(V, m_Intrinsic<Intrinsic::fma>(m_Value(A), m_Value(B), m_Value(C))))
    return OfSum(OfProduct(A, B), C);
  return Unknown;
}

PreservedAnalyses foldFloatTests(KernelView &K) {
  bool Changed = false;
  for (Instruction &I : instructions(K.Kernel)) {
    auto *Test = dyn_cast<FCmpInst>(&I);
    const APFloat *Bound;
    if (!Test || Test->getPredicate() != CmpInst::FCMP_OLT ||
        !match(Test->getOperand(1), m_APFloat(Bound)) || !Bound->isNormal() ||
        Bound->isNegative() ||
        !(floorOf(Test->getOperand(0)) >= Bound->convertToDouble()))
      continue;
    Test->replaceAllUsesWith(ConstantInt::getFalse(Test->getType()));
    Changed = true;
  }
  return keptBranches(Changed);
}

} // namespace hone
