// The checks before and after a compile.

#include "jit/compiler/Steps.h"
#include "jit/model/Support.h"
#include "jit/passes/cost/TimeModel.h"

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
                     const KernelMetadata &Old, const Variant &Made,
                     const Facts &Given) {
  const KernelMetadata *New = Linked.kernel(Given.Spec.Kernel);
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
  if (New->WaveSize != Old.WaveSize)
    return Differs("wave size");
  if (New->Arguments != Old.Arguments)
    return Differs("argument layout");
  for (const std::string &Name : Made.Globals)
    if (!Original.symbols().contains(Name))
      return failure("the code object has no symbol for the variable {0}",
                     Name);
  // The original's launch has checked that its own LDS fits.
  if (New->Used.LdsBytes > Old.Used.LdsBytes &&
      uint64_t(New->Used.LdsBytes) + Given.Spec.DynamicLds.Max >
          Given.Limits.MaxBlockLdsBytes)
    return failure("the variant's LDS may not fit beside the launch's");
  return Error::success();
}

Error checkCost(const Variant &Made, const KernelView &K,
                const KernelMetadata &Original) {
  const Specialization &Asked = K.Spec;
  const Resources &Before = Made.Before, &After = Made.After;
  if (After.Spills > Before.Spills && After.ScratchBytes >= Before.ScratchBytes)
    return failure("no gain: it would spill {0} registers", After.Spills);
  if (After.ScratchBytes > Before.ScratchBytes)
    return failure("no gain: it would need more scratch memory");
  if (After.CodeBytes > std::max(Before.CodeBytes, InstructionCacheBytes))
    return failure("no gain: it would not fit the instruction cache");

  // A merged thread keeps as many memory accesses in flight as those it stands
  // for, so occupancy is compared in original blocks.
  auto Occupancy = [&](const Resources &Used, const auto &Launch) {
    uint32_t Threads = Launch.blockSize().value_or(Original.MaxBlockSize);
    return K.Limits.occupancy(Used, Threads, Asked.DynamicLds.Min) /
           divideCeil(Threads, K.Limits.WaveSize);
  };
  // Such blocks are never joined, and a merged one has no more waves than it
  // had. Its LDS may not grow, since that of the launch need not be known.
  if (K.Info.MayPoll &&
      (After.LdsBytes > Before.LdsBytes ||
       (K.Limits.wavesFor(After) < K.Limits.wavesFor(Before) &&
        !(Made.Merged.hasThreads() &&
          Occupancy(After, K.launch()) >= Occupancy(Before, Asked)))))
    return failure("no gain without a risk: its blocks may wait for each "
                   "other, and fewer would be resident");
  // The passes that take LDS have weighed that. Registers are known only now.
  // No more blocks are resident than the launch has.
  Resources Unchanged = Before;
  Unchanged.LdsBytes = After.LdsBytes;
  double Launched = 1;
  for (Bounds Side : K.launch().Grid)
    Launched *= Side.Max;
  double Needed =
      Asked.ComputeUnits
          ? std::ceil(Launched / Asked.ComputeUnits) / GpuLimits::UnitsPerCu
          : HUGE_VAL;
  Needed = std::min<double>(
      Needed,
      double(maxWavesOf(K.Kernel)) /
          divideCeil(K.launch().blockSize().value_or(Original.MaxBlockSize),
                     K.Limits.WaveSize));
  double Old = std::min(Occupancy(Unchanged, K.launch()) /
                            double(volumeOf(Made.Merged.Threads)),
                        Needed);
  double New = Occupancy(After, K.launch());
  if (New < Old && After.ScratchBytes == Before.ScratchBytes)
    return failure("no gain: occupancy would fall by {0:P0}", 1 - New / Old);
  return Error::success();
}

} // namespace hone
