// What the kernel asks of the hardware that starts its waves.
//
// Legality: the argument layout stays the original's. Dynamic LDS is placed at
// 0 only if the kernel has no other.

#include "jit/passes/Passes.h"
#include "jit/passes/analysis/Memory.h"
#include "jit/passes/cost/TimeModel.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace hone {

/// MI300 can start a wave with its first arguments in registers, which spares
/// it a load and the wait for it. HIP's own copy kernels rely on that on all of
/// these chips, so their firmware has it; gfx90a's may not.
static void preloadArguments(KernelView &K) {
  constexpr uint32_t MaxBytes = 14 * 4;
  if (!K.has("+gfx940-insts"))
    return;
  unsigned Count = 0;
  for (auto [Arg, Slot] : zip(K.Kernel.args(), K.Info.Arguments)) {
    if (Arg.hasByRefAttr() || !Arg.getType()->isSingleValueType() ||
        Arg.getType()->isVectorTy() || Slot.Size < 4 ||
        Slot.Offset + Slot.Size > MaxBytes)
      break;
    if (!Arg.use_empty())
      Count = Arg.getArgNo() + 1;
  }
  for (unsigned N = 0; N < Count; ++N)
    K.Kernel.addParamAttr(N, Attribute::InReg);
}

/// The back end learns only after instruction selection that dynamic LDS starts
/// at 0 when there is no other, and keeps adding that 0.
static void placeDynamicLds(Module &M) {
  auto Lds = ldsVariablesOf(M);
  if (all_of(Lds, std::mem_fn(&GlobalVariable::isDeclaration)))
    for (GlobalVariable &Variable : Lds)
      Variable.replaceAllUsesWith(Constant::getNullValue(Variable.getType()));
}

PreservedAnalyses describeEntry(KernelView &K) {
  placeDynamicLds(*K.Kernel.getParent());
  preloadArguments(K);
  if (std::optional<uint32_t> Waves = K.Spec.Choices.WavesPerUnit)
    K.Kernel.addFnAttr(WavesAttribute, std::to_string(*Waves));
  else if (K.Info.MayPoll && !K.launch().Merged.hasThreads())
    K.Kernel.addFnAttr(WavesAttribute,
                       std::to_string(K.Limits.wavesFor(K.Original)));
  return keptBranches(true);
}

} // namespace hone
