// One specialization of a kernel on a device: its guard, and the code that has
// been loaded for it. The Race decides what happens next; the slot does that
// through HIP, and publishes the outcome for launches to read without a lock.

#ifndef HONE_RUNTIME_HIP_LAUNCH_VARIANTSLOT_H
#define HONE_RUNTIME_HIP_LAUNCH_VARIANTSLOT_H

#include "jit/session/Session.h"
#include "runtime/core/Guard.h"
#include "runtime/core/Race.h"
#include "runtime/core/Sampler.h"
#include "runtime/hip/launch/Launch.h"

namespace hone {

class Runtime;
class VariantSlot;

/// A candidate's code, ready to be launched.
struct LoadedVariant {
  LoadedVariant(VariantSlot &Slot, int Number, const ResidentVariant &Resident);

  /// The geometry to launch it with, in place of \p Asked.
  Geometry shapeFor(const Geometry &Asked) const {
    return OnlyShape ? *OnlyShape : Merged.apply(Asked);
  }
  /// Whether the device has room for it, in a launch that its guard admits.
  bool fits(const Launch &Call) const {
    return Call.Shape.DynamicLds <= MaxDynamicLds &&
           (!Call.IsCooperative || fitsCooperatively(Call));
  }

  VariantSlot &Slot;
  const int Number; ///< In the race.
  const ResidentVariant &Resident;
  hipFunction_t Function;
  const Merging Merged;
  std::optional<Geometry> OnlyShape;
  uint32_t MaxDynamicLds;
  std::atomic<bool> IsOnTrial = false;
  ShapeSamplers Times; ///< Of its launches outside graphs.
  std::atomic<uint64_t> GraphLaunches = 0;

private:
  bool fitsCooperatively(const Launch &Call) const;

  /// For the original and for this: the last block that was sized up, and how
  /// many of those the device holds at once.
  mutable std::atomic<uint64_t> Residency[2] = {};
};

/// It stays if it fails, so that its launches do not ask again. Thread-safe;
/// its lock is taken after the kernel's.
class VariantSlot {
public:
  /// The caller has begun a request. \p Earlier must outlive the slot.
  VariantSlot(Runtime &Hone, Kernel &Owner, Guard Check, bool IsWide,
              const Remembered *Earlier);

  Kernel &kernel() const { return Owner; }

  /// What runs the launches that it admits; null for the original.
  LoadedVariant *serving() const {
    return Serving.load(std::memory_order_acquire);
  }
  /// What the race is doing: Pending; Checking, also for a suspect; Trial if a
  /// turn is due; and otherwise Active, whoever has won.
  bool is(VariantState State) const { return activity() == State; }
  bool isIdle() const { return is(VariantState::Active); }
  /// Whether it has no code to serve yet, but may soon.
  bool isAwaited() const {
    return !serving() && activity() < VariantState::Trial;
  }
  /// Changes with each step of the race.
  unsigned progress() const { return Steps; }

  /// Waits until it is no longer pending. Unless \p EvenForCompile, that is
  /// only for a variant from the cache.
  void await(bool EvenForCompile);
  /// Uses \p Call for the check, if that is due. In mode `eager` this waits for
  /// the verdict.
  void check(const Launch &Call);
  bool wantsCheck();
  /// Goes without the check, if that is due, for this reason.
  void waiveCheck(const char *Why);
  /// Makes \p Call a turn of the trial, if one is due, and sets what it runs.
  std::optional<Race::Turn> takeTurn(const Launch &Call, LoadedVariant *&Code);
  /// One of its launches has been timed.
  void addTime(std::optional<Race::Turn> Turn, uint64_t Shape,
               std::optional<double> Us);
  /// Ends the trial of \p Code with that of a graph which runs it.
  void endTrial(const LoadedVariant &Code, bool HasWon,
                std::optional<double> Speedup);
  /// How many times faster than the original \p Code is known to be.
  double speedupOf(const LoadedVariant &Code);

  /// Adds its variants, launches and times to \p Out.
  void report(KernelReport &Out);
  /// Why its first candidate failed, if it has.
  std::optional<std::string> failure();

  const Guard Check;
  const bool IsWide;
  /// Of the launches that it admitted and the original ran.
  ShapeSamplers OriginalTimes;

private:
  VariantState activity() const {
    return Activity.load(std::memory_order_relaxed);
  }

  // These run on the home thread.
  void fetch();
  void receive(llvm::Expected<const ResidentVariant &> Got);

  // These need the lock.
  void request();
  void beginCheck(const Launch &Call);
  void endCheck(std::optional<bool> IsSame, double Us);
  void review();
  void publish();
  void remember();
  double deviceUs() const;

  Runtime &Hone;
  Kernel &Owner;
  const Remembered *const Earlier;
  std::atomic<LoadedVariant *> Serving = nullptr;
  std::atomic<VariantState> Activity = VariantState::Pending;
  std::atomic<unsigned> Steps = 0;

  std::mutex Lock;
  std::condition_variable Changed;
  Race Candidates;
  /// By number; null for a candidate that is not loaded.
  std::array<std::unique_ptr<LoadedVariant>, Race::MaxCandidates> Loaded;
  /// The states that were last published, in step with the candidates.
  llvm::SmallVector<VariantState, Race::MaxCandidates> Published;
  Tuning FirstChoices;
  double CheckUs = 0;
  bool NeedsCompile = false, HasWaitedInVain = false;
};

} // namespace hone

#endif
