// Takes the candidates for one specialization through their lives, one at a
// time: each is checked, and then challenges the fastest so far in a trial. Now
// and then the runner-up gets a rematch, so that no noisy verdict stands for
// ever. The caller does the compiling, launching and timing.

#ifndef HONE_RUNTIME_CORE_RACE_H
#define HONE_RUNTIME_CORE_RACE_H

#include "runtime/core/Profile.h"
#include "runtime/core/Trial.h"

namespace hone {

/// The choices to try after those of \p Default, the most promising first.
/// `hone tune` starts from the same list.
std::vector<Tuning> rankedAlternatives(const Variant &Default);

/// Not thread-safe.
class Race {
public:
  static constexpr unsigned MaxCandidates = 3;
  /// Candidates are numbered from 0. This number stands for the original.
  static constexpr int Original = -1;

  /// One launch of a trial.
  struct Turn {
    int Runner;
    bool IsChallenger;
    unsigned Duel;
  };

  /// The first candidate is pending from the start. \p Set must outlive this.
  explicit Race(const Settings &Set) : Set(Set), Candidates(1) {}

  /// Gives the first candidate its \p Choices. If \p Earlier is the end of the
  /// same race in an earlier run, this one goes on from there.
  void start(const Tuning &Choices, const Remembered *Earlier = nullptr);
  /// Fills in what a later run needs to go on.
  void save(Remembered &Entry) const;

  llvm::ArrayRef<VariantReport> candidates() const { return Candidates; }
  /// Only this one can be pending or in its check.
  VariantReport &newest() { return Candidates.back(); }
  const VariantReport &newest() const { return Candidates.back(); }
  /// The one that serves the launches which are no turn of a trial.
  int leader() const;

  /// These two answer the request for the newest candidate.
  void load(const CompileReply &Reply);
  void fail(std::string Why);

  /// Whether the next launch should be used to compare the newest candidate, or
  /// the original if that one is suspect, with the original.
  bool wantsCheck() const { return isInCheck() && !IsCheckRunning; }
  void beginCheck();
  /// \p IsSame is empty if the result was lost.
  void endCheck(std::optional<bool> IsSame);
  /// The check cannot be made, for this reason.
  void waiveCheck(std::string Why);

  /// The challenger, if the next launch should be a turn of its trial.
  std::optional<int> wantsTurn() const;
  Turn takeTurn();
  void endTurn(Turn Taken, uint64_t Shape, std::optional<double> Us);
  /// Ends the trial of a candidate with the verdict of a graph that runs it.
  void endTrial(int Candidate, bool HasWon, std::optional<double> Speedup);

  /// Tells how much the specialization has been used. That may start a rematch,
  /// or earn it a new candidate; then it returns true, and that is pending.
  bool review(uint64_t Launches, double DeviceUs);

private:
  struct Duel {
    int Challenger, Incumbent;
    Trial Times{};
    unsigned Issued = 0;
  };

  bool isInCheck() const;
  void step(int Candidate, VariantEvent Event, std::string Reason = "");
  void clear();
  void beginDuel(int Challenger);
  void endDuel(bool HasWon, const char *WhyNot);
  void noteTimes();
  double speedupOf(int Candidate) const;
  int newestIndex() const { return int(Candidates.size()) - 1; }

  const Settings &Set;
  std::vector<VariantReport> Candidates;
  std::vector<Tuning> Untried;
  /// The first candidate's verdict in an earlier run.
  std::optional<bool> HasWonBefore;
  std::string Unrepeatable; ///< From the newest candidate's Effects.
  bool IsCheckRunning = false;
  unsigned LostChecks = 0;
  std::optional<Duel> Running;
  unsigned Duels = 0, Rematches = 0;
  std::optional<uint64_t> QuietSince; ///< The launches at the last verdict.
};

} // namespace hone

#endif
