// The checks before and after a compile.

#include "jit/compiler/Steps.h"
#include "jit/model/Support.h"

using namespace llvm;

namespace hone {

/// The instruction cache of every supported GPU holds at least this much.
static constexpr uint32_t InstructionCacheBytes = 32 * 1024;

Error checkRequest(const Specialization &Spec, const KernelInfo &Info,
                   const KernelMetadata &Original) {
  for (const FieldFact &Fact : Spec.Fields)
    if (const Field *F = Info.fieldAt(Fact.Offset);
        !F || F->Size != Fact.Size || Fact.Bits & ~Fact.Mask)
      return failure("the fact at offset {0} fits no field", Fact.Offset);
  uint64_t Threads = 1;
  for (Bounds Side : Spec.Block)
    Threads = SaturatingMultiply<uint64_t>(Threads, std::max(Side.Min, 1U));
  if (Threads > Original.MaxBlockSize)
    return failure("the kernel takes blocks of at most {0} threads",
                   Original.MaxBlockSize);
  if (Spec.blockSize() == 0)
    return failure("the block is empty");
  return Error::success();
}

Error checkInterface(const CodeObject &Linked, const CodeObject &Original,
                     const Job &J) {
  const KernelMetadata *Old = Original.kernel(J.Spec.Kernel);
  const KernelMetadata *New = Linked.kernel(J.Spec.Kernel);
  auto Differs = [](StringRef What) {
    return failure("internal error: the variant's {0} is not the original's",
                   What);
  };
  if (!New)
    return Differs("name");
  if (Linked.targetId() != Original.targetId())
    return Differs("target");
  if (Linked.version() != Original.version())
    return Differs("code object version");
  if (New->WaveSize != Old->WaveSize)
    return Differs("wave size");
  if (New->Arguments != Old->Arguments)
    return Differs("argument layout");
  for (const std::string &Name : J.Result.Globals)
    if (!Original.symbols().contains(Name))
      return failure("the code object has no symbol for the variable {0}",
                     Name);
  // The original's launch has checked that its own LDS fits.
  if (New->Used.LdsBytes > Old->Used.LdsBytes &&
      uint64_t(New->Used.LdsBytes) + J.Spec.DynamicLds.Max >
          J.Limits.MaxBlockLdsBytes)
    return failure("the variant's LDS may not fit beside the launch's");
  return Error::success();
}

static uint32_t volume(const Dim3 &Sides) {
  return Sides[0] * Sides[1] * Sides[2];
}

Error checkCost(const Job &J, const KernelMetadata &Original,
                const Specialization &Asked) {
  const Resources &Before = J.Result.Before, &After = J.Result.After;
  if (After.Spills > Before.Spills && After.ScratchBytes >= Before.ScratchBytes)
    return failure("no gain: it would spill {0} registers", After.Spills);
  if (After.ScratchBytes > Before.ScratchBytes)
    return failure("no gain: it would need more scratch memory");
  if (After.CodeBytes > std::max(Before.CodeBytes, InstructionCacheBytes))
    return failure("no gain: it would not fit the instruction cache");

  // A merged thread keeps as many memory accesses in flight as those it stands
  // for, so occupancy is compared in original blocks.
  auto Occupancy = [&](const Resources &Used, const Specialization &Spec) {
    uint32_t Threads = Spec.blockSize().value_or(Original.MaxBlockSize);
    return J.Limits.occupancy(Used, Threads, Spec.DynamicLds.Min) /
           divideCeil(Threads, J.Limits.WaveSize);
  };
  // Such blocks are never joined, and a merged one has no more waves than it
  // had. Its LDS may not grow, since that of the launch need not be known.
  if (J.Info.MayPoll &&
      (After.LdsBytes > Before.LdsBytes ||
       (J.Limits.wavesFor(After) < J.Limits.wavesFor(Before) &&
        !(J.Result.Merged.hasThreads() &&
          Occupancy(After, J.Spec) >= Occupancy(Before, Asked)))))
    return failure("no gain without a risk: its blocks may wait for each "
                   "other, and fewer would be resident");
  // No more are resident than the launch has.
  double Launched = 1;
  for (Bounds Side : Asked.Grid)
    Launched *= Side.Max;
  double Needed =
      Asked.ComputeUnits
          ? std::ceil(Launched / Asked.ComputeUnits) / GpuLimits::UnitsPerCu
          : HUGE_VAL;
  double Old = std::min(Occupancy(Before, Asked), Needed);
  double New = Occupancy(After, J.Spec) * volume(J.Result.Merged.Blocks);
  if (New < Old && After.ScratchBytes == Before.ScratchBytes)
    return failure("no gain: occupancy would fall by {0:P0}", 1 - New / Old);
  return Error::success();
}

/// Whether \p New, which is \p J's code, is longer; none if that cannot be
/// told.
static std::optional<bool> isLonger(const CodeWeight &New,
                                    const CodeWeight &Old, const Job &J) {
  // Among many loops, one more or less is the back end's doing. The few that
  // are hot may be longer even if the sum is not.
  constexpr size_t ManyLoops = 8;
  constexpr double Margin = 1.04;
  if (!J.HasNewLoops && Old.Loops >= ManyLoops &&
      AbsoluteDifference(Old.Loops, New.Loops) <= 1 &&
      Margin * New.Flat > Old.Flat)
    return true;
  // Unrolled loops compare only by their true trips.
  bool AreAlike = New.UncountedLoops == Old.UncountedLoops &&
                  (J.HasNewLoops ? New.UncountedLoops == J.UncountedLoops
                                 : New.Loops == Old.Loops);
  return AreAlike ? std::optional(New.Nested > Old.Nested) : std::nullopt;
}

Error checkLength(const Job &J, ArrayRef<MachineInstruction> Original,
                  ArrayRef<MachineInstruction> Variant) {
  // A wave whose arguments are preloaded starts after a header.
  constexpr uint64_t HeaderBytes = 256;
  if (any_of(J.Kernel.args(), std::mem_fn(&Argument::hasInRegAttr)))
    Variant = Variant.drop_while(
        [](const MachineInstruction &I) { return I.Address < HeaderBytes; });
  std::optional<CodeWeight> Old = weigh(Original), New = weigh(Variant);
  // A second attempt gets no benefit of the doubt.
  if (Old && New && isLonger(*New, *Old, J).value_or(J.Cautious.IsConventional))
    return failure("no gain: it would run more instructions");
  return Error::success();
}

bool isComparable(const Job &J) {
  return !J.HasShortcuts && J.Result.Merged == Merging() &&
         J.Result.After.ScratchBytes == J.Result.Before.ScratchBytes;
}

} // namespace hone
