// The original kernel and its variants continue from one snapshot. The rest of
// the pipeline could give them different shifts, scans, conversions and
// variables, so those are settled here.

#include "jit/passes/Compatibility.h"
#include "jit/passes/analysis/Ids.h"
#include "jit/plugin/Plugin.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/AMDGPUAddrSpace.h"
#include "llvm/Support/KnownBits.h"
#include "llvm/Support/xxhash.h"
#include "llvm/Transforms/Utils/ModuleUtils.h"

using namespace llvm;

namespace hone {
namespace {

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

void pinShifts(Function &F) {
  for (Instruction &I : instructions(F)) {
    unsigned Width = I.getType()->getScalarSizeInBits();
    if (!I.isShift() || !isPowerOf2_32(Width) ||
        computeKnownBits(I.getOperand(1), dataLayoutOf(F))
            .getMaxValue()
            .ult(Width))
      continue;
    // Instruction selection drops the mask, since the device applies it too.
    I.setOperand(1, IRBuilder<>(&I).CreateAnd(I.getOperand(1), Width - 1));
  }
}

void pinBitScans(Function &F) {
  for (Instruction &I : instructions(F))
    if (is_contained<Intrinsic::ID>({Intrinsic::ctlz, Intrinsic::cttz},
                                    intrinsicOf(I)) &&
        !I.getType()->isIntOrIntVectorTy(32)) {
      I.setOperand(1, ConstantInt::getFalse(F.getContext()));
      I.dropPoisonGeneratingAnnotations();
    }
}

void pinByteConversions(Function &F) {
  for (Instruction &I : make_early_inc_range(instructions(F))) {
    if (!isa<FPToSIInst, FPToUIInst>(I) ||
        I.getType()->getScalarSizeInBits() != 8)
      continue;
    // The back end converts both kinds as signed half words.
    IRBuilder<> Builder(&I);
    I.replaceAllUsesWith(Builder.CreateTrunc(
        Builder.CreateFPToSI(I.getOperand(0),
                             I.getType()->getWithNewBitWidth(16)),
        I.getType()));
    I.eraseFromParent();
  }
}

void pinPoison(Function &F) {
  for (Instruction &I : instructions(F)) {
    // To a move between lanes, poison says that no old value need be kept.
    const auto *Call = dyn_cast<IntrinsicInst>(&I);
    for (Use &Operand : drop_begin(I.operands(), Call && Call->isConvergent() &&
                                                     Call->arg_size() > 2))
      if (isa<PoisonValue>(Operand) &&
          (Operand->getType()->isIntegerTy() ||
           Operand->getType()->isFloatingPointTy()))
        Operand = Constant::getNullValue(Operand->getType());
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
