// What `hone tune` found, for later runs. These are user data, kept apart from
// the cache; docs/recording-format.md has the format. They hold choices, never
// code.

#ifndef HONE_RUNTIME_TUNE_TUNINGSTORE_H
#define HONE_RUNTIME_TUNE_TUNINGSTORE_H

#include "jit/model/CodeObject.h"
#include "jit/model/Specialization.h"
#include "runtime/hsa/DeviceInfo.h"
#include "runtime/tune/Statistics.h"

namespace hone {

enum class CandidateOutcome : uint8_t {
  Best, ///< It beat the best so far.
  NoGain,
  SameCode, ///< As an earlier candidate.
  Refused,  ///< By the compiler.
  Rejected  ///< It faulted, hung or gave wrong output.
};
inline auto enumNames(CandidateOutcome) {
  return std::array{"best", "no-gain", "same-code", "refused", "rejected"};
}

struct Candidate {
  Tuning Choices;
  std::string Summary; ///< Choices, in words.
  CandidateOutcome Outcome = CandidateOutcome::NoGain;
  std::string Reason; ///< For a refusal or a rejection.
  std::string Code;   ///< Equal for equal code.
  /// The default variant's time over this one's.
  std::optional<double> Ratio;

  static void members(auto &Self, auto &&Visit) {
    Visit("tuning", Self.Choices);
    Visit("summary", Self.Summary);
    Visit("outcome", Self.Outcome);
    Visit("reason", Self.Reason);
    Visit("code", Self.Code);
    Visit("ratio", Self.Ratio);
  }
};

/// The search for one kernel and shape on one kind of GPU.
struct TuningResult {
  static constexpr uint32_t CurrentFormat = 1;

  uint32_t Format = CurrentFormat;
  std::string Compiler; ///< The versions of Hone and LLVM.
  std::string Name;
  DeviceInfo Device;
  Specialization Shape;
  std::vector<std::string> Facts, FactsInWords; ///< Of Shape.
  /// If the compiler refuses the default variant, the original stands for it.
  Estimate OriginalUs, DefaultUs;
  std::vector<Candidate> Candidates;
  bool IsFinished = false; ///< No candidate is left.
  double Seconds = 0;

  /// The last candidate whose outcome is Best; null if the default is unbeaten.
  const Candidate *winner() const;
  /// The original's time over that of a candidate with this Candidate::Ratio.
  double speedupAt(double Ratio) const {
    return DefaultUs.Median > 0 ? Ratio * OriginalUs.Median / DefaultUs.Median
                                : Ratio;
  }

  static void members(auto &Self, auto &&Visit) {
    Visit("hone_tuning", Self.Format);
    Visit("compiler", Self.Compiler);
    Visit("name", Self.Name);
    Visit("device", Self.Device);
    Visit("shape", Self.Shape);
    Visit("facts", Self.Facts);
    Visit("facts_in_words", Self.FactsInWords);
    Visit("original_us", Self.OriginalUs);
    Visit("default_us", Self.DefaultUs);
    Visit("candidates", Self.Candidates);
    Visit("finished", Self.IsFinished);
    Visit("seconds", Self.Seconds);
  }
};

/// The results for one kernel of one build.
class TuningStore {
public:
  /// \p Root is Settings::TuningDir.
  TuningStore(llvm::StringRef Root, const CodeObject &Object,
              const Snapshot &Source, llvm::StringRef Kernel);

  std::string pathOf(const Specialization &Shape) const;
  /// None if \p Shape was never tuned.
  llvm::Expected<std::optional<TuningResult>>
  load(const Specialization &Shape) const;
  llvm::Error save(const TuningResult &Result) const;

  /// The winning choices for a shape that \p Spec admits, or else the default.
  /// A file that cannot be read is passed over, and \p Warn is told why.
  Tuning choicesFor(const Specialization &Spec,
                    llvm::function_ref<void(const llvm::Twine &)> Warn) const;

private:
  std::string Folder; ///< Empty if there is no root.
};

} // namespace hone

#endif
