// The IR promises that some things never happen, because C++ leaves them
// undefined. Programs do them all the same, and the device has an answer: a
// signed hash wraps, abs(INT_MIN) is INT_MIN, and a false assumption is
// ignored. A variant would see from its facts that a promise is broken, and the
// original would skip the sign of a square that it divides. So both drop the
// promises; LLVM infers again those that hold.
//
// Legality: dropping a promise only makes the IR say less, and one that comes
// back is proved by scalar evolution. An index is still taken not to wrap,
// since the code generator splits it into an address's parts.

#include "jit/passes/analysis/Ids.h"
#include "jit/passes/pins/Pins.h"
#include "llvm/ADT/SetOperations.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ScalarEvolution.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Operator.h"

using namespace llvm;

namespace hone {
namespace {

using Values = DenseSet<const Value *>;

/// The integer arithmetic that leads to an instruction which \p IsEnd accepts.
Values findArithmeticBefore(Function &F,
                            function_ref<bool(const Instruction &)> IsEnd) {
  auto IsArithmetic = [](const Value *V) {
    return isa<OverflowingBinaryOperator, PossiblyDisjointInst, SExtInst,
               ZExtInst, PHINode, SelectInst>(V) &&
           isa<Instruction>(V) && V->getType()->isIntegerTy();
  };
  SmallVector<const User *> Pending;
  for (const Instruction &I : instructions(F))
    if (!IsArithmetic(&I) && IsEnd(I))
      Pending.push_back(&I);
  Values Found;
  while (!Pending.empty())
    for (const Value *Operand : Pending.pop_back_val()->operand_values())
      if (IsArithmetic(Operand) && Found.insert(Operand).second)
        Pending.push_back(cast<User>(Operand));
  return Found;
}

Values findIndices(Function &F, KeepPromises Which) {
  Values Indices = findArithmeticBefore(F, IsaPred<GetElementPtrInst>);
  set_subtract(Indices, findArithmeticBefore(F, [&](const Instruction &I) {
                 return !isa<GetElementPtrInst>(I) &&
                        (Which == KeepPromises::OfPureIndices ||
                         !isa<ICmpInst>(I));
               }));
  return Indices;
}

/// LLVM notes on a function and its calls what it has concluded from promises.
AttributeList withoutRanges(AttributeList All, LLVMContext &Context) {
  for (unsigned Index : All.indexes())
    All = All.removeAttributeAtIndex(Context, Index, Attribute::Range);
  return All;
}

void dropRanges(CallBase &Call) {
  // The range of an id is a fact.
  const Function *Callee = Call.getCalledFunction();
  if (Callee && Callee->isTargetIntrinsic())
    return;
  Call.setAttributes(withoutRanges(Call.getAttributes(), Call.getContext()));
  Call.setMetadata(LLVMContext::MD_range, nullptr);
}

} // namespace

void dropPromises(Function &F, KeepPromises Which) {
  if (F.isDeclaration())
    return;
  F.setAttributes(withoutRanges(F.getAttributes(), F.getContext()));
  Values Indices = findIndices(F, Which);
  for (Instruction &I : make_early_inc_range(instructions(F))) {
    if (auto *Call = dyn_cast<CallBase>(&I))
      dropRanges(*Call);
    if (isa<AssumeInst>(I))
      I.eraseFromParent();
    else if (intrinsicOf(I) == Intrinsic::abs)
      I.setOperand(1, ConstantInt::getFalse(I.getContext()));
    else if (I.getType()->isIntOrIntVectorTy() && !Indices.contains(&I))
      I.dropPoisonGeneratingFlags();
  }
}

void proveCounters(Function &F, FunctionAnalysisManager &Analyses) {
  // What is cached may rest on the dropped promises.
  Analyses.invalidate(F, PreservedAnalyses::none());
  auto &Evolution = Analyses.getResult<ScalarEvolutionAnalysis>(F);
  for (Loop *L : Analyses.getResult<LoopAnalysis>(F).getLoopsInPreorder())
    for (PHINode &Counter : L->getHeader()->phis())
      for (User *Step : Counter.users())
        if (auto *Sum = dyn_cast<AddOperator>(Step);
            Sum && Evolution.isSCEVable(Sum->getType()))
          if (auto Proved = Evolution.getStrengthenedNoWrapFlagsFromBinOp(Sum))
            cast<Instruction>(Sum)->setHasNoSignedWrap(
                ScalarEvolution::hasFlags(*Proved, SCEV::FlagNSW));
}

} // namespace hone
