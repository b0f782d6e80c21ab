#include "jit/passes/facts/Geometry.h"
#include "jit/passes/analysis/Ids.h"
#include "llvm/IR/InstIterator.h"

using namespace llvm;

namespace hone {

/// Replaces all reads of an id by one that knows its range.
static void boundId(KernelView &K, Intrinsic::ID Id, uint32_t Count) {
  IRBuilder<> Builder(&*K.Kernel.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
  SmallVector<Instruction *> Reads;
  for (Instruction &I : instructions(K.Kernel))
    if (intrinsicOf(I) == Id)
      Reads.push_back(&I);
  if (Reads.empty())
    return;
  Value *Bounded = Builder.getInt32(0);
  if (Count > 1) {
    CallInst *Call = readId(Builder, Id);
    Call->addRetAttr(Attribute::NoUndef);
    Call->addRangeRetAttr(ConstantRange(APInt(32, 0), APInt(32, Count)));
    Bounded = Call;
  }
  for (Instruction *Read : Reads) {
    Read->replaceAllUsesWith(Bounded);
    Read->eraseFromParent();
  }
}

void applyGeometry(KernelView &K, LaunchShape Launch) {
  Launch.store(K.Kernel);
  K.invalidate();
  constexpr uint32_t MaxBlockSize = 1024;
  for (unsigned D = 0; D < 3; ++D) {
    boundId(K, ThreadIds[D], std::min(Launch.Block[D].Max, MaxBlockSize));
    boundId(K, BlockIds[D], Launch.Grid[D].Max);
  }
  if (std::optional<uint32_t> Size = Launch.blockSize()) {
    K.Kernel.addFnAttr("amdgpu-flat-work-group-size",
                       formatv("{0},{0}", *Size).str());
    IRBuilder<> Builder(K.Kernel.getContext());
    SmallVector<Metadata *> Sizes;
    for (Bounds Side : Launch.Block)
      Sizes.push_back(ConstantAsMetadata::get(Builder.getInt32(Side.Min)));
    K.Kernel.setMetadata("reqd_work_group_size",
                         MDNode::get(Builder.getContext(), Sizes));
  }
}

} // namespace hone
