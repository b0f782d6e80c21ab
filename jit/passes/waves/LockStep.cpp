// The lanes of a wave run in lock step, and real kernels rely on it: they take
// turns at one element, or exchange values with no barrier. That works as long
// as the compiler cannot tell the addresses apart and a loop stays a loop, and
// facts end both. A wavefront fence keeps the order and emits no instruction.
//
// Accesses through different objects need none, since the compiler reorders
// those only if they really are apart.

#include "jit/passes/Mask.h"
#include "jit/passes/Memory.h"
#include "jit/passes/Passes.h"
#include "jit/passes/waves/LaneOverlap.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/AliasAnalysis.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"

using namespace llvm;

namespace hone {
namespace {

class LockStepOrder {
public:
  explicit LockStepOrder(Job &J) : J(J) { findSharedAccesses(); }

  LockStepFences insertFences() {
    LockStepFences Inserted;
    SyncScope::ID Wave =
        J.Kernel.getContext().getOrInsertSyncScopeID("wavefront");
    for (auto &[Place, Ordered] : Fences) {
      Inserted.push_back(
          {IRBuilder<>(Place).CreateFence(AtomicOrdering::AcquireRelease, Wave),
           {}});
      for (const Value *Object : Ordered)
        Inserted.back().second.emplace_back(const_cast<Value *>(Object));
    }
    J.forgetAnalyses();
    return Inserted;
  }

  /// The objects of which no two lanes touch the same byte.
  SmallPtrSet<const Value *, 8> findUnshared() {
    MapVector<const Value *, SmallVector<Instruction *>> Accesses;
    for (Instruction &I : instructions(J.Kernel))
      for (const Value *Object : Objects.lookup(&I))
        Accesses[Object].push_back(&I);
    LaneOverlap Lanes(J);
    SmallPtrSet<const Value *, 8> Unshared;
    for (auto &[Object, All] : Accesses)
      if (Lanes.keepApart(*Object, All))
        Unshared.insert(Object);
    return Unshared;
  }

  void orderIterations() {
    for (Loop *L : J.get<LoopAnalysis>().getLoopsInPreorder())
      for (Instruction *Store : storesToOrder(*L)) {
        SmallVector<BasicBlock *> Latches;
        L->getLoopLatches(Latches);
        for (BasicBlock *Latch : Latches)
          Fences[Latch->getTerminator()].set_union(Objects[Store]);
      }
  }

  void orderWithinIterations(AccessTest MayMeet) {
    DenseMap<BasicBlock *, AccessSet> PendingAfter;
    for (BasicBlock *Block : ReversePostOrderTraversal(&J.Kernel)) {
      AccessSet Pending;
      for (BasicBlock *Before : predecessors(Block))
        Pending.set_union(PendingAfter[Before]);
      for (Instruction &I : *Block) {
        if (isa<FenceInst>(I))
          Pending.clear();
        if (!Objects.contains(&I))
          continue;
        if (Pending.size() > MaxPending || any_of(Pending, [&](Instruction *P) {
              return isLoadAndStoreOfOneObject(P, &I) && MayMeet(*P, I);
            })) {
          for (Instruction *Earlier : Pending)
            Fences[&I].set_union(Objects[Earlier]);
          Pending.clear();
        }
        Pending.insert(&I);
      }
      PendingAfter[Block] = std::move(Pending);
    }
  }

private:
  /// More unfenced accesses than this get a fence, which bounds the search.
  static constexpr unsigned MaxPending = 256;
  using AccessSet = SmallSetVector<Instruction *, 8>;

  /// Finds the plain accesses to objects that the kernel writes.
  void findSharedAccesses() {
    SmallPtrSet<const Value *, 8> Written;
    for (Instruction &I : instructions(J.Kernel)) {
      if (!isPlainAccess(I) || isPrivate(*addressOf(I)))
        continue;
      auto &Found = Objects[&I] =
          objectsOf(MaskedPointer::of(*addressOf(I)).Pointer);
      if (isa<StoreInst>(I))
        Written.insert(Found.begin(), Found.end());
    }
    for (auto Entry = Objects.begin(); Entry != Objects.end(); ++Entry)
      if (none_of(Entry->second, [&](auto *O) { return Written.contains(O); }))
        Objects.erase(Entry);
  }

  bool isLoadAndStoreOfOneObject(Instruction *A, Instruction *B) {
    return A->getOpcode() != B->getOpcode() && any_of(Objects[A], [&](auto *O) {
             return is_contained(Objects[B], O);
           });
  }

  SmallVector<Instruction *> storesToOrder(const Loop &L) {
    SmallVector<Instruction *> Loads, Stores;
    for (BasicBlock *Block : L.blocks())
      for (Instruction &I : *Block)
        if (Objects.contains(&I))
          (isa<LoadInst>(I) ? Loads : Stores).push_back(&I);
    return to_vector(make_filter_range(Stores, [&](Instruction *Store) {
      Value *Address = *addressOf(*Store);
      bool IsFixed = L.isLoopInvariant(Address);
      // Lanes may take turns at it.
      if (IsFixed &&
          !(L.getLoopLatch() && J.get<DominatorTreeAnalysis>().dominates(
                                    Store->getParent(), L.getLoopLatch())))
        return true;
      // An element that every iteration updates is an accumulator: if two lanes
      // shared it, they would collide within one instruction.
      return any_of(Loads, [&](Instruction *Load) {
        return isLoadAndStoreOfOneObject(Load, Store) &&
               !(IsFixed && *addressOf(*Load) == Address);
      });
    }));
  }

  Job &J;
  DenseMap<Instruction *, SmallVector<const Value *, 2>> Objects;
  /// By the instruction before which each goes.
  MapVector<Instruction *, SmallSetVector<const Value *, 2>> Fences;
};

} // namespace

LockStepFences keepLockStep(Job &J) {
  LockStepOrder Order(J);
  BatchAAResults Aliases(J.get<AAManager>());
  Order.orderWithinIterations([&](Instruction &A, Instruction &B) {
    return Aliases.alias(MemoryLocation::get(&A), MemoryLocation::get(&B)) ==
           AliasResult::MayAlias;
  });
  Order.orderIterations();
  return Order.insertFences();
}

void relaxLockStep(Job &J, const LockStepFences &Fences) {
  if (Fences.empty())
    return;
  auto Unshared = LockStepOrder(J).findUnshared();
  for (const auto &[Fence, Ordered] : Fences)
    if (all_of(Ordered,
               [&](const Value *Object) { return Unshared.contains(Object); }))
      Fence->eraseFromParent();
  J.forgetAnalyses();
}

void orderAccesses(Job &J, AccessTest MayMeet) {
  LockStepOrder Order(J);
  Order.orderWithinIterations(MayMeet);
  Order.insertFences();
}

} // namespace hone
