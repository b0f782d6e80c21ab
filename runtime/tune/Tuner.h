// Tries candidates for one recorded launch, and keeps the fastest that
// reproduces its outputs.

#ifndef HONE_RUNTIME_TUNE_TUNER_H
#define HONE_RUNTIME_TUNE_TUNER_H

#include "runtime/tune/Measure.h"
#include "runtime/tune/Search.h"
#include "runtime/tune/VariantMaker.h"

namespace hone {

class Tuner {
public:
  struct Options {
    double Seconds = 20; ///< No candidate starts after this.
    bool IsCold = false;
    bool StartsAfresh = false;
    /// Called after each candidate, once it is saved.
    std::function<void(const TuningResult &)> Progress;
    /// By default VariantMaker::compile.
    std::function<llvm::Expected<Variant>(const Tuning &)> Compile;
  };

  Tuner(Replay &Launch, const VariantMaker &Maker, Options Wanted);

  /// Goes on from the stored result, and stores it again after each candidate.
  llvm::Expected<TuningResult> run();

private:
  llvm::Error measureDefault();
  llvm::Error resume();
  Candidate attempt(const Tuning &Choices);
  llvm::Error race(Variant Code, Candidate &Out);
  llvm::Expected<Samples> time(llvm::ArrayRef<const Variant *> Codes,
                               const MeasurePlan &Plan);

  Replay &Launch;
  const VariantMaker &Maker;
  Options Wanted;
  SearchSpace Space;
  TuningResult Result;
  /// No default stands for the original, and no best for the default.
  std::optional<Variant> Default, Best;
  /// A winner from another compiler, which is tried first.
  std::optional<Tuning> Former;
};

} // namespace hone

#endif
