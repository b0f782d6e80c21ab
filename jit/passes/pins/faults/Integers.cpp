// Faults in arithmetic on integers; see Faults.h.

#include "jit/passes/Compatibility.h"
#include "jit/passes/analysis/Ids.h"
#include "jit/passes/pins/Opaque.h"
#include "jit/passes/pins/Pins.h"
#include "jit/passes/pins/faults/Faults.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/Analysis/VectorUtils.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Support/AMDGPUAddrSpace.h"
#include "llvm/Support/KnownBits.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace hone {
namespace {

/// Whether \p V, or an integer from which it is computed through instructions
/// that \p Follows, passes \p Test.
bool derivesFrom(const Value *V, function_ref<bool(const Value *)> Follows,
                 function_ref<bool(const Value *)> Test, unsigned Depth = 6) {
  const auto *I = dyn_cast<Instruction>(V);
  if (!I || !I->getType()->isIntOrIntVectorTy())
    return false;
  return Test(I) || (Depth && Follows(I) &&
                     any_of(I->operand_values(), [&](const Value *Operand) {
                       return derivesFrom(Operand, Follows, Test, Depth - 1);
                     }));
}

bool movesLanes(const Value *V) {
  return isa<ExtractElementInst, InsertElementInst, ShuffleVectorInst,
             BitCastInst, FreezeInst>(V);
}

/// Whether \p V fills whole bytes with copies of a sign.
bool extendsSignByBytes(const Value *V) {
  const APInt *Count;
  if (match(V, m_AShr(m_Value(), m_APInt(Count))))
    return Count->urem(8) == 0;
  return match(V, m_AShr(m_Value(), m_Constant())) ||
         (isa<SExtInst>(V) &&
          cast<SExtInst>(V)->getSrcTy()->getScalarSizeInBits() >= 8);
}

/// An SDWA instruction that picks part of a sign-extended byte or half word
/// gets the pick of the extension instead (#123221, #198491; LLVM 19 to 22).
void protectPartOfExtension(Instruction &I) {
  const APInt *Count = nullptr;
  bool PicksPart =
      isa<ZExtInst, UIToFPInst>(I)
          ? I.getOperand(0)->getType()->getScalarSizeInBits() == 16
          : I.getType()->getScalarSizeInBits() <= 32 &&
                (match(&I, m_And(m_Value(), m_SpecificInt(0xffff))) ||
                 (match(&I, m_LShr(m_Value(), m_APInt(Count))) &&
                  Count->urem(8) == 0));
  if (PicksPart && derivesFrom(I.getOperand(0), movesLanes, extendsSignByBytes))
    putBehindAssembly(I.getOperandUse(0));
}

/// An `or` becomes v_perm_b32 as if bytes that hold a sign were 0 (#198708;
/// LLVM 19 to 22).
void protectSignBytes(Instruction &I) {
  auto MovesBytes = [](const Value *V) {
    return movesLanes(V) || isa<CastInst>(V) ||
           match(V, m_Shift(m_Value(), m_Constant())) ||
           match(V, m_And(m_Value(), m_Constant()));
  };
  if (I.getOpcode() != Instruction::Or ||
      haveNoCommonBitsSet(I.getOperand(0), I.getOperand(1),
                          SimplifyQuery(dataLayoutOf(I))))
    return;
  for (Use &Operand : I.operands())
    if (derivesFrom(Operand, MovesBytes, extendsSignByBytes))
      putBehindAssembly(Operand);
}

/// An `or` of two words with a constant leaves out a lane of all ones (LLVM
/// 22).
void protectLaneOfOnes(Instruction &I) {
  auto *Vector = dyn_cast<FixedVectorType>(I.getType());
  if (I.getOpcode() == Instruction::Or && Vector &&
      any_of(seq(Vector->getNumElements()), [&](unsigned Lane) {
        Value *Element = findScalarElement(I.getOperand(1), Lane);
        return Element && match(Element, m_AllOnes());
      }))
    putBehindAssembly(I.getOperandUse(1));
}

/// `(a + b) + carry` becomes one addition, whose own carry differs if `a + b`
/// wraps (#204362; LLVM 19 to 22).
void protectCarry(Instruction &I) {
  bool ShowsCarry =
      isa<WithOverflowInst>(I) ||
      (is_contained({Instruction::Add, Instruction::Sub}, I.getOpcode()) &&
       any_of(I.users(), [&](const User *Test) {
         return isa<ICmpInst>(Test) &&
                any_of(I.operand_values(), [&](Value *V) {
                  return is_contained(Test->operand_values(), V);
                });
       }));
  for (unsigned Side = 0; ShowsCarry && Side < 2; ++Side)
    if (Value * Bit; match(I.getOperand(Side), m_ZExtOrSExt(m_Value(Bit))) &&
                     Bit->getType()->isIntegerTy(1))
      putBehindAssembly(I.getOperandUse(1 - Side));
}

/// `x ? clz(x) : -1` on 8 or 16 bits counts the zeros of a whole word (LLVM 19
/// to 22).
void protectShortLeadingZeros(Instruction &I) {
  if (!isa<SelectInst>(I) || I.getType()->getScalarSizeInBits() >= 32)
    return;
  for (Use &Choice : drop_begin(I.operands()))
    if (intrinsicOf(*Choice) == Intrinsic::ctlz)
      putBehindAssembly(Choice);
}

/// Shifts by `32 - width` become v_bfe, which takes a width of 32 for 0
/// (#116115, #114279; LLVM 19).
void protectWholeField(Instruction &I) {
  if (I.isShift() && I.getOpcode() != Instruction::Shl &&
      I.getType()->isIntOrIntVectorTy(32) &&
      match(I.getOperand(1), m_Sub(m_SpecificInt(32), m_Value())))
    putBehindAssembly(I.getOperandUse(1));
}

/// `threadIdx.x & mask` counts as uniform if the mask has a wave's worth of low
/// zeros, even if the mask itself is not (LLVM 19 to 22).
void protectMaskedId(Instruction &I) {
  constexpr unsigned SmallestWaveBits = 5;
  for (unsigned Side = 0; I.getOpcode() == Instruction::And && Side < 2; ++Side)
    if (Value *Mask = I.getOperand(1 - Side);
        intrinsicOf(*I.getOperand(Side)) == ThreadIds[0] &&
        !isa<Constant>(Mask) &&
        computeKnownBits(Mask, dataLayoutOf(I)).countMinTrailingZeros() >=
            SmallestWaveBits)
      putBehindAssembly(I.getOperandUse(Side));
}

/// A DPP move is folded into the instruction that uses it. The hardware applies
/// it to the wrong operand of a reversed subtraction or shift (#216835; LLVM 19
/// to 22), and a conversion to double cannot take one at all (LLVM 19).
void protectDppOperand(Instruction &I) {
  auto IsDpp = [](const Value *V) {
    return is_contained<Intrinsic::ID>(
        {Intrinsic::amdgcn_update_dpp, Intrinsic::amdgcn_mov_dpp},
        intrinsicOf(*V));
  };
  auto Keeps = [](const Value *V) { return movesLanes(V) || isa<CastInst>(V); };
  bool IsReversed = I.isShift() || I.getOpcode() == Instruction::Sub ||
                    isa<BinaryOpIntrinsic>(I);
  if (IsReversed && derivesFrom(I.getOperand(1), Keeps, IsDpp))
    putBehindAssembly(I.getOperandUse(1));
  // The back end may fold away arithmetic between the two.
  auto MayVanish = [&](const Value *V) {
    return Keeps(V) || isa<BinaryOperator, SelectInst>(V);
  };
  if (isa<SIToFPInst, UIToFPInst, FPExtInst>(I) &&
      I.getType()->getScalarType()->isDoubleTy()) {
    Value *Bits = I.getOperand(0);
    if (isa<BitCastInst>(Bits))
      Bits = cast<User>(Bits)->getOperand(0);
    if (IsDpp(Bits) || derivesFrom(Bits, MayVanish, IsDpp))
      putBehindAssembly(I.getOperandUse(0));
  }
}

/// For a wide product that the back end would do as a 24-bit one whose factors
/// may lose their masks: whether it reads them as signed.
std::optional<bool> riskyShortProduct(const Instruction &I) {
  constexpr unsigned ShortBits = 24;
  if (I.getOpcode() != Instruction::Mul ||
      I.getType()->getScalarSizeInBits() <= 32)
    return std::nullopt;
  unsigned Unsigned = 0, Signed = 0;
  for (const Value *Factor : I.operand_values()) {
    Unsigned = std::max(
        Unsigned,
        computeKnownBits(Factor, dataLayoutOf(I)).countMaxActiveBits());
    Signed =
        std::max(Signed, ComputeMaxSignificantBits(Factor, dataLayoutOf(I)));
  }
  if (Unsigned < ShortBits || (Unsigned > ShortBits && Signed > ShortBits))
    return std::nullopt;
  return Unsigned > ShortBits;
}

/// LLVM 19 drops the masks from `u64(a & 0xffffff) * (b & 0xffffff) + c`, since
/// a 24-bit multiply ignores the top bytes, and then selects a 32-bit
/// multiply-add, which does not.
void protectShortProduct(Instruction &I) {
  std::optional<bool> IsSigned = riskyShortProduct(I);
  if (!IsSigned)
    return;
  IRBuilder<> Builder(&I);
  Value *Low =
      Builder.CreateTrunc(I.getOperand(0), I.getType()->getWithNewBitWidth(32));
  I.setOperand(0, Builder.CreateIntCast(behindAssembly(Builder, Low),
                                        I.getType(), *IsSigned));
}

bool namesDotProduct(const Instruction &I) {
  const auto *Call = dyn_cast<CallInst>(&I);
  if (!Call)
    return false;
  const auto *Assembly = dyn_cast<InlineAsm>(Call->getCalledOperand());
  return Assembly
             ? StringRef(Assembly->getAsmString()).contains_insensitive("dot")
             : isa<IntrinsicInst>(Call) &&
                   Call->getCalledOperand()->getName().contains("dot");
}

} // namespace

void avoidIntegerFaults(Instruction &I) {
  for (auto *Protect :
       {protectPartOfExtension, protectSignBytes, protectLaneOfOnes,
        protectCarry, protectShortLeadingZeros, protectWholeField,
        protectMaskedId, protectDppOperand, protectShortProduct})
    Protect(I);
}

/// The combine that turns sums of products into v_dot4 picks wrong bytes
/// (#115224; LLVM 19), and takes chains that are no such sums (#198412,
/// #216015, #220169; LLVM 19 to 22). It is switched off, unless the program
/// asks for those instructions itself.
void avoidDotProducts(Function &F) {
  if (none_of(instructions(F), namesDotProduct)) {
    StringRef Features = F.getFnAttribute("target-features").getValueAsString();
    F.addFnAttr("target-features", (Features + (Features.empty() ? "" : ",") +
                                    "-dot1-insts,-dot8-insts")
                                       .str());
    return;
  }
  for (Instruction &I : make_early_inc_range(instructions(F)))
    if (I.getOpcode() == Instruction::Mul &&
        all_of(I.operand_values(), [&](const Value *Factor) {
          return !isa<Constant>(Factor) &&
                 ComputeMaxSignificantBits(Factor, dataLayoutOf(I)) <= 25;
        }))
      putResultBehindAssembly(I);
}

// The SLP vectorizer compares in 16 bits although one side was extended with
// zeros and the other with its sign (#120076, #221240; LLVM 19 to 22).
void avoidVectorizerFaults(Function &F) {
  auto ExtendsData = [](const Value *V, unsigned Opcode) {
    const auto *Cast = dyn_cast<CastInst>(V);
    if (!Cast || Cast->getOpcode() != Opcode ||
        !is_contained({8U, 16U}, Cast->getSrcTy()->getScalarSizeInBits()))
      return false;
    const auto *Load = dyn_cast<LoadInst>(Cast->getOperand(0));
    return Load ? Load->getPointerAddressSpace() != AMDGPUAS::CONSTANT_ADDRESS
                : isa<Instruction>(Cast->getOperand(0));
  };
  auto Computes = [](const Value *V) {
    return isa<ICmpInst, BinaryOperator, SelectInst, MinMaxIntrinsic>(V);
  };
  for (Instruction &I : instructions(F))
    if (isa<ICmpInst>(I) &&
        all_of(std::array{Instruction::ZExt, Instruction::SExt},
               [&](unsigned Opcode) {
                 return derivesFrom(&I, Computes, [&](const Value *V) {
                   return ExtendsData(V, Opcode);
                 });
               }))
      hideOperands(I);
}

} // namespace hone
