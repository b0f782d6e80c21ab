// Private arrays in LDS, with one copy for each thread of the block. A variable
// index costs no more than in scratch memory, and the access never leaves the
// compute unit.
//
// Legality: each thread has its own cells. Planner.cpp gives a kernel that may
// poll no more LDS than its original had.

#include "jit/passes/analysis/Memory.h"
#include "jit/passes/arrays/Storage.h"
#include "jit/passes/facts/Geometry.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/AMDGPUAddrSpace.h"

using namespace llvm;

namespace hone {
namespace {

constexpr int64_t BankBytes = 4;

GlobalVariable *createLds(const Storage &Owner, Align Alignment) {
  return createLdsVariable(*Owner.Array.Alloca->getModule(),
                           Owner.Cost.LdsBytes, Alignment, "hone.array");
}

/// Row N holds cell N of every thread, and is a whole number of rounds of the
/// banks. So a lane stays in its own bank whatever its index is.
class InterleavedLds final : public CellStorage {
public:
  InterleavedLds(const PrivateArray &Array, const KernelView &K,
                 int64_t CellBytes)
      : CellStorage(Array, Placement::Lds, "each lane has its own bank",
                    CellBytes),
        Launch(K.launch()), RowBytes(alignTo(*mostThreads(Launch) * CellBytes,
                                             K.Limits.LdsBanks * BankBytes)) {
    Cost.LdsBytes = Cells * RowBytes;
    Cost.add(1, CellBytes < BankBytes ? 4 : 1);
    for (const ArrayAccess &Access : Array.Accesses) {
      double Pieces = double(Access.Size) / pieceBytes(Access);
      // The back end pairs up accesses to whole words.
      if (pieceBytes(Access) >= BankBytes &&
          (Access.At.isConstant() || Pieces > 1))
        Pieces /= 2;
      double Arithmetic =
          Access.At.isFixedIn(CellBytes) ? !Access.At.isConstant() : 4 * Pieces;
      Cost.add(Access.Weight, Arithmetic + Access.At.IsClamped, Pieces,
               Price::LdsDelay);
    }
  }

private:
  void create(IRBuilder<> &Builder) override {
    Value *Thread = createThreadNumber(Builder, Launch);
    Value *Column = Builder.CreateMul(
        Thread, Builder.getInt32(std::max(CellBytes, BankBytes)));
    // Short cells share a word with those of threads a multiple of the bank
    // count away, which are not served in the same cycle.
    if (CellBytes < BankBytes) {
      Value *Row = Builder.getInt32(RowBytes);
      Value *Part = Builder.CreateMul(Builder.CreateUDiv(Column, Row),
                                      Builder.getInt32(CellBytes));
      Column = Builder.CreateAdd(Builder.CreateURem(Column, Row), Part);
    }
    Base = Builder.CreatePtrAdd(createLds(*this, Align(8)), Column);
  }

  Value *pointerTo(IRBuilder<> &Builder, const Piece &P) {
    Value *Row = P.Cell.emit(Builder, RowBytes / CellBytes);
    return Builder.CreatePtrAdd(Base, Builder.CreateAdd(Row, P.Within));
  }

  Value *load(IRBuilder<> &Builder, const Piece &P) override {
    return Builder.CreateLoad(P.Ty, pointerTo(Builder, P));
  }

  void store(IRBuilder<> &Builder, const Piece &P, Value *V) override {
    Builder.CreateStore(V, pointerTo(Builder, P));
  }

  const LaunchShape Launch;
  const int64_t RowBytes;
  Value *Base = nullptr;
};

/// For code that needs the bytes in order. An odd distance between the copies
/// spreads the lanes over the banks while they use one index.
class ContiguousLds final : public LinearStorage {
public:
  ContiguousLds(const PrivateArray &Array, const KernelView &K)
      : LinearStorage(Array, Placement::Lds,
                      "its bytes stay in order, as some of its uses need"),
        Launch(K.launch()) {
    Alignment = std::max(Alignment, Align(BankBytes));
    Stride =
        (divideCeil(Array.Size, Alignment.value()) | 1) * Alignment.value();
    Cost.LdsBytes = Stride * *mostThreads(Launch);
    Cost.add(1, 1);
    priceAccesses(Price::LdsDelay);
  }

private:
  void create(IRBuilder<> &Builder) override {
    Base = Builder.CreatePtrAdd(
        createLds(*this, Alignment),
        Builder.CreateMul(createThreadNumber(Builder, Launch),
                          Builder.getInt32(Stride)));
  }

  const LaunchShape Launch;
  uint64_t Stride;
};

} // namespace

std::optional<uint32_t> mostThreads(const LaunchShape &Launch) {
  uint64_t Threads = 1;
  for (Bounds Side : Launch.Block)
    Threads = SaturatingMultiply<uint64_t>(Threads, Side.Max);
  if (Threads > MaxBlockThreads)
    return std::nullopt;
  return Threads;
}

void offerLds(const PrivateArray &Array, const KernelView &K, Offers &Found) {
  if (!mostThreads(K.launch()))
    return;
  if (!Array.isPlain())
    return Found.push_back(std::make_unique<ContiguousLds>(Array, K));
  for (int64_t CellBytes : CellStorage::cellSizes(Array))
    Found.push_back(std::make_unique<InterleavedLds>(Array, K, CellBytes));
}

} // namespace hone
