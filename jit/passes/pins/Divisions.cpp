// The device has no instruction to divide integers. The back end picks a
// sequence by what it knows of the operands, and facts change that. The
// sequences give different answers for a divisor of 0, and some are wrong:
//
// - The one in floats is off by one for dividends of 23 and 24 bits (llvm
//   #201186, #202753), and for the most negative one over -1 (#203436). This
//   affects LLVM 19 to 22.
// - LLVM 19 takes a small negative number for a short one even if the division
//   is unsigned (#119325, #196418).
//
// So the back end gets a division only if its short sequence is proved right,
// or if the divisor is a constant. All others take the long sequence.

#include "jit/passes/Compatibility.h"
#include "jit/passes/pins/Opaque.h"
#include "jit/passes/pins/Pins.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicsAMDGPU.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Support/KnownBits.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace hone {
namespace {

/// The bits of magnitude up to which the sequence in floats is right.
constexpr unsigned ShortBits = 22;

bool isSignedDivision(const Instruction &Division) {
  return Division.getOpcode() == Instruction::SDiv ||
         Division.getOpcode() == Instruction::SRem;
}

bool hasNonZeroDivisor(const Instruction &Division) {
  return isKnownNonZero(Division.getOperand(1),
                        SimplifyQuery(dataLayoutOf(Division)));
}

/// Whether both operands have at most \p Bits of magnitude, and the quotient
/// needs no more bits than they do.
bool fitsBits(const Instruction &Division, unsigned Bits) {
  const DataLayout &Layout = dataLayoutOf(Division);
  auto Fits = [&](const Value *V) {
    return isSignedDivision(Division)
               ? ComputeMaxSignificantBits(V, Layout) <= Bits + 1
               : computeKnownBits(V, Layout).countMaxActiveBits() <= Bits;
  };
  auto IsNonNegative = [&](const Value *V) {
    return computeKnownBits(V, Layout).isNonNegative();
  };
  return all_of(Division.operand_values(), Fits) &&
         (!isSignedDivision(Division) ||
          any_of(Division.operand_values(), IsNonNegative));
}

/// Whether the back end may find that both operands fit \p Bits. It can know a
/// little more of them than shows here.
bool mayBeShortened(const Instruction &Division, unsigned Bits) {
  return all_of(Division.operand_values(), [&](const Value *V) {
    return ComputeMaxSignificantBits(V, dataLayoutOf(Division)) <= Bits + 2;
  });
}

/// The method is from Tom Rodeheffer's "Software Integer Division" (2008). The
/// back end's long sequence uses it too, so a divisor of 0 gives the answer
/// that it gives without the plugin.
std::pair<Value *, Value *> quotientAndRemainder(IRBuilder<> &Builder, Value *X,
                                                 Value *Y) {
  auto HighHalfOfProduct = [&](Value *A, Value *B) {
    Value *Product =
        Builder.CreateMul(Builder.CreateZExt(A, Builder.getInt64Ty()),
                          Builder.CreateZExt(B, Builder.getInt64Ty()));
    return Builder.CreateTrunc(Builder.CreateLShr(Product, 32), X->getType());
  };
  // This is just below 2^32 / Y, even if the reciprocal is rounded up.
  Value *Inverse = Builder.CreateFPToUI(
      Builder.CreateFMul(Builder.CreateUnaryIntrinsic(
                             Intrinsic::amdgcn_rcp,
                             Builder.CreateUIToFP(Y, Builder.getFloatTy())),
                         ConstantFP::get(Builder.getFloatTy(), 0x1p32 - 512)),
      X->getType());
  Value *Shortfall = Builder.CreateMul(Builder.CreateNeg(Y), Inverse);
  Inverse = Builder.CreateAdd(Inverse, HighHalfOfProduct(Inverse, Shortfall));
  // After that step of Newton's method, the quotient is at most 2 too small.
  Value *Quotient = HighHalfOfProduct(X, Inverse);
  Value *Rest = Builder.CreateSub(X, Builder.CreateMul(Quotient, Y));
  for (unsigned Round = 0; Round < 2; ++Round) {
    Value *IsLow = Builder.CreateICmpUGE(Rest, Y);
    Quotient = Builder.CreateSelect(
        IsLow, Builder.CreateAdd(Quotient, Builder.getInt32(1)), Quotient);
    Rest = Builder.CreateSelect(IsLow, Builder.CreateSub(Rest, Y), Rest);
  }
  return {Quotient, Rest};
}

/// \p X and \p Y are scalar operands of \p Division that fit 32 bits.
Value *divideTheLongWay(IRBuilder<> &Builder, const Instruction &Division,
                        Value *X, Value *Y) {
  bool IsSigned = isSignedDivision(Division);
  std::array Operands{X, Y};
  std::array<Value *, 2> Signs;
  for (auto [Operand, Sign] : zip(Operands, Signs)) {
    bool MayBeNegative =
        IsSigned &&
        !computeKnownBits(Operand, dataLayoutOf(Division)).isNonNegative();
    Operand = Builder.CreateIntCast(Operand, Builder.getInt32Ty(), IsSigned);
    Sign = Builder.getInt32(0);
    if (MayBeNegative) {
      Sign = Builder.CreateAShr(Operand, 31);
      Operand = Builder.CreateXor(Builder.CreateAdd(Operand, Sign), Sign);
    }
  }
  auto [Quotient, Rest] =
      quotientAndRemainder(Builder, Operands[0], Operands[1]);
  bool WantsQuotient = Division.getOpcode() == Instruction::UDiv ||
                       Division.getOpcode() == Instruction::SDiv;
  Value *Result = WantsQuotient ? Quotient : Rest;
  Value *Sign =
      WantsQuotient ? Builder.CreateXor(Signs[0], Signs[1]) : Signs[0];
  if (!match(Sign, m_Zero()))
    Result = Builder.CreateSub(Builder.CreateXor(Result, Sign), Sign);
  return Builder.CreateIntCast(Result, X->getType(), IsSigned);
}

void expandToLongSequence(Instruction &Division) {
  IRBuilder<> Builder(&Division);
  Value *X = Division.getOperand(0), *Y = Division.getOperand(1);
  Value *Result = PoisonValue::get(X->getType());
  if (auto *Vector = dyn_cast<FixedVectorType>(X->getType()))
    for (uint64_t Lane = 0; Lane < Vector->getNumElements(); ++Lane) {
      Value *Dividend = Builder.CreateExtractElement(X, Lane);
      Result = Builder.CreateInsertElement(
          Result,
          divideTheLongWay(Builder, Division, Dividend,
                           Builder.CreateExtractElement(Y, Lane)),
          Lane);
    }
  else
    Result = divideTheLongWay(Builder, Division, X, Y);
  Division.replaceAllUsesWith(Result);
  Division.eraseFromParent();
}

/// The back end tests at run time whether 64-bit operands fit 32 bits, unless
/// one looks like a hash. With a divisor of 0, the answer depends on that.
bool mayLookLikeHash(const Value *V, bool FollowsPhis = true) {
  if (const auto *Phi = dyn_cast<PHINode>(V))
    return !FollowsPhis || any_of(Phi->incoming_values(), [](const Value *In) {
      return mayLookLikeHash(In, false);
    });
  const APInt *Factor;
  return match(V, m_Xor(m_Value(), m_Value())) ||
         (match(V, m_Mul(m_Value(), m_APInt(Factor))) &&
          !Factor->isSignedIntN(32));
}

/// Whether \p V is the constant 0 on one of the paths that lead to it.
bool isZeroOnSomePath(const Value *V) {
  while (isa<CastInst>(V) || match(V, m_Shift(m_Value(), m_Constant())))
    V = cast<Instruction>(V)->getOperand(0);
  const auto *Phi = dyn_cast<PHINode>(V);
  return Phi && any_of(Phi->incoming_values(),
                       [](const Value *In) { return match(In, m_Zero()); });
}

/// Whether LLVM bounds the result, as a remainder by its divisor. The answer
/// for a divisor of 0 lies outside, and LLVM 22 acts on the bound after the
/// snapshot.
bool hasBoundedResult(const Instruction &Division) {
  const DataLayout &Layout = dataLayoutOf(Division);
  return LLVM_VERSION_MAJOR > 19 &&
         (computeKnownBits(&Division, Layout).isNonNegative() ||
          ComputeNumSignBits(&Division, Layout) > 1);
}

void pinWideDivision(Instruction &Division, Expand Which) {
  bool IsNonZero = hasNonZeroDivisor(Division);
  if (IsNonZero && fitsBits(Division, isSignedDivision(Division) ? 31 : 32))
    return expandToLongSequence(Division);
  bool MayBeShortened = mayBeShortened(Division, 32);
  // LLVM would conclude from the division that its divisor is not 0.
  auto IsTested = [](const Value *V) {
    return any_of(usersOf(*V), [](const User *U) {
      return isa<ICmpInst>(U) && cast<ICmpInst>(U)->isEquality();
    });
  };
  for (Use &Operand : Division.operands())
    if ((MayBeShortened && Operand.getOperandNo() == 0) ||
        (!IsNonZero && (mayLookLikeHash(Operand) ||
                        (Which == Expand::All && Operand.getOperandNo() == 1 &&
                         IsTested(Operand)))))
      putBehindAssembly(Operand);
}

} // namespace

void defineShortDivisions(Function &F) {
  for (Instruction &I : instructions(F)) {
    if (!I.isIntDivRem() || hasNonZeroDivisor(I))
      continue;
    if (!fitsBits(I, ShortBits) && !hasBoundedResult(I)) {
      // LLVM would conclude that the path is never taken.
      if (isZeroOnSomePath(I.getOperand(1)))
        hideOperands(I);
      continue;
    }
    IRBuilder<> Builder(&I);
    Value *Divisor = I.getOperand(1), *One = ConstantInt::get(I.getType(), 1);
    // For a negative divisor, the maximum would lose the sign bits.
    I.setOperand(
        1,
        isSignedDivision(I)
            ? Builder.CreateSelect(Builder.CreateIsNull(Divisor), One, Divisor)
            : Builder.CreateBinaryIntrinsic(Intrinsic::umax, Divisor, One));
  }
}

void pinDivisions(Function &F, Expand Which) {
  for (Instruction &I : make_early_inc_range(instructions(F))) {
    if (!I.isIntDivRem() || (hasNonZeroDivisor(I) && fitsBits(I, ShortBits)))
      continue;
    unsigned Width = I.getType()->getScalarSizeInBits();
    // A constant divisor becomes a product or a shift.
    if (Width <= 32 && !isa<Constant>(I.getOperand(1)) &&
        (Which == Expand::All || mayBeShortened(I, 24)))
      expandToLongSequence(I);
    else if (Width > 32 && Width <= 64 && !match(I.getOperand(1), m_Power2()))
      pinWideDivision(I, Which);
  }
}

} // namespace hone
