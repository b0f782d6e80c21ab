// The back end makes a constant anew in each block that needs it in a register,
// and a table's address at each use, even in a loop. Those that are needed
// often are made once instead, and hidden from it.
//
// Legality: empty assembly changes no value.

#include "jit/passes/Passes.h"
#include "jit/passes/analysis/Cost.h"
#include "jit/passes/analysis/Ids.h"
#include "jit/passes/analysis/Likelihood.h"
#include "jit/passes/pins/Opaque.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Support/AMDGPUAddrSpace.h"

using namespace llvm;

namespace hone {
namespace {

/// Uses, by the constant and by whether a scalar register will do.
using UsesByConstant =
    MapVector<std::pair<Value *, unsigned>, SmallVector<Use *>>;

bool isTable(const Value &V) {
  const auto *Variable = dyn_cast<GlobalVariable>(&V);
  return Variable && Variable->getAddressSpace() != AMDGPUAS::LOCAL_ADDRESS;
}

/// In loops, the back end hoists the moves of numbers itself.
void noteNumbers(Instruction &I, UsesByConstant &Uses) {
  bool IsFma = intrinsicOf(I) == Intrinsic::fma;
  if (!(IsFma || isa<FCmpInst, SelectInst>(I)) ||
      !I.getOperand(1)->getType()->isFloatTy())
    return;
  // An instruction reads at most one scalar register, and a select its mask.
  bool MayBeScalar = !isa<SelectInst>(I);
  for (Use &Operand : reverse(I.operands()))
    if (isa<ConstantFP>(Operand) && costsMoves(*Operand))
      Uses[{Operand, std::exchange(MayBeScalar, false)}].push_back(&Operand);
}

BasicBlock *blockOf(Use *U) {
  return cast<Instruction>(U->getUser())->getParent();
}

bool isNeededOften(const Value &Constant, ArrayRef<Use *> Uses, KernelView &K) {
  constexpr size_t MinBlocks = 4;
  SmallPtrSet<BasicBlock *, 8> Blocks;
  for (Use *U : Uses)
    if (!isRare(*blockOf(U), K))
      Blocks.insert(blockOf(U));
  return Blocks.size() >= MinBlocks ||
         (isTable(Constant) && any_of(Blocks, [&](BasicBlock *Block) {
            return K.get<LoopAnalysis>().getLoopFor(Block);
          }));
}

} // namespace

PreservedAnalyses keepConstants(KernelView &K) {
  constexpr unsigned MaxScalars = 20, MaxVectors = 6;
  LoopInfo &Loops = K.get<LoopAnalysis>();
  UsesByConstant Uses;
  for (Instruction &I : instructions(K.Kernel)) {
    if (isa<GetElementPtrInst>(I) && isTable(*I.getOperand(0)))
      Uses[{I.getOperand(0), true}].push_back(&I.getOperandUse(0));
    else if (!Loops.getLoopFor(I.getParent()))
      noteNumbers(I, Uses);
  }
  std::array<unsigned, 2> Left{MaxVectors, MaxScalars};
  for (auto &[Key, All] : Uses) {
    auto [Constant, IsScalar] = Key;
    if (!Left[IsScalar] || !isNeededOften(*Constant, All, K))
      continue;
    --Left[IsScalar];
    BasicBlock *Home = blockOf(All[0]);
    for (Use *U : All)
      Home = K.get<DominatorTreeAnalysis>().findNearestCommonDominator(
          Home, blockOf(U));
    while (Loops.getLoopFor(Home))
      Home = K.get<DominatorTreeAnalysis>()[Home]->getIDom()->getBlock();
    IRBuilder<> Builder(&*Home->getFirstNonPHIOrDbgOrAlloca());
    Value *Kept = throughRegister(Builder, Constant, IsScalar);
    for (Use *U : All)
      *U = Kept;
  }
  return keptBranches(true);
}

} // namespace hone
