#include "runtime/tune/Bench.h"
#include "jit/model/FactText.h"
#include "jit/model/FactWords.h"
#include "jit/model/Occupancy.h"
#include "jit/model/Support.h"

using namespace llvm;

namespace hone {
namespace {

struct Entrant {
  Contender Which;
  Tuning Choices;
  std::optional<Variant> Code;

  const Variant *code() const { return Code ? &*Code : nullptr; }
};

/// Adds the default variant and any tuned one, or notes why there is none.
void enterVariants(const VariantMaker &Maker, bool Listings,
                   std::vector<Entrant> &Entrants, LaunchTimings &Result) {
  auto Enter = [&](Contender Which, const Tuning &Choices) {
    if (auto Code = Maker.compile(Choices, {.Listings = Listings}))
      Entrants.push_back({Which, Choices, std::move(*Code)});
    else
      Result.Notes.push_back(formatv("no {0} variant: {1}", nameOf(Which),
                                     toString(Code.takeError())));
  };
  Result.Facts = describeFacts(Maker.facts(), Maker.kernel());
  Result.FactsInWords = explainFacts(Maker.facts(), Maker.kernel());
  Result.Values = shapeValuesOf(Maker);
  Enter(Contender::Default, {});
  Tuning Tuned = Maker.store().choicesFor(Maker.facts(), [&](const Twine &Why) {
    Result.Notes.push_back(json::fixUTF8(Why.str()));
  });
  if (Tuned != Tuning())
    Enter(Contender::Tuned, Tuned);
}

Timing describeEntrant(const Entrant &Which, const OpenLaunch &Source) {
  Timing Out;
  Out.Which = Which.Which;
  Out.Choices = Which.Choices;
  Out.Used = Source.kernel().Used;
  Geometry Shape = Source.Launch.Shape;
  if (const Variant *Code = Which.code()) {
    Out.Used = Code->After;
    Out.Arrays = Code->Arrays;
    Out.Isa = Code->Specialized.value_or(Listing()).Isa;
    Shape = Code->Merged.apply(Shape);
  }
  auto [X, Y, Z] = Shape.Block;
  Out.Occupancy =
      GpuLimits::of(Source.Code.processor(), Source.kernel().WaveSize)
          .occupancy(Out.Used, X * Y * Z, Shape.DynamicLds);
  return Out;
}

} // namespace

std::vector<ShapeValue> shapeValuesOf(const VariantMaker &Maker) {
  const KernelInfo &Kernel = Maker.kernel();
  Specialization Shape = Maker.shape();
  std::vector<ShapeValue> Values;
  for (const FieldFact &Fact : Shape.Fields) {
    const Field &F = *Kernel.fieldAt(Fact.Offset);
    Values.push_back({Kernel.nameOf(F), Kernel.sourceNameOf(F),
                      describeValue(F, Fact.Bits)});
  }
  return Values;
}

std::vector<std::string> explainShape(const Geometry &Launch,
                                      ArrayRef<ShapeValue> Values) {
  std::vector<std::string> Words;
  for (const ShapeValue &One : Values)
    Words.push_back(One.Name + " = " + One.Value);
  append_range(Words, explainGeometry(Launch));
  return Words;
}

Expected<LaunchTimings> bench(Replay &Launch, Worker &Compiler,
                              const Settings &Setup,
                              const BenchOptions &Options) {
  LaunchTimings Result;
  Result.Name = Launch.entry().Label;
  Result.Symbol = Launch.entry().Kernel;
  Result.Device = Launch.device();
  Result.Shape = Launch.source().Launch.Shape;
  Result.IsCold = Options.IsCold;

  std::vector<Entrant> Entrants = {{Contender::Original, {}, {}}};
  auto Maker = VariantMaker::create(Launch, Compiler, Setup);
  bool HasSnapshot = bool(Maker);
  if (HasSnapshot)
    enterVariants(*Maker, Options.KeepsIsa, Entrants, Result);
  else
    Result.Notes.push_back("no variant: " + toString(Maker.takeError()));
  for (const Entrant &Next : Entrants)
    if (!Options.IsUnchecked)
      HONE_TRY(inContext("the " + nameOf(Next.Which) + " kernel",
                         Launch.verify(Next.code())));

  Samples Taken;
  auto Time = [&](size_t I) {
    return Launch.time(Entrants[I].code(), Options.IsCold);
  };
  HONE_TRY(measure(Entrants.size(), Time, Options.Plan).moveInto(Taken));
  Result.Rounds = Taken[0].size();
  Result.IsTight = true;
  for (auto [Next, Times] : zip(Entrants, Taken)) {
    Timing &Out =
        Result.Timings.emplace_back(describeEntrant(Next, Launch.source()));
    Out.Us = estimateMedian(Times);
    Out.Ratio = pairedRatio(Taken[0], Times);
    Out.AgainstOriginal = judge(Times, Taken[0]);
    Result.IsTight &= Out.Us.spread() <= Options.Plan.Precision;
    if (Next.Code && Next.Code->Original)
      Result.Timings[0].Isa = Next.Code->Original->Isa;
  }
  if (HasSnapshot && !Options.IsTimeOnly)
    if (Error Problem = Launch.countWork().moveInto(Result.Work))
      Result.Notes.push_back("its bytes were not counted: " +
                             json::fixUTF8(toString(std::move(Problem))));
  return Result;
}

} // namespace hone
