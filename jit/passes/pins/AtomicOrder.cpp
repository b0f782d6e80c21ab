// Where all lanes of a wave update one address, the back end combines their
// operands and makes a single update. That rounds a sum of floats differently,
// and may hand out the old values in another order. Whether it does depends on
// what it knows to be uniform, which facts change. So each such atomic keeps
// the treatment that it had at the snapshot.

#include "jit/passes/pins/Opaque.h"
#include "jit/passes/pins/Pins.h"
#include "llvm/Analysis/UniformityAnalysis.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicsAMDGPU.h"
#include "llvm/Support/AMDGPUAddrSpace.h"

using namespace llvm;

namespace hone {
namespace {

constexpr StringLiteral CombiningNote = "hone.combining";

/// The atomics whose results show whether the back end has combined them.
SmallVector<AtomicRMWInst *> orderedAtomicsOf(Function &F) {
  SmallVector<AtomicRMWInst *> Found;
  for (Instruction &I : instructions(F))
    if (auto *Update = dyn_cast<AtomicRMWInst>(&I);
        Update && Update->getOperation() != AtomicRMWInst::Xchg &&
        (Update->isFloatingPointOperation() || !Update->use_empty()))
      Found.push_back(Update);
  return Found;
}

void makeUniform(Use &Operand) {
  IRBuilder<> Builder(cast<Instruction>(Operand.getUser()));
  Operand = Builder.CreateIntrinsic(
      Operand->getType(), Intrinsic::amdgcn_readfirstlane, {Operand.get()});
}

} // namespace

Combining combiningOf(const AtomicRMWInst &Update) {
  const MDNode *Note = Update.getMetadata(CombiningNote);
  return Note ? Combining(mdconst::extract<ConstantInt>(Note->getOperand(0))
                              ->getZExtValue())
              : Combining::None;
}

void setCombining(AtomicRMWInst &Update, Combining Way) {
  Constant *Number = IRBuilder<>(&Update).getInt8(uint8_t(Way));
  Update.setMetadata(
      CombiningNote,
      MDNode::get(Update.getContext(), ConstantAsMetadata::get(Number)));
}

void noteCombining(Function &F, FunctionAnalysisManager &Analyses) {
  for (AtomicRMWInst *Update : orderedAtomicsOf(F)) {
    UniformityInfo &Uniformity = Analyses.getResult<UniformityInfoAnalysis>(F);
    if (Update->getPointerAddressSpace() == AMDGPUAS::FLAT_ADDRESS ||
        Uniformity.isDivergentUse(Update->getOperandUse(0)))
      continue;
    Combining Way = Update->isFloatingPointOperation() &&
                            !Uniformity.isDivergentUse(Update->getOperandUse(1))
                        ? Combining::Multiple
                        : Combining::Sum;
    setCombining(*Update, Way);
  }
}

void pinCombining(Function &F, FunctionAnalysisManager &Analyses) {

  for (AtomicRMWInst *Update : orderedAtomicsOf(F)) {
    UniformityInfo &Uniformity = Analyses.getResult<UniformityInfoAnalysis>(F);
    Combining Way = combiningOf(*Update);
    Use &Address = Update->getOperandUse(0), &Amount = Update->getOperandUse(1);
    bool IsAddressUniform = !Uniformity.isDivergentUse(Address),
         IsAmountUniform = !Uniformity.isDivergentUse(Amount);
    if (Way == Combining::None && IsAddressUniform) {
      IRBuilder<> Builder(Update);
      Address = throughRegister(Builder, Address, /*IsScalar=*/false);
    }
    if (Way != Combining::None && !IsAddressUniform)
      makeUniform(Address);
    if (Way == Combining::Multiple && !IsAmountUniform)
      makeUniform(Amount);
    if (Way == Combining::Sum && IsAmountUniform &&
        Update->isFloatingPointOperation()) {
      IRBuilder<> Builder(Update);
      Amount = throughRegister(Builder, Amount, /*IsScalar=*/false);
    }
  }
}

} // namespace hone
