// Code that counts in size_t pays for 64-bit arithmetic, which the device
// builds from two to dozens of 32-bit instructions. With sizes and id ranges
// known, most of it provably fits 32 bits.
//
// Legality: the ranges, with the conditions that lead to an operation, prove
// that its operands or its result fit 32 bits.

#include "jit/passes/Passes.h"
#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/IR/CFG.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace hone {
namespace {

class Narrower {
public:
  explicit Narrower(KernelView &K) : K(K), Builder(K.Kernel.getContext()) {}

  bool run() {
    SmallVector<std::pair<Instruction *, bool>> Chosen;
    for (BasicBlock *Block : ReversePostOrderTraversal(&K.Kernel))
      for (Instruction &I : *Block)
        if (canNarrow(I))
          Chosen.emplace_back(&I, isa<ICmpInst>(I) ||
                                      K.rangeAt(I, I).isAllNonNegative());
    for (auto [I, IsNonNegative] : Chosen)
      narrow(*I, IsNonNegative);
    return !Chosen.empty();
  }

  /// LLVM shrinks small divisions to 8 or 16 bits, and then whatever uses them.
  /// That saves nothing on this device, and costs masking.
  bool restoreDivisions() {
    SmallVector<std::pair<Instruction *, std::array<Value *, 2>>> Chosen;
    for (Instruction &I : instructions(K.Kernel)) {
      auto *Division =
          isa<ZExtInst>(I) ? dyn_cast<Instruction>(I.getOperand(0)) : nullptr;
      if (!Division || Division->getType()->getScalarSizeInBits() >= 32 ||
          !I.getType()->isIntegerTy() ||
          !is_contained({Instruction::UDiv, Instruction::URem},
                        Division->getOpcode()))
        continue;
      std::array Operands{untruncated(*Division->getOperand(0), I),
                          untruncated(*Division->getOperand(1), I)};
      if (!is_contained(Operands, nullptr))
        Chosen.emplace_back(&I, Operands);
    }
    for (auto [I, Operands] : reverse(Chosen)) {
      Builder.SetInsertPoint(I);
      for (Value *&Operand : Operands)
        Operand = Builder.CreateZExtOrTrunc(Operand, Builder.getInt32Ty());
      Value *Wide = Builder.CreateBinOp(
          cast<BinaryOperator>(I->getOperand(0))->getOpcode(), Operands[0],
          Operands[1]);
      I->replaceAllUsesWith(Builder.CreateZExtOrTrunc(Wide, I->getType()));
    }
    return !Chosen.empty();
  }

private:
  /// The wider value that \p V equals at \p Place, or null.
  Value *untruncated(Value &V, Instruction &Place) {
    auto *Cut = dyn_cast<TruncInst>(&V);
    if (!Cut)
      return dyn_cast<ConstantInt>(&V);
    bool IsWhole = K.rangeAt(*Cut->getOperand(0), Place).getActiveBits() <=
                   V.getType()->getIntegerBitWidth();
    return IsWhole ? Cut->getOperand(0) : nullptr;
  }

  /// \p Signed allows negative values.
  bool fits(Value &V, Instruction &Place, bool Signed) {
    ConstantRange Range = K.rangeAt(V, Place);
    return !Range.isEmptySet() && (Signed ? Range.getMinSignedBits() <= 32
                                          : Range.getActiveBits() < 32);
  }

  bool operandsFit(Instruction &I, bool Signed) {
    return fits(*I.getOperand(0), I, Signed) &&
           fits(*I.getOperand(1), I, Signed);
  }

  bool canNarrow(Instruction &I) {
    // Sign extension keeps both the signed and the unsigned order.
    if (isa<ICmpInst>(I))
      return I.getOperand(0)->getType()->isIntegerTy(64) &&
             operandsFit(I, true);
    if (!I.getType()->isIntegerTy(64))
      return false;
    if (isa<MinMaxIntrinsic>(I))
      return operandsFit(I, true);
    bool HasSmallCount =
        I.isShift() && K.rangeOf(*I.getOperand(1)).getUnsignedMax().ult(32);
    switch (I.getOpcode()) {
    // The low half of these depends on low halves alone.
    case Instruction::Add:
    case Instruction::Sub:
    case Instruction::Mul:
    case Instruction::And:
    case Instruction::Or:
    case Instruction::Xor:
    case Instruction::Select:
    case Instruction::PHI:
      return fits(I, I, true);
    case Instruction::Shl:
      return HasSmallCount && fits(I, I, true);
    case Instruction::LShr:
    case Instruction::AShr:
      return HasSmallCount &&
             operandsFit(I, I.getOpcode() == Instruction::AShr);
    case Instruction::UDiv:
    case Instruction::URem:
      return operandsFit(I, false);
    case Instruction::SDiv:
    case Instruction::SRem:
      return operandsFit(I, true) && fits(I, I, true);
    default:
      return false;
    }
  }

  Value *low(Value *V) {
    return V->getType()->isIntegerTy(64)
               ? Builder.CreateTrunc(V, Builder.getInt32Ty())
               : V;
  }

  Value *narrowPhi(PHINode &Phi) {
    PHINode *Narrow =
        Builder.CreatePHI(Builder.getInt32Ty(), Phi.getNumIncomingValues());
    for (auto [From, Incoming] : zip(Phi.blocks(), Phi.incoming_values())) {
      // All edges from one block must carry one value.
      int Earlier = Narrow->getBasicBlockIndex(From);
      Builder.SetInsertPoint(From->getTerminator());
      Narrow->addIncoming(Earlier < 0 ? low(Incoming)
                                      : Narrow->getIncomingValue(Earlier),
                          From);
    }
    Builder.SetInsertPoint(Phi.getParent()->getFirstInsertionPt());
    return Narrow;
  }

  Value *narrowed(Instruction &I) {
    Builder.SetInsertPoint(&I);
    if (auto *Phi = dyn_cast<PHINode>(&I))
      return narrowPhi(*Phi);
    Value *A = low(I.getOperand(0)), *B = low(I.getOperand(1));
    if (auto *Compare = dyn_cast<ICmpInst>(&I))
      return Builder.CreateICmp(Compare->getPredicate(), A, B);
    if (auto *MinMax = dyn_cast<MinMaxIntrinsic>(&I))
      return Builder.CreateBinaryIntrinsic(MinMax->getIntrinsicID(), A, B);
    if (isa<SelectInst>(I))
      return Builder.CreateSelect(A, B, low(I.getOperand(2)));
    return Builder.CreateBinOp(cast<BinaryOperator>(I).getOpcode(), A, B);
  }

  void narrow(Instruction &I, bool IsNonNegative) {
    Value *Narrow = narrowed(I);
    I.replaceAllUsesWith(IsNonNegative
                             ? Builder.CreateZExt(Narrow, I.getType(), "", true)
                             : Builder.CreateSExt(Narrow, I.getType()));
    I.eraseFromParent();
  }

  KernelView &K;
  IRBuilder<> Builder;
};

} // namespace

PreservedAnalyses narrowIntegers(KernelView &K) {
  bool Changed = Narrower(K).restoreDivisions();
  Changed |= Narrower(K).run();
  return keptBranches(Changed);
}

} // namespace hone
