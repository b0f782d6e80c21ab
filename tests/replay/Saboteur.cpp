// Tunes a recording of `gather` with a compiler that lies. Its first candidates
// are built for other arguments than the launch has. Given a second word, it
// bisects such a variant instead, and prints the pass that it finds.

#include "runtime/tune/Bisect.h"
#include "runtime/tune/Tuner.h"

using namespace hone;
using namespace llvm;

int main(int WordCount, char **Words) {
  const ExitOnError Check;
  Settings Setup = Check(Settings::fromEnvironment());
  auto Launch =
      Check(Replay::open(Check(Recording::open(Words[1])).Launches[0], {}));
  Worker Compiler;
  VariantMaker Maker = Check(VariantMaker::create(*Launch, Compiler, Setup));

  constexpr uint32_t Count = 16, Step = 20, Stride = 24;
  // Wrong output, a fault and a hang.
  std::vector<std::pair<uint32_t, uint64_t>> Lies = {
      {Step, 0}, {Stride, 1ULL << 44}, {Count, 5}};
  auto Lie = [&](std::pair<uint32_t, uint64_t> False,
                 const CompileOptions &Options) {
    Specialization Spec = Maker.facts();
    for (FieldFact &Fact : Spec.Fields)
      if (Fact.Offset == False.first)
        Fact.Bits = False.second;
    return Compiler.compile(Launch->source().Code, Spec, Options);
  };
  if (WordCount > 2) {
    std::optional<Culprit> Found = Check(bisectPasses(
        [&](const CompileOptions &Options) { return Lie({Count, 1}, Options); },
        [&](const Variant &Code) { return Launch->verify(&Code); }));
    outs() << Found.value().Pass.value().Name << '\n';
    return 0;
  }

  Tuner::Options Wanted;
  Wanted.Seconds = 200;
  Wanted.Compile = [&](const Tuning &Choices) -> Expected<Variant> {
    if (Choices == Tuning())
      return createStringError("no gain");
    if (Lies.empty())
      return Maker.compile(Choices);
    auto Next = Lies.back();
    Lies.pop_back();
    return Lie(Next, {});
  };
  Check(Tuner(*Launch, Maker, Wanted).run());
}
