#include "runtime/core/Race.h"

using namespace llvm;

namespace hone {

std::vector<Tuning> rankedAlternatives(const Variant &Default) {
  std::vector<Tuning> Ranked;
  for (const Tuning &Choices : Default.Alternatives)
    if (Choices != Tuning() && !is_contained(Ranked, Choices))
      Ranked.push_back(Choices);
  return Ranked;
}

void Race::step(int Candidate, VariantEvent Event, std::string Reason) {
  if (Candidate == Original)
    return;
  VariantReport &One = Candidates[Candidate];
  std::optional<VariantState> Next = stateAfter(One.State, Event);
  assert(Next && "this cannot happen to a variant in its state");
  One.State = Next.value_or(One.State);
  One.Reason = std::move(Reason);
}

int Race::leader() const {
  for (VariantState Wanted : {VariantState::Active, VariantState::Trial})
    for (auto [Index, One] : enumerate(Candidates))
      if (One.State == Wanted)
        return int(Index);
  return Original;
}

double Race::speedupOf(int Candidate) const {
  return Candidate == Original ? 1 : Candidates[Candidate].Speedup.value_or(1);
}

void Race::start(const Tuning &Choices, const Remembered *Earlier) {
  newest().Choices = Choices;
  if (!Earlier || Earlier->Tried != Choices ||
      (Earlier->State != VariantState::Active &&
       (Earlier->State != VariantState::Slower || !Set.hasTrials())))
    return;
  HasWonBefore = Earlier->State == VariantState::Active;
  newest().Choices = Earlier->Best;
  newest().Speedup = Earlier->Speedup;
  Untried = Earlier->Untried;
}

void Race::save(Remembered &Entry) const {
  const VariantReport *Best = nullptr;
  for (const VariantReport &One : Candidates)
    if (One.State == VariantState::Active ||
        (One.State == VariantState::Slower &&
         (!Best || (Best->State != VariantState::Active &&
                    One.Speedup > Best->Speedup))))
      Best = &One;
  if (!Best || !Set.hasTrials()) {
    bool IsHopeless = newest().State == VariantState::Failed ||
                      newest().State == VariantState::Differs;
    Entry.State = IsHopeless ? VariantState::Failed : VariantState::Pending;
    return;
  }
  Entry.State = Best->State;
  Entry.Best = Best->Choices;
  Entry.Speedup = Best->Speedup;
  Entry.Untried = Untried;
  if (newest().State <= VariantState::Trial)
    Entry.Untried.insert(Entry.Untried.begin(), newest().Choices);
}

void Race::load(const CompileReply &Reply) {
  step(newestIndex(), VariantEvent::Loaded);
  newest().Compiled = Reply.Result;
  // Choices other than the default are those that `hone tune` found best.
  if (!newestIndex() && !HasWonBefore && newest().Choices == Tuning()) {
    Untried = rankedAlternatives(*Reply.Result);
    Untried.resize(std::min<size_t>(Untried.size(), MaxCandidates - 1));
  }
  Unrepeatable = Reply.Does.Unrepeatable;
  LostChecks = 0;
  newest().IsChecked = Reply.HasSameBits.has_value();
  if (Reply.HasSameBits == false)
    step(newestIndex(), VariantEvent::Convicted,
         "its variant gave other results than the original in an earlier run");
  else if (Reply.HasSameBits)
    clear();
  else if (Set.Checks == Verify::Off)
    waiveCheck("HONE_VERIFY is off");
  else if (!Reply.Does.Obstacle.empty())
    waiveCheck(Reply.Does.Obstacle);
}

void Race::fail(std::string Why) {
  step(newestIndex(), VariantEvent::Failed, std::move(Why));
}

bool Race::isInCheck() const {
  return newest().State == VariantState::Checking ||
         newest().State == VariantState::Suspect;
}

void Race::beginCheck() {
  assert(wantsCheck());
  IsCheckRunning = true;
}

void Race::endCheck(std::optional<bool> IsSame) {
  constexpr unsigned MaxLostChecks = 3;
  assert(IsCheckRunning);
  IsCheckRunning = false;
  if (!IsSame) {
    if (++LostChecks == MaxLostChecks)
      waiveCheck("the device gave no answer");
    return;
  }
  if (newest().State == VariantState::Checking) {
    newest().IsChecked = *IsSame;
    if (*IsSame)
      return clear();
    // The original may happen to repeat itself, which would prove nothing.
    if (!Unrepeatable.empty())
      return waiveCheck(Unrepeatable);
    return step(newestIndex(), VariantEvent::Mismatched,
                "its variant gave other results than the original");
  }
  newest().IsChecked = *IsSame;
  if (*IsSame)
    return step(newestIndex(), VariantEvent::Convicted, newest().Reason);
  newest().UncheckedBecause = "the original does not repeat its own results";
  clear();
}

void Race::waiveCheck(std::string Why) {
  assert(wantsCheck());
  newest().UncheckedBecause = std::move(Why);
  if (newest().State == VariantState::Suspect)
    fail(newest().Reason);
  else
    clear();
}

/// Ends the check of the newest candidate, which has not been found wrong.
void Race::clear() {
  if (!newest().IsChecked && Set.Checks == Verify::Required)
    return fail("its variant cannot be checked: " + newest().UncheckedBecause);
  beginDuel(newestIndex());
  step(newestIndex(), VariantEvent::Cleared);
  if (!newestIndex() && (HasWonBefore || !Set.hasTrials()))
    endDuel(HasWonBefore.value_or(true),
            "its variant was no faster in an earlier run");
}

void Race::beginDuel(int Challenger) {
  Running = Duel{Challenger, leader()};
  ++Duels;
}

void Race::endDuel(bool HasWon, const char *WhyNot) {
  auto [Challenger, Incumbent] =
      std::pair(Running->Challenger, Running->Incumbent);
  Running.reset();
  QuietSince.reset();
  if (std::min(Challenger, Incumbent) != Original)
    WhyNot = "another candidate was at least as fast";
  if (HasWon) {
    step(Incumbent, VariantEvent::Lost, WhyNot);
    step(Challenger, VariantEvent::Won);
  } else if (Challenger != Original &&
             Candidates[Challenger].State == VariantState::Trial) {
    step(Challenger, VariantEvent::Lost, WhyNot);
  }
}

std::optional<int> Race::wantsTurn() const {
  // A program that queues far ahead would take all turns before one has ended.
  constexpr unsigned MaxInFlight = Trial::Turns / 2;
  if (!Running || Running->Issued == Trial::Turns ||
      Running->Issued - Running->Times.size() == MaxInFlight)
    return std::nullopt;
  return Running->Challenger;
}

Race::Turn Race::takeTurn() {
  assert(wantsTurn());
  bool IsChallenger = Trial::isFirstSidesTurn(Running->Issued++);
  return {IsChallenger ? Running->Challenger : Running->Incumbent, IsChallenger,
          Duels};
}

/// Brings the running trial's figures into the report.
void Race::noteTimes() {
  const auto &[Challenger, Incumbent, Times, Issued] = *Running;
  std::optional<double> Ratio = Times.speedup();
  if (!Ratio)
    return;
  bool OfChallenger = Challenger != Original;
  VariantReport &One = Candidates[OfChallenger ? Challenger : Incumbent];
  One.Speedup = OfChallenger ? *Ratio * speedupOf(Incumbent) : 1 / *Ratio;
  One.VariantUs = Times.medianUs(OfChallenger);
  One.OriginalUs = *One.VariantUs * *One.Speedup;
}

void Race::endTurn(Turn Taken, uint64_t Shape, std::optional<double> Us) {
  if (!Running || Taken.Duel != Duels)
    return;
  Running->Times.add(Taken.IsChallenger, Shape, Us);
  noteTimes();
  std::optional<bool> HasWon = Running->Times.verdict();
  if (!HasWon)
    return;
  // With no times at all, the compiler's estimate stands.
  bool IsFirstUntimed = Duels == 1 && !Running->Times.speedup();
  endDuel(*HasWon || IsFirstUntimed, "its variant was no faster");
}

void Race::endTrial(int Candidate, bool HasWon, std::optional<double> Speedup) {
  if (Candidates[Candidate].State != VariantState::Trial)
    return;
  Candidates[Candidate].Speedup = Speedup;
  endDuel(HasWon, "its graph was slower with variants");
}

bool Race::review(uint64_t Launches, double DeviceUs) {
  if (!Set.hasTrials() || Running || newest().State < VariantState::Trial)
    return false;
  // A compile takes about as long as five times what makes a kernel hot.
  double Earned = DeviceUs / (5e3 * Set.HotMs);
  bool HasLostAlone = Candidates.size() == 1 && leader() == Original;
  if (!Untried.empty() && newest().State != VariantState::Differs &&
      (HasLostAlone || Earned >= Candidates.size())) {
    Candidates.emplace_back().Choices = std::move(Untried.front());
    Untried.erase(Untried.begin());
    return true;
  }

  int Leader = leader(), Rival = Original;
  for (auto [Index, One] : enumerate(Candidates))
    if (One.State == VariantState::Slower &&
        (Rival == Leader || speedupOf(Index) > speedupOf(Rival)))
      Rival = int(Index);
  if (Rival == Leader)
    return false;
  // The rival's turns then cost 0.2% of the time, and less at each rematch.
  constexpr double FewestLaunches = 512, Share = 0.002;
  double Loss = std::abs(speedupOf(Leader) / speedupOf(Rival) - 1);
  double Pause = std::max(FewestLaunches, Loss * Trial::Turns / 2 / Share) *
                 (1 << std::min(2 * Rematches, 10U));
  QuietSince = QuietSince.value_or(Launches);
  if (Launches >= *QuietSince + Pause) {
    ++Rematches;
    beginDuel(Rival);
  }
  return false;
}

} // namespace hone
