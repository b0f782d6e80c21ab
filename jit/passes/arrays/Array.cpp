#include "jit/passes/arrays/Array.h"
#include "jit/passes/Compatibility.h"
#include "llvm/IR/InstIterator.h"

using namespace llvm;

namespace hone {

Interval PrivateArray::readBytes() const {
  Interval Read;
  for (const ArrayAccess &Access : Accesses)
    if (Access.Reads)
      Read = Read.join(Access.bytes());
  return Read;
}

Align PrivateArray::alignment() const {
  if (!isPlain())
    return Alloca->getAlign();
  Align Needed;
  for (const ArrayAccess &Access : Accesses)
    Needed =
        std::max(Needed, commonAlignment(Access.At.alignment(), Access.Size));
  return Needed;
}

SmallVector<AllocaInst *> allocasOf(Function &F) {
  SmallVector<AllocaInst *> Allocas;
  for (Instruction &I : instructions(F))
    if (auto *Alloca = dyn_cast<AllocaInst>(&I))
      Allocas.push_back(Alloca);
  return Allocas;
}

int64_t declaredBytes(const AllocaInst &Alloca) {
  return Alloca.getAllocationSize(dataLayoutOf(Alloca))
      .value_or(TypeSize::getFixed(0));
}

AllocaInst *createAlloca(Function &F, Type *Ty, MaybeAlign Alignment) {
  BasicBlock &Entry = F.getEntryBlock();
  AllocaInst *Alloca = IRBuilder<>(&Entry, Entry.begin()).CreateAlloca(Ty);
  Alloca->setAlignment(Alignment.value_or(Alloca->getAlign()));
  return Alloca;
}

SmallVector<Use *> finalUsesOf(AllocaInst &Alloca) {
  SmallVector<Use *> Uses;
  for (SmallVector<Value *> Pointers{&Alloca}; !Pointers.empty();)
    for (Use &U : Pointers.pop_back_val()->uses()) {
      User *Next = U.getUser();
      if (isa<GetElementPtrInst, AddrSpaceCastInst>(Next) &&
          Next->getType()->isPointerTy())
        Pointers.push_back(Next);
      else
        Uses.push_back(&U);
    }
  return Uses;
}

// Before LLVM 22, a size comes first.
Value *markedPointerOf(Instruction &Marker) {
  return cast<CallBase>(Marker).args().end()[-1];
}

} // namespace hone
