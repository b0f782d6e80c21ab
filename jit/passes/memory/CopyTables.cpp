// A look-up by data sends each lane to another place, and takes the L1 ten
// times as long as a coalesced load. LDS serves 32 such lanes at once. So each
// block first copies the small tables that it reads often to LDS.
//
// Legality: nothing writes a table while the kernel runs, as mark-overlap or
// its address space proves, and the guard has found the copied bytes readable.
// All threads pass the new barrier before any of the kernel's own code.

#include "jit/passes/Passes.h"
#include "jit/passes/analysis/Memory.h"
#include "jit/passes/cost/Instructions.h"
#include "jit/passes/facts/Geometry.h"
#include "jit/passes/memory/Tables.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;

namespace hone {

PreservedAnalyses copyTables(KernelView &K) {
  std::vector<Table> Tables = findTables(K, [&](Instruction &I) {
    return isa<LoadInst>(I) && isPlainAccess(I) && isInvariant(I) &&
           !isScalarLoad(I, K);
  });
  chooseTables(K, Tables, "copy-tables");
  if (Tables.empty())
    return PreservedAnalyses::all();

  IRBuilder<> Builder(startOf(K.Kernel));
  // All loads come first, so that they are under way together.
  struct Piece {
    Value *Data, *Place, *IsIn;
  };
  SmallVector<Piece> Pieces;
  SmallVector<GlobalVariable *> Copies;
  for (const Table &T : Tables) {
    Copies.push_back(createCopy(K, T));
    Type *Unit =
        FixedVectorType::get(Builder.getInt32Ty(), T.Alignment.value() / 4);
    uint64_t Count = T.Bytes / T.Alignment.value();
    Value *Base = baseOf(T, Builder);
    dealOut(K, Count, Builder, [&](Value *Index, Value *IsIn) {
      Value *From = Builder.CreateGEP(
          Unit, Base,
          Builder.CreateBinaryIntrinsic(Intrinsic::umin, Index,
                                        Builder.getInt32(Count - 1)));
      Pieces.push_back({Builder.CreateAlignedLoad(Unit, From, T.Alignment),
                        Builder.CreateGEP(Unit, Copies.back(), Index), IsIn});
    });
    K.report().noteApplied(
        "copy-tables",
        formatv("a table of {0} bytes is read from LDS", T.Bytes));
  }
  Instruction *Body = &*Builder.GetInsertPoint();
  for (auto [Data, Place, IsIn] : Pieces)
    IRBuilder<>(SplitBlockAndInsertIfThen(IsIn, Body->getIterator(), false))
        .CreateStore(Data, Place);
  Builder.SetInsertPoint(Body);
  createBarrier(Builder);
  for (auto [T, Copy] : zip(Tables, Copies))
    for (Instruction *Load : T.Accesses)
      redirectToCopy(*Load, T, *Copy);
  applyGeometry(K, K.launch());
  return changedAnything(true);
}

} // namespace hone
