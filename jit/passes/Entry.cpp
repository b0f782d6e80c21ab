// What the kernel asks of the hardware that starts its waves.
//
// Legality: the argument layout stays the original's. Dynamic LDS is placed at
// 0 only if the kernel has no other.

#include "jit/passes/Memory.h"
#include "jit/passes/Passes.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace hone {

/// MI300 can start a wave with its first arguments in registers, which spares
/// it a load and the wait for it. HIP's own copy kernels rely on that on all of
/// these chips, so their firmware has it; gfx90a's may not.
static void preloadArguments(Job &J) {
  constexpr uint32_t MaxBytes = 14 * 4;
  if (!J.has("+gfx940-insts"))
    return;
  unsigned Count = 0;
  for (auto [Arg, Slot] : zip(J.Kernel.args(), J.Info.Arguments)) {
    if (Arg.hasByRefAttr() || !Arg.getType()->isSingleValueType() ||
        Arg.getType()->isVectorTy() || Slot.Size < 4 ||
        Slot.Offset + Slot.Size > MaxBytes)
      break;
    if (!Arg.use_empty())
      Count = Arg.getArgNo() + 1;
  }
  for (unsigned N = 0; N < Count; ++N)
    J.Kernel.addParamAttr(N, Attribute::InReg);
}

/// The back end learns only after instruction selection that dynamic LDS starts
/// at 0 when there is no other, and keeps adding that 0.
static void placeDynamicLds(Module &M) {
  auto Lds = ldsVariablesOf(M);
  if (all_of(Lds, std::mem_fn(&GlobalVariable::isDeclaration)))
    for (GlobalVariable &Variable : Lds)
      Variable.replaceAllUsesWith(Constant::getNullValue(Variable.getType()));
}

void describeEntry(Job &J) {
  placeDynamicLds(*J.Kernel.getParent());
  preloadArguments(J);
  if (std::optional<uint32_t> Waves = J.Spec.Choices.WavesPerUnit)
    J.Kernel.addFnAttr("amdgpu-waves-per-eu", std::to_string(*Waves));
  else if (J.Info.MayPoll && !J.Result.Merged.hasThreads())
    J.Kernel.addFnAttr("amdgpu-waves-per-eu",
                       std::to_string(J.Limits.wavesFor(J.Result.Before)));
  // This finds the registers and hidden arguments that are no longer needed.
  J.runLlvmOnModule("amdgpu-attributor");
}

} // namespace hone
