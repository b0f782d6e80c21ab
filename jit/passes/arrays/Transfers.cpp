// A memset or memcpy takes the array's bytes to be adjacent and all in use. As
// loads and stores it can follow any layout, and lose the parts nothing reads.
//
// Legality: the same bytes are moved.

#include "jit/passes/Compatibility.h"
#include "jit/passes/arrays/Array.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/Analysis/ConstantFolding.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/Support/AMDGPUAddrSpace.h"
#include "llvm/Support/KnownBits.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;

namespace hone {
namespace {

/// The back end also makes a loop of a longer transfer.
constexpr int64_t MaxExpandedBytes = 1024;
/// A memcpy loads this many bytes before it stores them.
constexpr int64_t BatchBytes = 64;

struct TransferPlan {
  int64_t Length = Interval::Far; ///< No later byte is ever read.
  int64_t Longest = 0;
  int64_t Chunk = 4;
};

/// The size in which the other accesses see the array.
int64_t chunkOf(const PrivateArray &Array) {
  int64_t Sizes = 0;
  for (const ArrayAccess &Access : Array.Accesses)
    if (Access.IsPlain)
      Sizes |= Access.Size;
  return Sizes && Sizes % 8 == 0 ? 8 : 4;
}

Value *valueToStore(IRBuilder<> &Builder, MemIntrinsic &Transfer, Value *Start,
                    Align Grain, IntegerType *Ty) {
  if (auto *Fill = dyn_cast<MemSetInst>(&Transfer))
    return Builder.CreateMul(
        Builder.CreateZExt(Fill->getValue(), Ty),
        Builder.getInt(APInt::getSplat(Ty->getBitWidth(), APInt(8, 1))));
  auto &Copy = cast<MemTransferInst>(Transfer);
  Value *From = Builder.CreateInBoundsPtrAdd(Copy.getRawSource(), Start);
  if (auto *Table = dyn_cast<Constant>(From))
    if (Value *Known =
            ConstantFoldLoadFromConstPtr(Table, Ty, dataLayoutOf(Copy)))
      return Known;
  return Builder.CreateAlignedLoad(
      Ty, From, std::min(Copy.getSourceAlign().valueOrOne(), Grain));
}

void storeAt(IRBuilder<> &Builder, MemIntrinsic &Transfer, Value *Start,
             Align Grain, Value *V) {
  Builder.CreateAlignedStore(
      V, Builder.CreateInBoundsPtrAdd(Transfer.getRawDest(), Start),
      std::min(Transfer.getDestAlign().valueOrOne(), Grain));
}

void expandInLine(MemIntrinsic &Transfer, int64_t Length, int64_t Chunk) {
  IRBuilder<> Builder(&Transfer);
  auto GrainAt = [](int64_t Start) {
    return commonAlignment(Align(16), Start);
  };
  SmallVector<std::pair<int64_t, Value *>> Batch;
  for (int64_t Done = 0; Done < Length;) {
    int64_t Size = bit_floor<uint64_t>(std::min(Chunk, Length - Done));
    Batch.emplace_back(Done, valueToStore(Builder, Transfer,
                                          Builder.getInt32(Done), GrainAt(Done),
                                          Builder.getIntNTy(8 * Size)));
    Done += Size;
    if (Done < Length && (Done % BatchBytes || isa<MemMoveInst>(Transfer)))
      continue;
    for (auto [Start, Loaded] : std::exchange(Batch, {}))
      storeAt(Builder, Transfer, Builder.getInt32(Start), GrainAt(Start),
              Loaded);
  }
}

/// The length must be a multiple of \p Chunk.
void expandAsLoop(MemIntrinsic &Transfer, Align Chunk) {
  IRBuilder<> Builder(&Transfer);
  Value *Trips = Builder.CreateLShr(
      Builder.CreateZExtOrTrunc(Transfer.getLength(), Builder.getInt32Ty()),
      Log2(Chunk));
  Instruction *NotEmpty = SplitBlockAndInsertIfThen(
      Builder.CreateIsNotNull(Trips), Transfer.getIterator(), false);
  auto [Body, Trip] = insertLoopBefore(Trips, NotEmpty);
  Builder.SetInsertPoint(Body);
  Value *Start = Builder.CreateShl(Trip, Log2(Chunk), "", true, true);
  storeAt(Builder, Transfer, Start, Chunk,
          valueToStore(Builder, Transfer, Start, Chunk,
                       Builder.getIntNTy(8 * Chunk.value())));
}

/// The step of a loop that does no worse than the back end's, if there is one.
/// That sets a byte at a time, and copies 16 at a time and then the rest.
MaybeAlign loopChunkOf(MemIntrinsic &Transfer, const TransferPlan &Plan) {
  constexpr int64_t MaxCopiedBytes = 128;
  Align Multiple(1ULL << std::min(4U, computeKnownBits(Transfer.getLength(),
                                                       dataLayoutOf(Transfer))
                                          .countMinTrailingZeros()));
  if (isa<MemSetInst>(Transfer) && isa<Constant>(Transfer.getLength()))
    return Multiple;
  if (isa<MemSetInst>(Transfer) ||
      (isa<MemCpyInst>(Transfer) && Plan.Longest <= MaxCopiedBytes))
    return std::min(Multiple, Align(Plan.Chunk));
  return std::nullopt;
}

/// The name of the intrinsic holds its pointers' types. With flat ones, either
/// side can move to another address space.
void makeFlat(MemIntrinsic &Transfer) {
  IRBuilder<> Builder(&Transfer);
  auto Flat = [&](Value *Pointer) {
    return Builder.CreateAddrSpaceCast(
        Pointer, Builder.getPtrTy(AMDGPUAS::FLAT_ADDRESS));
  };
  Value *To = Flat(Transfer.getRawDest());
  if (auto *Copy = dyn_cast<MemTransferInst>(&Transfer))
    Builder.CreateMemTransferInst(
        Copy->getIntrinsicID(), To, Copy->getDestAlign(),
        Flat(Copy->getRawSource()), Copy->getSourceAlign(), Copy->getLength(),
        Copy->isVolatile());
  else
    Builder.CreateMemSet(To, cast<MemSetInst>(Transfer).getValue(),
                         Transfer.getLength(), Transfer.getDestAlign(),
                         Transfer.isVolatile());
}

} // namespace

bool expandTransfers(ArrayRef<PrivateArray> Arrays) {
  MapVector<MemIntrinsic *, TransferPlan> Plans;
  for (const PrivateArray &Array : Arrays) {
    if (!Array.Obstacle.empty())
      continue;
    int64_t Chunk = chunkOf(Array), End = Array.readBytes().High + 1;
    for (const ArrayAccess &Access : Array.Accesses)
      if (auto *Transfer = dyn_cast<MemIntrinsic>(&Access.instruction())) {
        TransferPlan &Plan = Plans[Transfer];
        Plan.Longest = Access.Size;
        Plan.Chunk = std::max(Plan.Chunk, Chunk);
        if (Access.Writes && !Array.Escapes)
          Plan.Length =
              alignTo(std::max<int64_t>(End - Access.At.Range.Low, 0), Chunk);
      }
  }
  for (auto [Transfer, Plan] : Plans) {
    auto *Written = dyn_cast<ConstantInt>(Transfer->getLength());
    int64_t Length =
        Written ? Written->getLimitedValue(Plan.Length) : Interval::Far;
    MaybeAlign LoopChunk = loopChunkOf(*Transfer, Plan);
    if (Transfer->isVolatile() || (Length > MaxExpandedBytes && !LoopChunk))
      makeFlat(*Transfer);
    else if (Length > MaxExpandedBytes)
      expandAsLoop(*Transfer, *LoopChunk);
    else
      expandInLine(*Transfer, Length, Plan.Chunk);
    Transfer->eraseFromParent();
  }
  return !Plans.empty();
}

} // namespace hone
