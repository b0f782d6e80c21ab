#include "jit/passes/branches/Mask.h"
#include "jit/passes/Compatibility.h"
#include "jit/passes/analysis/Memory.h"
#include "jit/passes/pins/Opaque.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/AMDGPUAddrSpace.h"

using namespace llvm;

namespace hone {

static constexpr StringLiteral MaskedPrefix = "hone.masked.";

MaskedPointer MaskedPointer::of(Value *V) {
  if (!isMarkerCall(*V, MaskedPrefix))
    return {V, nullptr};
  auto *Call = cast<CallInst>(V);
  return {Call->getArgOperand(0), Call->getArgOperand(1)};
}

void maskAccess(Instruction &Access, Value *Mask) {
  IRBuilder<> Builder(&Access);
  Use &Address = *addressOf(Access);
  auto [Pointer, Inner] = MaskedPointer::of(Address);
  Address = createMarkerCall(
      MaskedPrefix,
      {Pointer, Inner ? Builder.CreateLogicalAnd(Mask, Inner) : Mask}, &Access);
}

Value *spellAddress(const LinearAddress &Address, Instruction *Place) {
  IRBuilder<> Builder(Place);
  Value *Pointer = Address.Base;
  Type *Index = dataLayoutOf(*Place).getIndexType(Pointer->getType());
  auto Number = [&](int64_t N) {
    return Builder.CreateTrunc(Builder.getInt64(N), Index);
  };
  for (const Term &T : Address.Offset.Terms)
    Pointer = Builder.CreatePtrAdd(
        Pointer,
        Builder.CreateMul(Builder.CreateIntCast(T.Variable, Index, T.IsSigned),
                          Number(T.Scale)));
  return Builder.CreatePtrAdd(Pointer, Number(Address.Offset.Constant));
}

void forgetConditions(Instruction &I) {
  if (auto *Or = dyn_cast<PossiblyDisjointInst>(&I); Or && Or->isDisjoint()) {
    Or->replaceAllUsesWith(
        IRBuilder<>(Or).CreateAdd(Or->getOperand(0), Or->getOperand(1)));
    Or->setIsDisjoint(false);
  }
  // Fast-math flags may select how an operation is lowered.
  if (!isa<FPMathOperator>(I))
    I.dropPoisonGeneratingAnnotations();
  I.dropUBImplyingAttrsAndUnknownMetadata(
      {LLVMContext::MD_tbaa, LLVMContext::MD_alias_scope,
       LLVMContext::MD_noalias, LLVMContext::MD_invariant_load,
       LLVMContext::MD_nontemporal, LLVMContext::MD_fpmath,
       LLVMContext::MD_loop});
}

uint64_t readableBytes(const Value &Base, const KernelView &K) {
  const Value &Object = *Base.stripPointerCasts();
  if (const auto *Variable = dyn_cast<GlobalVariable>(&Object)) {
    bool IsDynamicLds = Variable->isDeclaration() &&
                        Variable->getAddressSpace() == AMDGPUAS::LOCAL_ADDRESS;
    return IsDynamicLds ? K.Spec.DynamicLds.Min
                        : dataLayoutOf(K.Kernel).getTypeAllocSize(
                              Variable->getValueType());
  }
  if (const auto *Arg = dyn_cast<Argument>(&Object); Arg && Arg->hasByRefAttr())
    return K.Info.Arguments[Arg->getArgNo()].Size;
  const FieldFact *Fact = factOf(Object, K);
  return Fact ? Fact->Readable : 0;
}

bool isReadable(const LinearAddress &Address, uint64_t Size, LinearForms &Forms,
                const KernelView &K) {
  uint64_t Bytes = readableBytes(*Address.Base, K);
  return Bytes >= Size &&
         Forms.rangeOf(Address.Offset).getUnsignedMax().ule(Bytes - Size);
}

} // namespace hone
