// Times a recorded kernel beside its variants.

#ifndef HONE_RUNTIME_TUNE_BENCH_H
#define HONE_RUNTIME_TUNE_BENCH_H

#include "runtime/tune/Measure.h"
#include "runtime/tune/VariantMaker.h"

namespace hone {

/// In the order in which each takes the place of the one before.
enum class Contender : uint8_t { Original, Default, Tuned };
inline auto enumNames(Contender) {
  return std::array{"original", "default", "tuned"};
}

struct Timing {
  Contender Which = Contender::Original;
  Estimate Us;
  Estimate Ratio; ///< The original's time over this one's.
  Verdict AgainstOriginal = Verdict::Equal;
  Resources Used;
  double Occupancy = 0; ///< Waves for each execution unit.
  Tuning Choices;
  std::vector<ArrayReport> Arrays;
  std::string Isa;

  static void members(auto &Self, auto &&Visit) {
    Visit("version", Self.Which);
    Visit("us", Self.Us);
    Visit("ratio", Self.Ratio);
    Visit("verdict", Self.AgainstOriginal);
    Visit("resources", Self.Used);
    Visit("occupancy", Self.Occupancy);
    Visit("tuning", Self.Choices);
    Visit("arrays", Self.Arrays);
    Visit("isa", Self.Isa);
  }
};

/// The value of a field that matters, which is part of a launch's shape.
struct ShapeValue {
  std::string Field, Name; ///< Such as "arg2", and "ncols".
  std::string Value;

  static void members(auto &Self, auto &&Visit) {
    Visit("field", Self.Field);
    Visit("name", Self.Name);
    Visit("value", Self.Value);
  }
};

std::vector<ShapeValue> shapeValuesOf(const VariantMaker &Maker);
/// Such as "ncols = 2048", "grid 8x1x1" and "block 64x1x1".
std::vector<std::string> explainShape(const Geometry &Launch,
                                      llvm::ArrayRef<ShapeValue> Values);

struct LaunchTimings {
  std::string Name, Symbol; ///< Name is Recording::Entry::Label.
  DeviceInfo Device;
  Geometry Shape;
  std::vector<ShapeValue> Values; ///< Empty if the kernel has no snapshot.
  bool IsCold = false;
  uint64_t Rounds = 0;
  bool IsTight = false; ///< Whether every interval reached the precision.
  std::vector<std::string> Facts, FactsInWords;
  std::optional<LaunchWork> Work;
  std::optional<PeakRates> Peak;
  std::vector<Timing> Timings;    ///< The original comes first.
  std::vector<std::string> Notes; ///< Why something is missing.

  static void members(auto &Self, auto &&Visit) {
    Visit("name", Self.Name);
    Visit("symbol", Self.Symbol);
    Visit("device", Self.Device);
    Visit("geometry", Self.Shape);
    Visit("values", Self.Values);
    Visit("cold", Self.IsCold);
    Visit("rounds", Self.Rounds);
    Visit("tight", Self.IsTight);
    Visit("facts", Self.Facts);
    Visit("facts_in_words", Self.FactsInWords);
    Visit("work", Self.Work);
    Visit("peak", Self.Peak);
    Visit("timings", Self.Timings);
    Visit("notes", Self.Notes);
  }
};

struct BenchResults {
  static constexpr uint32_t CurrentFormat = 1;

  uint32_t Format = CurrentFormat;
  std::vector<LaunchTimings> Launches;

  static void members(auto &Self, auto &&Visit) {
    Visit("hone_bench", Self.Format);
    Visit("launches", Self.Launches);
  }
};

struct BenchOptions {
  MeasurePlan Plan;
  bool IsCold = false;
  bool IsUnchecked = false; ///< Outputs are not compared.
  bool KeepsIsa = false;
  bool IsTimeOnly = false; ///< The work is not counted.
};

/// Fails if any version faults or does not reproduce the recording.
llvm::Expected<LaunchTimings> bench(Replay &Launch, Worker &Compiler,
                                    const Settings &Setup,
                                    const BenchOptions &Options);

} // namespace hone

#endif
