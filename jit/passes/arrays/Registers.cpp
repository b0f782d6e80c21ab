// Private arrays in registers. A constant index is free. A variable one either
// compares and selects among the cells that it can reach, or, if the whole wave
// shares it, uses the chip's relative register addressing.
//
// Legality: each access is a plain load or store, and reaches only the cells in
// its proved range.

#include "jit/passes/arrays/Storage.h"

using namespace llvm;

namespace hone {
namespace {

/// Cells are allocas of their own until mem2reg runs. A piece that is less than
/// a cell is shifted and masked.
class RegisterStorage : public CellStorage {
protected:
  RegisterStorage(const PrivateArray &Array, StringRef Layout,
                  int64_t CellBytes)
      : CellStorage(Array, Placement::Registers, Layout, CellBytes) {}

  virtual Value *loadCell(IRBuilder<> &Builder, const Offset &At) = 0;
  /// Replaces the cell by \p Update of its old value.
  virtual void updateCell(IRBuilder<> &Builder, const Offset &At,
                          function_ref<Value *(Value *)> Update) = 0;

  /// The instructions that take pieces out of their cells, or put them in.
  double shiftsOf(const ArrayAccess &Access) const {
    if (pieceBytes(Access) == CellBytes)
      return 0;
    return double(piecesOf(Access)) * (Access.Writes ? 2 : 1) *
           (Access.At.isFixedIn(CellBytes) ? 1 : 3);
  }

  int64_t piecesOf(const ArrayAccess &Access) const {
    return Access.Size / pieceBytes(Access);
  }

  /// How many cells a piece of the access can fall in.
  int64_t choicesOf(const ArrayAccess &Access) const {
    return std::min(Access.At.count(), Access.At.Range.High / CellBytes -
                                           Access.At.Range.Low / CellBytes + 1);
  }

private:
  Value *shiftOf(IRBuilder<> &Builder, const Piece &P) const {
    return Builder.CreateZExtOrTrunc(Builder.CreateShl(P.Within, 3),
                                     Builder.getIntNTy(8 * CellBytes));
  }

  Value *load(IRBuilder<> &Builder, const Piece &P) final {
    Value *Cell = loadCell(Builder, P.Cell);
    if (Cell->getType() == P.Ty)
      return Cell;
    return Builder.CreateTrunc(Builder.CreateLShr(Cell, shiftOf(Builder, P)),
                               P.Ty);
  }

  void store(IRBuilder<> &Builder, const Piece &P, Value *V) final {
    if (P.Ty->getBitWidth() == 8 * CellBytes)
      return updateCell(Builder, P.Cell, [&](Value *) { return V; });
    Value *Shift = shiftOf(Builder, P);
    auto Placed = [&](Value *Bits) {
      return Builder.CreateShl(Builder.CreateZExt(Bits, Shift->getType()),
                               Shift);
    };
    // Poison in one piece must not spread to its neighbours.
    Value *New = Placed(Builder.CreateFreeze(V));
    Value *Others = Builder.CreateNot(Placed(Constant::getAllOnesValue(P.Ty)));
    updateCell(Builder, P.Cell, [&](Value *Old) {
      return Builder.CreateOr(Builder.CreateAnd(Old, Others), New);
    });
  }
};

class SelectedRegisters final : public RegisterStorage {
public:
  SelectedRegisters(const PrivateArray &Array, int64_t CellBytes)
      : RegisterStorage(Array, "each access selects among the cells in reach",
                        CellBytes) {
    int64_t Words = divideCeil(CellBytes, 4);
    Cost.Vgprs = Cells * Words;
    for (const ArrayAccess &Access : Array.Accesses) {
      // A scalar comparison takes a second instruction to become a lane mask.
      int64_t Choices = choicesOf(Access);
      int64_t Tests = Choices == 1 ? 0 : Choices - Access.Reads;
      int64_t Each = (Access.IsPerLane ? 1 : 2) + piecesOf(Access) * Words;
      if (Access.Writes && pieceBytes(Access) < CellBytes)
        Each += piecesOf(Access);
      CodeSize += Tests * Each;
      Cost.add(Access.Weight, Tests * Each + shiftsOf(Access));
    }
  }

  /// In instructions.
  int64_t CodeSize = 0;

private:
  void create(IRBuilder<> &Builder) override {
    for (int64_t N = 0; N < Cells; ++N)
      Slots.push_back(createAlloca(*Array.Alloca->getFunction(),
                                   Builder.getIntNTy(8 * CellBytes)));
  }

  /// Visits each cell in reach, with its value and the condition that \p At
  /// names it.
  void forEachChoice(IRBuilder<> &Builder, const Offset &At,
                     function_ref<void(Value *, Value *, Value *)> Visit) {
    Value *Key = At.count() > 1 ? At.emitKey(Builder) : nullptr;
    for (int64_t Byte = At.Range.Low; Byte <= At.Range.High; Byte += At.Step) {
      AllocaInst *Slot = Slots[Byte / CellBytes];
      Value *Old = Builder.CreateLoad(Slot->getAllocatedType(), Slot);
      Visit(Slot, Old,
            Key ? Builder.CreateICmpEQ(
                      Key, Builder.getInt32((Byte - At.Constant) / At.unit()))
                : nullptr);
    }
  }

  Value *loadCell(IRBuilder<> &Builder, const Offset &At) override {
    Value *Chosen = nullptr;
    forEachChoice(Builder, At, [&](Value *, Value *Old, Value *IsNamed) {
      Chosen = Chosen ? Builder.CreateSelect(IsNamed, Old, Chosen) : Old;
    });
    return Chosen;
  }

  void updateCell(IRBuilder<> &Builder, const Offset &At,
                  function_ref<Value *(Value *)> Update) override {
    forEachChoice(Builder, At, [&](Value *Slot, Value *Old, Value *IsNamed) {
      Value *New = Update(Old);
      Builder.CreateStore(
          IsNamed ? Builder.CreateSelect(IsNamed, New, Old) : New, Slot);
    });
  }

  SmallVector<AllocaInst *> Slots;
};

class IndexedRegisters final : public RegisterStorage {
public:
  /// The back end indexes vectors of 9 to 12, 16 and 32 words. For a shorter
  /// one or a per-lane index, it selects among all of them.
  static constexpr int64_t MinWords = 9, MaxWords = 32;

  explicit IndexedRegisters(const PrivateArray &Array)
      : RegisterStorage(Array, "the wave's index names the register", 4) {
    Cost.Vgprs = Cells <= 12 ? std::max(Cells, MinWords) : PowerOf2Ceil(Cells);
    for (const ArrayAccess &Access : Array.Accesses) {
      int64_t Moves = piecesOf(Access);
      if (Access.Writes && pieceBytes(Access) < CellBytes)
        Moves *= 2;
      int64_t Each = Access.At.isConstant() ? 0
                     : Access.IsPerLane     ? 2 * Cost.Vgprs
                                            : 3;
      Cost.add(Access.Weight, Moves * Each + shiftsOf(Access));
    }
  }

private:
  void create(IRBuilder<> &Builder) override {
    Slot = createAlloca(*Array.Alloca->getFunction(),
                        FixedVectorType::get(Builder.getInt32Ty(), Cost.Vgprs));
  }

  Value *loadCell(IRBuilder<> &Builder, const Offset &At) override {
    Value *Index = At.emit(Builder, 1, CellBytes);
    return Builder.CreateExtractElement(
        Builder.CreateLoad(Slot->getAllocatedType(), Slot), Index);
  }

  void updateCell(IRBuilder<> &Builder, const Offset &At,
                  function_ref<Value *(Value *)> Update) override {
    Value *Index = At.emit(Builder, 1, CellBytes);
    Value *All = Builder.CreateLoad(Slot->getAllocatedType(), Slot);
    Value *New = Update(Builder.CreateExtractElement(All, Index));
    Builder.CreateStore(Builder.CreateInsertElement(All, New, Index), Slot);
  }

  AllocaInst *Slot = nullptr;
};

} // namespace

void offerRegisters(const PrivateArray &Array, Offers &Found) {
  // More would fill the instruction cache.
  constexpr int64_t MaxCodeSize = 6000;
  if (!Array.isPlain())
    return;
  for (int64_t CellBytes : CellStorage::cellSizes(Array))
    if (auto Selected = std::make_unique<SelectedRegisters>(Array, CellBytes);
        Selected->CodeSize <= MaxCodeSize)
      Found.push_back(std::move(Selected));
  if (Array.Size <= 4 * IndexedRegisters::MaxWords)
    Found.push_back(std::make_unique<IndexedRegisters>(Array));
}

} // namespace hone
