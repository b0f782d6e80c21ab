#include "jit/passes/arrays/Storage.h"
#include "jit/passes/Compatibility.h"
#include "jit/passes/analysis/Memory.h"

using namespace llvm;

namespace hone {

/// The type that stands for \p Ty in memory, and can be bitcast.
static Type *bitsTypeOf(Type *Ty, const DataLayout &Layout) {
  if (Ty->isPtrOrPtrVectorTy())
    return Layout.getIntPtrType(Ty);
  if (Ty->isIntegerTy())
    return Type::getIntNTy(Ty->getContext(), Layout.getTypeStoreSizeInBits(Ty));
  return Ty;
}

static Value *convertBits(IRBuilder<> &Builder, Value *V, Type *To) {
  return V->getType()->isIntegerTy() && To->isIntegerTy()
             ? Builder.CreateZExtOrTrunc(V, To)
             : Builder.CreateBitOrPointerCast(V, To);
}

SmallVector<int64_t, 4> CellStorage::cellSizes(const PrivateArray &Array) {
  Align Common(8);
  for (const ArrayAccess &Access : Array.Accesses)
    Common =
        std::min(Common, commonAlignment(Access.At.alignment(), Access.Size));
  if (Common >= 4)
    return {int64_t(Common.value())};
  return Common == 2 ? SmallVector<int64_t, 4>{4, 2}
                     : SmallVector<int64_t, 4>{4, 2, 1};
}

int64_t CellStorage::pieceBytes(const ArrayAccess &Access) const {
  return commonAlignment(Access.At.alignment(), Access.Size | CellBytes)
      .value();
}

CellStorage::Piece CellStorage::pieceAt(IRBuilder<> &Builder, const Offset &At,
                                        IntegerType *Ty) const {
  if (At.isFixedIn(CellBytes)) {
    int64_t Within = mod(At.Constant, CellBytes);
    return {At.plus(-Within), Builder.getInt32(Within), Ty};
  }
  Value *Byte = At.emit(Builder);
  Offset Cell;
  Cell.Terms = {
      {{Builder.CreateLShr(Byte, Log2_64(CellBytes)), true, CellBytes}}};
  Cell.Step = CellBytes;
  Cell.Range = {At.Range.Low - CellBytes + 1, At.Range.High};
  Cell.restrict(Cell.Range);
  return {Cell, Builder.CreateAnd(Byte, CellBytes - 1), Ty};
}

Value *CellStorage::redo(IRBuilder<> &Builder, const ArrayAccess &Access) {
  Instruction &I = Access.instruction();
  Type *Bits = bitsTypeOf(getLoadStoreType(&I), dataLayoutOf(I));
  int64_t Bytes = pieceBytes(Access), Count = Access.Size / Bytes;
  IntegerType *PieceTy = Builder.getIntNTy(8 * Bytes);
  Type *Whole =
      Count == 1 ? cast<Type>(PieceTy) : FixedVectorType::get(PieceTy, Count);
  Value *Pieces = Access.Reads
                      ? PoisonValue::get(Whole)
                      : Builder.CreateBitCast(
                            convertBits(Builder, I.getOperand(0), Bits), Whole);
  for (int64_t N = 0; N < Count; ++N) {
    Piece P = pieceAt(Builder, Access.At.plus(N * Bytes), PieceTy);
    if (Access.Writes)
      store(Builder, P,
            Count == 1 ? Pieces : Builder.CreateExtractElement(Pieces, N));
    else if (Count == 1)
      Pieces = load(Builder, P);
    else
      Pieces = Builder.CreateInsertElement(Pieces, load(Builder, P), N);
  }
  if (Access.Writes)
    return nullptr;
  return convertBits(Builder, Builder.CreateBitCast(Pieces, Bits), I.getType());
}

void LinearStorage::priceAccesses(double Delay) {
  // An instruction moves up to 16 bytes, and the back end pairs up neighbours.
  for (const ArrayAccess &Access : Array.Accesses) {
    double Moves = divideCeil(std::min(Access.Size, Array.Size), 16);
    if (Access.At.isConstant())
      Cost.add(Access.Weight, 0, Access.Size < 16 ? 0.5 : Moves, Delay);
    else
      Cost.add(Access.Weight, 1, Moves, Delay);
  }
}

Value *LinearStorage::redo(IRBuilder<> &Builder, const ArrayAccess &Access) {
  Instruction &I = Access.instruction();
  Value *Pointer = Builder.CreatePtrAdd(Base, Access.At.emit(Builder));
  if (!Access.IsPlain) {
    if (addressOf(I) != Access.Address)
      Pointer =
          Builder.CreateAddrSpaceCast(Pointer, (*Access.Address)->getType());
    // All edges from one block must carry one value.
    if (auto *Phi = dyn_cast<PHINode>(&I))
      Phi->setIncomingValueForBlock(Builder.GetInsertBlock(), Pointer);
    *Access.Address = Pointer;
    return nullptr;
  }
  Align Known = std::min(Alignment, Access.At.alignment());
  if (Access.Reads)
    return Builder.CreateAlignedLoad(I.getType(), Pointer, Known);
  Builder.CreateAlignedStore(I.getOperand(0), Pointer, Known);
  return nullptr;
}

} // namespace hone
