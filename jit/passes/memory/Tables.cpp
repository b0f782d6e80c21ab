#include "jit/passes/memory/Tables.h"
#include "jit/passes/Compatibility.h"
#include "jit/passes/analysis/Ids.h"
#include "jit/passes/analysis/Memory.h"
#include "jit/passes/branches/Mask.h"
#include "jit/passes/cost/Choice.h"
#include "jit/passes/facts/Geometry.h"
#include "jit/passes/launch/Independence.h"
#include "jit/passes/launch/Remap.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/MDBuilder.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;

namespace hone {

/// Two blocks of the largest size then still share a compute unit.
static constexpr uint64_t MaxCopiedBytes = 32 << 10;

/// Works out the size of \p T, whose accesses reach up to \p End.
static void measure(Table &T, uint64_t End, KernelView &K) {
  uint64_t Readable = readableBytes(*T.Base, K);
  T.Alignment = std::min(
      getKnownAlignment(T.Base->stripPointerCasts(), dataLayoutOf(K.Kernel)),
      Align(Chip::WidestAccess));
  T.HoldsAll = End <= Readable;
  if (T.HoldsAll && alignTo(End, T.Alignment) > Readable)
    T.Alignment = std::min(T.Alignment, Align(4));
  T.Bytes = std::min(alignTo(std::min(End, Readable), T.Alignment),
                     alignDown(Readable, T.Alignment.value()));
  T.HoldsAll = End <= T.Bytes;
}

std::vector<Table> findTables(KernelView &K,
                              function_ref<bool(Instruction &)> Qualify) {
  if (!K.launch().blockSize() || !K.Spec.ComputeUnits || K.Info.MayPoll)
    return {};
  LinearForms Forms(K);
  MapVector<Value *, std::pair<Table, uint64_t>> ByBase;
  for (Instruction &I : instructions(K.Kernel)) {
    if (!addressOf(I) || !Forms.positionOf(&I) || !Qualify(I))
      continue;
    auto [Base, Offset] =
        Forms.address(*MaskedPointer::of(*addressOf(I)).Pointer);
    if (!is_contained<unsigned>(
            {AMDGPUAS::GLOBAL_ADDRESS, AMDGPUAS::CONSTANT_ADDRESS},
            Base->getType()->getPointerAddressSpace()))
      continue;
    auto &[T, End] = ByBase[Base];
    T.Base = Base;
    T.Accesses.push_back(&I);
    End = std::max(End, Forms.rangeOf(Offset).getUnsignedMax().getLimitedValue(
                            UINT32_MAX) +
                            sizeOfAccess(I));
  }
  std::vector<Table> Tables;
  for (auto &[T, End] : make_second_range(ByBase))
    if (measure(T, End, K); T.Alignment >= 4 && T.Bytes <= MaxCopiedBytes &&
                            T.Bytes >= Chip::WidestAccess / 4)
      Tables.push_back(T);
  return Tables;
}

void chooseTables(KernelView &K, std::vector<Table> &Tables, StringRef Pass) {
  constexpr double RequiredShare = 0.85;
  constexpr size_t MaxTables = 8;
  if (Tables.empty())
    return;
  Tables.resize(std::min(Tables.size(), MaxTables));
  uint64_t Taken =
      staticLdsBytes(*K.Kernel.getParent()) + uint64_t(K.Spec.DynamicLds.Max);
  TimeModel Model(K);
  bool IsForced = K.isForced(Pass);
  double Least = HUGE_VAL;
  std::vector<Table> Best;
  auto Improves = [&](LaunchPlan Plan) {
    std::vector<Table> Chosen;
    // Each table must earn its share of the LDS.
    constexpr double ShareForOne = 0.97;
    double Cycles = Model.estimate(Plan).cycles();
    for (const Table &T : Tables) {
      LaunchPlan With = Plan;
      With.InLds.insert(T.Accesses.begin(), T.Accesses.end());
      With.CopiedBytes += alignTo(T.Bytes, Chip::WidestAccess);
      if (Taken + With.CopiedBytes > MaxCopiedBytes)
        continue;
      if (double Then = Model.estimate(With).cycles();
          IsForced || Then < ShareForOne * Cycles) {
        Cycles = Then;
        Plan = With;
        Chosen.push_back(T);
      }
    }
    if (Chosen.empty() || Cycles >= RequiredShare * Least)
      return false;
    Least = Cycles;
    Best = std::move(Chosen);
    return true;
  };

  Improves(Model.currentPlan());
  std::optional<Geometry> Launch = remappableLaunch(K);
  std::optional<Resizing> Joined;
  if (Launch && volumeOf(Launch->Block) % K.Limits.WaveSize == 0 &&
      !sharesWithinBlock(K))
    for (uint32_t Threads : {MaxBlockThreads / 4, MaxBlockThreads})
      if (Resizing Larger(*Launch, Threads);
          Threads > volumeOf(Launch->Block) && isLaunchable(Larger.To) &&
          volumeOf(Larger.To.Grid) >= K.Spec.ComputeUnits &&
          Improves(planOf(Larger)))
        Joined = Larger;
  double Now = Model.estimate(Model.currentPlan()).cycles();
  Tables.clear();
  if (Best.empty() || !isWorthwhile(K, Pass, Least / Now, RequiredShare))
    return;
  Tables = std::move(Best);
  if (Joined)
    remap(K, Joined->To, *Joined);
}

GlobalVariable *createCopy(KernelView &K, const Table &T) {
  return createLdsVariable(*K.Kernel.getParent(), T.Bytes,
                           Align(Chip::WidestAccess), "hone.copy");
}

void redirectToCopy(Instruction &Access, const Table &T, GlobalVariable &Copy) {
  IRBuilder<> Builder(&Access);
  Value *Offset = Builder.CreatePtrDiff(
      Builder.getInt8Ty(), MaskedPointer::of(*addressOf(Access)).Pointer,
      T.Base);
  Instruction *Local = Access.clone();
  Local->dropUnknownNonDebugMetadata();
  if (auto *Load = dyn_cast<LoadInst>(Local))
    Load->setAlignment(std::min(Load->getAlign(), T.Alignment));
  Instruction *IfInside = &Access, *Otherwise = nullptr;
  if (!T.HoldsAll)
    SplitBlockAndInsertIfThenElse(
        Builder.CreateICmpSLE(
            Builder.CreateBinaryIntrinsic(Intrinsic::umin, Offset,
                                          Builder.getInt64(T.Bytes)),
            Builder.getInt64(T.Bytes - sizeOfAccess(Access))),
        Access.getIterator(), &IfInside, &Otherwise,
        MDBuilder(Access.getContext()).createLikelyBranchWeights());
  Builder.SetInsertPoint(IfInside);
  *addressOf(*Local) = Builder.CreatePtrAdd(
      &Copy, Builder.CreateTrunc(Offset, Builder.getInt32Ty()));
  Builder.Insert(Local);
  if (!Otherwise) {
    Access.replaceAllUsesWith(Local);
    Access.eraseFromParent();
    return;
  }
  Builder.SetInsertPoint(&Access);
  if (!Access.use_empty()) {
    PHINode *Either = Builder.CreatePHI(Access.getType(), 2);
    Access.replaceAllUsesWith(Either);
    Either->addIncoming(Local, IfInside->getParent());
    Either->addIncoming(&Access, Otherwise->getParent());
  }
  Access.moveBefore(*Otherwise->getParent(), Otherwise->getIterator());
}

/// A base is an argument, or is loaded from a fixed place in one.
static Value *recompute(Value *V, IRBuilder<> &Builder) {
  auto *I = dyn_cast<Instruction>(V);
  if (!I)
    return V;
  Instruction *Copy = I->clone();
  for (Use &Operand : Copy->operands())
    Operand = recompute(Operand, Builder);
  return Builder.Insert(Copy);
}

Value *baseOf(const Table &T, IRBuilder<> &Builder) {
  return recompute(T.Base, Builder);
}

void dealOut(KernelView &K, uint64_t Count, IRBuilder<> &Builder,
             function_ref<void(Value *, Value *)> Visit) {
  uint32_t Threads = *K.launch().blockSize();
  Value *Thread = createThreadNumber(Builder, K.launch());
  for (uint64_t First = 0; First < Count; First += Threads) {
    Value *Index = Builder.CreateAdd(Thread, Builder.getInt32(First));
    Visit(Index, Builder.CreateICmpULT(Index, Builder.getInt32(Count)));
  }
}

void createBarrier(IRBuilder<> &Builder) {
  SyncScope::ID Block =
      Builder.getContext().getOrInsertSyncScopeID("workgroup");
  Builder.CreateFence(AtomicOrdering::Release, Block);
  Builder.CreateIntrinsic(Intrinsic::amdgcn_s_barrier, ArrayRef<Type *>(), {});
  Builder.CreateFence(AtomicOrdering::Acquire, Block);
}

} // namespace hone
