// Spells out the lanes of a merged thread. The kernel's own instructions become
// lane 0. Those that vary are copied for the other lanes, side by side, which
// keeps the order that the lanes of a wave had.
//
// Legality: Lanes.h proves which values the lanes share or hold at a fixed
// stride. Atomics are combined only if they commute and their results are
// unused.

#include "jit/passes/Ids.h"
#include "jit/passes/Memory.h"
#include "jit/passes/floats/Packed.h"
#include "jit/passes/merge/Steps.h"
#include "jit/passes/pins/Opaque.h"
#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/IR/CFG.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Transforms/Utils/LowerAtomic.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace hone {
namespace {

class Replicator {
public:
  Replicator(Job &J, const Lanes &Shapes)
      : J(J), Shapes(Shapes), Count(Shapes.Plan.Count),
        Builder(J.Kernel.getContext()) {}

  void run() {
    SmallVector<Instruction *> All;
    for (BasicBlock *Block : ReversePostOrderTraversal(&J.Kernel))
      append_range(All, make_pointer_range(*Block));
    for (Instruction *I : All)
      if (Shapes.shapeOf(*I).Varies)
        copy(*I);
    for (Instruction *I : All)
      if (Shapes.shapeOf(*I).Varies)
        connect(*I);
    for (Instruction *I : All)
      if (isMarkerCall(*I, AnyLane))
        joinLanes(*I);
    pack(All);
    for (Instruction *I : All)
      if (intrinsicOf(*I) == ThreadIds[Shapes.Plan.Dimension])
        scaleId(*I);
    for (Instruction *I : Obsolete)
      I->eraseFromParent();
  }

private:
  void copy(Instruction &I) {
    Instruction *Last = &I;
    for (unsigned Lane = 1; Lane < Count; ++Lane) {
      Instruction *Copy = I.clone();
      Copy->insertAfter(Last);
      Copies[{&I, Lane}] = Last = Copy;
    }
  }

  void connectShuffle(Instruction &I) {
    Value *Data = I.getOperand(0);
    // Lane 0 is the instruction itself, which holds the old table until the
    // end.
    for (unsigned Lane : reverse(seq(Count))) {
      std::optional<MergedShuffle> Merged =
          mergeShuffle(I, Shapes.Plan, Lane, J);
      if (!Merged)
        report_fatal_error("a shuffle cannot be merged");
      rewriteShuffle(*cast<Instruction>(inLane(&I, Lane)),
                     inLane(Data, Merged->From), Merged->Map);
    }
  }

  void connect(Instruction &I) {
    if (isShuffle(I))
      return connectShuffle(I);
    for (unsigned Lane = 1; Lane < Count; ++Lane)
      for (Use &Operand : cast<User>(Copies[{&I, Lane}])->operands())
        Operand = inLane(Operand, Lane);
    if (auto *Test = dyn_cast<ICmpInst>(&I))
      compareWindows(*Test);
    if (updatesOnePlace(I, Shapes))
      combineUpdates(cast<AtomicRMWInst>(I));
  }

  void combineUpdates(AtomicRMWInst &Update) {
    AtomicRMWInst::BinOp Combine = Update.getOperation() == AtomicRMWInst::Sub
                                       ? AtomicRMWInst::Add
                                       : Update.getOperation();
    Value *Total = Update.getValOperand();
    Builder.SetInsertPoint(&Update);
    for (unsigned Lane = 1; Lane < Count; ++Lane) {
      auto *Copy = cast<AtomicRMWInst>(Copies[{&Update, Lane}]);
      Total =
          buildAtomicRMWValue(Combine, Builder, Total, Copy->getValOperand());
      Obsolete.push_back(Copy);
    }
    Update.setOperand(1, Total);
  }

  Value *inLane(Value *V, unsigned Lane) {
    Shape S = Shapes.shapeOf(*V);
    if (!Lane || S.isShared())
      return V;
    Value *&Copy = Copies[{V, Lane}];
    if (Copy)
      return Copy;
    Builder.SetInsertPoint(*cast<Instruction>(V)->getInsertionPointAfterDef());
    Type *Ty = V->getType();
    Value *Distance = Builder.CreateTrunc(
        Builder.getInt64(S.Stride * Lane),
        Ty->isPointerTy() ? J.Kernel.getDataLayout().getIndexType(Ty) : Ty);
    if (Ty->isPointerTy())
      return Copy = Builder.CreatePtrAdd(V, Distance);
    bool StaysInWindow = S.Stride > 0 && Shapes.windowOf(S).value_or(UINT_MAX) <
                                             Ty->getIntegerBitWidth();
    return Copy =
               Builder.CreateAdd(V, Distance, "", StaysInWindow, StaysInWindow);
  }

  /// When lanes that fill their window are tested against a bound, the test of
  /// each is one of just two tests of lane 0. Equal masks then look equal.
  void compareWindows(ICmpInst &Test) {
    Value *First = Test.getOperand(0);
    Shape S = Shapes.shapeOf(*First);
    auto *Bound = dyn_cast<ConstantInt>(Test.getOperand(1));
    if (!Bound || Test.isEquality() || S.Varies || S.Stride != 1 ||
        Shapes.windowOf(S) != Log2_32(Count) || Bound->getBitWidth() < 8)
      return;
    APInt Edge = Bound->getValue() + (ICmpInst::isLE(Test.getPredicate()) ||
                                      ICmpInst::isGT(Test.getPredicate()));
    uint64_t InWindow = Edge.getLoBits(Log2_32(Count)).getZExtValue();
    bool IsBelow = ICmpInst::isLT(Test.getPredicate()) ||
                   ICmpInst::isLE(Test.getPredicate());
    for (unsigned Lane = 0; Lane < Count; ++Lane) {
      auto *Copy = cast<ICmpInst>(inLane(&Test, Lane));
      auto Relation = Lane < InWindow ? ICmpInst::ICMP_ULE : ICmpInst::ICMP_ULT;
      if (ICmpInst::isSigned(Test.getPredicate()))
        Relation = ICmpInst::getSignedPredicate(Relation);
      Copy->setPredicate(IsBelow ? Relation
                                 : ICmpInst::getInversePredicate(Relation));
      Copy->setOperand(0, First);
      Copy->setOperand(1, Builder.getInt(Edge - InWindow));
    }
  }

  void joinLanes(Instruction &Any) {
    SmallVector<Value *> Masks;
    for (unsigned Lane = 0; Lane < Count; ++Lane)
      Masks.push_back(inLane(Any.getOperand(0), Lane));
    Builder.SetInsertPoint(&Any);
    Any.replaceAllUsesWith(Builder.CreateOr(Masks));
    Obsolete.push_back(&Any);
  }

  /// Lanes \p Lane and Lane + 1 of \p V as a vector, at the builder.
  Value *pairOf(Value *V, unsigned Lane) {
    if (Value *Pair = Pairs.lookup({V, Lane}))
      return Pair;
    if (Shapes.shapeOf(*V).isShared())
      return Builder.CreateVectorSplat(2, V);
    Value *Inner;
    if (match(V, m_FNeg(m_Value(Inner))))
      return Builder.CreateFNeg(pairOf(Inner, Lane));
    return createPair(Builder, inLane(V, Lane), inLane(V, Lane + 1));
  }

  Value *packed(Instruction &I, unsigned Lane) {
    Builder.SetInsertPoint(&I);
    if (auto *Phi = dyn_cast<PHINode>(&I))
      return Builder.CreatePHI(FixedVectorType::get(I.getType(), 2),
                               Phi->getNumIncomingValues());
    SmallVector<Value *, 3> Operands;
    for (Value *Operand : packedOperandsOf(I))
      Operands.push_back(pairOf(Operand, Lane));
    return createPacked(Builder, I, Operands);
  }

  void connectPacked(PHINode &Phi, unsigned Lane) {
    auto *Pair = cast<PHINode>(Pairs[{&Phi, Lane}]);
    for (auto [From, Incoming] : zip(Phi.blocks(), Phi.incoming_values())) {
      int Earlier = Pair->getBasicBlockIndex(From);
      Builder.SetInsertPoint(From->getTerminator());
      Pair->addIncoming(Earlier < 0 ? pairOf(Incoming, Lane)
                                    : Pair->getIncomingValue(Earlier),
                        From);
    }
  }

  void pack(ArrayRef<Instruction *> All) {
    auto Packs = [&](Value *V) {
      return isa<Instruction>(V) && Shapes.shapeOf(*V).Varies &&
             isPackable(*cast<Instruction>(V), J);
    };
    SmallVector<std::pair<Instruction *, unsigned>> Packed;
    for (Instruction *I : All)
      if (Packs(I) || (isa<PHINode>(I) && any_of(I->operand_values(), Packs)))
        for (unsigned Lane = 0; Lane < Count; Lane += 2) {
          Value *Pair = packed(*I, Lane);

          Pairs[{I, Lane}] = Pair;
          Packed.emplace_back(I, Lane);
        }
    for (auto [I, Lane] : Packed)
      if (auto *Phi = dyn_cast<PHINode>(I))
        connectPacked(*Phi, Lane);
    for (auto [I, Lane] : Packed)
      for (unsigned Half : {0, 1}) {
        auto *Scalar = cast<Instruction>(inLane(I, Lane + Half));
        Builder.SetInsertPoint(*I->getInsertionPointAfterDef());
        Scalar->replaceAllUsesWith(
            Builder.CreateExtractElement(Pairs[{I, Lane}], Half));
      }
  }

  void scaleId(Instruction &Id) {
    Instruction *Merged = Id.clone();
    Merged->insertBefore(Id.getIterator());
    Builder.SetInsertPoint(&Id);
    Id.replaceAllUsesWith(
        Builder.CreateShl(Merged, Log2_32(Count), "", true, true));
    Obsolete.push_back(&Id);
  }

  Job &J;
  const Lanes &Shapes;
  const unsigned Count;
  IRBuilder<> Builder;
  /// By the kernel's own value and a lane.
  DenseMap<std::pair<Value *, unsigned>, Value *> Copies, Pairs;
  SmallVector<Instruction *> Obsolete;
};

} // namespace

bool updatesOnePlace(const Instruction &I, const Lanes &Shapes) {
  return isa<AtomicRMWInst>(I) && commutes(cast<AtomicRMWInst>(I)) &&
         !I.isVolatile() && Shapes.shapeOf(*I.getOperand(0)).isShared();
}

void replicate(Job &J, const Lanes &Shapes) { Replicator(J, Shapes).run(); }

} // namespace hone
