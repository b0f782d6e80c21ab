// Writes the specialization into the kernel. A kernel learns of its launch from
// three blocks of memory and from its ids, so a fact is either some known bits
// in one of those blocks, or the range of an id.
//
// Legality: the guard has checked each fact, and only launches of whole blocks
// get a variant. What LLVM then folds is right because of the pins.

#include "jit/passes/Compatibility.h"
#include "jit/passes/Passes.h"
#include "jit/passes/analysis/Ids.h"
#include "jit/passes/analysis/Memory.h"
#include "jit/passes/facts/Geometry.h"
#include "llvm/ADT/SmallString.h"
#include "llvm/Analysis/ConstantFolding.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/KnownBits.h"

using namespace llvm;

namespace hone {
namespace {

/// Marks a load whose known bits are already spelled out.
constexpr StringLiteral Applied = "hone.applied";

/// The known bits of a block of memory.
class KnownBytes {
public:
  void set(uint64_t Offset, unsigned Size, uint64_t Mask, uint64_t Bits) {
    Bytes.resize(std::max<size_t>(Bytes.size(), Offset + Size));
    for (unsigned I = 0; I < Size; ++I)
      Bytes[Offset + I] = {uint8_t(Mask >> 8 * I), uint8_t(Bits >> 8 * I)};
  }

  void set(uint64_t Offset, unsigned Size, Bounds Range) {
    uint64_t Mask =
        ~maskTrailingOnes<uint64_t>(bit_width(Range.Min ^ Range.Max));
    set(Offset, Size, Mask, Range.Min & Mask);
  }

  KnownBits read(uint64_t Offset, unsigned Size) const {
    KnownBits Known(8 * Size);
    for (unsigned I = 0; I < Size && Offset + I < Bytes.size(); ++I) {
      auto [Mask, Bits] = Bytes[Offset + I];
      Known.Zero.insertBits(uint8_t(Mask & ~Bits), 8 * I, 8);
      Known.One.insertBits(Bits, 8 * I, 8);
    }
    return Known;
  }

private:
  SmallVector<std::pair<uint8_t, uint8_t>> Bytes;
};

KnownBytes explicitArguments(const KernelView &K) {
  KnownBytes Known;
  for (const FieldFact &Fact : K.Spec.Fields)
    Known.set(Fact.Offset, Fact.Size, Fact.Mask, Fact.Bits);
  return Known;
}

/// The layout is that of code object versions 5 and 6. Version 4 has its
/// geometry in the dispatch packet alone.
KnownBytes hiddenArguments(const KernelView &K) {
  constexpr unsigned BlockCounts = 0, BlockSizes = 12, Remainders = 18,
                     DynamicLdsSize = 120;
  KnownBytes Known;
  auto *Version = mdconst::extract_or_null<ConstantInt>(
      K.Kernel.getParent()->getModuleFlag("amdhsa_code_object_version"));
  if (!Version || Version->getZExtValue() < 500)
    return Known;
  for (unsigned D = 0; D < 3; ++D) {
    Known.set(BlockCounts + 4 * D, 4, K.launch().Grid[D]);
    Known.set(BlockSizes + 2 * D, 2, K.launch().Block[D]);
    Known.set(Remainders + 2 * D, 2, Bounds::exactly(0));
  }
  Known.set(DynamicLdsSize, 4, K.Spec.DynamicLds);
  return Known;
}

KnownBytes dispatchPacket(const KernelView &K) {
  constexpr unsigned BlockSizes = 4, ThreadCounts = 12;
  KnownBytes Known;
  for (unsigned D = 0; D < 3; ++D) {
    Bounds Grid = K.launch().Grid[D], Block = K.launch().Block[D];
    Known.set(BlockSizes + 2 * D, 2, Block);
    if (Grid.isExact() && Block.isExact())
      Known.set(ThreadCounts + 4 * D, 4, Bounds::exactly(Grid.Min * Block.Min));
  }
  return Known;
}

/// Makes the users of \p V, which is defined before \p Place, see \p Known.
bool spellOut(Value &V, const KnownBits &Known, Instruction *Place) {
  Type *Ty = V.getType();
  const DataLayout &Layout = dataLayoutOf(*Place);
  if (Known.isUnknown() || Ty->isAggregateType())
    return false;
  auto AsValue = [&](const APInt &Bits) {
    return ConstantFoldLoadFromConst(ConstantInt::get(V.getContext(), Bits), Ty,
                                     Layout);
  };
  if (Known.isConstant() && (Known.isZero() || !Ty->isPtrOrPtrVectorTy())) {
    Constant *Whole = AsValue(Known.One);
    if (Whole)
      V.replaceAllUsesWith(Whole);
    return Whole;
  }
  if (!Ty->isIntOrIntVectorTy() || !Layout.typeSizeEqualsStoreSize(Ty))
    return false;
  Instruction *Cleared = BinaryOperator::CreateAnd(
      &V, AsValue(~(Known.Zero | Known.One)), "", Place->getIterator());
  Instruction *Filled = BinaryOperator::CreateOr(Cleared, AsValue(Known.One),
                                                 "", Place->getIterator());
  V.replaceUsesWithIf(Filled, [&](Use &U) { return U.getUser() != Cleared; });
  return true;
}

/// Applies \p Known to \p V, and whatever else is known of its field.
bool applyTo(Value &V, const KnownBits &Known, const FieldFact *Fact,
             Instruction *Place) {
  IRBuilder<> Builder(Place);
  bool Changed = spellOut(V, Known, Place);
  bool IsNonZero =
      Fact && Fact->NonZero && 8 * Fact->Size == Known.getBitWidth();
  if (V.use_empty() || !V.getType()->isPointerTy())
    return Changed;

  Align Alignment(1ULL << std::min(Known.countMinTrailingZeros(), 8U));
  if (auto *Arg = dyn_cast<Argument>(&V)) {
    Arg->addAttr(Attribute::getWithAlignment(V.getContext(), Alignment));
    if (IsNonZero)
      Arg->addAttr(Attribute::NonNull);
    return true;
  }
  auto &Load = cast<LoadInst>(V);
  Load.setMetadata(
      LLVMContext::MD_align,
      MDNode::get(V.getContext(), ConstantAsMetadata::get(
                                      Builder.getInt64(Alignment.value()))));
  if (IsNonZero)
    Load.setMetadata(LLVMContext::MD_nonnull, MDNode::get(V.getContext(), {}));
  return true;
}

unsigned sizeOf(const Value &V, const KernelView &K) {
  return dataLayoutOf(K.Kernel).getTypeStoreSize(V.getType());
}

/// Dynamic LDS follows the static. If no padding is needed to align it, wide
/// accesses can be used on it.
void alignDynamicLds(Module &M) {
  constexpr Align Widest = Align::Constant<16>();
  auto Lds = ldsVariablesOf(M);
  if (all_of(Lds, [&](GlobalVariable &Variable) {
        return isAligned(Widest, M.getDataLayout().getTypeAllocSize(
                                     Variable.getValueType()));
      }))
    for (GlobalVariable &Variable : Lds)
      Variable.setAlignment(std::max(Variable.getAlign().valueOrOne(), Widest));
}

} // namespace

PreservedAnalyses applyFacts(KernelView &K) {
  KnownBytes Known = explicitArguments(K);
  Instruction *Start = &*K.Kernel.getEntryBlock().getFirstNonPHIOrDbgOrAlloca();
  for (Argument &Arg : K.Kernel.args())
    if (std::optional<uint32_t> Offset = argumentOffsetOf(Arg, K))
      applyTo(Arg, Known.read(*Offset, sizeOf(Arg, K)), K.Spec.factAt(*Offset),
              Start);
  alignDynamicLds(*K.Kernel.getParent());
  applyGeometry(K, K.launch());
  foldArgumentLoads(K);
  return keptBranches(true);
}

PreservedAnalyses foldArgumentLoads(KernelView &K) {
  KnownBytes Explicit = explicitArguments(K), Hidden = hiddenArguments(K),
             Packet = dispatchPacket(K);
  bool Changed = false;
  for (Instruction &I : instructions(K.Kernel)) {
    auto *Load = dyn_cast<LoadInst>(&I);
    if (!Load || Load->use_empty() || Load->hasMetadata(Applied))
      continue;
    auto [Base, Offset] = baseAndOffset(Load->getPointerOperand(), K);
    const KnownBytes *Known = &Explicit;
    const FieldFact *Fact = nullptr;
    if (std::optional<uint32_t> InArguments = argumentOffsetOf(*Load, K))
      Fact = K.Spec.factAt(Offset = *InArguments);
    else if (intrinsicOf(*Base) == Intrinsic::amdgcn_implicitarg_ptr)
      Known = &Hidden;
    else if (intrinsicOf(*Base) == Intrinsic::amdgcn_dispatch_ptr)
      Known = &Packet;
    else
      continue;
    Changed |= applyTo(*Load, Known->read(Offset, sizeOf(*Load, K)), Fact,
                       Load->getNextNode());
    Load->setMetadata(Applied, MDNode::get(Load->getContext(), {}));
  }
  return keptBranches(Changed);
}

} // namespace hone
