// Private arrays in device memory: a smaller piece of scratch, or one table for
// all threads if the array only ever holds constants.
//
// Legality: a table is made only if every store writes a constant to a constant
// place, and no byte gets two values.

#include "jit/passes/Compatibility.h"
#include "jit/passes/arrays/Storage.h"
#include "llvm/Analysis/ConstantFolding.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/AMDGPUAddrSpace.h"

using namespace llvm;

namespace hone {
namespace {

class ShrunkScratch final : public LinearStorage {
public:
  explicit ShrunkScratch(const PrivateArray &Array)
      : LinearStorage(Array, Placement::Scratch, "") {
    Alignment = std::max(Alignment, Array.Alloca->getAlign());
    priceAccesses(Price::MemoryDelay);
  }

private:
  void create(IRBuilder<> &Builder) override {
    Base = createAlloca(*Array.Alloca->getFunction(),
                        ArrayType::get(Builder.getInt8Ty(), Array.Size),
                        Alignment);
    // The markers let arrays share their memory. One on a part says too little.
    if (any_of(Array.Markers, [&](IntrinsicInst *Marker) {
          return markedPointerOf(*Marker)->stripPointerCasts() != Array.Alloca;
        }))
      return;
    for (IntrinsicInst *Marker : Array.Markers)
      if (Marker->getIntrinsicID() == Intrinsic::lifetime_start)
        IRBuilder<>(Marker).CreateLifetimeStart(Base);
      else
        IRBuilder<>(Marker).CreateLifetimeEnd(Base);
  }
};

/// A load before its store would be uninitialized, so order does not matter.
std::optional<std::vector<uint8_t>> constantBytesOf(const PrivateArray &Array) {
  std::vector<uint8_t> Bytes(Array.Size);
  std::vector<bool> IsSet(Array.Size);
  for (const ArrayAccess &Access : Array.Accesses) {
    if (!Access.Writes)
      continue;
    Instruction &Store = Access.instruction();
    auto *Stored = dyn_cast<Constant>(Store.getOperand(0));
    if (!Stored || !Access.At.isConstant())
      return std::nullopt;
    for (int64_t N = 0; N < Access.Size; ++N) {
      auto *Byte = dyn_cast_or_null<ConstantInt>(
          ConstantFoldLoadFromConst(Stored, Type::getInt8Ty(Store.getContext()),
                                    APInt(64, N), dataLayoutOf(Store)));
      int64_t At = Access.At.Constant + N;
      if (!Byte || (IsSet[At] && !Byte->equalsInt(Bytes[At])))
        return std::nullopt;
      Bytes[At] = Byte->getZExtValue();
      IsSet[At] = true;
    }
  }
  return Bytes;
}

class ConstantTable final : public Storage {
public:
  ConstantTable(const PrivateArray &Array, std::vector<uint8_t> Bytes)
      : Storage(Array, Placement::Constant,
                "it holds the same constants in every thread"),
        Bytes(std::move(Bytes)) {
    // The table's address takes three instructions.
    Cost.add(1, 3);
    // Every other storage first has to put the constants in registers.
    for (const ArrayAccess &Access : Array.Accesses)
      if (Access.Writes)
        Cost.add(Access.Weight, -double(divideCeil(Access.Size, 4)));
      else if (!Access.At.isConstant())
        Cost.add(Access.Weight, Access.IsBounded ? 1 : 2, 1,
                 Access.IsPerLane ? Price::MemoryDelay : Price::LdsDelay);
  }

private:
  void create(IRBuilder<> &Builder) override {
    Constant *Contents = ConstantDataArray::get(Builder.getContext(), Bytes);
    Table = new GlobalVariable(
        *Array.Alloca->getModule(), Contents->getType(), true,
        GlobalValue::PrivateLinkage, Contents, "hone.table", nullptr,
        GlobalValue::NotThreadLocal, AMDGPUAS::CONSTANT_ADDRESS);
    Table->setAlignment(Align(16));
  }

  Value *redo(IRBuilder<> &Builder, const ArrayAccess &Access) override {
    if (Access.Writes)
      return nullptr;
    // An index past the end is harmless in a vector, but would fault here.
    Value *At = Access.At.emit(Builder);
    if (!Access.IsBounded)
      At = Builder.CreateBinaryIntrinsic(
          Intrinsic::umin, At, Builder.getInt32(Access.At.Range.High));
    return Builder.CreateAlignedLoad(
        Access.instruction().getType(),
        Builder.CreatePtrAdd(Table,
                             Builder.CreateZExt(At, Builder.getInt64Ty())),
        Access.At.alignment());
  }

  std::vector<uint8_t> Bytes;
  GlobalVariable *Table = nullptr;
};

} // namespace

void offerScratch(const PrivateArray &Array, Offers &Found) {
  Found.push_back(std::make_unique<ShrunkScratch>(Array));
}

void offerTable(const PrivateArray &Array, Offers &Found) {
  if (!Array.isPlain())
    return;
  if (auto Bytes = constantBytesOf(Array))
    Found.push_back(std::make_unique<ConstantTable>(Array, std::move(*Bytes)));
}

} // namespace hone
