#include "jit/passes/facts/Geometry.h"
#include "jit/passes/analysis/Ids.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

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
  if (Launch.Merged.Reshaped)
    Launch.Merged.Reshaped = Launch.exact();
  Launch.store(K.Kernel);
  K.invalidate();
  for (unsigned D = 0; D < 3; ++D) {
    boundId(K, ThreadIds[D], std::min(Launch.Block[D].Max, MaxBlockThreads));
    boundId(K, BlockIds[D], Launch.Grid[D].Max);
    // A pass may have added a read. The end of the pipeline infers these again.
    for (StringRef Kind : {"workitem", "workgroup"})
      K.Kernel.removeFnAttr(
          formatv("amdgpu-no-{0}-id-{1}", Kind, "xyz"[D]).str());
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

Instruction *startOf(Function &Kernel) {
  BasicBlock &Entry = Kernel.getEntryBlock();
  BasicBlock::iterator Start = Entry.getFirstNonPHIOrDbgOrAlloca();
  for (Instruction &I : make_early_inc_range(make_range(Start, Entry.end())))
    if (isa<AllocaInst>(I) && cast<AllocaInst>(I).isStaticAlloca())
      I.moveBefore(Entry, Start);
  return &*Start;
}

Value *createThreadNumber(IRBuilderBase &Builder, const LaunchShape &Launch) {
  Value *Number = Builder.getInt32(0);
  for (unsigned D : {2, 1, 0})
    if (Launch.Block[D].Max > 1) {
      Value *Id = readId(Builder, ThreadIds[D]);
      Number = Builder.CreateAdd(
          Builder.CreateMul(Number, Builder.getInt32(Launch.Block[D].Max)), Id);
    }
  return Number;
}

void endThreadsUnless(Instruction &Works) {
  BasicBlock *Test = Works.getParent();
  BasicBlock *Body = SplitBlock(Test, Works.getNextNode());
  BasicBlock *Done =
      BasicBlock::Create(Test->getContext(), "", Test->getParent());
  ReturnInst::Create(Test->getContext(), Done);
  ReplaceInstWithInst(Test->getTerminator(),
                      BranchInst::Create(Body, Done, &Works));
}

} // namespace hone
