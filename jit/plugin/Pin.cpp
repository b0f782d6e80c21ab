// The original kernel and its variants continue from one snapshot. Whatever the
// rest of the pipeline could decide differently for them is decided here.

#include "jit/plugin/Plugin.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Support/AMDGPUAddrSpace.h"
#include "llvm/Support/KnownBits.h"
#include "llvm/Support/xxhash.h"
#include "llvm/Transforms/Utils/Local.h"
#include "llvm/Transforms/Utils/ModuleUtils.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace hone {
namespace {

/// One side of a sum.
struct Addend {
  Value *Whole;
  bool IsNegated = false;

  /// The product that may be fused into the sum, or null.
  Instruction *product() const {
    auto *Product = dyn_cast<Instruction>(Whole);
    bool Fuses = Product && Product->getOpcode() == Instruction::FMul &&
                 Product->hasAllowContract();
    return Fuses ? Product : nullptr;
  }

  static Addend of(Value *Operand, bool IsNegated) {
    Value *Inner;
    if (match(Operand, m_FNeg(m_Value(Inner))))
      return {Inner, !IsNegated};
    return {Operand, IsNegated};
  }
};

/// Picks the product as the back end would, so that most results stay those of
/// a build without the plugin.
Value *fuse(Instruction &Sum) {
  Addend Fused = Addend::of(Sum.getOperand(0), false);
  Addend Other =
      Addend::of(Sum.getOperand(1), Sum.getOpcode() == Instruction::FSub);
  if (!Fused.product() ||
      (Other.product() &&
       Fused.Whole->hasNUsesOrMore(Other.Whole->getNumUses() + 1)))
    std::swap(Fused, Other);
  Instruction *Product = Fused.product();
  if (!Product)
    return nullptr;
  IRBuilder<> Builder(&Sum);
  Builder.setFastMathFlags(Sum.getFastMathFlags() &
                           Product->getFastMathFlags());
  auto Signed = [&](Value *V, Addend Side) {
    return Side.IsNegated ? Builder.CreateFNeg(V) : V;
  };
  return Builder.CreateIntrinsic(Intrinsic::fma, Sum.getType(),
                                 {Product->getOperand(0),
                                  Signed(Product->getOperand(1), Fused),
                                  Signed(Other.Whole, Other)});
}

Value *fusedForm(Instruction &I) {
  if (match(&I, m_Intrinsic<Intrinsic::fmuladd>()))
    return IRBuilder<>(&I).CreateIntrinsic(
        Intrinsic::fma, I.getType(),
        {I.getOperand(0), I.getOperand(1), I.getOperand(2)}, &I);
  bool IsSum =
      I.getOpcode() == Instruction::FAdd || I.getOpcode() == Instruction::FSub;
  // The device has no fused operation on bfloat.
  if (!IsSum || !I.hasAllowContract() ||
      I.getType()->getScalarType()->isBFloatTy())
    return nullptr;
  return fuse(I);
}

/// Whether nothing is done with \p Address but to read through it.
bool isOnlyRead(const Value &Address, SmallPtrSetImpl<const Value *> &Seen) {
  return !Seen.insert(&Address).second ||
         all_of(Address.users(), [&](const User *U) {
           if (isa<GEPOperator, AddrSpaceCastOperator, PHINode, SelectInst>(U))
             return isOnlyRead(*U, Seen);
           return isa<LoadInst, MemTransferInst>(U);
         });
}

/// A table of numbers that is only read may be copied, and so folded.
bool mustBeShared(const GlobalVariable &Variable) {
  if (Variable.getAddressSpace() == AMDGPUAS::LOCAL_ADDRESS ||
      Variable.getName().starts_with("llvm."))
    return false;
  SmallPtrSet<const Value *, 16> Seen;
  return !Variable.isConstant() || !Variable.hasDefinitiveInitializer() ||
         Variable.getInitializer()->needsRelocation() ||
         !isOnlyRead(Variable, Seen);
}

} // namespace

void pinContraction(Function &F) {
  SmallVector<WeakTrackingVH> Replaced;
  for (Instruction &I : make_early_inc_range(instructions(F)))
    if (Value *Fused = fusedForm(I)) {
      I.replaceAllUsesWith(Fused);
      append_range(Replaced, I.operand_values());
      I.eraseFromParent();
    }
  RecursivelyDeleteTriviallyDeadInstructionsPermissive(Replaced);
  for (Instruction &I : instructions(F))
    if (isa<FPMathOperator>(I))
      I.setHasAllowContract(false);
}

void pinShifts(Function &F) {
  for (Instruction &I : instructions(F)) {
    unsigned Width = I.getType()->getScalarSizeInBits();
    if (!I.isShift() || !isPowerOf2_32(Width) ||
        computeKnownBits(I.getOperand(1), F.getDataLayout())
            .getMaxValue()
            .ult(Width))
      continue;
    // Instruction selection drops the mask, since the device applies it too.
    I.setOperand(1, IRBuilder<>(&I).CreateAnd(I.getOperand(1), Width - 1));
  }
}

void pinGlobals(Module &M) {
  // Variants find a variable by its symbol, which linking must not rename.
  std::string Suffix =
      ".hone." +
      utohexstr(xxh3_64bits(M.getSourceFileName() + getUniqueModuleId(&M)));
  SmallVector<GlobalValue *> Pinned;
  for (GlobalVariable &Variable : M.globals()) {
    Variable.removeDeadConstantUsers();
    if (Variable.isDeclaration() || Variable.use_empty() ||
        !mustBeShared(Variable))
      continue;
    if (Variable.hasLocalLinkage() && !Variable.isExternallyInitialized()) {
      Variable.setName(Variable.getName() + Suffix);
      Variable.setLinkage(GlobalValue::InternalLinkage);
    }
    Variable.setExternallyInitialized(true);
    Pinned.push_back(&Variable);
  }
  appendToCompilerUsed(M, Pinned);
}

} // namespace hone
