// Spells out the sub-threads of a merged thread. The kernel's own instructions
// become sub-thread 0. Those that vary are copied for the other sub-threads,
// side by side, which keeps the order that the lanes of a wave had.
//
// Legality: SubThreads.h proves which values the sub-threads share or hold at a
// fixed stride. Those start from sub-thread 0's, which is kept from being
// poison. Atomics are combined only if they commute and their results are
// unused.

#include "jit/passes/Compatibility.h"
#include "jit/passes/analysis/Ids.h"
#include "jit/passes/analysis/Memory.h"
#include "jit/passes/branches/Mask.h"
#include "jit/passes/floats/Packed.h"
#include "jit/passes/merge/Steps.h"
#include "jit/passes/pins/Opaque.h"
#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/ADT/SetVector.h"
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
  Replicator(KernelView &K, const SubThreads &Shapes)
      : K(K), Shapes(Shapes), Count(Shapes.Plan.Count),
        Builder(K.Kernel.getContext()) {}

  void run() {
    SmallVector<Instruction *> All;
    for (BasicBlock *Block : ReversePostOrderTraversal(&K.Kernel))
      append_range(All, make_pointer_range(*Block));
    SmallVector<Instruction *> Speculated = findSpeculatedStrides(All);
    for (Instruction *I : All)
      if (Shapes.shapeOf(*I).Varies)
        copy(*I);
    for (Instruction *I : All)
      if (Shapes.shapeOf(*I).Varies)
        connect(*I);
    for (Instruction *I : All)
      if (isMarkerCall(*I, AnySubThread))
        joinSubThreads(*I);
    pack(All);
    for (Instruction *I : All)
      if (intrinsicOf(*I) == ThreadIds[Shapes.Plan.Dimension])
        scaleId(*I);
    for (Instruction *I : Speculated)
      letWrap(*I);
    for (Instruction *I : Obsolete)
      I->eraseFromParent();
  }

private:
  /// The strided values that sub-thread 0 may discard while another uses its
  /// own, as `x - 1` in `x > 0 ? x - 1 : 0`. They may break their promises.
  SmallVector<Instruction *>
  findSpeculatedStrides(ArrayRef<Instruction *> All) const {
    SetVector<Instruction *> Reached;
    for (Instruction *I : All)
      if (Use *Address = addressOf(*I);
          Address
              ? MaskedPointer::of(*Address).Mask != nullptr
              : isa<SelectInst>(I) && Shapes.shapeOf(*I->getOperand(0)).Varies)
        Reached.insert(I);
    SmallVector<Instruction *> Strided;
    for (size_t Next = 0; Next < Reached.size(); ++Next) {
      Instruction *I = Reached[Next];
      if (Shape S = Shapes.shapeOf(*I);
          !S.Varies && S.Stride && I->hasPoisonGeneratingFlags())
        Strided.push_back(I);
      for (Value *Operand : I->operand_values())
        if (isa<Instruction>(Operand) && !isa<LoadInst>(Operand))
          Reached.insert(cast<Instruction>(Operand));
    }
    return Strided;
  }

  /// InstCombine gives back the promises that it can prove.
  void letWrap(Instruction &I) {
    if (I.getOpcode() != Instruction::Or)
      return I.dropPoisonGeneratingFlags();
    // Its stride is that of a sum.
    Builder.SetInsertPoint(&I);
    I.replaceAllUsesWith(Builder.CreateAdd(I.getOperand(0), I.getOperand(1)));
    Obsolete.push_back(&I);
  }

  void copy(Instruction &I) {
    Instruction *Last = &I;
    for (unsigned Sub = 1; Sub < Count; ++Sub) {
      Instruction *Copy = I.clone();
      Copy->insertAfter(Last);
      Copies[{&I, Sub}] = Last = Copy;
    }
  }

  void connectShuffle(Instruction &I) {
    Value *Data = I.getOperand(0);
    // Sub-thread 0 is the instruction itself, which holds the old table until
    // the end.
    for (unsigned Sub : reverse(seq(Count))) {
      std::optional<MergedShuffle> Merged =
          mergeShuffle(I, Shapes.Plan, Sub, K);
      if (!Merged)
        report_fatal_error("a shuffle cannot be merged");
      rewriteShuffle(*cast<Instruction>(inSubThread(&I, Sub)),
                     inSubThread(Data, Merged->From), Merged->Map);
    }
  }

  void connect(Instruction &I) {
    if (isShuffle(I))
      return connectShuffle(I);
    for (unsigned Sub = 1; Sub < Count; ++Sub)
      for (Use &Operand : cast<User>(Copies[{&I, Sub}])->operands())
        Operand = inSubThread(Operand, Sub);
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
    for (unsigned Sub = 1; Sub < Count; ++Sub) {
      auto *Copy = cast<AtomicRMWInst>(Copies[{&Update, Sub}]);
      Total =
          buildAtomicRMWValue(Combine, Builder, Total, Copy->getValOperand());
      Obsolete.push_back(Copy);
    }
    Update.setOperand(1, Total);
  }

  Value *inSubThread(Value *V, unsigned Sub) {
    Shape S = Shapes.shapeOf(*V);
    if (!Sub || S.isShared())
      return V;
    Value *&Copy = Copies[{V, Sub}];
    if (Copy)
      return Copy;
    Builder.SetInsertPoint(*cast<Instruction>(V)->getInsertionPointAfterDef());
    Type *Ty = V->getType();
    Value *Distance = Builder.CreateTrunc(
        Builder.getInt64(S.Stride * Sub),
        Ty->isPointerTy() ? dataLayoutOf(K.Kernel).getIndexType(Ty) : Ty);
    if (Ty->isPointerTy())
      return Copy = Builder.CreatePtrAdd(V, Distance);
    bool StaysInWindow = S.Stride > 0 && Shapes.windowOf(S).value_or(UINT_MAX) <
                                             Ty->getIntegerBitWidth();
    return Copy =
               Builder.CreateAdd(V, Distance, "", StaysInWindow, StaysInWindow);
  }

  /// When sub-threads that fill their window are tested against a bound, the
  /// test of each is one of just two tests of sub-thread 0. Equal masks then
  /// look equal.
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
    for (unsigned Sub = 0; Sub < Count; ++Sub) {
      auto *Copy = cast<ICmpInst>(inSubThread(&Test, Sub));
      auto Relation = Sub < InWindow ? ICmpInst::ICMP_ULE : ICmpInst::ICMP_ULT;
      if (ICmpInst::isSigned(Test.getPredicate()))
        Relation = ICmpInst::getSignedPredicate(Relation);
      Copy->setPredicate(IsBelow ? Relation
                                 : ICmpInst::getInversePredicate(Relation));
      Copy->setOperand(0, First);
      Copy->setOperand(1, Builder.getInt(Edge - InWindow));
    }
  }

  void joinSubThreads(Instruction &Any) {
    SmallVector<Value *> Masks;
    for (unsigned Sub = 0; Sub < Count; ++Sub)
      Masks.push_back(inSubThread(Any.getOperand(0), Sub));
    Builder.SetInsertPoint(&Any);
    Any.replaceAllUsesWith(Builder.CreateOr(Masks));
    Obsolete.push_back(&Any);
  }

  /// Sub-threads \p Sub and Sub + 1 of \p V as a vector, at the builder.
  Value *pairOf(Value *V, unsigned Sub) {
    if (Value *Pair = Pairs.lookup({V, Sub}))
      return Pair;
    if (Shapes.shapeOf(*V).isShared())
      return Builder.CreateVectorSplat(2, V);
    Value *Inner;
    if (match(V, m_FNeg(m_Value(Inner))))
      return Builder.CreateFNeg(pairOf(Inner, Sub));
    return createPair(Builder, inSubThread(V, Sub), inSubThread(V, Sub + 1));
  }

  Value *packed(Instruction &I, unsigned Sub) {
    Builder.SetInsertPoint(&I);
    if (auto *Phi = dyn_cast<PHINode>(&I))
      return Builder.CreatePHI(FixedVectorType::get(I.getType(), 2),
                               Phi->getNumIncomingValues());
    SmallVector<Value *, 3> Operands;
    for (Value *Operand : packedOperandsOf(I))
      Operands.push_back(pairOf(Operand, Sub));
    return createPacked(Builder, I, Operands);
  }

  void connectPacked(PHINode &Phi, unsigned Sub) {
    auto *Pair = cast<PHINode>(Pairs[{&Phi, Sub}]);
    for (auto [From, Incoming] : zip(Phi.blocks(), Phi.incoming_values())) {
      int Earlier = Pair->getBasicBlockIndex(From);
      Builder.SetInsertPoint(From->getTerminator());
      Pair->addIncoming(Earlier < 0 ? pairOf(Incoming, Sub)
                                    : Pair->getIncomingValue(Earlier),
                        From);
    }
  }

  void pack(ArrayRef<Instruction *> All) {
    auto Packs = [&](Value *V) {
      return isa<Instruction>(V) && Shapes.shapeOf(*V).Varies &&
             isPackable(*cast<Instruction>(V), K);
    };
    SmallVector<std::pair<Instruction *, unsigned>> Packed;
    for (Instruction *I : All)
      if (Packs(I) || (isa<PHINode>(I) && any_of(I->operand_values(), Packs)))
        for (unsigned Sub = 0; Sub < Count; Sub += 2) {
          Value *Pair = packed(*I, Sub);

          Pairs[{I, Sub}] = Pair;
          Packed.emplace_back(I, Sub);
        }
    for (auto [I, Sub] : Packed)
      if (auto *Phi = dyn_cast<PHINode>(I))
        connectPacked(*Phi, Sub);
    for (auto [I, Sub] : Packed)
      for (unsigned Half : {0, 1}) {
        auto *Scalar = cast<Instruction>(inSubThread(I, Sub + Half));
        Builder.SetInsertPoint(*I->getInsertionPointAfterDef());
        Scalar->replaceAllUsesWith(
            Builder.CreateExtractElement(Pairs[{I, Sub}], Half));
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

  KernelView &K;
  const SubThreads &Shapes;
  const unsigned Count;
  IRBuilder<> Builder;
  /// By the kernel's own value and a sub-thread.
  DenseMap<std::pair<Value *, unsigned>, Value *> Copies, Pairs;
  SmallVector<Instruction *> Obsolete;
};

} // namespace

bool updatesOnePlace(const Instruction &I, const SubThreads &Shapes) {
  return isa<AtomicRMWInst>(I) && commutes(cast<AtomicRMWInst>(I)) &&
         !I.isVolatile() && Shapes.shapeOf(*I.getOperand(0)).isShared();
}

void replicate(KernelView &K, const SubThreads &Shapes) {
  Replicator(K, Shapes).run();
}

} // namespace hone
