#include "jit/model/FactText.h"
#include "jit/model/FactWords.h"
#include "runtime/hip/Runtime.h"
#include "runtime/tune/TuningStore.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;
using namespace std::chrono_literals;

namespace hone {

LoadedVariant::LoadedVariant(VariantSlot &Slot, int Number,
                             const ResidentVariant &Resident)
    : Slot(Slot), Number(Number), Resident(Resident),
      Function(reinterpret_cast<hipFunction_t>(Resident.Code->handle())),
      Merged(Resident.Reply.Result->Merged),
      MaxDynamicLds(
          Slot.kernel().ldsBeside(Resident.Reply.Result->After.LdsBytes)) {
  if (const std::optional<Geometry> &Only = Slot.Check.onlyShape())
    OnlyShape = Merged.apply(*Only);
}

/// A cooperative launch must fit with the variant, to run, and with the
/// original, so that one that is too large still fails.
bool LoadedVariant::fitsCooperatively(const Launch &Call) const {
  const Kernel &Target = Slot.kernel();
  auto Fits = [&](hipFunction_t Code, const Geometry &Shape,
                  std::atomic<uint64_t> &Last) {
    const auto &[Grid, Block, Lds] = Shape;
    uint32_t Threads = Block[0] * Block[1] * Block[2],
             Key = Lds << 11 | Threads;
    uint64_t Known = Last;
    if (int Blocks = 0; Hi_32(Known) != Key) {
      DeviceScope Scope(Target.device());
      succeeded(hip().hipModuleOccupancyMaxActiveBlocksPerMultiprocessor(
          &Blocks, Code, Threads, Lds));
      Last = Known = Make_64(Key, Blocks * Target.computeUnits());
    }
    return uint64_t(Grid[0]) * Grid[1] * Grid[2] <= Lo_32(Known);
  };
  return Fits(Target.original(), Call.Shape, Residency[0]) &&
         Fits(Function, shapeFor(Call.Shape), Residency[1]);
}

VariantSlot::VariantSlot(Runtime &Hone, Kernel &Owner, Guard Check, bool IsWide,
                         const Remembered *Earlier)
    : Check(std::move(Check)), IsWide(IsWide), Hone(Hone), Owner(Owner),
      Earlier(Earlier), Candidates(Hone.Set) {
  std::lock_guard Held(Lock);
  // Even if the program ends first, its next run will start on it sooner.
  remember();
  request();
}

void VariantSlot::request() {
  Candidates.newest().RequestedMs = Hone.elapsedMs();
  Published.push_back(VariantState::Pending);
  Hone.Home.post([this, Alive = Owner.shared_from_this()] { fetch(); });
}

void VariantSlot::fetch() {
  Session::Request Wanted{{Check.specialization(), Hone.Set.Options},
                          Owner.missedUs()};
  Specialization &Spec = Wanted.What.Spec;
  Wanted.What.WantsEffects = true;
  if (const FusedSequence *Parts = Owner.sequence())
    Wanted.What.Fused = Parts->Layout;
  const Image &Source = *Owner.image();
  Tuning Stored =
      TuningStore(Hone.Set.TuningDir, Source.Object, Source.Source, Spec.Kernel)
          .choicesFor(Spec, [&](const Twine &Line) {
            Hone.Log(LogLevel::Warn, Spec.Kernel, Line);
          });
  append_range(Stored.SkippedPasses, Hone.Set.Passes.SkippedPasses);
  append_range(Stored.ForcedPasses, Hone.Set.Passes.ForcedPasses);
  std::vector<std::string> Facts = describeFacts(Spec, *Owner.info());
  std::vector<std::string> Words = explainFacts(Spec, *Owner.info());
  Hone.Log(LogLevel::Debug, Spec.Kernel,
           (Earlier ? "remembered: " : "hot: ") + join(Facts, " "));
  {
    std::lock_guard Held(Lock);
    if (Candidates.candidates().size() == 1)
      Candidates.start(FirstChoices = Stored, Earlier);
    // A kernel that has no variant at all comes before any further candidate.
    else if (serving())
      Wanted.Priority = 0;
    Candidates.newest().Facts = std::move(Facts);
    Candidates.newest().FactsInWords = std::move(Words);
    Spec.Choices = Candidates.newest().Choices;
  }
  Wanted.OnMiss = [this] {
    if (Hone.Set.Checks != Verify::Off)
      Hone.Checks.prepare(Owner);
    std::lock_guard Held(Lock);
    NeedsCompile = true;
    Changed.notify_all();
  };
  Hone.Variants.Jit.request(
      Owner.code().library(Hone.Variants.Jit), std::move(Wanted),
      [this, Alive = Owner.shared_from_this()](
          Expected<const ResidentVariant &> Got) { receive(std::move(Got)); });
}

void VariantSlot::receive(Expected<const ResidentVariant &> Got) {
  std::optional<VariantError> Problem;
  handleAllErrors(Got.takeError(), [&](VariantError &E) { Problem = E; });
  if (Problem && Problem->Cause == VariantError::Kind::WorkerFailed)
    Owner.giveUp(Problem->Text);

  std::lock_guard Held(Lock);
  Candidates.newest().ReadyMs = Hone.elapsedMs();
  Candidates.newest().FromCache = Problem ? Problem->FromCache : Got->FromCache;
  if (Problem) {
    Candidates.fail(Problem->Text);
  } else {
    int Number = Candidates.candidates().size() - 1;
    Loaded[Number] = std::make_unique<LoadedVariant>(*this, Number, *Got);
    Candidates.load(Got->Reply);
    if (Candidates.wantsCheck())
      Hone.Checks.prepare(Owner);
  }
  review();
  Hone.Variants.end();
}

void VariantSlot::await(bool EvenForCompile) {
  if (!Hone.Variants.canBeAnswered())
    return;
  std::unique_lock Held(Lock);
  Changed.wait_for(Held, Hone.Variants.longestWait(EvenForCompile), [&] {
    return !is(VariantState::Pending) || (NeedsCompile && !EvenForCompile);
  });
}

void VariantSlot::check(const Launch &Call) {
  std::unique_lock Held(Lock);
  beginCheck(Call);
  bool IsEager = Hone.Set.Use == Mode::Eager;
  // A warm start has waited for its variant, and so also waits for the means to
  // check it. A program with few launches would otherwise never have that done.
  if (!IsEager && (!Earlier || NeedsCompile))
    return;
  std::chrono::milliseconds Patience = 20ms;
  // The stream may be waiting for something that this thread has yet to do.
  if (IsEager)
    Patience = backlog::mayWaitForHost() || Hone.Gpus.Captures
                   ? 1s
                   : std::chrono::seconds(Hone.Set.Limits.Seconds);
  auto Limit = std::chrono::steady_clock::now() + Patience;
  while (!HasWaitedInVain &&
         (IsEager ? is(VariantState::Checking) : Candidates.wantsCheck())) {
    Changed.wait_for(Held, 200us);
    beginCheck(Call);
    HasWaitedInVain |= std::chrono::steady_clock::now() > Limit;
  }
}

void VariantSlot::beginCheck(const Launch &Call) {
  if (!Candidates.wantsCheck())
    return;
  const LoadedVariant &Code = *Loaded[Candidates.candidates().size() - 1];
  if (!Code.fits(Call)) {
    HasWaitedInVain = true;
    return;
  }
  Expected<bool> HasBegun = Hone.Checks.begin(
      Code, Call, Candidates.newest().State == VariantState::Suspect,
      [this, Alive = Owner.shared_from_this()](auto IsSame, double Us) {
        std::lock_guard Held(Lock);
        endCheck(IsSame, Us);
      });
  if (!HasBegun)
    Candidates.waiveCheck(toString(HasBegun.takeError()));
  else if (*HasBegun)
    Candidates.beginCheck();
  else
    return;
  review();
}

void VariantSlot::endCheck(std::optional<bool> IsSame, double Us) {
  CheckUs += Us;
  Candidates.endCheck(IsSame);
  const VariantReport &Now = Candidates.newest();
  bool Differs = Now.State == VariantState::Differs;
  if (IsSame && Now.State != VariantState::Suspect)
    Hone.Variants.Jit.amend(
        Loaded[Candidates.candidates().size() - 1]->Resident.Key,
        [Differs, Why = Now.UncheckedBecause](CompileReply &Stored) {
          if (Why.empty())
            Stored.HasSameBits = !Differs;
          else
            Stored.Does.Obstacle = Why;
        });
  review();
}

bool VariantSlot::wantsCheck() {
  std::lock_guard Held(Lock);
  return Candidates.wantsCheck();
}

void VariantSlot::waiveCheck(const char *Why) {
  std::lock_guard Held(Lock);
  if (!Candidates.wantsCheck())
    return;
  Candidates.waiveCheck(Why);
  review();
}

std::optional<Race::Turn> VariantSlot::takeTurn(const Launch &Call,
                                                LoadedVariant *&Code) {
  auto CodeOf = [&](int Number) {
    return Number == Race::Original ? nullptr : Loaded[Number].get();
  };
  std::lock_guard Held(Lock);
  std::optional<int> Challenger = Candidates.wantsTurn();
  if (!Challenger)
    return std::nullopt;
  for (const LoadedVariant *Runner : {CodeOf(*Challenger), serving()})
    if (Runner && !Runner->fits(Call))
      return std::nullopt;
  Race::Turn Turn = Candidates.takeTurn();
  Code = CodeOf(Turn.Runner);
  publish();
  return Turn;
}

void VariantSlot::addTime(std::optional<Race::Turn> Turn, uint64_t Shape,
                          std::optional<double> Us) {
  std::lock_guard Held(Lock);
  if (Turn)
    Candidates.endTurn(*Turn, Shape, Us);
  review();
}

void VariantSlot::endTrial(const LoadedVariant &Code, bool HasWon,
                           std::optional<double> Speedup) {
  std::lock_guard Held(Lock);
  Candidates.endTrial(Code.Number, HasWon, Speedup);
  review();
}

double VariantSlot::speedupOf(const LoadedVariant &Code) {
  std::lock_guard Held(Lock);
  return Candidates.candidates()[Code.Number].Speedup.value_or(1);
}

double VariantSlot::deviceUs() const {
  double Us = OriginalTimes.totalUs();
  for (const auto &Code : Loaded)
    Us += Code ? Code->Times.totalUs() : 0;
  return Us;
}

/// Lets the race move on, and publishes where it is.
void VariantSlot::review() {
  uint64_t Launches = OriginalTimes.launches();
  for (const auto &Code : Loaded)
    Launches += Code ? Code->Times.launches() : 0;
  if (Candidates.review(Launches, deviceUs())) {
    if (Hone.Variants.begin())
      request();
    else
      Candidates.fail("the process has as many variants as Hone allows");
  }
  publish();
}

void VariantSlot::publish() {
  static std::atomic<bool> HasWarned = false;
  bool HasChanged = false;
  Published.resize(Candidates.candidates().size(), VariantState::Pending);
  for (auto [One, State, Code] :
       zip_first(Candidates.candidates(), Published, Loaded)) {
    if (std::exchange(State, One.State) == One.State)
      continue;
    HasChanged = true;
    if (Code)
      Code->IsOnTrial = State == VariantState::Trial;
    Hone.Log(
        LogLevel::Info, Owner.symbol(),
        nameOf(State) + ": " +
            (One.Reason.empty() ? join(One.FactsInWords, "; ") : One.Reason));
    if (State == VariantState::Differs && !HasWarned.exchange(true))
      Hone.Log(LogLevel::Warn, Owner.symbol(),
               One.Reason +
                   ", and is never used. Please report this; `hone "
                   "record --out DIR " +
                   (Owner.sequence()
                        ? ""
                        : "--kernel " + Owner.symbol().str() + " ") +
                   "-- COMMAND` saves the launch");
  }

  int Leader = Candidates.leader();
  Serving = Leader == Race::Original ? nullptr : Loaded[Leader].get();
  VariantState Newest = Candidates.newest().State;
  Activity = Newest < VariantState::Trial
                 ? std::min(Newest, VariantState::Checking)
             : Candidates.wantsTurn() ? VariantState::Trial
                                      : VariantState::Active;
  if (!HasChanged)
    return;
  ++Steps;
  Changed.notify_all();
  Hone.beginGeneration();
  remember();
}

void VariantSlot::remember() {
  Remembered Entry{Owner.identity(), Check.specialization(), IsWide};
  Entry.Tried = FirstChoices;
  Candidates.save(Entry);
  // A request must not erase the verdict of an earlier run.
  if (Entry.State != VariantState::Pending ||
      (!Steps && none_of(Hone.Variants.recall(Owner.symbol()),
                         [&](const Remembered &Old) {
                           return Old.Code == Entry.Code &&
                                  Old.Spec == Entry.Spec;
                         })))
    Hone.Variants.remember(std::move(Entry));
}

std::optional<std::string> VariantSlot::failure() {
  std::lock_guard Held(Lock);
  const VariantReport &First = Candidates.candidates().front();
  if (First.State != VariantState::Failed &&
      First.State != VariantState::Differs)
    return std::nullopt;
  return First.Reason;
}

void VariantSlot::report(KernelReport &Out) {
  std::lock_guard Held(Lock);
  // The launches of a sampler that has no time yet count as the original's did.
  std::optional<double> OriginalUs = OriginalTimes.meanUs();
  OriginalUs = OriginalUs ? OriginalUs : Out.OriginalUs;
  Out.Launches += OriginalTimes.launches();
  Out.StreamLaunches += OriginalTimes.launches();
  if (double Us = OriginalUs.value_or(0) * OriginalTimes.launches(); Us > 0)
    DeviceTime::add(Out.Time, DeviceTime{Us, Us});
  if (Hone.Set.Use == Mode::Auto && CheckUs > 0)
    DeviceTime::add(Out.Time, DeviceTime{0, CheckUs});

  for (auto [Candidate, Code] : zip_first(Candidates.candidates(), Loaded)) {
    VariantReport &One = Out.Variants.emplace_back(Candidate);
    if (!Code)
      continue;
    uint64_t OnStreams = Code->Times.launches();
    One.Launches = OnStreams + Code->GraphLaunches;
    Out.Launches += One.Launches;
    Out.SpecializedLaunches += One.Launches;
    Out.StreamLaunches += OnStreams;
    std::optional<double> Us = Code->Times.meanUs();
    double Speedup =
        One.Speedup.value_or(Us && OriginalUs ? *OriginalUs / *Us : 1);
    if (double Total =
            Us.value_or(OriginalUs.value_or(0) / Speedup) * OnStreams;
        Total > 0)
      DeviceTime::add(Out.Time, DeviceTime{Total * Speedup, Total});
  }
}

} // namespace hone
