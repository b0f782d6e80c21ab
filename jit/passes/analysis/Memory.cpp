#include "jit/passes/analysis/Memory.h"
#include "jit/passes/Compatibility.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/Operator.h"
#include "llvm/Support/AMDGPUAddrSpace.h"

using namespace llvm;

namespace hone {

GlobalVariable *createLdsVariable(Module &M, uint64_t Bytes, Align Alignment,
                                  StringRef Name) {
  Type *Ty = ArrayType::get(Type::getInt8Ty(M.getContext()), Bytes);
  auto *Variable = new GlobalVariable(
      M, Ty, /*isConstant=*/false, GlobalValue::InternalLinkage,
      PoisonValue::get(Ty), Name, nullptr, GlobalValue::NotThreadLocal,
      AMDGPUAS::LOCAL_ADDRESS);
  Variable->setAlignment(Alignment);
  return Variable;
}

uint32_t staticLdsBytes(Module &M) {
  // The back end lays the variables out in an order of its own, so allow for
  // padding after each.
  Align Largest(16);
  uint64_t Bytes = 0;
  for (GlobalVariable &Variable : ldsVariablesOf(M))
    if (Variable.isConstantUsed()) {
      Largest = std::max(Largest, Variable.getAlign().valueOrOne());
      Bytes += alignTo(
          M.getDataLayout().getTypeAllocSize(Variable.getValueType()), Largest);
    }
  return Bytes;
}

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

bool isInvariant(const Instruction &I) {
  return I.hasMetadata(LLVMContext::MD_invariant_load) ||
         cast<LoadInst>(I).getPointerAddressSpace() ==
             AMDGPUAS::CONSTANT_ADDRESS;
}

bool commutes(const AtomicRMWInst &Update) {
  switch (Update.getOperation()) {
  case AtomicRMWInst::Add:
  case AtomicRMWInst::Sub:
  case AtomicRMWInst::And:
  case AtomicRMWInst::Or:
  case AtomicRMWInst::Xor:
  case AtomicRMWInst::Max:
  case AtomicRMWInst::Min:
  case AtomicRMWInst::UMax:
  case AtomicRMWInst::UMin:
    return Update.use_empty();
  default:
    return false;
  }
}

bool commuteWithEachOther(const Instruction &A, const Instruction &B) {
  const auto *First = dyn_cast<AtomicRMWInst>(&A),
             *Second = dyn_cast<AtomicRMWInst>(&B);
  return First && Second && commutes(*First) && commutes(*Second) &&
         First->getOperation() == Second->getOperation() &&
         First->getType() == Second->getType();
}

uint64_t sizeOfAccess(Instruction &I) {
  return dataLayoutOf(I).getTypeStoreSize(isa<LoadInst, StoreInst>(I)
                                              ? getLoadStoreType(&I)
                                              : I.getOperand(1)->getType());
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

std::optional<AddressStep> stepTo(Value &Pointer, const DataLayout &Layout) {
  auto *Element = dyn_cast<GEPOperator>(&Pointer);
  unsigned Width = Layout.getIndexTypeSizeInBits(Pointer.getType());
  OffsetTerms Indices;
  APInt Constant(Width, 0);
  if (!Element || Width > 64 ||
      !Element->collectOffset(Layout, Width, Indices, Constant))
    return std::nullopt;
  AddressStep Step{Element->getPointerOperand(), Constant.getSExtValue(), {}};
  for (auto &[Index, Scale] : Indices) {
    if (Index->getType()->getScalarSizeInBits() > 64)
      return std::nullopt;
    Step.Indices.emplace_back(Index, Scale.getSExtValue());
  }
  return Step;
}

std::pair<const Value *, int64_t> baseAndOffset(const Value *Pointer,
                                                const KernelView &K) {
  int64_t Offset = 0;
  const Value *Base =
      GetPointerBaseWithConstantOffset(Pointer, Offset, dataLayoutOf(K.Kernel));
  return {Base, Offset};
}

/// The argument or constant that \p Base is, or points to if \p IsLoaded.
static const ArgumentSlot *slotOf(const Value &Base, bool IsLoaded,
                                  const KernelInfo &Info) {
  if (const auto *Arg = dyn_cast<Argument>(&Base))
    return Arg->hasByRefAttr() == IsLoaded ? &Info.Arguments[Arg->getArgNo()]
                                           : nullptr;
  if (IsLoaded && isa<GlobalVariable>(Base))
    for (const ConstantSlot &Constant : Info.Constants)
      if (Base.getName() == Constant.Symbol)
        return &Constant.Place;
  return nullptr;
}

std::optional<uint32_t> argumentOffsetOf(const Value &V, const KernelView &K) {
  const auto *Load = dyn_cast<LoadInst>(&V);
  auto [Base, Offset] = Load ? baseAndOffset(Load->getPointerOperand(), K)
                             : std::pair(&V, int64_t(0));
  const ArgumentSlot *Slot = slotOf(*Base, Load != nullptr, K.Info);
  if (!Slot || Offset < 0 || Offset >= Slot->Size)
    return std::nullopt;
  return Slot->Offset + Offset;
}

const FieldFact *factOf(const Value &V, const KernelView &K) {
  std::optional<uint32_t> Offset = argumentOffsetOf(V, K);
  return Offset ? K.Spec.factAt(*Offset) : nullptr;
}

} // namespace hone
