// No instruction can hold a 64-bit constant, so each one costs two moves, and a
// polynomial in double is two thirds moves. One scalar load brings in eight.
// Loops are left alone, since their moves are hoisted.
//
// Legality: the table holds the same numbers, and a negation is exact.

#include "jit/passes/Passes.h"
#include "jit/passes/analysis/Cost.h"
#include "jit/passes/analysis/Ids.h"
#include "jit/passes/pins/Opaque.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/AMDGPUAddrSpace.h"

using namespace llvm;

namespace hone {
namespace {

constexpr unsigned BatchSize = 8;
/// Fewer do not repay the load and finding the table.
constexpr unsigned MinBatchSize = 4;

/// Constants that one load provides, and the operands that want them.
struct Batch {
  SmallSetVector<Value *, BatchSize> Constants;
  SmallVector<Use *> Uses;

  Instruction *firstUser() const {
    return cast<Instruction>(Uses.front()->getUser());
  }
};

/// An instruction reads at most one scalar register.
Use *poolableOperand(Instruction &I) {
  if (!I.getType()->isDoubleTy() ||
      (I.getOpcode() != Instruction::FAdd &&
       I.getOpcode() != Instruction::FMul && intrinsicOf(I) != Intrinsic::fma))
    return nullptr;
  for (Use &Operand : reverse(I.operands()))
    if (isa<ConstantFP>(Operand) && costsMoves(*Operand))
      return &Operand;
  return nullptr;
}

std::vector<Batch> findBatches(KernelView &K) {
  std::vector<Batch> Batches;
  for (BasicBlock &Block : K.Kernel) {
    if (K.get<LoopAnalysis>().getLoopFor(&Block))
      continue;
    Batches.emplace_back();
    for (Instruction &I : Block)
      if (Use *Operand = poolableOperand(I)) {
        if (Batches.back().Constants.size() == BatchSize &&
            !Batches.back().Constants.contains(*Operand))
          Batches.emplace_back();
        Batches.back().Constants.insert(*Operand);
        Batches.back().Uses.push_back(Operand);
      }
  }
  erase_if(Batches, [](Batch &B) { return B.Constants.size() < MinBatchSize; });
  return Batches;
}

} // namespace

PreservedAnalyses poolConstants(KernelView &K) {
  std::vector<Batch> Batches = findBatches(K);
  if (Batches.empty())
    return PreservedAnalyses::all();
  // The table holds them negated. Negating is free, and keeps the back end from
  // picking the short multiply-add, whose addend must be a vector register.
  SmallVector<double> Numbers;
  for (auto [Index, B] : enumerate(Batches)) {
    for (Value *Number : B.Constants)
      Numbers.push_back(
          -cast<ConstantFP>(Number)->getValue().convertToDouble());
    Numbers.resize((Index + 1) * BatchSize);
  }
  Constant *Contents = ConstantDataArray::get(K.Kernel.getContext(), Numbers);
  auto *Table = new GlobalVariable(
      *K.Kernel.getParent(), Contents->getType(), /*isConstant=*/true,
      GlobalValue::InternalLinkage, Contents, "hone.constants", nullptr,
      GlobalValue::NotThreadLocal, AMDGPUAS::CONSTANT_ADDRESS,
      /*isExternallyInitialized=*/true);
  Align Alignment(BatchSize * sizeof(double));
  Table->setAlignment(Alignment);

  // The back end would compute the address anew for each batch.
  Instruction *First = Batches.front().firstUser();
  for (const Batch &B : Batches)
    First = K.get<DominatorTreeAnalysis>().findNearestCommonDominator(
        First, B.firstUser());
  IRBuilder<> Builder(First);
  Value *Start = throughRegister(Builder, Table, /*IsScalar=*/true);
  for (auto [Index, B] : enumerate(Batches)) {
    Builder.SetInsertPoint(B.firstUser());
    Value *Loaded = Builder.CreateAlignedLoad(
        FixedVectorType::get(Builder.getDoubleTy(),
                             bit_ceil(B.Constants.size())),
        Builder.CreateConstGEP1_64(Builder.getDoubleTy(), Start,
                                   Index * BatchSize),
        Alignment);
    for (Use *Operand : B.Uses) {
      Builder.SetInsertPoint(cast<Instruction>(Operand->getUser()));
      *Operand = Builder.CreateFNeg(Builder.CreateExtractElement(
          Loaded, find(B.Constants, Operand->get()) - B.Constants.begin()));
    }
  }
  return keptBranches(true);
}

} // namespace hone
