#include "jit/passes/launch/Remap.h"
#include "jit/passes/analysis/Ids.h"
#include "jit/passes/analysis/Memory.h"
#include "jit/passes/facts/Geometry.h"
#include "jit/passes/launch/Independence.h"
#include "llvm/IR/InstIterator.h"

using namespace llvm;

namespace hone {

std::optional<Geometry> remappableLaunch(KernelView &K) {
  std::optional<Geometry> Launch = K.launch().exact();
  // One thread for each thread also means the launch's own geometry.
  if (!Launch || !K.Spec.ComputeUnits || K.Spec.Choices.MergeThreads == 1U ||
      K.Info.MayPoll ||
      !isUInt<30>(SaturatingMultiply(volumeOf(Launch->Grid),
                                     volumeOf(Launch->Block))) ||
      !readsOnlyIds(K))
    return std::nullopt;
  return Launch;
}

bool isLaunchable(const Geometry &Launch) {
  return isUInt<31>(uint64_t(Launch.Grid[0]) * Launch.Block[0]) &&
         isUInt<16>(Launch.Grid[1]) && isUInt<16>(Launch.Grid[2]);
}

bool seemsToRace(KernelView &K, const TimeModel &Model, uint32_t Together) {
  std::vector<ThreadPlace> Own =
      Model.currentPlan().threadsOf(Model.busyBlock());
  std::vector<ThreadPlace> Threads = Own;
  for (unsigned D : seq(3))
    for (ThreadPlace Place : Own)
      if (++Place.Block[D] < K.launch().Grid[D].Min)
        Threads.push_back(Place);

  ThreadSample Sample(K, Threads);
  DenseMap<uint64_t, std::pair<size_t, size_t>> Writers;
  for (bool Stores : {true, false})
    for (const TimeModel::Access &A : Model.accesses()) {
      if (!isPlainAccess(*A.I) || isa<StoreInst>(A.I) != Stores ||
          A.I->hasMetadata(LLVMContext::MD_invariant_load) ||
          getLoadStoreAddressSpace(A.I) == AMDGPUAS::LOCAL_ADDRESS)
        continue;
      ArrayRef<uint64_t> Addresses = Sample.valuesOf(**addressOf(*A.I)).Values;
      for (unsigned T : Sample.running(*A.I->getParent()).set_bits()) {
        std::pair Group(T / Own.size(), T % Own.size() / Together);
        // The map keeps its two highest keys to itself.
        uint64_t Key = Addresses[T] & INT64_MAX;
        auto Writer =
            Stores ? Writers.try_emplace(Key, Group).first : Writers.find(Key);
        if (Writer != Writers.end() && Writer->second != Group)
          return true;
      }
    }
  return false;
}

void remap(KernelView &K, const Geometry &To,
           function_ref<Mapped<Emitted>(const Ids<Emitted> &)> Map) {
  assert(isLaunchable(To) && "the mapping's launch must have been checked");
  SmallVector<Instruction *> Reads;
  for (Instruction &I : instructions(K.Kernel))
    if (is_contained(BlockIds, intrinsicOf(I)) ||
        is_contained(ThreadIds, intrinsicOf(I)))
      Reads.push_back(&I);

  IRBuilder<> Builder(startOf(K.Kernel));
  Ids<Emitted> New;
  for (unsigned D : seq(3)) {
    New.Block[D] = {&Builder, readId(Builder, BlockIds[D])};
    New.Thread[D] = {&Builder, readId(Builder, ThreadIds[D])};
  }
  Mapped<Emitted> Old = Map(New);
  Value *Works = Builder.getTrue();
  for (auto [Number, Limit] : Old.Limits)
    Works = Builder.CreateAnd(
        Builder.CreateICmpULT(Number.V, Builder.getInt32(Limit)), Works);
  endThreadsUnless(*cast<Instruction>(Works));
  for (Instruction *Read : Reads) {
    for (unsigned D : seq(3))
      if (bool IsBlock = intrinsicOf(*Read) == BlockIds[D];
          IsBlock || intrinsicOf(*Read) == ThreadIds[D])
        Read->replaceAllUsesWith((IsBlock ? Old.Block : Old.Thread)[D].V);
    Read->eraseFromParent();
  }
  relaunch(K, To);
}

void relaunch(KernelView &K, const Geometry &To) {
  LaunchShape Launch = K.launch();
  for (unsigned D : seq(3)) {
    Launch.Grid[D] = Bounds::exactly(To.Grid[D]);
    Launch.Block[D] = Bounds::exactly(To.Block[D]);
  }
  Launch.Merged.Reshaped = To;
  K.Kernel.removeFnAttr("amdgpu-max-num-workgroups");
  applyGeometry(K, Launch);
}

} // namespace hone
