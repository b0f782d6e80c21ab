#include "jit/passes/waves/BlockThreads.h"
#include "jit/passes/analysis/Ids.h"
#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/IR/CFG.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace hone {

bool isLaneId(Value &V, const KernelView &K) {
  auto LowHalf = m_Intrinsic<Intrinsic::amdgcn_mbcnt_lo>(m_AllOnes(), m_Zero());
  return match(&V,
               m_Intrinsic<Intrinsic::amdgcn_mbcnt_hi>(m_AllOnes(), LowHalf)) ||
         (K.Limits.WaveSize == 32 && match(&V, LowHalf));
}

/// The hardware fills each wave with consecutive flat ids, x first.
static Constant *idOf(Instruction &I, unsigned Thread, const KernelView &K) {
  if (!isa<IntrinsicInst>(I))
    return nullptr;
  if (isLaneId(I, K))
    return ConstantInt::get(I.getType(), Thread % K.Limits.WaveSize);
  if (!K.launch().blockSize())
    return nullptr;
  for (auto [Id, Side] : zip(ThreadIds, K.launch().Block)) {
    if (intrinsicOf(I) == Id)
      return ConstantInt::get(I.getType(), Thread % Side.Min);
    Thread /= Side.Min;
  }
  return nullptr;
}

BlockThreads::BlockThreads(KernelView &K) : K(K) {
  for (unsigned Thread :
       seq(K.launch().blockSize().value_or(K.Limits.WaveSize)))
    Threads.emplace_back(
        [&K, Thread](Instruction &I) { return idOf(I, Thread, K); });
}

ConstantInt *BlockThreads::valueOf(Value &V, unsigned Thread) {
  return cast_or_null<ConstantInt>(Threads[Thread].valueOf(V));
}

ThreadSet BlockThreads::where(Value &Condition, bool Outcome, ThreadSet Among,
                              unsigned Depth) {
  constexpr unsigned MaxDepth = 4;
  if (Among.none())
    return Among;
  if (valueOf(Condition, Among.find_first())) {
    for (unsigned Thread : Among.set_bits())
      if (ConstantInt *Known = valueOf(Condition, Thread))
        Among[Thread] = Known->isOne() == Outcome;
    return Among;
  }
  Value *A, *B;
  bool NeedsBoth = Outcome
                       ? match(&Condition, m_LogicalAnd(m_Value(A), m_Value(B)))
                       : match(&Condition, m_LogicalOr(m_Value(A), m_Value(B)));
  if (NeedsBoth && Depth < MaxDepth)
    for (Value *Part : {A, B})
      Among = where(*Part, Outcome, std::move(Among), Depth + 1);
  return Among;
}

void BlockThreads::followBranches() {
  for (BasicBlock &Block : K.Kernel)
    Running[&Block].resize(size(), Block.isEntryBlock());
  ReversePostOrderTraversal Order(&K.Kernel);
  // Only a loop with several entries brings new threads back to a block.
  for (bool Again = true; std::exchange(Again, false);) {
    SmallPtrSet<BasicBlock *, 32> Done;
    for (BasicBlock *Block : Order) {
      Done.insert(Block);
      auto *Branch = dyn_cast<BranchInst>(Block->getTerminator());
      for (auto [Side, Next] : enumerate(successors(Block))) {
        ThreadSet Taking = Running[Block];
        if (Branch && Branch->isConditional())
          Taking = where(*Branch->getCondition(), Side == 0, std::move(Taking));
        Again |= Done.contains(Next) && Taking.test(Running[Next]);
        Running[Next] |= Taking;
      }
    }
  }
}

const ThreadSet &BlockThreads::running(const BasicBlock &Block) {
  if (Running.empty())
    followBranches();
  return Running.find(&Block)->second;
}

} // namespace hone
