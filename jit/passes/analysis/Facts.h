// The analyses that tell a pass about the launch: the facts, which no pass
// changes, and the geometry, which some do.

#ifndef HONE_JIT_PASSES_ANALYSIS_FACTS_H
#define HONE_JIT_PASSES_ANALYSIS_FACTS_H

#include "jit/model/Occupancy.h"
#include "jit/model/Variant.h"
#include "llvm/IR/Function.h"
#include "llvm/IR/PassManager.h"

namespace llvm {
class TargetMachine;
} // namespace llvm

namespace hone {

/// What a compile is given.
struct Facts {
  const KernelInfo &Info;
  /// Its geometry is that of the application's launch.
  const Specialization &Spec;
  llvm::TargetMachine &Machine;
  GpuLimits Limits;
  /// What the original kernel uses.
  Resources Original = {};
};

/// A choice that the cost model was not sure of.
struct Doubt {
  std::string Pass;
  bool IsApplied;
  /// How far the estimate was from the other answer.
  double Confidence;
};

/// What passes tell the launcher and the user. No pass reads another's part.
struct PassReport {
  std::vector<std::string> Globals;
  std::vector<ArrayReport> Arrays;
  std::vector<Remark> Remarks;
  std::vector<Doubt> Doubts;
  std::string Bound;
  /// Why there must be no variant, if so.
  std::string Refusal;

  void noteApplied(llvm::StringRef Pass, std::string What) {
    Remarks.push_back({Pass.str(), std::move(What), /*IsApplied=*/true});
  }
  /// Returns what a pass preserves that has changed nothing.
  llvm::PreservedAnalyses noteMissed(llvm::StringRef Pass, std::string Why) {
    Remarks.push_back({Pass.str(), std::move(Why), /*IsApplied=*/false});
    return llvm::PreservedAnalyses::all();
  }
};

/// Gives the facts, and the report to write to. It is never invalidated.
struct FactsAnalysis : llvm::AnalysisInfoMixin<FactsAnalysis> {
  struct Result {
    const Facts &Given;
    PassReport &Report;

    static bool invalidate(llvm::Function &, const llvm::PreservedAnalyses &,
                           llvm::FunctionAnalysisManager::Invalidator &) {
      return false;
    }
  };

  explicit FactsAnalysis(Result Fixed) : Fixed(Fixed) {}
  Result run(llvm::Function &, llvm::FunctionAnalysisManager &) const {
    return Fixed;
  }

  Result Fixed;
  static llvm::AnalysisKey Key;
};

constexpr uint32_t MaxBlockThreads = 1024;

/// The launch that the kernel, as it now stands, expects.
struct LaunchShape {
  std::array<Bounds, 3> Grid, Block;
  /// How to get there from the application's launch.
  Merging Merged = {};

  /// The number of threads in a block, if it is known.
  std::optional<uint32_t> blockSize() const;
  /// The grid and the block, if both are known.
  std::optional<Geometry> exact() const;
  /// Records this in \p Kernel's metadata, for GeometryAnalysis.
  void store(llvm::Function &Kernel) const;

  static void members(auto &Self, auto &&Visit) {
    Visit("grid", Self.Grid);
    Visit("block", Self.Block);
    Visit("merged", Self.Merged);
  }
};

/// Gives the shape that was stored last, or else that of the facts.
struct GeometryAnalysis : llvm::AnalysisInfoMixin<GeometryAnalysis> {
  struct Result {
    LaunchShape Launch;
    const llvm::MDNode *Source;

    bool invalidate(llvm::Function &Kernel, const llvm::PreservedAnalyses &,
                    llvm::FunctionAnalysisManager::Invalidator &) const;
  };

  static Result run(llvm::Function &Kernel,
                    llvm::FunctionAnalysisManager &Analyses);

  static llvm::AnalysisKey Key;
};

} // namespace hone

#endif
