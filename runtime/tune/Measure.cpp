#include "runtime/tune/Measure.h"
#include "jit/model/Support.h"
#include <chrono>

using namespace llvm;

namespace hone {
namespace {

using TimeOne = function_ref<Expected<double>(size_t)>;

Error addRound(Samples &Taken, TimeOne Time) {
  size_t First = Taken[0].size();
  for (size_t Turn = 0; Turn < Taken.size(); ++Turn) {
    size_t Next = (First + Turn) % Taken.size();
    HONE_TRY(Time(Next).moveInto(Taken[Next].emplace_back()));
  }
  return Error::success();
}

/// Runs in spells until the first contender's time no longer falls.
Error warmUp(size_t Count, TimeOne Time, const MeasurePlan &Plan,
             function_ref<double()> Now) {
  double Start = Now(), Before = HUGE_VAL;
  while (true) {
    Samples Spell(Count);
    double End = Now() + Plan.WarmUpSeconds / 2;
    do
      HONE_TRY(addRound(Spell, Time));
    while (Now() < End);
    double Median = estimateMedian(Spell[0]).Median;
    if (Median * 1.01 >= Before || Now() - Start >= Plan.MaxSeconds / 2)
      return Error::success();
    Before = Median;
  }
}

} // namespace

double secondsNow() {
  using namespace std::chrono;
  return duration<double>(steady_clock::now().time_since_epoch()).count();
}

Expected<Samples> measure(size_t Count, TimeOne Time, const MeasurePlan &Plan,
                          function_ref<double()> Now) {
  double End = Now() + Plan.MaxSeconds;
  if (Plan.WarmUpSeconds > 0)
    HONE_TRY(warmUp(Count, Time, Plan, Now));
  Samples Taken(Count);
  auto IsTight = [&](const std::vector<double> &Times) {
    return estimateMedian(Times).spread() <= Plan.Precision;
  };
  // Looking after every round would favour stopping on a lucky streak.
  for (unsigned Rounds = 1, NextLook = Plan.MinRounds;; ++Rounds) {
    HONE_TRY(addRound(Taken, Time));
    if (Rounds >= Plan.MinRounds && (Rounds >= Plan.MaxRounds || Now() >= End))
      return Taken;
    if (Rounds < NextLook)
      continue;
    if (all_of(Taken, IsTight))
      return Taken;
    NextLook *= 2;
  }
}

} // namespace hone
