// The order of the passes. The snapshot has been through LLVM's simplification
// already, so only what new constants can feed is run again.

#include "jit/compiler/Steps.h"
#include "jit/model/Support.h"
#include "llvm/Analysis/LoopInfo.h"

using namespace llvm;

namespace hone {

static constexpr StringLiteral Combine = "instcombine<no-verify-fixpoint>";

static bool hasLoops(PassRunner &P) {
  return !P.view().get<LoopAnalysis>().empty();
}

/// Folds constants until they reveal no more of them.
static void foldConstants(PassRunner &P) {
  constexpr unsigned MaxRounds = 8;
  for (unsigned Round = 0; Round < MaxRounds; ++Round) {
    P.run({"sroa", "sccp", "early-cse", "simplifycfg", Combine});
    if (!P.run({"fold-argument-loads", "reveal-harmless"}))
      return;
  }
}

static void useRanges(PassRunner &P) {
  P.run({"find-remainders", "correlated-propagation", "narrow-integers",
         Combine, "simplifycfg"});
}

static void specialize(PassRunner &P) {
  P.run({"apply-facts", "bound-lane-ids", "instsimplify", "dce",
         "keep-lock-step", "merge-blocks"});
  foldConstants(P);
  P.run({"infer-address-spaces"});
  useRanges(P);
  P.run({"mark-overlap"});
}

static void removeLoops(PassRunner &P) {
  // A nest whose inner bounds depend on outer counters takes a round a level.
  constexpr unsigned MaxRounds = 6;
  for (unsigned Round = 0; Round < MaxRounds && hasLoops(P); ++Round) {
    P.run({"loop-mssa(loop-rotate,licm)", "loop(indvars-narrow,loop-deletion)",
           "loop-simplify", "expose-trip-counts", "lcssa"});
    if (!P.run({"unroll-fully"}))
      return;
    foldConstants(P);
    useRanges(P);
  }
}

static void cleanUp(PassRunner &P) {
  constexpr StringLiteral ShareCode =
      "simplifycfg<hoist-common-insts;sink-common-insts;"
      "bonus-inst-threshold=6>";
  P.run({"fold-float-tests", "lift-shuffles", "gvn", "dse", "adce", Combine,
         ShareCode});
}

static void removeBranches(PassRunner &P) {
  // An outer test can go once those inside it have.
  constexpr unsigned MaxDepth = 8;
  for (unsigned Depth = 0; Depth < MaxDepth && P.run({"convert-ifs"}); ++Depth)
    P.run({"simplifycfg", "early-cse", "adce"});
}

/// Fits the launch to the chip and its memory.
static void reshape(PassRunner &P) {
  for (StringRef Pass : {"drop-empty-blocks", "retile", "pack-blocks",
                         "copy-tables", "privatize-atomics"})
    if (P.run({Pass}))
      P.run({"early-cse", Combine, "simplifycfg"});
}

/// Gives each wave more to do at once.
static void widen(PassRunner &P) {
  if (P.run({"promote-arrays"}))
    P.run({"dce", "mem2reg", "infer-address-spaces", "early-cse", Combine});
  P.run({"loop-simplify"});
  if (P.run({"merge-threads", "lower-shuffles"}))
    P.run({"early-cse", Combine, "simplifycfg", "early-cse"});
}

static void tuneLoops(PassRunner &P) {
  if (hasLoops(P))
    P.run({"loop-simplify", "count-strided-trips", "loop-simplify", "lcssa",
           "unroll-partly", "overlap-trips", "loop-unroll<O3>",
           "early-cse<memssa>", Combine, "simplifycfg"});
}

static void packArithmetic(PassRunner &P) {
  P.run({"expand-float-divisions"});
  if (P.run({"shorten-math"}))
    P.run({"dce", Combine});
  P.run({"infer-alignment"});
  // Merged threads are packed already.
  if (P.hasApplied("merge-threads"))
    return;
  P.run({"guard-vectorizer", "slp-vectorizer", Combine});
  if (P.run({"pack-pairs"}))
    P.run({"dce", "early-cse", "loop-mssa(licm)"});
}

static void lower(PassRunner &P) {
  P.run({"reveal-operands"});
  P.runOnModule("globaldce");
  // A pointer that sat in a private array until that was unrolled is still
  // flat. The back end would find its address space too late.
  P.run({"share-globals", "infer-address-spaces", "chain-float-atomics",
         "hoist-loads", "form-addresses", "expand-divisions", "pin-divisions",
         "instsimplify", "adce", "pin-selection", "describe-entry"});
  // This finds the registers and hidden arguments that are no longer needed.
  P.runOnModule("amdgpu-attributor");
}

static Error optimizeWithFacts(PassRunner &P) {
  constexpr StringLiteral SinksCode = "instcombine-code-sinking";
  // A sum of integers is shortest as a chain of three-way additions.
  HONE_TRY(setLlvmOption("slp-vectorize-hor", "false"));
  HONE_TRY(setLlvmOption(SinksCode, "true"));
  specialize(P);
  removeLoops(P);
  cleanUp(P);
  removeBranches(P);
  reshape(P);
  widen(P);
  P.run({"limit-occupancy", "estimate-time"});
  if (P.run({"order-blocks"}))
    P.run({Combine, "simplifycfg"});
  tuneLoops(P);
  // A sub-thread's loads would follow its store into a branch of their own,
  // where they cannot be joined with their neighbours.
  if (P.hasApplied("merge-threads"))
    HONE_TRY(setLlvmOption(SinksCode, "false"));
  if (P.run({"lower-masks"}))
    P.run({"early-cse<memssa>", Combine, "loop-mssa(licm)"});
  packArithmetic(P);
  lower(P);
  return P.Report.Refusal.empty() ? Error::success()
                                  : createStringError(P.Report.Refusal);
}

static void prepareSnapshot(PassRunner &P) {
  P.run({"hide-operands", "drop-promises", "inline-callees", "list-arrays",
         "spell-out-copies", "group-addresses"});
}

Error optimize(PassRunner &P) {
  prepareSnapshot(P);
  return optimizeWithFacts(P);
}

// No access moves and no branch changes, so the fused kernel can still be put
// in lock step.
void preparePart(PassRunner &P) {
  prepareSnapshot(P);
  P.run({"apply-facts", "instsimplify", "fold-argument-loads", "instsimplify",
         "dce"});
}

Error optimizeFused(PassRunner &P) {
  P.run({"list-arrays"});
  return optimizeWithFacts(P);
}

} // namespace hone
