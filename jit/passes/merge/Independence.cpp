// When threads may be regrouped.

#include "jit/passes/Ids.h"
#include "jit/passes/Memory.h"
#include "jit/passes/Opaque.h"
#include "jit/passes/merge/Steps.h"
#include "llvm/IR/InstIterator.h"

using namespace llvm;

namespace hone {

/// Whether the order of such atomics leaves no trace.
static bool commutes(const AtomicRMWInst &Update) {
  switch (Update.getOperation()) {
  case AtomicRMWInst::Add:
  case AtomicRMWInst::Sub:
  case AtomicRMWInst::And:
  case AtomicRMWInst::Or:
  case AtomicRMWInst::Xor:
  case AtomicRMWInst::Max:
  case AtomicRMWInst::Min:
  case AtomicRMWInst::UMax:
  case AtomicRMWInst::UMin:
    return Update.use_empty();
  default:
    return false;
  }
}

static bool isIndependentCall(const CallBase &Call) {
  Intrinsic::ID Id = intrinsicOf(Call);
  if (is_contained(ThreadIds, Id) || is_contained(BlockIds, Id) ||
      Id == Intrinsic::amdgcn_s_barrier || Id == Intrinsic::assume ||
      Id == Intrinsic::experimental_noalias_scope_decl || isMarkerCall(Call))
    return true;
  // A call without arguments reads a register, such as a pointer to the
  // launch's geometry.
  return Id && Call.doesNotAccessMemory() && !Call.isConvergent() &&
         !Call.arg_empty() && Id != Intrinsic::amdgcn_mbcnt_lo &&
         Id != Intrinsic::amdgcn_mbcnt_hi;
}

bool dependsOnWaves(Job &J) {
  return any_of(instructions(J.Kernel), [](Instruction &I) {
    if (auto *Call = dyn_cast<CallBase>(&I))
      return !isIndependentCall(*Call);
    if (auto *Update = dyn_cast<AtomicRMWInst>(&I))
      return !commutes(*Update);
    return I.isAtomic() && !isa<FenceInst>(I);
  });
}

bool fillsDevice(uint64_t Blocks, uint64_t Waves, const Job &J) {
  return J.Spec.ComputeUnits && Blocks >= J.Spec.ComputeUnits &&
         Waves >= uint64_t(J.Spec.ComputeUnits) * GpuLimits::UnitsPerCu;
}

} // namespace hone
