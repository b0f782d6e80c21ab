// The counting goes into the snapshot, which is then compiled as it stands. So
// the work is that of the source, whatever a variant makes of it.

#include "jit/worker/Counting.h"
#include "jit/compiler/Comgr.h"
#include "jit/compiler/Steps.h"
#include "jit/model/Support.h"
#include "jit/passes/Compatibility.h"
#include "jit/passes/analysis/Memory.h"
#include "jit/worker/Counters.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/IntrinsicsAMDGPU.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/PromoteMemToReg.h"

using namespace llvm;

namespace hone {
namespace {

/// Each element of a matrix instruction's result takes K multiply-adds, and its
/// name has the sizes as "MxNxK".
unsigned matrixOperations(StringRef Name) {
  unsigned Depth = 0;
  if (Name.contains(".mfma.") || Name.contains(".wmma."))
    Name.split('x').second.split('x').second.consumeInteger(10, Depth);
  return 2 * Depth;
}

/// For each element of the result of \p I.
unsigned operationsPerElement(const Instruction &I) {
  if (isa<BinaryOperator>(I))
    return 1;
  if (const auto *Update = dyn_cast<AtomicRMWInst>(&I))
    return Update->isFloatingPointOperation();
  const auto *Call = dyn_cast<IntrinsicInst>(&I);
  if (!Call)
    return 0;
  switch (Call->getIntrinsicID()) {
  case Intrinsic::amdgcn_fdot2:
    return 4;
  case Intrinsic::fma:
  case Intrinsic::fmuladd:
    return 2;
  case Intrinsic::sqrt:
  case Intrinsic::exp:
  case Intrinsic::exp2:
  case Intrinsic::log:
  case Intrinsic::log2:
  case Intrinsic::log10:
  case Intrinsic::amdgcn_rcp:
  case Intrinsic::amdgcn_rsq:
  case Intrinsic::amdgcn_sqrt:
  case Intrinsic::amdgcn_exp2:
  case Intrinsic::amdgcn_log:
  case Intrinsic::amdgcn_sin:
  case Intrinsic::amdgcn_cos:
    return 1;
  default:
    return matrixOperations(Call->getCalledFunction()->getName());
  }
}

uint64_t floatOperationsOf(const Instruction &I) {
  if (!I.getType()->isFPOrFPVectorTy())
    return 0;
  const auto *Vector = dyn_cast<FixedVectorType>(I.getType());
  return operationsPerElement(I) * (Vector ? Vector->getNumElements() : 1);
}

class CountingInserter {
public:
  CountingInserter(Function &F, uint64_t CountersAt)
      : F(F), CountersAt(CountersAt), Builder(F.getContext()) {}

  void run() {
    auto Original = to_vector(make_pointer_range(instructions(F)));
    countOperations(/*OfDoubles=*/false);
    countOperations(/*OfDoubles=*/true);
    F.removeFnAttr(Attribute::Memory);
    for (Instruction *I : Original)
      markAccesses(*I);
  }

private:
  Value *counterAt(uint64_t Start, Value *Offset) {
    return Builder.CreateIntToPtr(
        Builder.CreateAdd(Offset, Builder.getInt64(CountersAt + Start)),
        Builder.getPtrTy(AMDGPUAS::GLOBAL_ADDRESS));
  }

  /// Each thread keeps its own sum, and adds that to the total as it returns.
  void countOperations(bool OfDoubles) {
    Type *Word = Builder.getInt64Ty();
    SmallVector<std::pair<BasicBlock *, uint64_t>> Counts;
    for (BasicBlock &Block : F) {
      uint64_t Count = 0;
      for (const Instruction &I : Block)
        if (I.getType()->getScalarType()->isDoubleTy() == OfDoubles)
          Count += floatOperationsOf(I);
      if (Count)
        Counts.emplace_back(&Block, Count);
    }
    if (Counts.empty())
      return;
    Builder.SetInsertPoint(&F.front().front());
    AllocaInst *Sum = Builder.CreateAlloca(Word, AMDGPUAS::PRIVATE_ADDRESS);
    Builder.CreateStore(Builder.getInt64(0), Sum);
    for (auto [Block, Count] : Counts) {
      Builder.SetInsertPoint(Block->getTerminator());
      Builder.CreateStore(Builder.CreateAdd(Builder.CreateLoad(Word, Sum),
                                            Builder.getInt64(Count)),
                          Sum);
    }
    for (BasicBlock &Block : F) {
      if (!isa<ReturnInst>(Block.getTerminator()))
        continue;
      Builder.SetInsertPoint(Block.getTerminator());
      Builder.CreateAtomicRMW(
          AtomicRMWInst::Add,
          counterAt(Counters::OperationsOffset,
                    Builder.getInt64(8 * OfDoubles)),
          Builder.CreateLoad(Word, Sum), Align(8), AtomicOrdering::Monotonic,
          F.getContext().getOrInsertSyncScopeID("agent-one-as"));
    }
    DominatorTree Tree(F);
    PromoteMemToReg(Sum, Tree);
  }

  void markSector(Value *Address, bool Writes) {
    auto Bits = [&](uint64_t Unit, uint64_t Count, uint64_t Scale) {
      Value *Number = Builder.CreateLShr(Address, Log2_64(Unit));
      return Builder.CreateShl(Builder.CreateAnd(Number, Count - 1),
                               Log2_64(Scale));
    };
    Value *Set = Builder.CreateLoad(
        Builder.getInt32Ty(),
        counterAt(Counters::TableOffset,
                  Bits(Counters::BlockBytes, Counters::TableEntries, 4)));
    Value *Place = Builder.CreateAdd(
        Builder.CreateShl(Builder.CreateZExt(Set, Builder.getInt64Ty()),
                          Log2_64(Counters::SetBytes)),
        Bits(Counters::SectorBytes, Counters::SetBytes / 2, 2));
    Builder.CreateStore(Builder.getInt8(1),
                        counterAt(Counters::MarksOffset + Writes, Place));
  }

  /// Marks each sector that holds one of the \p Bytes at \p Pointer.
  void markBytes(Instruction &Access, Value *Pointer, Value *Bytes,
                 bool Writes) {
    if (isPrivate(Pointer) ||
        !is_contained<unsigned>(
            {AMDGPUAS::FLAT_ADDRESS, AMDGPUAS::GLOBAL_ADDRESS},
            Pointer->getType()->getPointerAddressSpace()))
      return;
    Builder.SetInsertPoint(&Access);
    Type *Word = Builder.getInt64Ty();
    Value *First = Builder.CreatePtrToInt(Pointer, Word);
    Value *Span =
        Builder.CreateSub(Builder.CreateZExt(Bytes, Word), Builder.getInt64(1));
    if (!isa<Constant>(Span))
      Span = Builder.CreateBinaryIntrinsic(Intrinsic::smax, Span,
                                           Builder.getInt64(0));
    markSector(Builder.CreateAdd(First, Span), Writes);
    if (auto *Known = dyn_cast<ConstantInt>(Span);
        Known && Known->getSExtValue() < int64_t(Counters::SectorBytes))
      return markSector(First, Writes);
    unsigned Shift = Log2_64(Counters::SectorBytes);
    auto [Body, Trip] = insertLoopBefore(
        Builder.CreateAdd(Builder.CreateLShr(Span, Shift), Builder.getInt64(1)),
        &Access);
    Builder.SetInsertPoint(Body);
    markSector(Builder.CreateAdd(First, Builder.CreateShl(Trip, Shift)),
               Writes);
  }

  void markAccesses(Instruction &I) {
    if (auto *Fill = dyn_cast<MemIntrinsic>(&I)) {
      if (auto *Copy = dyn_cast<MemTransferInst>(Fill))
        markBytes(I, Copy->getRawSource(), Fill->getLength(), /*Writes=*/false);
      markBytes(I, Fill->getRawDest(), Fill->getLength(), /*Writes=*/true);
    } else if (Use *Address = addressOf(I)) {
      Value *Bytes = Builder.getInt64(sizeOfAccess(I));
      if (!isa<StoreInst>(I))
        markBytes(I, *Address, Bytes, /*Writes=*/false);
      if (!isa<LoadInst>(I))
        markBytes(I, *Address, Bytes, /*Writes=*/true);
    } else if (isa<CallBase>(I) && !isa<IntrinsicInst>(I)) {
      cast<CallBase>(I).removeFnAttr(Attribute::Memory);
    }
  }

  Function &F;
  uint64_t CountersAt;
  IRBuilder<> Builder;
};

} // namespace

Expected<Variant> compileCounting(const CodeObject &Original,
                                  const Snapshot &Source,
                                  const Specialization &Spec,
                                  uint64_t CountersAt) {
  const KernelMetadata *Metadata = Original.kernel(Spec.Kernel);
  if (!Metadata)
    return failure("the code object has no such kernel");
  const KernelInfo *Info = nullptr;
  HONE_TRY(
      Source.specializable(Spec.Kernel, Metadata->Arguments).moveInto(Info));
  // Counting takes registers, so fewer blocks are resident.
  if (Info->MayPoll)
    return failure("its blocks may wait for each other");
  auto Machine = targetMachineFor(Original.targetId());
  if (!Machine)
    return Machine.takeError();
  LLVMContext Context;
  std::unique_ptr<Module> M;
  HONE_TRY(isolateKernel(Source.Bitcode, Info->Name, Context).moveInto(M));
  for (Function &F : *M)
    if (!F.isDeclaration())
      CountingInserter(F, CountersAt).run();

  Facts Given{*Info, Spec, *Machine,
              GpuLimits::of(Original.processor(), Metadata->WaveSize)};
  PassRunner Passes(*M->getFunction(Info->Name), Given);
  Passes.run(
      {"reveal-operands", "share-globals", "pin-divisions", "pin-selection"});
  Passes.runOnModule("amdgpu-attributor");
  if (!Passes.Report.Refusal.empty())
    return createStringError(Passes.Report.Refusal);
  std::string Relocatable;
  HONE_TRY(
      generateCode(Passes.view(), /*Checked=*/false).moveInto(Relocatable));
  Variant Made;
  Made.Globals = std::move(Passes.Report.Globals);
  HONE_TRY(
      linkCodeObject(Original.targetId(), Relocatable).moveInto(Made.Object));
  return Made;
}

} // namespace hone
