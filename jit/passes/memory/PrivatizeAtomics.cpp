// Atomics of the whole chip on a few counters or bins wait for each other. Each
// block can count in LDS instead, and add its totals at its end.
//
// Legality: the atomics are relaxed integer additions whose results are unused,
// so only their sums show. Nothing else in the kernel reaches their buffer, as
// Buffers.h proves, and the kernel neither polls nor has a fence or barrier of
// its own. All threads pass the new barriers, at its start and its one exit.

#include "jit/passes/Passes.h"
#include "jit/passes/analysis/Buffers.h"
#include "jit/passes/analysis/Memory.h"
#include "jit/passes/facts/Geometry.h"
#include "jit/passes/launch/Independence.h"
#include "jit/passes/memory/Tables.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;

namespace hone {
namespace {

bool isCounting(const Instruction &I) {
  const auto *Update = dyn_cast<AtomicRMWInst>(&I);
  return Update && Update->getOperation() == AtomicRMWInst::Add &&
         commutes(*Update) && !Update->isVolatile() &&
         Update->getOrdering() == AtomicOrdering::Monotonic &&
         any_of(ArrayRef<StringRef>{"agent", "agent-one-as"},
                [&](StringRef Scope) {
                  return Update->getSyncScopeID() ==
                         I.getContext().getOrInsertSyncScopeID(Scope);
                });
}

bool isPrivateToItsAtomics(const Table &T, const Buffers &Memory,
                           KernelView &K) {
  Instruction &First = *T.Accesses.front();
  return T.Alignment >= sizeOfAccess(First) &&
         all_of(instructions(K.Kernel), [&](Instruction &I) {
           if (is_contained(T.Accesses, &I))
             return I.getType() == First.getType();
           if (!addressOf(I))
             return !isa<AnyMemIntrinsic>(I);
           return isPrivate(*addressOf(I)) || argumentOffsetOf(I, K) ||
                  all_of(T.Accesses, [&](Instruction *Own) {
                    return Memory.areApart(I, *Own);
                  });
         });
}

/// The return of a new block, to which all others now lead.
Instruction *joinExits(Function &Kernel) {
  BasicBlock *Exit = BasicBlock::Create(Kernel.getContext(), "", &Kernel);
  for (BasicBlock &Block : Kernel)
    if (isa_and_nonnull<ReturnInst>(Block.getTerminator()))
      ReplaceInstWithInst(Block.getTerminator(), BranchInst::Create(Exit));
  return ReturnInst::Create(Kernel.getContext(), Exit);
}

/// Clears the copy before \p Start, and adds it to the table before \p End.
void countInLds(KernelView &K, const Table &T, Instruction *Start,
                Instruction *End) {
  auto &Model = *cast<AtomicRMWInst>(T.Accesses.front());
  Type *Counter = Model.getType();
  uint64_t Count = T.Bytes / sizeOfAccess(Model);
  GlobalVariable *Copy = createCopy(K, T);
  IRBuilder<> Builder(Start);
  auto Where = [&](Value *Condition, Instruction *Before) {
    Instruction *Inside =
        SplitBlockAndInsertIfThen(Condition, Before->getIterator(), false);
    Builder.SetInsertPoint(Inside);
    return Inside;
  };
  dealOut(K, Count, Builder, [&](Value *Index, Value *IsIn) {
    Where(IsIn, Start);
    Builder.CreateStore(Constant::getNullValue(Counter),
                        Builder.CreateGEP(Counter, Copy, Index));
    Builder.SetInsertPoint(Start);
  });
  Builder.SetInsertPoint(End);
  Value *Base = baseOf(T, Builder);
  dealOut(K, Count, Builder, [&](Value *Index, Value *IsIn) {
    Instruction *Inside = Where(IsIn, End);
    Value *Total =
        Builder.CreateLoad(Counter, Builder.CreateGEP(Counter, Copy, Index));
    Where(Builder.CreateIsNotNull(Total), Inside);
    Instruction *Update = Model.clone();
    Update->setOperand(0, Builder.CreateGEP(Counter, Base, Index));
    Update->setOperand(1, Total);
    Builder.Insert(Update);
    Builder.SetInsertPoint(End);
  });
  for (Instruction *Update : T.Accesses)
    redirectToCopy(*Update, T, *Copy);
}

} // namespace

PreservedAnalyses privatizeAtomics(KernelView &K) {
  if (none_of(instructions(K.Kernel), isCounting) || sharesWithinBlock(K) ||
      !readsOnlyIds(K) ||
      any_of(instructions(K.Kernel), IsaPred<UnreachableInst>))
    return PreservedAnalyses::all();
  std::vector<Table> Tables = findTables(K, isCounting);
  {
    Buffers Memory(K);
    erase_if(Tables, [&](const Table &T) {
      return Memory.mayAnythingChange() || !isPrivateToItsAtomics(T, Memory, K);
    });
  }
  chooseTables(K, Tables, "privatize-atomics");
  if (Tables.empty())
    return PreservedAnalyses::all();

  IRBuilder<> Builder(startOf(K.Kernel));
  createBarrier(Builder);
  Instruction *Start = startOf(K.Kernel);
  Instruction *End = joinExits(K.Kernel);
  Builder.SetInsertPoint(End);
  createBarrier(Builder);
  for (const Table &T : Tables) {
    countInLds(K, T, Start, End);
    K.report().noteApplied(
        "privatize-atomics",
        formatv("each block counts in {0} bytes of LDS", T.Bytes));
  }
  applyGeometry(K, K.launch());
  return changedAnything(true);
}

} // namespace hone
