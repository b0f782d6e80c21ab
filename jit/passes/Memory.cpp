#include "jit/passes/Memory.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/Support/AMDGPUAddrSpace.h"

using namespace llvm;

namespace hone {

Use *addressOf(Instruction &I) {
  if (isa<StoreInst>(I))
    return &I.getOperandUse(StoreInst::getPointerOperandIndex());
  if (isa<LoadInst, AtomicRMWInst, AtomicCmpXchgInst>(I))
    return &I.getOperandUse(0);
  return nullptr;
}

bool isPlainAccess(const Instruction &I) {
  return isa<LoadInst, StoreInst>(I) && !I.isAtomic() && !I.isVolatile();
}

uint64_t sizeOfAccess(Instruction &I) {
  return I.getDataLayout().getTypeStoreSize(getLoadStoreType(&I));
}

SmallVector<const Value *, 2> objectsOf(const Value *Pointer) {
  SmallVector<const Value *, 2> Objects;
  getUnderlyingObjects(Pointer, Objects, nullptr, /*MaxLookup=*/0);
  return Objects;
}

bool isPrivate(const Value *Pointer) {
  return Pointer->getType()->getPointerAddressSpace() ==
             AMDGPUAS::PRIVATE_ADDRESS ||
         all_of(objectsOf(Pointer), IsaPred<AllocaInst>);
}

std::pair<const Value *, int64_t> baseAndOffset(const Value *Pointer,
                                                const Job &J) {
  int64_t Offset = 0;
  const Value *Base = GetPointerBaseWithConstantOffset(
      Pointer, Offset, J.Kernel.getDataLayout());
  return {Base, Offset};
}

std::optional<uint32_t> argumentOffsetOf(const Value &V, const Job &J) {
  const auto *Load = dyn_cast<LoadInst>(&V);
  auto [Base, Offset] = Load ? baseAndOffset(Load->getPointerOperand(), J)
                             : std::pair(&V, int64_t(0));
  const auto *Arg = dyn_cast<Argument>(Base);
  if (!Arg || Arg->hasByRefAttr() != bool(Load))
    return std::nullopt;
  const ArgumentSlot &Slot = J.Info.Arguments[Arg->getArgNo()];
  if (Offset < 0 || Offset >= Slot.Size)
    return std::nullopt;
  return Slot.Offset + Offset;
}

} // namespace hone
