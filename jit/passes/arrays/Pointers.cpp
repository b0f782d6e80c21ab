// An array can get a new layout only if each address is the array plus an
// integer. So a choice between pointers becomes a choice between offsets, and
// arrays that meet in such a choice become rows of one.
//
// Legality: each choice is among addresses in private arrays, whose distances
// the program cannot see.

#include "jit/passes/analysis/Memory.h"
#include "jit/passes/arrays/Array.h"
#include "llvm/ADT/EquivalenceClasses.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/CycleAnalysis.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Transforms/Utils/Local.h"
#include <numeric>

using namespace llvm;

namespace hone {
namespace {

/// Whether \p Alloca is only used to reach memory, so that its address cannot
/// outlive the trip of a loop that allocated it.
bool isOnlyDereferenced(AllocaInst &Alloca) {
  return all_of(finalUsesOf(Alloca), [](Use *U) {
    auto &I = *cast<Instruction>(U->getUser());
    return addressOf(I) == U || isa<MemIntrinsic>(I) ||
           I.isLifetimeStartOrEnd();
  });
}

void hoistAllocas(KernelView &K) {
  BasicBlock &Entry = K.Kernel.getEntryBlock();
  SmallVector<AllocaInst *> Allocas = allocasOf(K.Kernel);
  for (AllocaInst *Alloca : reverse(Allocas))
    if (isa<ConstantInt>(Alloca->getArraySize()) &&
        (Alloca->isStaticAlloca() || isOnlyDereferenced(*Alloca) ||
         !K.get<CycleAnalysis>().getCycle(Alloca->getParent())))
      Alloca->moveBefore(Entry, Entry.begin());
}

bool isPointerUse(const Use &U) { return U->getType()->isPointerTy(); }

/// A hint on the alignment of an address would not survive a new layout.
void dropAssumptions(Function &Kernel) {
  for (Instruction &I : make_early_inc_range(instructions(Kernel)))
    if (isa<AssumeInst>(I) && any_of(cast<CallBase>(I).data_ops(), [](Use &U) {
          return isPointerUse(U) && isPrivate(U);
        }))
      I.eraseFromParent();
}

/// The instructions that take no pointers but those into allocas.
SetVector<Instruction *> findDerived(Function &Kernel) {
  SetVector<Instruction *> Derived;
  for (AllocaInst *Alloca : allocasOf(Kernel))
    if (Alloca->isStaticAlloca())
      Derived.insert(Alloca);
  for (size_t Next = 0; Next < Derived.size(); ++Next)
    if (Derived[Next]->getType()->isPointerTy())
      for (User *U : Derived[Next]->users())
        if (isa<GetElementPtrInst, AddrSpaceCastInst, PHINode, SelectInst,
                ICmpInst>(U))
          Derived.insert(cast<Instruction>(U));

  SetVector<Instruction *> Mixed;
  for (Instruction *I : Derived)
    if (any_of(I->operands(), [&](Use &U) {
          return isPointerUse(U) && !isa<UndefValue>(U) &&
                 !Derived.contains(dyn_cast<Instruction>(U));
        }))
      Mixed.insert(I);
  for (size_t Next = 0; Next < Mixed.size(); ++Next)
    if (Mixed[Next]->getType()->isPointerTy())
      for (User *U : Mixed[Next]->users())
        if (Derived.contains(cast<Instruction>(U)))
          Mixed.insert(cast<Instruction>(U));
  Derived.remove_if([&](Instruction *I) { return Mixed.contains(I); });
  return Derived;
}

/// A pointer operand, as an offset from an alloca, a phi or a select.
struct PointerOperand {
  unsigned Number;
  Value *Base;
  Offset At;
};

/// Allocas, and the instructions in which pointers into them meet.
struct PointerWeb {
  SmallVector<AllocaInst *> Allocas;
  MapVector<Instruction *, SmallVector<PointerOperand, 2>> Meetings;
};

MapVector<Value *, PointerWeb> findPointerWebs(KernelView &K) {
  SetVector<Instruction *> Derived = findDerived(K.Kernel);
  if (none_of(Derived, IsaPred<PHINode, SelectInst, ICmpInst>))
    return {};
  LinearForms Forms(K);
  EquivalenceClasses<Value *> Linked;
  DenseMap<Instruction *, SmallVector<PointerOperand, 2>> Operands;
  for (Instruction *I :
       make_filter_range(Derived, IsaPred<PHINode, SelectInst, ICmpInst>))
    for (Use &U : make_filter_range(I->operands(), isPointerUse)) {
      auto [Base, At] = splitPointer(*U, Forms);
      if (!isa<AllocaInst, PHINode, SelectInst, UndefValue>(Base))
        return {};
      Operands[I].push_back({U.getOperandNo(), Base, At});
      Linked.unionSets(I, isa<UndefValue>(Base) ? I : Base);
    }

  MapVector<Value *, PointerWeb> Webs;
  for (Instruction *I : Derived)
    if (auto *Alloca = dyn_cast<AllocaInst>(I))
      Webs[Linked.getOrInsertLeaderValue(I)].Allocas.push_back(Alloca);
    else if (Operands.contains(I))
      Webs[Linked.getLeaderValue(I)].Meetings[I] = Operands[I];
  Webs.remove_if([](auto &Entry) { return Entry.second.Meetings.empty(); });
  return Webs;
}

class WebRewriter {
public:
  explicit WebRewriter(PointerWeb &Web)
      : Web(Web), Root(Web.Allocas.front()), Builder(Root) {}

  /// Adds each instruction that it has done with to \p Replacements.
  void run(MapVector<Instruction *, Value *> &Replacements) {
    if (Web.Allocas.size() > 1)
      fuse();
    for (auto [Row, Alloca] : enumerate(Web.Allocas))
      if (Alloca != Root)
        Replacements[Alloca] =
            pointerAt(Builder.getInt32(Row), {0, RowBytes}, *Alloca);
    findGrids();
    for (Instruction *I : make_first_range(Web.Meetings)) {
      Instruction *Twin = Twins[I] = createTwin(*I);
      Replacements[I] =
          isa<ICmpInst>(I) ? Twin : pointerAt(Twin, gridOf(I), *I);
    }
    for (auto &[I, Operands] : Web.Meetings)
      fillTwin(*I, Operands);
  }

private:
  /// The offsets Origin + N * Unit. A coarse one tells what is never touched.
  struct Grid {
    int64_t Origin, Unit;
  };

  /// Pointers that flow into each other share a grid.
  Grid &gridOf(Instruction *I) { return Grids[Flows.getLeaderValue(I)]; }

  void findGrids() {
    for (auto &[I, Operands] : Web.Meetings)
      for (PointerOperand &Operand : Operands)
        Flows.unionSets(I, isa<PHINode, SelectInst>(Operand.Base) ? Operand.Base
                                                                  : I);
    for (auto &[I, Operands] : Web.Meetings)
      for (PointerOperand &Operand : Operands)
        if (auto *Alloca = dyn_cast<AllocaInst>(Operand.Base)) {
          Operand.At.Constant +=
              (find(Web.Allocas, Alloca) - Web.Allocas.begin()) * RowBytes;
          Grids.try_emplace(Flows.getLeaderValue(I),
                            Grid{Operand.At.Constant, 0});
          Operand.At.Constant -= gridOf(I).Origin;
        }
    for (auto &[I, Operands] : Web.Meetings)
      for (PointerOperand &Operand : Operands)
        gridOf(I).Unit = std::gcd(
            gridOf(I).Unit, std::gcd(Operand.At.Constant, Operand.At.unit()));
  }

  void fuse() {
    Align Alignment;
    std::string Names;
    for (AllocaInst *Alloca : Web.Allocas) {
      Alignment = std::max(Alignment, Alloca->getAlign());
      RowBytes = std::max(RowBytes, declaredBytes(*Alloca));
      Names += Alloca->getName();
    }
    RowBytes = alignTo(RowBytes, Alignment);
    Root = createAlloca(
        *Root->getFunction(),
        ArrayType::get(Builder.getInt8Ty(), RowBytes * Web.Allocas.size()),
        Alignment);
    Root->setName(Names);
    // The rows need not live at the same time, but the whole does.
    for (Instruction &I :
         make_early_inc_range(instructions(*Root->getFunction())))
      if (I.isLifetimeStartOrEnd() &&
          any_of(objectsOf(markedPointerOf(I)),
                 [&](const Value *V) { return is_contained(Web.Allocas, V); }))
        I.eraseFromParent();
  }

  Value *pointerAt(Value *Position, Grid On, Instruction &Old) {
    Builder.SetInsertPoint(*Old.getInsertionPointAfterDef());
    Value *Origin = Builder.CreatePtrAdd(Root, Builder.getInt32(On.Origin));
    return Builder.CreateAddrSpaceCast(
        Builder.CreateGEP(ArrayType::get(Builder.getInt8Ty(), On.Unit), Origin,
                          Position),
        Old.getType());
  }

  /// The same operation on integers, whose operands are still missing.
  Instruction *createTwin(Instruction &I) {
    Value *Missing = PoisonValue::get(Builder.getInt32Ty());
    Builder.SetInsertPoint(&I);
    if (auto *Compare = dyn_cast<ICmpInst>(&I))
      return Builder.Insert(
          new ICmpInst(Compare->getSignedPredicate(), Missing, Missing));
    if (isa<SelectInst>(I))
      return Builder.Insert(
          SelectInst::Create(I.getOperand(0), Missing, Missing));
    return Builder.CreatePHI(Missing->getType(), I.getNumOperands());
  }

  Value *positionOf(const PointerOperand &Operand, Grid On) {
    if (isa<UndefValue>(Operand.Base))
      return PoisonValue::get(Builder.getInt32Ty());
    Value *Steps = Operand.At.emit(Builder, 1, std::max<int64_t>(On.Unit, 1));
    Value *Start = Twins.lookup(Operand.Base);
    return Start ? Builder.CreateAdd(Start, Steps) : Steps;
  }

  void fillTwin(Instruction &I, ArrayRef<PointerOperand> Operands) {
    Instruction *Twin = Twins[&I];
    for (const PointerOperand &Operand : Operands) {
      auto *Phi = dyn_cast<PHINode>(Twin);
      if (!Phi) {
        Builder.SetInsertPoint(Twin);
        Twin->setOperand(Operand.Number, positionOf(Operand, gridOf(&I)));
        continue;
      }
      // All edges from one block must carry one value.
      BasicBlock *From = cast<PHINode>(I).getIncomingBlock(Operand.Number);
      int Earlier = Phi->getBasicBlockIndex(From);
      Builder.SetInsertPoint(From->getTerminator());
      Phi->addIncoming(Earlier < 0 ? positionOf(Operand, gridOf(&I))
                                   : Phi->getIncomingValue(Earlier),
                       From);
    }
  }

  PointerWeb &Web;
  AllocaInst *Root;
  IRBuilder<> Builder;
  int64_t RowBytes = 0;
  EquivalenceClasses<Value *> Flows;
  DenseMap<Value *, Grid> Grids;
  DenseMap<Value *, Instruction *> Twins;
};

} // namespace

bool simplifyPointers(KernelView &K) {
  if (removeUnreachableBlocks(K.Kernel))
    K.invalidate();
  hoistAllocas(K);
  dropAssumptions(K.Kernel);
  MapVector<Instruction *, Value *> Replacements;
  for (auto &[Leader, Web] : findPointerWebs(K))
    WebRewriter(Web).run(Replacements);
  // A comparison can be part of an offset in another web, so this comes last.
  for (auto [Old, New] : Replacements) {
    Old->replaceAllUsesWith(New);
    Old->eraseFromParent();
  }
  return !Replacements.empty();
}

} // namespace hone
