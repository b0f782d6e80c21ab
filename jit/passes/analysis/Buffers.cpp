#include "jit/passes/analysis/Buffers.h"
#include "jit/passes/Compatibility.h"
#include "jit/passes/analysis/Memory.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace hone {

/// Whether \p I could let a thread see what another block, another kernel or
/// the host writes meanwhile.
static bool listensOutside(Instruction &I) {
  if (Use *Address = addressOf(I))
    return !isPlainAccess(I) && (I.isVolatile() || !I.use_empty()) &&
           !isPrivate(*Address) &&
           (*Address)->getType()->getPointerAddressSpace() !=
               AMDGPUAS::LOCAL_ADDRESS;
  const auto *Fence = dyn_cast<FenceInst>(&I);
  LLVMContext &Context = I.getContext();
  return Fence && none_of(ArrayRef<StringRef>{"workgroup", "wavefront"},
                          [&](StringRef Scope) {
                            return Fence->getSyncScopeID() ==
                                   Context.getOrInsertSyncScopeID(Scope);
                          });
}

bool Buffer::isApartFrom(const Buffer &Other) const {
  return this != &Other &&
         (!Fact || !Other.Fact || Fact->Allocation != Other.Fact->Allocation ||
          (StaysInRoom && Other.StaysInRoom));
}

Buffers::Buffers(KernelView &K) : K(K), Forms(K) {
  for (Instruction &I : instructions(K.Kernel))
    note(I);
  for (const Buffer &Home : all())
    for (const Instruction *Access : Home.Accesses)
      Homes[Access] = &Home;
}

bool Buffers::areApart(const Instruction &A, const Instruction &B) const {
  const Buffer *First = Homes.lookup(&A), *Second = Homes.lookup(&B);
  return First && Second && First->isApartFrom(*Second);
}

Buffer *Buffers::bufferOf(const Value *Object) {
  if (isa<GlobalVariable>(Object))
    return &ByOrigin[Object];
  const FieldFact *Fact = factOf(*Object, K);
  if (!Fact || !Fact->Allocation)
    return nullptr;
  Buffer &Found = ByOrigin[Fact];
  Found.Fact = Fact;
  return &Found;
}

/// Whether \p Access provably lies in the first \p Bytes from an argument.
bool Buffers::liesWithin(Instruction &Access, uint64_t Bytes) {
  if (!addressOf(Access) || sizeOfAccess(Access) > Bytes)
    return false;
  uint64_t Last = Bytes - sizeOfAccess(Access);
  Value *Pointer = (*addressOf(Access))->stripPointerCasts();
  if (auto [Base, Form] = Forms.address(*Pointer);
      argumentOffsetOf(*Base->stripPointerCasts(), K) &&
      Forms.rangeOf(Form).getUnsignedMax().ule(Last))
    return true;

  // A bounds check tells of an index as it is written, not of its terms.
  const DataLayout &Layout = dataLayoutOf(K.Kernel);
  ConstantRange Offset(APInt(64, 0));
  while (std::optional<AddressStep> Step = stepTo(*Pointer, Layout)) {
    Offset = Offset.add(APInt(64, Step->Constant));
    for (auto [Index, Scale] : Step->Indices)
      Offset = Offset.add(
          K.rangeAt(*Index, Access).sextOrTrunc(64).multiply(APInt(64, Scale)));
    Pointer = Step->Base->stripPointerCasts();
  }
  return argumentOffsetOf(*Pointer, K) && Offset.getUnsignedMax().ule(Last);
}

bool Buffers::staysInAllocation(Instruction &I, Value &Address,
                                const FieldFact &Fact) {
  if (Fact.Strays)
    return liesWithin(I, Fact.Readable);
  // Some programs reach one buffer from another, by an offset that the host
  // worked out. Once that is folded, it shows.
  ConstantRange Range =
      Forms.rangeOf(Forms.address(*Address.stripPointerCasts()).Offset);
  return !Range.isAllNegative() &&
         (Fact.Readable <= 1 || Range.getSignedMin().slt(Fact.Readable));
}

void Buffers::noteAccess(Instruction &I, Value &Address, bool Writes) {
  auto Objects = objectsOf(&Address);
  for (const Value *Object : Objects) {
    unsigned Space = Object->getType()->getPointerAddressSpace();
    if (Space == AMDGPUAS::LOCAL_ADDRESS || Space == AMDGPUAS::PRIVATE_ADDRESS)
      continue;
    Buffer *B = bufferOf(Object);
    if (!B || (B->Fact && !staysInAllocation(I, Address, *B->Fact))) {
      AnythingMayChange |= Writes;
      continue;
    }
    B->IsWritten |= Writes;
    B->StaysInRoom = B->StaysInRoom && B->Fact && liesWithin(I, B->Fact->Room);
    if (Objects.size() == 1)
      B->Accesses.push_back(&I);
  }
}

void Buffers::note(Instruction &I) {
  AnythingMayChange |= listensOutside(I);
  if (Use *Address = addressOf(I))
    return noteAccess(I, **Address, !isa<LoadInst>(I));
  if (auto *Fill = dyn_cast<MemIntrinsic>(&I))
    return noteAccess(I, *Fill->getRawDest(), true);
  auto *Call = dyn_cast<CallBase>(&I);
  if (!Call || Call->onlyReadsMemory() ||
      Call->onlyAccessesInaccessibleMemory() || isAssumeLikeIntrinsic(Call))
    return;
  // Barriers and the like claim to write, but are given no address.
  AnythingMayChange |=
      !isa<IntrinsicInst>(Call) || any_of(Call->args(), [](Value *Operand) {
        return Operand->getType()->isPointerTy() ||
               Operand->getType()->isVectorTy();
      });
}

} // namespace hone
