// Copying a struct is a call to memcpy until the back end expands it, so the
// passes before can neither tell which buffers it touches nor merge threads
// around it. As a load and a store it is like any other access.
//
// Legality: the copy is not volatile, and all its words are loaded before any
// is stored, as in the back end's expansion.

#include "jit/passes/Passes.h"
#include "jit/passes/analysis/Memory.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace hone {

static constexpr uint64_t WordBytes = 4, MaxBytes = 128;

/// Those of private arrays are for promoteArrays to see.
static bool isSmallCopy(const MemCpyInst &Copy) {
  const auto *Bytes = dyn_cast<ConstantInt>(Copy.getLength());
  return Bytes && Bytes->getZExtValue() <= MaxBytes &&
         Bytes->getZExtValue() % WordBytes == 0 && !Copy.isVolatile() &&
         Copy.getSourceAlign().valueOrOne() >= WordBytes &&
         Copy.getDestAlign().valueOrOne() >= WordBytes &&
         !isPrivate(Copy.getRawSource()) && !isPrivate(Copy.getRawDest());
}

static void spellOut(MemCpyInst &Copy) {
  IRBuilder<> Builder(&Copy);
  uint64_t Bytes = cast<ConstantInt>(Copy.getLength())->getZExtValue();
  auto At = [&](Value *Start, uint64_t Offset) {
    return Builder.CreateConstInBoundsGEP1_64(Builder.getInt8Ty(), Start,
                                              Offset);
  };
  // The back end joins the words again.
  SmallVector<Value *> Words;
  for (uint64_t Offset = 0; Offset < Bytes; Offset += WordBytes)
    Words.push_back(Builder.CreateAlignedLoad(
        Builder.getInt32Ty(), At(Copy.getRawSource(), Offset),
        commonAlignment(Copy.getSourceAlign().valueOrOne(), Offset)));
  for (auto [Index, Word] : enumerate(Words))
    Builder.CreateAlignedStore(
        Word, At(Copy.getRawDest(), Index * WordBytes),
        commonAlignment(Copy.getDestAlign().valueOrOne(), Index * WordBytes));
  Copy.eraseFromParent();
}

PreservedAnalyses spellOutCopies(KernelView &K) {
  for (Instruction &I : make_early_inc_range(instructions(K.Kernel)))
    if (auto *Copy = dyn_cast<MemCpyInst>(&I); Copy && isSmallCopy(*Copy))
      spellOut(*Copy);
  return keptBranches(true);
}

} // namespace hone
