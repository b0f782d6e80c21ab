// HIP's shuffles compute a lane number and clamp it to a width. Once the width
// and the distance are constants, each lane's source is known. Lanes whose
// result goes nowhere are left open: in a reduction that only lane 0 stores,
// they include all that the clamp applies to. rocPRIM's DPP moves are read in
// the same way.
//
// Legality: each source is worked out for every thread of the block, and a lane
// is left open only if no effect depends on its result.

#include "jit/passes/Passes.h"
#include "jit/passes/analysis/Ids.h"
#include "jit/passes/facts/Geometry.h"
#include "jit/passes/pins/Opaque.h"
#include "jit/passes/waves/BlockThreads.h"
#include "jit/passes/waves/Dpp.h"
#include "jit/passes/waves/Shuffle.h"
#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace hone {
namespace {

/// Both kinds have their data in the second operand.
bool isPermute(const Instruction &I) {
  if (intrinsicOf(I) != Intrinsic::amdgcn_update_dpp)
    return intrinsicOf(I) == Intrinsic::amdgcn_ds_bpermute;
  // A lane whose source is switched off must get 0, or anything.
  return I.getType()->isIntegerTy(32) &&
         match(I.getOperand(0), m_CombineOr(m_Zero(), m_Undef())) &&
         match(I.getOperand(3), m_SpecificInt(0xf)) &&
         match(I.getOperand(4), m_SpecificInt(0xf));
}

/// Finds, for each value, the threads in which it can have an effect.
class Demand {
public:
  explicit Demand(KernelView &K) : K(K), Threads(K) {
    do {
      Changed = false;
      for (BasicBlock *Block : post_order(&K.Kernel))
        for (Instruction &I : reverse(*Block))
          visit(I);
    } while (Changed);
  }

  /// None if the sources depend on data, are missing, or differ from wave to
  /// wave.
  std::optional<LaneMap> mapOf(Instruction &Permute) {
    unsigned Lanes = K.Limits.WaveSize;
    LaneMap Map(Lanes);
    ThreadSet Readers = Threads.running(*Permute.getParent());
    Readers &= wanted(Permute);
    for (unsigned Thread : Readers.set_bits())
      if (std::optional<unsigned> Source = sourceOf(Permute, Thread);
          !Source || !Map.connect(Thread % Lanes, *Source % Lanes))
        return std::nullopt;
    return Map;
  }

private:
  ThreadSet &wanted(Instruction &I) {
    return Wanted.try_emplace(&I, Threads.size()).first->second;
  }

  void want(Value *V, const ThreadSet &By) {
    if (auto *I = dyn_cast<Instruction>(V)) {
      Changed |= By.test(wanted(*I));
      wanted(*I) |= By;
    }
  }

  std::optional<unsigned> sourceOf(Instruction &Permute, unsigned Thread) {
    uint64_t Lanes = K.Limits.WaveSize;
    if (intrinsicOf(Permute) == Intrinsic::amdgcn_update_dpp) {
      int Source =
          dppSource(cast<ConstantInt>(Permute.getOperand(2))->getZExtValue(),
                    int(Thread % Lanes), IsGfx9)
              .value_or(-1);
      return Source < 0
                 ? std::nullopt
                 : std::optional<unsigned>(alignDown(Thread, Lanes) + Source);
    }
    ConstantInt *Byte =
        Threads.valueOf(*behindOpaque(Permute.getOperand(0)), Thread);
    if (!Byte || Byte->uge(4 * Lanes))
      return std::nullopt;
    return alignDown(Thread, Lanes) + Byte->getZExtValue() / 4;
  }

  ThreadSet sourcesOf(Instruction &Permute, const ThreadSet &Readers) {
    ThreadSet Sources(Threads.size());
    for (unsigned Thread : Readers.set_bits()) {
      std::optional<unsigned> Source = sourceOf(Permute, Thread);
      if (!Source)
        return Sources.set();
      if (*Source < Sources.size())
        Sources.set(*Source);
    }
    return Sources;
  }

  static bool staysInThread(Instruction &I) {
    auto *Call = dyn_cast<CallBase>(&I);
    return isa<PHINode>(I) ||
           (isSafeToSpeculativelyExecute(&I) && !I.mayReadFromMemory() &&
            !(Call && Call->isConvergent()));
  }

  void visit(Instruction &I) {
    ThreadSet Own = Threads.running(*I.getParent());
    if (isPermute(I) || staysInThread(I))
      Own &= wanted(I);
    for (Use &Operand : I.operands()) {
      unsigned Number = Operand.getOperandNo();
      if (isPermute(I) && Number == 1)
        want(Operand, sourcesOf(I, Own));
      else if (isa<SelectInst>(I) && Number)
        want(Operand, Threads.where(*I.getOperand(0), Number == 1, Own));
      else
        want(Operand, Own);
    }
  }

  KernelView &K;
  const bool IsGfx9 = !K.has("+gfx10-insts");
  BlockThreads Threads;
  DenseMap<Instruction *, ThreadSet> Wanted;
  bool Changed;
};

} // namespace

PreservedAnalyses liftShuffles(KernelView &K) {
  // A Radeon's wave of 64 shuffles within each half.
  if (none_of(instructions(K.Kernel), isPermute) ||
      (K.has("+gfx10-insts") && K.Limits.WaveSize == 64))
    return PreservedAnalyses::all();
  Demand Lanes(K);
  SmallVector<std::pair<Instruction *, LaneMap>, 0> Known;
  for (Instruction &I : instructions(K.Kernel))
    if (isPermute(I))
      if (std::optional<LaneMap> Map = Lanes.mapOf(I); Map && Map->isRegular())
        Known.emplace_back(&I, *Map);
  for (auto &[Permute, Map] : Known) {
    // A block of half a wave has nothing to read in the other half.
    bool ReadsNothing = all_of(Map.Sources, [&](uint8_t Source) {
      return Source >= K.launch().blockSize().value_or(LaneMap::Unused) ||
             Source == LaneMap::Unused;
    });
    Permute->replaceAllUsesWith(
        ReadsNothing ? Constant::getNullValue(Permute->getType())
                     : createShuffle(Permute->getOperand(1), Map, Permute));
    Permute->eraseFromParent();
  }
  return keptBranches(true);
}

PreservedAnalyses boundLaneIds(KernelView &K) {
  // Where each wave lies within a row, the thread's id tells its lane.
  uint32_t Width = K.launch().Block[0].Min, Lanes = K.Limits.WaveSize;
  bool FollowsId = K.launch().blockSize() &&
                   (Width % Lanes == 0 || Width == K.launch().blockSize());
  bool Changed = false;
  for (Instruction &I : instructions(K.Kernel)) {
    if (!isLaneId(I, K))
      continue;
    cast<CallInst>(I).addRangeRetAttr(
        ConstantRange(APInt(32, 0), APInt(32, Lanes)));
    if (FollowsId) {
      IRBuilder<> Builder(&I);
      I.replaceAllUsesWith(
          Builder.CreateAnd(readId(Builder, ThreadIds[0]), Lanes - 1));
      Changed = true;
    }
  }
  if (Changed)
    applyGeometry(K, K.launch());
  return keptBranches(true);
}

} // namespace hone
