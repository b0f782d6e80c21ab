// Turns masked accesses into real code. A branch costs three instructions and
// keeps the access from being combined with its neighbours, so a load avoids it
// if it cannot fault, or can be pointed at a place where it will not.
//
// Legality: a load loses its mask only if it lies in bytes that the guard has
// found readable, or in the aligned 16 bytes of a load that is made anyway.
// Stores and atomics always get a branch.

#include "jit/passes/Compatibility.h"
#include "jit/passes/Passes.h"
#include "jit/passes/analysis/Memory.h"
#include "jit/passes/branches/Hoist.h"
#include "jit/passes/branches/Mask.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Local.h"
#include <map>

using namespace llvm;

namespace hone {
namespace {

/// An aligned piece of this size lies within one page.
constexpr int64_t ChunkBytes = 16;

class MaskLowering {
public:
  explicit MaskLowering(KernelView &K) : K(K) {}

  bool run() {
    separateMasks();
    K.invalidate();
    if (Masks.empty())
      return false;
    LinearForms Forms(K);
    for (BasicBlock &Block : K.Kernel)
      lowerLoads(Block, Forms);
    branchAroundTheRest();
    return true;
  }

private:
  struct Load {
    LoadInst *I;
    LinearAddress Address;
    uint64_t Size;
  };

  /// Fills Masks, and makes all pointers plain. LLVM may have moved a masked
  /// pointer through a phi or a select.
  void separateMasks() {
    SmallVector<Value *> Pending;
    DenseMap<Value *, Value *> MaskOf;
    for (Instruction &I : instructions(K.Kernel))
      if (Value *Mask = MaskedPointer::of(&I).Mask) {
        MaskOf[&I] = Mask;
        Pending.push_back(&I);
      }
    SmallVector<Value *> Calls(Pending);
    while (!Pending.empty()) {
      Value *Pointer = Pending.pop_back_val();
      for (Use &U : Pointer->uses()) {
        auto *I = cast<Instruction>(U.getUser());
        if (addressOf(*I)) {
          Masks[I] = MaskOf[Pointer];
          continue;
        }
        if (!isa<PHINode, SelectInst>(I))
          report_fatal_error("a masked pointer has escaped");
        if (!MaskOf.contains(I)) {
          MaskOf[I] = allTrueLike(*I);
          Pending.push_back(I);
        }
        cast<User>(MaskOf[I])->setOperand(U.getOperandNo(), MaskOf[Pointer]);
      }
    }
    for (Value *Call : Calls) {
      Call->replaceAllUsesWith(MaskedPointer::of(Call).Pointer);
      cast<Instruction>(Call)->eraseFromParent();
    }
    for (Instruction &I : make_early_inc_range(instructions(K.Kernel)))
      if (auto *Known = dyn_cast_or_null<Constant>(Masks.lookup(&I))) {
        Masks.erase(&I);
        if (Known->isOneValue())
          continue;
        if (!I.use_empty())
          I.replaceAllUsesWith(Constant::getNullValue(I.getType()));
        I.eraseFromParent();
      }
  }

  static Instruction *allTrueLike(Instruction &Choice) {
    Instruction *Mask = Choice.clone();
    Mask->mutateType(Type::getInt1Ty(Choice.getContext()));
    for (Use &Operand : Mask->operands())
      if (Operand->getType()->isPointerTy())
        Operand = ConstantInt::getTrue(Choice.getContext());
    Mask->insertBefore(Choice.getIterator());
    return Mask;
  }

  void lowerLoads(BasicBlock &Block, LinearForms &Forms) {
    std::map<std::pair<Value *, std::vector<Term>>, size_t> Known;
    std::vector<SmallVector<Load>> Groups;
    for (Instruction &I : Block) {
      if (!isa<LoadInst>(I) || !isPlainAccess(I) || !Forms.positionOf(&I))
        continue;
      Load L{cast<LoadInst>(&I), Forms.address(**addressOf(I)),
             sizeOfAccess(I)};
      if (Masks.contains(&I) && isReadable(L.Address, L.Size, Forms, K))
        Masks.erase(&I);
      auto [Entry, IsNew] = Known.try_emplace(
          {L.Address.Base, L.Address.Offset.Terms}, Groups.size());
      Groups.resize(Groups.size() + IsNew);
      Groups[Entry->second].push_back(L);
    }
    for (ArrayRef<Load> Group : Groups) {
      shareWithinChunks(Group);
      MapVector<Value *, SmallVector<Load>> ByMask;
      for (const Load &L : Group)
        if (Value *Mask = Masks.lookup(L.I))
          ByMask[Mask].push_back(L);
      for (auto &[Mask, Loads] : ByMask)
        redirect(Loads, Mask, Forms);
    }
  }

  /// If one load from a chunk is needed, none from that chunk can fault.
  void shareWithinChunks(ArrayRef<Load> Group) {
    const LinearAddress &Any = Group[0].Address;
    const DataLayout &Layout = dataLayoutOf(K.Kernel);
    // LDS has no pages.
    if (Layout.getIndexTypeSizeInBits(Any.Base->getType()) != 64 ||
        getKnownAlignment(Any.Base->stripPointerCasts(), Layout) < ChunkBytes ||
        any_of(Any.Offset.Terms, [&](const Term &T) {
          return countr_zero(uint64_t(T.Scale)) +
                     computeKnownBits(T.Variable, Layout)
                         .countMinTrailingZeros() <
                 Log2_64(ChunkBytes);
        }))
      return;
    std::map<int64_t, SmallVector<LoadInst *>> Chunks;
    for (const Load &L : Group)
      if (int64_t At = L.Address.Offset.Constant;
          (At & (ChunkBytes - 1)) + L.Size <= ChunkBytes)
        Chunks[At & -ChunkBytes].push_back(L.I);

    for (ArrayRef<LoadInst *> Chunk : make_second_range(Chunks)) {
      SmallSetVector<Value *, 4> Own;
      for (LoadInst *I : Chunk)
        Own.insert(Masks.lookup(I));
      Value *Either = nullptr;
      if (!Own.contains(nullptr)) {
        if (!hoistBefore(Own.getArrayRef(), *Chunk[0], LoadRule::Stay))
          continue;
        Either = IRBuilder<>(Chunk[0]).CreateOr(Own.getArrayRef());
      }
      for (LoadInst *I : Chunk)
        if (Either)
          Masks[I] = Either;
        else
          Masks.erase(I);
    }
  }

  /// Lets threads that fail \p Mask read from the start of the buffer. The
  /// loads differ by constants, so one select serves them all.
  void redirect(ArrayRef<Load> Loads, Value *Mask, LinearForms &Forms) {
    const LinearAddress &Any = Loads[0].Address;
    ConstantRange Range = Forms.rangeOf({Any.Offset.Terms, 0});
    int64_t First = INT64_MAX, End = INT64_MIN;
    for (const Load &L : Loads) {
      if (!isInt<30>(L.Address.Offset.Constant))
        return;
      First = std::min(First, L.Address.Offset.Constant);
      End = std::max<int64_t>(End, L.Address.Offset.Constant + L.Size);
    }
    // Rounding keeps each load as aligned as it claims to be.
    int64_t Safe = -(First & -ChunkBytes);
    if (Range.getMinSignedBits() > 30 ||
        uint64_t(Safe + End) > readableBytes(*Any.Base, K))
      return;

    // The lowest value is taken out, since a lane's offset is unsigned.
    int64_t Low =
        std::min(Range.getSignedMin().getSExtValue(), Safe) & -ChunkBytes;
    IRBuilder<> Builder(Loads[0].I);
    Value *Wanted = Builder.getInt32(-Low);
    for (const Term &T : Any.Offset.Terms)
      Wanted = Builder.CreateAdd(
          Wanted,
          Builder.CreateMul(Builder.CreateIntCast(
                                T.Variable, Builder.getInt32Ty(), T.IsSigned),
                            Builder.getInt32(T.Scale)));
    Value *Offset =
        Builder.CreateSelect(Mask, Wanted, Builder.getInt32(Safe - Low));
    for (const Load &L : Loads) {
      *addressOf(*L.I) = spellAddress(
          {Any.Base, {{{Offset, false, 1}}, Low + L.Address.Offset.Constant}},
          L.I);
      Masks.erase(L.I);
    }
  }

  /// Neighbouring accesses with one mask share a branch.
  void branchAroundTheRest() {
    std::vector<SmallVector<Instruction *>> Runs;
    SmallVector<Instruction *> *Open = nullptr;
    for (Instruction &I : instructions(K.Kernel)) {
      Value *Mask = Masks.lookup(&I);
      bool UsesRun = Open && any_of(I.operand_values(), [&](Value *V) {
                       return is_contained(*Open, V);
                     });
      if (Open && (UsesRun || I.isTerminator() ||
                   (I.mayReadOrWriteMemory() && Mask != Masks[Open->front()])))
        Open = nullptr;
      if (Mask && !Open)
        Open = &Runs.emplace_back();
      if (Mask)
        Open->push_back(&I);
    }
    // A mask may itself be the result of an earlier run.
    for (ArrayRef<Instruction *> Run : reverse(Runs))
      branchAround(Run, Masks[Run.front()]);
  }

  static void branchAround(ArrayRef<Instruction *> Run, Value *Mask) {
    BasicBlock *Before = Run.back()->getParent();
    Instruction *End = SplitBlockAndInsertIfThen(
        Mask, std::next(Run.back()->getIterator()), /*Unreachable=*/false);
    IRBuilder<> Builder(&End->getSuccessor(0)->front());
    for (Instruction *I : Run) {
      I->moveBefore(*End->getParent(), End->getIterator());
      if (I->use_empty())
        continue;
      PHINode *Result = Builder.CreatePHI(I->getType(), 2);
      I->replaceAllUsesWith(Result);
      Result->addIncoming(I, End->getParent());
      Result->addIncoming(UndefValue::get(I->getType()), Before);
    }
  }

  KernelView &K;
  DenseMap<Instruction *, Value *> Masks;
};

} // namespace

PreservedAnalyses lowerMasks(KernelView &K) {
  return changedAnything(MaskLowering(K).run());
}

} // namespace hone
