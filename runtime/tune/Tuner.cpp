#include "runtime/tune/Tuner.h"
#include "jit/model/FactText.h"
#include "jit/model/FactWords.h"
#include "jit/model/Occupancy.h"
#include "jit/model/Support.h"
#include "jit/session/Installation.h"
#include "runtime/core/Race.h"
#include "llvm/Config/llvm-config.h"

using namespace llvm;

namespace hone {
namespace {

/// Most candidates lose clearly, and a glance shows it. One that seems to win
/// is timed anew, since the glance that picked it is biased in its favour.
constexpr MeasurePlan Glance{
    .WarmUpSeconds = 0, .MinRounds = 3, .Precision = 0.01, .MaxSeconds = 0.1};
constexpr MeasurePlan Duel{.MinRounds = 8, .MaxSeconds = 1};

const Variant *pointerTo(const std::optional<Variant> &Code) {
  return Code ? &*Code : nullptr;
}

} // namespace

Tuner::Tuner(Replay &Launch, const VariantMaker &Maker, Options Wanted)
    : Launch(Launch), Maker(Maker), Wanted(std::move(Wanted)) {
  if (!this->Wanted.Compile)
    this->Wanted.Compile = [&Maker](const Tuning &Choices) {
      return Maker.compile(Choices);
    };
  const OpenLaunch &Source = Launch.source();
  Space.MaxWaves =
      GpuLimits::of(Source.Code.processor(), Source.kernel().WaveSize).MaxWaves;
  for (const Field &F : Maker.kernel().Fields)
    if (F.Kind != FieldKind::Pointer)
      Space.Scalars.push_back(F.Offset);
  Result.Compiler = ("hone " + version() + ", LLVM " LLVM_VERSION_STRING).str();
  Result.Name = Launch.entry().Label;
  Result.Device = Launch.device();
  Result.Shape = Maker.shape();
  Result.Facts = describeFacts(Result.Shape, Maker.kernel());
  Result.FactsInWords = explainFacts(Result.Shape, Maker.kernel());
}

Expected<Samples> Tuner::time(ArrayRef<const Variant *> Codes,
                              const MeasurePlan &Plan) {
  return measure(
      Codes.size(),
      [&](size_t I) { return Launch.time(Codes[I], Wanted.IsCold); }, Plan);
}

Error Tuner::measureDefault() {
  HONE_TRY(inContext("the original kernel", Launch.verify(nullptr)));
  // Other choices may gain where the default ones do not.
  consumeError(Wanted.Compile({}).moveInto(Default));
  if (Default) {
    HONE_TRY(inContext("the default kernel", Launch.verify(&*Default)));
    Space.Arrays = Default->Arrays.size();
    Space.Ranked = rankedAlternatives(*Default);
  }
  Samples Taken;
  HONE_TRY(time({nullptr, pointerTo(Default)}, Duel).moveInto(Taken));
  Result.OriginalUs = estimateMedian(Taken[0]);
  Result.DefaultUs = estimateMedian(Taken[1]);
  return Error::success();
}

Error Tuner::resume() {
  auto Stored = Maker.store().load(Result.Shape);
  if (!Stored)
    return failure("{0}; --fresh replaces it", toString(Stored.takeError()));
  if (!*Stored)
    return Error::success();
  TuningResult &Old = **Stored;
  bool StillHolds = Old.Compiler == Result.Compiler;
  if (const Candidate *Winner = Old.winner()) {
    StillHolds = StillHolds &&
                 !errorToBool(Wanted.Compile(Winner->Choices).moveInto(Best)) &&
                 hexDigest(identityOf(*Best)) == Winner->Code;
    if (!StillHolds) {
      Best.reset();
      Former = Winner->Choices;
    }
  }
  if (StillHolds) {
    Result.Candidates = std::move(Old.Candidates);
    Result.Seconds = Old.Seconds;
  }
  return Error::success();
}

Error Tuner::race(Variant Code, Candidate &Out) {
  HONE_TRY(Launch.verify(&Code));
  const Variant *Leader = pointerTo(Best ? Best : Default);
  Samples Taken;
  HONE_TRY(time({&Code, Leader}, Glance).moveInto(Taken));
  double Lead = pairedRatio(Taken[1], Taken[0]).Median;
  const Candidate *Winner = Result.winner();
  Out.Ratio = Lead * (Winner ? Winner->Ratio.value_or(1) : 1);
  if (Lead < 1.005)
    return Error::success();

  SmallVector<const Variant *> Field = {&Code, Leader};
  if (Best)
    Field.push_back(pointerTo(Default));
  HONE_TRY(time(Field, Duel).moveInto(Taken));
  Out.Ratio = pairedRatio(Taken.back(), Taken[0]).Median;
  if (judge(Taken[0], Taken[1]) == Verdict::Faster &&
      judge(Taken[0], Taken.back()) == Verdict::Faster) {
    // A race in the candidate may show in one run of many.
    HONE_TRY(Launch.verify(&Code));
    Out.Outcome = CandidateOutcome::Best;
    Best = std::move(Code);
  }
  return Error::success();
}

Candidate Tuner::attempt(const Tuning &Choices) {
  Candidate Out;
  Out.Choices = Choices;
  Out.Summary = describeChoices(Choices, &Maker.kernel());
  auto End = [&](CandidateOutcome Outcome, Error Reason) {
    Out.Outcome = Outcome;
    Out.Reason = json::fixUTF8(toString(std::move(Reason)));
    Out.Ratio.reset();
    return Out;
  };
  auto Code = Wanted.Compile(Choices);
  if (!Code)
    return End(CandidateOutcome::Refused, Code.takeError());
  Space.Arrays = std::max(Space.Arrays, Code->Arrays.size());
  Out.Code = hexDigest(identityOf(*Code));
  if ((Default && identityOf(*Default) == identityOf(*Code)) ||
      any_of(Result.Candidates,
             [&](const Candidate &T) { return T.Code == Out.Code; }))
    return End(CandidateOutcome::SameCode, Error::success());
  if (Error Problem = race(std::move(*Code), Out))
    return End(CandidateOutcome::Rejected, std::move(Problem));
  return Out;
}

Expected<TuningResult> Tuner::run() {
  double Start = secondsNow();
  if (!Wanted.StartsAfresh)
    HONE_TRY(resume());
  HONE_TRY(measureDefault());
  double Earlier = Result.Seconds;
  Search Walk;
  std::optional<Tuning> Next = Former ? Former : Walk.next(Space, Result);
  // However slow the start was, each run makes headway.
  while (Next) {
    Result.Candidates.push_back(attempt(*Next));
    Next = Walk.next(Space, Result);
    Result.IsFinished = !Next;
    Result.Seconds = Earlier + secondsNow() - Start;
    HONE_TRY(Maker.store().save(Result));
    if (Wanted.Progress)
      Wanted.Progress(Result);
    if (secondsNow() - Start >= Wanted.Seconds)
      break;
  }
  Result.IsFinished = !Next;
  return Result;
}

} // namespace hone
