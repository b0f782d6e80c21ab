// Turns "these pointers lie in different allocations" into alias scopes on
// plain loads and stores. The `noalias` attribute would say too much: it also
// rules out other threads' writes across a barrier.

#include "jit/passes/Compatibility.h"
#include "jit/passes/LinearForm.h"
#include "jit/passes/Memory.h"
#include "jit/passes/Passes.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/MDBuilder.h"
#include "llvm/IR/Operator.h"
#include "llvm/Support/AMDGPUAddrSpace.h"

using namespace llvm;

namespace hone {
namespace {

/// The accesses through one pointer argument, or to one device variable.
struct Buffer {
  const FieldFact *Fact = nullptr; ///< Null for a variable.
  SmallVector<Instruction *> Accesses;
  bool IsWritten = false;
  bool StaysInRoom = true;
  /// Then the pointer does not stand for the end of another allocation.
  bool IsIndexedForwards = false;
  MDNode *Scope = nullptr;

  bool mayBeEndOf(const Buffer &Other) const {
    return !IsIndexedForwards && (Fact->EndOf & Other.Fact->ownBit());
  }

  bool isApartFrom(const Buffer &Other) const {
    if (this == &Other)
      return false;
    if (!Fact || !Other.Fact)
      return true;
    return !mayBeEndOf(Other) && !Other.mayBeEndOf(*this) &&
           (Fact->Allocation != Other.Fact->Allocation ||
            (StaysInRoom && Other.StaysInRoom));
  }
};

class OverlapMarker {
public:
  explicit OverlapMarker(Job &J) : J(J), Forms(J) {}

  void run() {
    for (Instruction &I : instructions(J.Kernel))
      note(I);
    // Each list names every other buffer, so their size is bounded.
    constexpr size_t MaxBuffers = 64;
    if (Buffers.size() > MaxBuffers)
      return;
    MDBuilder Builder(J.Kernel.getContext());
    MDNode *Domain = Builder.createAnonymousAliasScopeDomain("hone");
    for (Buffer &B : make_second_range(Buffers))
      B.Scope = Builder.createAnonymousAliasScope(Domain);
    for (Buffer &B : make_second_range(Buffers))
      mark(B);
  }

private:
  Buffer *bufferOf(const Value *Object) {
    if (isa<GlobalVariable>(Object))
      return &Buffers[Object];
    std::optional<uint32_t> Offset = argumentOffsetOf(*Object, J);
    const FieldFact *Fact = Offset ? J.Spec.factAt(*Offset) : nullptr;
    if (!Fact || !Fact->Allocation)
      return nullptr;
    Buffer &Found = Buffers[Fact];
    Found.Fact = Fact;
    return &Found;
  }

  /// Whether the access \p I provably lies in the first \p Room bytes.
  bool liesWithin(Instruction &I, uint64_t Room) {
    const DataLayout &Layout = J.Kernel.getDataLayout();
    ConstantRange Offset(APInt(64, 0));
    Value *Pointer = (*addressOf(I))->stripPointerCasts();
    while (auto *Step = dyn_cast<GEPOperator>(Pointer)) {
      OffsetTerms Terms;
      APInt Constant(64, 0);
      if (!Step->collectOffset(Layout, 64, Terms, Constant))
        return false;
      Offset = Offset.add(Constant);
      for (auto &[Index, Scale] : Terms)
        Offset =
            Offset.add(J.rangeAt(*Index, I).sextOrTrunc(64).multiply(Scale));
      Pointer = Step->getPointerOperand()->stripPointerCasts();
    }
    uint64_t Size = sizeOfAccess(I);
    return argumentOffsetOf(*Pointer, J) && Size <= Room &&
           Offset.getUnsignedMax().ule(Room - Size);
  }

  /// Whether offsets in \p Range are ahead of the argument \p Base, but for a
  /// margin that a bounds check keeps them from.
  bool goesForwards(const Value &Base, const ConstantRange &Range) {
    constexpr unsigned MarginsAhead = 4;
    return argumentOffsetOf(*Base.stripPointerCasts(), J) &&
           Range.getSignedMax().isNonNegative() &&
           Range.getSignedMax().sge(-Range.getSignedMin() * MarginsAhead);
  }

  /// Some programs reach one buffer from another, by an offset that the host
  /// worked out. Once that is folded, it shows.
  static bool leavesAllocation(const ConstantRange &Range,
                               const FieldFact &Fact) {
    return Range.isAllNegative() ||
           (Fact.Readable > 1 && Range.getSignedMin().sge(Fact.Readable));
  }

  void noteAccess(Instruction &I, Value *Address, bool Writes) {
    auto Objects = objectsOf(Address);
    for (const Value *Object : Objects) {
      unsigned Space = Object->getType()->getPointerAddressSpace();
      if (Space == AMDGPUAS::LOCAL_ADDRESS ||
          Space == AMDGPUAS::PRIVATE_ADDRESS)
        continue;
      Buffer *B = bufferOf(Object);
      auto [Base, Offset] = Forms.address(*Address->stripPointerCasts());
      ConstantRange Range = Forms.rangeOf(Offset);
      if (!B || (B->Fact && leavesAllocation(Range, *B->Fact))) {
        AnythingMayChange |= Writes;
        continue;
      }
      B->IsWritten |= Writes;
      B->IsIndexedForwards |= goesForwards(*Base, Range);
      bool IsMarked = Objects.size() == 1 && isPlainAccess(I);
      B->StaysInRoom = B->StaysInRoom && IsMarked && B->Fact && B->Fact->Room &&
                       liesWithin(I, B->Fact->Room);
      if (IsMarked)
        B->Accesses.push_back(&I);
    }
  }

  /// Whether \p I could let this kernel see what another kernel or the host
  /// writes meanwhile.
  bool listensOutside(Instruction &I) {
    std::optional<SyncScope::ID> Scope = getAtomicSyncScopeID(&I);
    if (!Scope)
      return I.isVolatile() && addressOf(I) &&
             (*addressOf(I))->getType()->getPointerAddressSpace() !=
                 AMDGPUAS::LOCAL_ADDRESS;
    if (!isa<FenceInst>(I))
      return !I.use_empty() &&
             (*addressOf(I))->getType()->getPointerAddressSpace() !=
                 AMDGPUAS::LOCAL_ADDRESS;
    LLVMContext &Context = I.getContext();
    return Scope != Context.getOrInsertSyncScopeID("workgroup") &&
           Scope != Context.getOrInsertSyncScopeID("wavefront");
  }

  void note(Instruction &I) {
    AnythingMayChange |= listensOutside(I);
    if (Use *Address = addressOf(I))
      return noteAccess(I, *Address, !isa<LoadInst>(I));
    if (auto *Fill = dyn_cast<MemIntrinsic>(&I))
      return noteAccess(I, Fill->getRawDest(), true);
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

  void mark(const Buffer &B) {
    LLVMContext &Context = J.Kernel.getContext();
    SmallVector<Metadata *> Apart;
    bool MayChange = AnythingMayChange;
    for (const Buffer &Other : make_second_range(Buffers)) {
      if (B.isApartFrom(Other))
        Apart.push_back(Other.Scope);
      else
        MayChange |= Other.IsWritten;
    }
    for (Instruction *I : B.Accesses) {
      auto Add = [&](unsigned Kind, ArrayRef<Metadata *> Scopes) {
        I->setMetadata(Kind, MDNode::concatenate(I->getMetadata(Kind),
                                                 MDNode::get(Context, Scopes)));
      };
      Add(LLVMContext::MD_alias_scope, B.Scope);
      Add(LLVMContext::MD_noalias, Apart);
      // This also holds across fences, and lets uniform loads be scalar.
      if (!MayChange)
        I->setMetadata(LLVMContext::MD_invariant_load,
                       MDNode::get(Context, {}));
    }
  }

  Job &J;
  LinearForms Forms;
  /// By fact or variable.
  MapVector<const void *, Buffer> Buffers;
  bool AnythingMayChange = false;
};

} // namespace

void markOverlap(Job &J) {
  if (!J.Spec.Choices.UseOverlap)
    return;
  OverlapMarker(J).run();
  J.forgetAnalyses();
}

} // namespace hone
