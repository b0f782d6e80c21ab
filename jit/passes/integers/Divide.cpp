// The back end divides by a constant without knowing how small the dividend is,
// and at 64 bits it may take longer than for a variable.
//
// Legality: the divisor is a constant other than 0, and each formula is exact
// over the dividend's range from Ranges.h.

#include "jit/passes/Passes.h"
#include "jit/passes/analysis/Ids.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Support/DivisionByConstantInfo.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace hone {
namespace {

struct Division {
  BinaryOperator *Operation;
  APInt Divisor;
  ConstantRange Dividends;

  bool isSigned() const {
    return Operation->getOpcode() == Instruction::SDiv ||
           Operation->getOpcode() == Instruction::SRem;
  }
  bool isRemainder() const {
    return Operation->getOpcode() == Instruction::URem ||
           Operation->getOpcode() == Instruction::SRem;
  }
};

/// Built from 32-bit products, since LLVM 19 has lost a shift beside one of 128
/// bits.
Value *highHalfOfLongProduct(IRBuilder<> &Builder, Value *X, uint64_t Factor) {
  auto Low = [&](Value *V) { return Builder.CreateAnd(V, UINT32_MAX); };
  auto High = [&](Value *V) { return Builder.CreateLShr(V, 32); };
  auto MultiplyAdd = [&](Value *Half, uint32_t By, Value *Carry) {
    return Builder.CreateAdd(Builder.CreateMul(Half, Builder.getInt64(By)),
                             Carry);
  };
  Value *Bottom = Builder.CreateMul(Low(X), Builder.getInt64(Lo_32(Factor)));
  Value *Middle = MultiplyAdd(High(X), Lo_32(Factor), High(Bottom));
  Value *Crossed = MultiplyAdd(Low(X), Hi_32(Factor), Low(Middle));
  return Builder.CreateAdd(MultiplyAdd(High(X), Hi_32(Factor), High(Middle)),
                           High(Crossed));
}

Value *highHalfOfProduct(IRBuilder<> &Builder, Value *X, const APInt &Factor,
                         bool Signed) {
  if (Factor.getBitWidth() == 32) {
    Type *Wide = Builder.getInt64Ty();
    Value *Product = Builder.CreateMul(
        Builder.CreateIntCast(X, Wide, Signed),
        Builder.CreateIntCast(Builder.getInt(Factor), Wide, Signed));
    return Builder.CreateTrunc(Builder.CreateLShr(Product, 32), X->getType());
  }
  Value *High = highHalfOfLongProduct(Builder, X, Factor.getZExtValue());
  if (!Signed)
    return High;
  // A negative number was read as 2^64 too large.
  High = Builder.CreateSub(
      High, Builder.CreateAnd(Builder.CreateAShr(X, 63), Factor));
  return Factor.isNegative() ? Builder.CreateSub(High, X) : High;
}

/// For a small dividend, the high half of its product with ceil(2^32 / d) is
/// already the quotient: one instruction.
Value *smallQuotient(IRBuilder<> &Builder, Value *X, const Division &D) {
  uint64_t Divisor = D.Divisor.getZExtValue();
  uint64_t Largest = D.Dividends.getUnsignedMax().getZExtValue();
  uint64_t Factor = divideCeil(1ULL << 32, Divisor);
  if (!isUInt<32>((Factor * Divisor - (1ULL << 32)) * Largest))
    return nullptr;
  if (isUInt<24>(Factor) && isUInt<24>(Largest))
    return Builder.CreateIntrinsic(Intrinsic::amdgcn_mulhi_u24, {},
                                   {X, Builder.getInt32(Factor)});
  return highHalfOfProduct(Builder, X, APInt(32, Factor), false);
}

Value *unsignedQuotient(IRBuilder<> &Builder, Value *X, const Division &D) {
  if (X->getType()->isIntegerTy(32))
    if (Value *Quotient = smallQuotient(Builder, X, D))
      return Quotient;
  auto Plan = UnsignedDivisionByConstantInfo::get(
      D.Divisor, std::min(D.Dividends.getUnsignedMax().countl_zero(),
                          D.Divisor.countl_zero()));
  Value *High = highHalfOfProduct(Builder, Builder.CreateLShr(X, Plan.PreShift),
                                  Plan.Magic, false);
  if (Plan.IsAdd)
    High = Builder.CreateAdd(Builder.CreateLShr(Builder.CreateSub(X, High), 1),
                             High);
  return Builder.CreateLShr(High, Plan.PostShift);
}

Value *signedQuotient(IRBuilder<> &Builder, Value *X, const Division &D) {
  auto Plan = SignedDivisionByConstantInfo::get(D.Divisor);
  Value *High = highHalfOfProduct(Builder, X, Plan.Magic, true);
  if (Plan.Magic.isNegative() != D.Divisor.isNegative())
    High = D.Divisor.isNegative() ? Builder.CreateSub(High, X)
                                  : Builder.CreateAdd(High, X);
  High = Builder.CreateAShr(High, Plan.ShiftAmount);
  return Builder.CreateAdd(
      High, Builder.CreateLShr(High, D.Divisor.getBitWidth() - 1));
}

void expand(const Division &D) {
  IRBuilder<> Builder(D.Operation);
  Value *X = D.Operation->getOperand(0);
  Value *Result = D.isSigned() ? signedQuotient(Builder, X, D)
                               : unsignedQuotient(Builder, X, D);
  if (D.isRemainder()) {
    bool IsShort = !D.isSigned() && D.Divisor.getBitWidth() == 32 &&
                   D.Divisor.isIntN(23) && D.Dividends.getActiveBits() < 24;
    Value *Negated = Builder.getInt(-D.Divisor);
    Result = Builder.CreateAdd(
        IsShort ? Builder.CreateIntrinsic(Intrinsic::amdgcn_mul_i24,
                                          X->getType(), {Result, Negated})
                : Builder.CreateMul(Result, Negated),
        X);
  }
  D.Operation->replaceAllUsesWith(Result);
  D.Operation->eraseFromParent();
}

} // namespace

PreservedAnalyses expandDivisions(KernelView &K) {
  SmallVector<Division, 4> Divisions;
  for (Instruction &I : instructions(K.Kernel)) {
    const APInt *Divisor;
    if (!I.isIntDivRem() || !match(I.getOperand(1), m_APInt(Divisor)) ||
        !(I.getType()->isIntegerTy(32) || I.getType()->isIntegerTy(64)) ||
        Divisor->isZero() || Divisor->abs().isPowerOf2())
      continue;
    Divisions.push_back(
        {cast<BinaryOperator>(&I), *Divisor, K.rangeOf(*I.getOperand(0))});
  }
  for (const Division &D : Divisions)
    expand(D);
  return keptBranches(true);
}

} // namespace hone
