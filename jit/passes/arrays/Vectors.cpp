// Before the snapshot is taken, LLVM turns arrays of up to 16 elements into
// vectors. With a per-lane index each access then costs two instructions for
// each declared element. This turns them back, so that they are shrunk and
// placed like any other array.
//
// Legality: memory holds the latest version of the vector, and any use of an
// older one gets a copy.

#include "jit/passes/Compatibility.h"
#include "jit/passes/arrays/Array.h"
#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;

namespace hone {
namespace {

/// The vector that \p I reads or writes at a variable index, if it could be an
/// array. A vector of a word or two is cheaply shifted instead.
Value *indexedVector(Instruction &I) {
  if (!isa<ExtractElementInst, InsertElementInst>(I) ||
      isa<Constant>(I.getOperand(I.getNumOperands() - 1)))
    return nullptr;
  Type *Ty = I.getOperand(0)->getType();
  const DataLayout &Layout = dataLayoutOf(I);
  if (Layout.getTypeStoreSize(Ty) <= 8 ||
      Layout.getTypeSizeInBits(Ty->getScalarType()) !=
          Layout.getTypeAllocSizeInBits(Ty->getScalarType()))
    return nullptr;
  return isa<InsertElementInst>(I) ? &I : I.getOperand(0);
}

/// SimplifyCFG makes a select of two vectors out of a conditional store.
void restoreBranch(InsertElementInst &Insert) {
  auto *Select =
      Insert.hasOneUse() ? dyn_cast<SelectInst>(Insert.user_back()) : nullptr;
  Value *Old = Insert.getOperand(0);
  if (!Select || !is_contained(Select->operand_values(), Old) ||
      Select->getCondition()->getType()->isVectorTy())
    return;
  IRBuilder<> Builder(Select);
  Value *Writes = Builder.CreateFreeze(Select->getCondition());
  if (Select->getTrueValue() == Old)
    Writes = Builder.CreateNot(Writes);
  BasicBlock *Head = Select->getParent();
  BasicBlock *Then =
      SplitBlockAndInsertIfThen(Writes, Select->getIterator(), false)
          ->getParent();
  Insert.moveBefore(*Then, Then->begin());
  PHINode *Phi = IRBuilder<>(Select).CreatePHI(Old->getType(), 2);
  Phi->addIncoming(&Insert, Then);
  Phi->addIncoming(Old, Head);
  Select->replaceAllUsesWith(Phi);
  Select->eraseFromParent();
}

/// The successive values of one array: inserts, and the phis that join them.
using Versions = SetVector<Instruction *>;

Versions findVersions(Instruction &Seed) {
  Versions Found;
  Found.insert(&Seed);
  auto Add = [&](Value *V) {
    if (isa<InsertElementInst, PHINode>(V) && V->getType() == Seed.getType())
      Found.insert(cast<Instruction>(V));
  };
  for (size_t Next = 0; Next < Found.size(); ++Next) {
    for_each(Found[Next]->operand_values(), Add);
    for_each(Found[Next]->users(), Add);
  }
  return Found;
}

/// Memory holds the latest version. Whoever needs an older one, or all of one,
/// gets a copy that is loaded while it is the latest.
class VectorDemoter {
public:
  VectorDemoter(Function &Kernel, Type *Ty)
      : Kernel(Kernel), Builder(Kernel.getContext()),
        Memory(createAlloca(
            Kernel,
            ArrayType::get(Ty->getScalarType(),
                           cast<FixedVectorType>(Ty)->getNumElements()),
            Align(16))) {}

  /// For a vector that is computed as a whole and only read by element.
  AllocaInst *demoteTable(Value &Vector, ArrayRef<Instruction *> Reads) {
    auto *Definition = dyn_cast<Instruction>(&Vector);
    Builder.SetInsertPoint(
        *(Definition ? Definition : Memory)->getInsertionPointAfterDef());
    storeWhole(&Vector);
    for (Instruction *Read : Reads)
      loadElement(*Read, *Read);
    return Memory;
  }

  AllocaInst *demote(const Versions &All) {
    findLatest(All);
    // Readers come first: their loads follow a version, and its store will be
    // put ahead of it.
    for (Instruction *Version : All)
      serveReaders(*Version, All);
    for (Instruction *Version : All)
      if (auto *Insert = dyn_cast<InsertElementInst>(Version))
        storeElement(*Insert);
    for (Instruction *Version : All)
      if (auto *Phi = dyn_cast<PHINode>(Version))
        fillOnEdges(*Phi);
    for (Instruction *Version : All)
      Version->dropAllReferences();
    for (Instruction *Version : All)
      Version->eraseFromParent();
    return Memory;
  }

private:
  /// Finds the version that memory holds before each instruction that asks.
  void findLatest(const Versions &All) {
    ReversePostOrderTraversal<Function *> Blocks(&Kernel);
    for (bool Changed = true; std::exchange(Changed, false);)
      for (BasicBlock *Block : Blocks) {
        SmallPtrSet<Value *, 2> Arriving;
        for (BasicBlock *From : predecessors(Block))
          if (auto Found = Latest.find(From); Found != Latest.end())
            Arriving.insert(Found->second);
        Value *Held = Arriving.size() == 1 ? *Arriving.begin() : nullptr;
        for (Instruction &I : *Block) {
          if (isa<ExtractElementInst, InsertElementInst>(I))
            Latest[&I] = Held;
          if (All.contains(&I))
            Held = &I;
        }
        auto [Entry, IsNew] = Latest.try_emplace(Block, Held);
        Changed |= IsNew || std::exchange(Entry->second, Held) != Held;
      }
  }

  void serveReaders(Instruction &Version, const Versions &All) {
    Instruction &After = **Version.getInsertionPointAfterDef();
    Value *Copy = nullptr;
    bool IsOutlived = false;
    for (Use *U : to_vector(make_pointer_range(Version.uses()))) {
      auto *Reader = cast<Instruction>(U->getUser());
      auto *Phi = dyn_cast<PHINode>(Reader);
      bool IsLatest = Latest.lookup(Phi ? cast<Value>(Phi->getIncomingBlock(*U))
                                        : Reader) == &Version;
      IsOutlived |= !IsLatest || isa<SelectInst>(Reader);
      if (IsLatest && All.contains(Reader))
        continue;
      if (isa<ExtractElementInst>(Reader) &&
          (IsLatest || isa<Constant>(Reader->getOperand(1)))) {
        loadElement(*Reader, IsLatest ? *Reader : After);
        continue;
      }
      Builder.SetInsertPoint(&After);
      if (!Copy)
        Copy = Builder.CreateAlignedLoad(Version.getType(), Memory, Align(16));
      U->set(Copy);
    }
    if (IsOutlived)
      Outlived.insert(Version.user_begin(), Version.user_end());
  }

  uint64_t length() const {
    return Memory->getAllocatedType()->getArrayNumElements();
  }

  Value *elementAt(Value *Index) {
    return Builder.CreateGEP(
        Memory->getAllocatedType()->getArrayElementType(), Memory,
        Builder.CreateZExtOrTrunc(Index, Builder.getInt32Ty()));
  }

  /// Leaves \p Extract behind, dead.
  void loadElement(Instruction &Extract, Instruction &Place) {
    Builder.SetInsertPoint(&Place);
    Extract.replaceAllUsesWith(Builder.CreateLoad(
        Extract.getType(), elementAt(Extract.getOperand(1))));
    Extract.setOperand(0, PoisonValue::get(Extract.getOperand(0)->getType()));
  }

  /// By element, so that the unused ones can be dropped.
  void storeWhole(Value *Vector) {
    for (uint64_t N : seq(length()))
      if (Value *Element = Builder.CreateExtractElement(Vector, N);
          !isa<UndefValue>(Element))
        Builder.CreateStore(Element, elementAt(Builder.getInt32(N)));
  }

  void storeElement(InsertElementInst &Insert) {
    Builder.SetInsertPoint(&Insert);
    bool IsRefilled = Latest.lookup(&Insert) != Insert.getOperand(0);
    if (IsRefilled)
      storeWhole(Insert.getOperand(0));
    // Where the old version lives on, the insert may have been moved ahead of
    // the check on its index.
    Value *Index = Insert.getOperand(2);
    if (!isa<Constant>(Index) && (IsRefilled || Outlived.contains(&Insert)))
      Index = Builder.CreateBinaryIntrinsic(
          Intrinsic::umin, Builder.CreateFreeze(Index),
          ConstantInt::get(Index->getType(), length() - 1));
    Builder.CreateStore(Insert.getOperand(1), elementAt(Index));
  }

  void fillOnEdges(PHINode &Phi) {
    for (BasicBlock *From :
         SetVector<BasicBlock *>(Phi.block_begin(), Phi.block_end())) {
      Value *Incoming = Phi.getIncomingValueForBlock(From);
      if (Latest.lookup(From) == Incoming || isa<UndefValue>(Incoming))
        continue;
      if (!From->getSingleSuccessor())
        From = SplitBlockPredecessors(Phi.getParent(), From, "");
      Builder.SetInsertPoint(From->getTerminator());
      storeWhole(Incoming);
    }
  }

  Function &Kernel;
  IRBuilder<> Builder;
  AllocaInst *Memory;
  /// For a block, at its end. Null where paths disagree.
  DenseMap<Value *, Value *> Latest;
  /// The users of versions that are still needed after a newer one is made.
  SmallPtrSet<User *, 8> Outlived;
};

/// Whether the versions can share one piece of memory.
bool areSuccessive(const Versions &All) {
  SmallPtrSet<BasicBlock *, 8> Joins;
  return all_of(All, [&](Instruction *I) {
    return !isa<PHINode>(I) || Joins.insert(I->getParent()).second;
  });
}

SmallVector<Instruction *> indexedAccessesOf(Function &Kernel) {
  SmallVector<Instruction *> Found;
  for (Instruction &I : instructions(Kernel))
    if (indexedVector(I))
      Found.push_back(&I);
  return Found;
}

} // namespace

SmallVector<AllocaInst *> demoteVectors(Function &Kernel) {
  if (indexedAccessesOf(Kernel).empty())
    return {};
  removeUnreachableBlocks(Kernel);
  for (Instruction *I : indexedAccessesOf(Kernel))
    if (auto *Insert = dyn_cast<InsertElementInst>(I))
      restoreBranch(*Insert);

  std::vector<Versions> Arrays;
  MapVector<Value *, SmallVector<Instruction *>> Tables;
  DenseSet<Value *> Seen;
  for (Instruction *I : indexedAccessesOf(Kernel)) {
    Value *Vector = indexedVector(*I);
    if (!isa<InsertElementInst, PHINode>(Vector)) {
      Tables[Vector].push_back(I);
    } else if (!Seen.contains(Vector)) {
      Arrays.push_back(findVersions(*cast<Instruction>(Vector)));
      Seen.insert(Arrays.back().begin(), Arrays.back().end());
    }
  }

  SmallVector<AllocaInst *> Made;
  for (auto &[Vector, Reads] : Tables)
    Made.push_back(
        VectorDemoter(Kernel, Vector->getType()).demoteTable(*Vector, Reads));
  for (const Versions &All : make_filter_range(Arrays, areSuccessive))
    Made.push_back(VectorDemoter(Kernel, All.front()->getType()).demote(All));
  return Made;
}

} // namespace hone
