#include "jit/model/FactText.h"
#include "runtime/hip/launch/Kernel.h"
#include "runtime/hip/Runtime.h"
#include "runtime/tune/TuningStore.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;
using namespace std::chrono_literals;

namespace hone {

void Kernel::settle(std::string Why) {
  Reason = std::move(Why);
  Stage = Phase::Settled;
  Earlier.clear();
}

VariantSlot *Kernel::request(Proposal Wanted, const Remembered *Before) {
  if (Stage != Phase::Watching)
    return nullptr;
  if (!Hone.beginRequest()) {
    settle("the process has as many variants as Hone allows");
    return nullptr;
  }
  VariantSlot &Slot = *Slots.emplace_back(std::make_unique<VariantSlot>(
      cantFail(Guard::create(*Info, std::move(Wanted.Spec))), Wanted.IsWide));
  Slot.Notes.RequestedMs = Hone.elapsedMs();
  size_t Place = Slots.size() - 1;
  for (; Place && !Slot.IsWide; --Place)
    Order[Place] = Order[Place - 1].load();
  Order[Place] = &Slot;

  MissCount = 0;
  ++PendingCount;
  if (Slots.size() == MaxSlots)
    settle("it has as many variants as Hone allows");
  // Even if the program ends first, its next run will start on it sooner.
  remember(Slot, VariantState::Pending);
  Hone.Home.post([Self = shared_from_this(), &Slot, Before] {
    Self->fetch(Slot, Before);
  });
  return &Slot;
}

void Kernel::fetch(VariantSlot &Slot, const Remembered *Before) {
  CompileRequest What{Slot.Check.specialization(), Hone.Set.Options};
  What.Spec.Choices =
      TuningStore(Hone.Set.TuningDir, Source->Object, Source->Source, Symbol)
          .choicesFor(What.Spec, [&](const Twine &Line) {
            Hone.log(LogLevel::Warn, Symbol, Line);
          });
  VariantState Verdict = Before && Before->Tried == What.Spec.Choices
                             ? Before->State
                             : VariantState::Pending;
  {
    std::lock_guard Held(Lock);
    Slot.Notes.Facts = describeFacts(What.Spec, *Info);
    Slot.Notes.Choices = What.Spec.Choices;
    Hone.log(LogLevel::Debug, Symbol,
             (Before ? "remembered: " : "hot: ") + join(Slot.Notes.Facts, " "));
    if (Verdict == VariantState::Slower && Hone.Set.Trials)
      return conclude(Slot, Verdict,
                      "its variant was no faster in an earlier run");
  }
  auto OnMiss = [this, &Slot] {
    std::lock_guard Held(Lock);
    Slot.NeedsCompile = true;
    Answered.notify_all();
  };
  auto OnAnswer = [Self = shared_from_this(), &Slot, Verdict](Answer Got) {
    Self->receive(Slot, std::move(Got), Verdict == VariantState::Active);
  };
  Hone.Jit.request(Code->library(Hone.Jit),
                   {std::move(What), OnMiss, std::move(OnAnswer)});
}

void Kernel::receive(VariantSlot &Slot, Answer Got, bool HasWon) {
  std::lock_guard Held(Lock);
  Slot.Notes.FromCache = Got.FromCache;
  Slot.Notes.Compiled = std::move(Got.Compiled);
  if (!Got.Handle) {
    if (Got.WorkerFailed)
      settle(Got.Reason);
    remember(Slot, VariantState::Failed);
    return conclude(Slot, VariantState::Failed, std::move(Got.Reason));
  }
  const Variant &Compiled = *Slot.Notes.Compiled;
  Slot.Function = reinterpret_cast<hipFunction_t>(Got.Handle);
  Slot.StaticLds = Compiled.After.LdsBytes;
  Slot.Merged = Compiled.Merged;
  Slot.OnlyShape =
      Slot.Merged.apply(Slot.Check.onlyShape().value_or(Geometry()));
  bool IsTried = !HasWon && Hone.Set.Trials && Hone.Set.Use == Mode::Auto;
  conclude(Slot, IsTried ? VariantState::Trial : VariantState::Active);
}

void Kernel::conclude(VariantSlot &Slot, VariantState State, std::string Why) {
  Slot.Notes.Reason = std::move(Why);
  Hone.log(LogLevel::Info, Symbol,
           formatv("{0}: {1}", nameOf(State),
                   Slot.Notes.Reason.empty() ? join(Slot.Notes.Facts, " ")
                                             : Slot.Notes.Reason));
  if (Slot.State.exchange(State) != VariantState::Pending)
    return;
  Slot.Notes.ReadyMs = Hone.elapsedMs();
  --PendingCount;
  Answered.notify_all();
  Hone.endRequest();
}

void Kernel::remember(const VariantSlot &Slot, VariantState State) {
  const Specialization &Spec = Slot.Check.specialization();
  bool IsListed =
      any_of(Hone.profile().recall(Symbol), [&](const Remembered &Entry) {
        return Entry.Code == Source->identity() && Entry.Spec == Spec;
      });
  // A request must not erase the verdict of an earlier run.
  if (State != VariantState::Pending || !IsListed)
    Hone.remember(
        {Source->identity(), Spec, Slot.IsWide, State, Slot.Notes.Choices});
}

void Kernel::await(Locked &Held, VariantSlot &Slot, bool EvenForCompile) {
  Held.unlock();
  bool CanWork = Hone.awaitHomeThread();
  Held.lock();
  // A compile may wait for a peer's, and then take as long itself.
  auto Limit = EvenForCompile
                   ? std::chrono::seconds(2 * Hone.Set.Limits.Seconds + 5)
                   : 2s;
  Answered.wait_for(Held, CanWork ? Limit : 0s, [&] {
    return Slot.State != VariantState::Pending ||
           (Slot.NeedsCompile && !EvenForCompile);
  });
}

void Kernel::addTrialTime(VariantSlot &Slot, bool IsVariant,
                          std::optional<double> Us) {
  std::lock_guard Held(Lock);
  if (Slot.State != VariantState::Trial)
    return;
  Slot.Times.add(IsVariant, Us);
  if (auto HasWon = Slot.Times.verdict())
    endTrial(Slot, *HasWon, "its variant was no faster");
}

void Kernel::addGraphVerdict(VariantSlot &Slot, bool HasWon) {
  std::lock_guard Held(Lock);
  if (Slot.State == VariantState::Trial)
    endTrial(Slot, HasWon, "its graph was slower with variants");
}

void Kernel::endTrial(VariantSlot &Slot, bool HasWon, const char *WhyNot) {
  VariantState State = HasWon ? VariantState::Active : VariantState::Slower;
  remember(Slot, State);
  conclude(Slot, State, HasWon ? "" : WhyNot);
}

std::string Kernel::explainDisuse() const {
  for (const auto &Slot : reverse(Slots))
    if (!Slot->Notes.Reason.empty())
      return Slot->Notes.Reason;
  if (!Reason.empty())
    return Reason;
  if (const char *Obstacle = LastObstacle)
    return Obstacle;
  if (PendingCount)
    return "its variant was still being compiled";
  if (!Slots.empty())
    return "no launch could use its variant once that was ready";
  return "it did not get hot";
}

KernelReport Kernel::report() const {
  KernelReport Out;
  Out.Symbol = json::fixUTF8(Symbol);
  Out.Name = readableName(Out.Symbol);
  Out.Devices = {device()};
  Out.FirstLaunchMs = FirstLaunchMs;
  std::lock_guard Held(Lock);
  if (Source) {
    Out.Snapshot = Source->Digest;
    Out.Target = Source->Object.targetId();
  }
  if (TimedLaunches)
    Out.OriginalUs = TimedUs / TimedLaunches;
  for (const auto &Slot : Slots) {
    VariantReport &One = Out.Variants.emplace_back(Slot->Notes);
    One.State = Slot->State;
    One.Launches = Slot->Launches;
    One.OriginalUs = Slot->Times.median(false);
    One.VariantUs = Slot->Times.median(true);
    Out.SpecializedLaunches += One.Launches;
  }
  Out.Launches = OriginalLaunches + Out.SpecializedLaunches;
  if (!Out.SpecializedLaunches)
    Out.Reason = explainDisuse();
  return Out;
}

} // namespace hone
