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

/// Counts a launch that HIP has answered. One that failed counts as the
/// original's, which the application's own call will run or fail to run.
std::optional<hipError_t> noteLaunch(Runtime &Hone, Kernel &Target, Choice Ran,
                                     const Launch &Call,
                                     std::optional<hipError_t> Status) {
  if (Status != hipSuccess)
    Ran.Code = nullptr;
  Target.samplerOf(Ran).count();
  if (Hone.Timeline) [[unlikely]]
    Hone.traceLaunch(Target, Call.Shape, Ran.Code != nullptr);
  return !Status || Status == hipSuccess ? Status : unlessRejected(*Status);
}

[[gnu::always_inline]] inline hipError_t
submitVariant(const LoadedVariant &Code, const Launch &Call) {
  return submit(Code.Function, Code.shapeFor(Call.Shape), Call);
}

/// Submits \p Chosen between the two events of \p Pair.
hipError_t submitTimed(Runtime &Hone, Kernel &Target, Choice Chosen,
                       const Launch &Call, Timer::Events Pair,
                       std::optional<Race::Turn> Turn) {
  Sampler &Times = Target.samplerOf(Chosen);
  VariantSlot *Slot = Chosen.Code ? &Chosen.Code->Slot : Chosen.Slot;
  auto Done = [Owner = Target.shared_from_this(), &Times, Slot, Turn,
               Ticket = Times.begin(Call.Stream),
               Shape = Chosen.Shape](std::optional<double> Us) {
    Times.end(Ticket, Us);
    Slot ? Slot->addTime(Turn, Shape, Us) : Owner->addMissTime();
  };
  hipFunction_t Function =
      Chosen.Code ? Chosen.Code->Function : Target.original();
  Geometry Shape = Chosen.Code ? Chosen.Code->shapeFor(Call.Shape) : Call.Shape;
  if (Call.IsCooperative || Call.Start || Call.Stop || Call.Flags)
    return Hone.Times.watchAround(
        Pair, Call.Stream, [&] { return submit(Function, Shape, Call); },
        std::move(Done));
  hipError_t Status =
      submitWithEvents(Function, Shape, Call, Pair.Start, Pair.Stop);
  Hone.Times.watch(Pair, Status == hipSuccess, std::move(Done));
  return Status;
}

/// Waits for as long as the Pacer allows behind the launches of \p Times, or
/// until \p Progress changes.
void holdBack(Runtime &Hone, const Sampler &Times,
              llvm::function_ref<unsigned()> Progress) {
  using namespace std::chrono_literals;
  Sampler::Queue AtFirst = Times.queue();
  if (!Pacer::mayWait(AtFirst, AtFirst) || Hone.Gpus.Captures ||
      Mirror::areAllLost() || Devices::doesThreadFeedSeveral())
    return;
  Pacer::Clock::time_point Begin = Pacer::Clock::now(), Now = Begin;
  Pacer::Duration Limit = Hone.Waits.budgetLeft(Begin);
  if (Limit == 0us)
    return;
  unsigned Before = Progress();
  Hone.Times.collect();
  for (AtFirst = Times.queue(); Now - Begin < Limit && Progress() == Before &&
                                Pacer::mayWait(Times.queue(), AtFirst);
       Now = Pacer::Clock::now()) {
    // Short kernels end before a sleep would.
    if (!AtFirst.EachUs && Now - Begin < 100us)
      std::this_thread::yield();
    else
      std::this_thread::sleep_for(200us);
    Hone.Times.collect();
  }
  Hone.Waits.spend(Begin, Pacer::Clock::now());
}

/// Whether to time this launch, which is no turn of a trial.
bool takesSample(Runtime &Hone, Kernel &Target, Choice Chosen,
                 const Launch &Call) {
  // A kernel that has had this many launches without a variant gets none.
  constexpr uint64_t MaxLaunchesUntilHot = 64;
  Sampler &Times = Target.samplerOf(Chosen);
  if (!Times.isDue())
    return false;
  if (Hone.Set.Use != Mode::Auto) {
    Times.stop();
    return false;
  }
  if (Target.obstacleTo(Call))
    return false;
  VariantSlot *Slot = Chosen.Slot;
  bool IsAwaited =
      !Chosen.Code &&
      (Slot ? Slot->isAwaited()
            : Target.mayGetVariant() && Times.launches() < MaxLaunchesUntilHot);
  if (IsAwaited)
    holdBack(Hone, Times,
             [&] { return Slot ? Slot->progress() : Target.progress(); });
  return Times.plan(IsAwaited);
}

/// For every launch but a plain hit: one of the original, and one that is used
/// for a check, a trial, a sample or the trace.
LLVM_ATTRIBUTE_NOINLINE std::optional<hipError_t>
launchSlowly(Runtime &Hone, Kernel &Target, Choice Chosen, const Launch &Call) {
  if (Chosen.Slot && Chosen.Slot->is(VariantState::Checking)) {
    Chosen.Slot->check(Call);
    Chosen = Target.selectAgain(Call);
  }
  std::optional<Timer::Events> Pair;
  std::optional<Race::Turn> Turn;
  if (Chosen.Slot && Chosen.Slot->is(VariantState::Trial))
    Pair = Hone.Times.acquire(Target.device());
  if (Pair)
    Turn = Chosen.Slot->takeTurn(Call, Chosen.Code);
  else if (takesSample(Hone, Target, Chosen, Call))
    Pair = Hone.Times.acquire(Target.device());

  std::optional<hipError_t> Status;
  if (Pair)
    Status = submitTimed(Hone, Target, Chosen, Call, *Pair, Turn);
  else if (Chosen.Code)
    Status = submitVariant(*Chosen.Code, Call);
  return noteLaunch(Hone, Target, Chosen, Call, Status);
}

[[gnu::always_inline]] inline std::optional<hipError_t>
launchBest(Runtime &Hone, Kernel &Target, const Launch &Call) {
  Choice Chosen = Target.select(Call);
  Sampler *Times = Chosen.Code ? &Chosen.Code->Times[Chosen.Shape] : nullptr;
  if (!Times || Times->isDue() || !Chosen.Slot->isIdle() || Hone.Timeline)
      [[unlikely]]
    return launchSlowly(Hone, Target, Chosen, Call);
  hipError_t Status = submitVariant(*Chosen.Code, Call);
  if (Status != hipSuccess) [[unlikely]]
    return noteLaunch(Hone, Target, {}, Call, Status);
  Times->count();
  return hipSuccess;
}

LLVM_ATTRIBUTE_NOINLINE std::optional<hipError_t>
launchWithCare(Runtime &Hone, Kernel &Target, const Launch &Call) {
  const KernelConstants *Constants = Target.constants();
  StreamId On(Target.device(), Call.Stream);
  if (Target.mayPoll()) {
    backlog::add(backlog::Work::Polling, On);
    return launchBest(Hone, Target, Call);
  }
  bool IsInOrder = backlog::keepsOrderOn(On, /*MayAsk=*/!Hone.Gpus.Captures);
  LaunchWithConstants Whole(Call, IsInOrder ? Constants : nullptr);
  return launchBest(Hone, Target, Whole.call());
}

} // namespace

hipError_t submitKernel(hipFunction_t Function, const Geometry &Shape,
                        const Launch &Call) {
  return submit(Function, Shape, Call);
}

std::optional<hipError_t> launchNode(Kernel &Target, const Launch &Call) {
  return launchSlowly(Runtime::get(), Target, Target.select(Call), Call);
}

std::optional<hipError_t> submitOriginal(Kernel &Target, const Launch &Call) {
  return unlessRejected(submit(Target.original(), Call.Shape, Call));
}

std::optional<hipError_t> tryLaunch(const Launch &Call) {
  Runtime *Hone = Runtime::active();
  if (!Hone)
    return std::nullopt;
  Kernel *Target = Hone->kernelOf(Call);
  // A graph's template keeps the original, since its arguments can be changed.
  if (Hone->Gpus.isCapturing(Call.Stream)) [[unlikely]] {
    if (Target)
      Hone->Executables.Notes.addCapture(*Target, Call);
    return std::nullopt;
  }
  if (Hone->Recording) [[unlikely]]
    return Hone->Recording->launch(Call);
  if (!Target) [[unlikely]] {
    backlog::add(backlog::Work::Polling, Hone->Gpus.identify(Call.Stream));
    return std::nullopt;
  }
  if (!Target->isPlain()) [[unlikely]]
    return launchWithCare(*Hone, *Target, Call);
  return launchBest(*Hone, *Target, Call);
}

} // namespace hone
