#include "runtime/hip/launch/Launch.h"
#include "runtime/hip/launch/LaunchRecorder.h"
#include "runtime/hip/launch/Select.h"

namespace hone {
namespace {

hipError_t submitWithEvents(hipFunction_t Function, const Geometry &Shape,
                            const Launch &Call, hipEvent_t Start,
                            hipEvent_t Stop) {
  const auto &[Grid, Block, Lds] = Shape;
  return hip().hipExtModuleLaunchKernel(
      Function, Grid[0] * Block[0], Grid[1] * Block[1], Grid[2] * Block[2],
      Block[0], Block[1], Block[2], Lds, Call.Stream, Call.Pointers, Call.Extra,
      Start, Stop, Call.Flags);
}

[[gnu::always_inline]] inline hipError_t
submit(hipFunction_t Function, const Geometry &Shape, const Launch &Call) {
  const auto &[Grid, Block, Lds] = Shape;
  if (Call.IsCooperative)
    return hip().hipModuleLaunchCooperativeKernel(
        Function, Grid[0], Grid[1], Grid[2], Block[0], Block[1], Block[2], Lds,
        Call.Stream, Call.Pointers);
  if (Call.Start || Call.Stop || Call.Flags)
    return submitWithEvents(Function, Shape, Call, Call.Start, Call.Stop);
  return hip().hipModuleLaunchKernel(Function, Grid[0], Grid[1], Grid[2],
                                     Block[0], Block[1], Block[2], Lds,
                                     Call.Stream, Call.Pointers, Call.Extra);
}

/// After an error that HIP gives before it submits anything, the application's
/// own call is made, and so fails in its own way or succeeds.
std::optional<hipError_t> unlessRejected(hipError_t Status) {
  switch (Status) {
  case hipErrorInvalidValue:
  case hipErrorInvalidConfiguration:
  case hipErrorInvalidHandle:
  case hipErrorInvalidDevice:
  case hipErrorContextIsDestroyed:
  case hipErrorLaunchFailure:
  case hipErrorCooperativeLaunchTooLarge:
  case hipErrorNotSupported:
    std::ignore = hip().hipGetLastError();
    return std::nullopt;
  default:
    return Status;
  }
}

/// \p Slot is null for the original.
void noteLaunch(Runtime &Hone, Kernel &Target, VariantSlot *Slot,
                const Launch &Call) {
  Target.countLaunches(Slot);
  if (Hone.Timeline) [[unlikely]]
    Hone.traceLaunch(Target, Call.Shape, Slot != nullptr);
}

/// Submits \p Chosen, or the original if that is null, between two events.
std::optional<hipError_t> submitTimed(Kernel &Target, VariantSlot *Chosen,
                                      const Launch &Call, Timer::Events Pair,
                                      Timer::Callback Done) {
  Runtime &Hone = Runtime::get();
  hipFunction_t Function = Chosen ? Chosen->Function : Target.original();
  Geometry Shape = Chosen ? Chosen->shapeFor(Call.Shape) : Call.Shape;
  hipError_t Status;
  if (Call.IsCooperative || Call.Start || Call.Stop || Call.Flags) {
    Status = Hone.Times.watchAround(
        Pair, Call.Stream, [&] { return submit(Function, Shape, Call); },
        std::move(Done));
  } else {
    Status = submitWithEvents(Function, Shape, Call, Pair.Start, Pair.Stop);
    Hone.Times.watch(Pair, Status == hipSuccess, std::move(Done));
  }
  noteLaunch(Hone, Target, Status == hipSuccess ? Chosen : nullptr, Call);
  return unlessRejected(Status);
}

LLVM_ATTRIBUTE_NOINLINE std::optional<hipError_t>
launchInTrial(Kernel &Target, VariantSlot &Slot, const Launch &Call,
              Timer::Events Pair) {
  bool IsVariant = Trial::isVariantsTurn(Slot.Turn++);
  return submitTimed(Target, IsVariant ? &Slot : nullptr, Call, Pair,
                     [Owner = Target.shared_from_this(), &Slot,
                      IsVariant](std::optional<double> Us) {
                       Owner->addTrialTime(Slot, IsVariant, Us);
                     });
}

LLVM_ATTRIBUTE_NOINLINE std::optional<hipError_t>
launchOriginal(Runtime &Hone, Kernel &Target, const Launch &Call) {
  if (Target.wantsTiming(Call))
    if (auto Pair = Hone.Times.acquire(Target.device()))
      return submitTimed(
          Target, nullptr, Call, *Pair,
          [Owner = Target.shared_from_this()](std::optional<double> Us) {
            if (Us)
              Owner->addDeviceTime(*Us);
          });
  noteLaunch(Hone, Target, nullptr, Call);
  return std::nullopt;
}

[[gnu::always_inline]] inline std::optional<hipError_t>
launchBest(Runtime &Hone, Kernel &Target, const Launch &Call) {
  VariantSlot *Slot = Target.select(Call);
  if (!Slot)
    return launchOriginal(Hone, Target, Call);

  if (Slot->wantsTiming())
    if (auto Pair = Hone.Times.acquire(Target.device()))
      return launchInTrial(Target, *Slot, Call, *Pair);
  hipError_t Status = submit(Slot->Function, Slot->shapeFor(Call.Shape), Call);
  noteLaunch(Hone, Target, Status == hipSuccess ? Slot : nullptr, Call);
  return Status == hipSuccess ? hipSuccess : unlessRejected(Status);
}

LLVM_ATTRIBUTE_NOINLINE std::optional<hipError_t>
launchWithCare(Runtime &Hone, Kernel &Target, const Launch &Call) {
  const KernelConstants *Constants = Target.constants();
  StreamId On(Target.device(), Call.Stream);
  if (Target.mayPoll()) {
    backlog::add(backlog::Work::Polling, On);
    return launchBest(Hone, Target, Call);
  }
  bool IsInOrder = backlog::keepsOrderOn(On, /*MayAsk=*/!Hone.Captures);
  LaunchWithConstants Whole(Call, IsInOrder ? Constants : nullptr);
  return launchBest(Hone, Target, Whole.call());
}

} // namespace

std::optional<hipError_t> submitOriginal(Kernel &Target, const Launch &Call) {
  return unlessRejected(submit(Target.original(), Call.Shape, Call));
}

std::optional<hipError_t> tryLaunch(const Launch &Call) {
  Runtime *Hone = Runtime::active();
  if (!Hone)
    return std::nullopt;
  if (Hone->Recording) [[unlikely]]
    return Hone->Recording->launch(Call);
  Kernel *Target = Hone->kernelOf(Call);
  // A graph's template keeps the original, since its arguments can be changed.
  if (Hone->isCapturing(Call.Stream))
    return std::nullopt;
  if (!Target) [[unlikely]] {
    backlog::add(backlog::Work::Polling, Hone->identify(Call.Stream));
    return std::nullopt;
  }
  if (!Target->isPlain()) [[unlikely]]
    return launchWithCare(*Hone, *Target, Call);
  return launchBest(*Hone, *Target, Call);
}

} // namespace hone
