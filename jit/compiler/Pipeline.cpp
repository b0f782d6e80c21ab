// The order of the passes. The snapshot has been through LLVM's simplification
// already, so only what new constants can feed is run again.

#include "jit/compiler/Steps.h"
#include "jit/model/Support.h"
#include "jit/passes/Passes.h"
#include "jit/passes/pins/Opaque.h"
#include "jit/passes/pins/Pins.h"
#include "jit/passes/waves/LockStep.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ScalarEvolution.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace hone {

/// A nest whose inner bounds depend on outer counters takes one round a level.
static constexpr unsigned MaxUnrollRounds = 6;

/// Folds constants until they reveal no more of them.
static void foldConstants(Job &J) {
  constexpr unsigned MaxRounds = 8;
  for (unsigned Round = 0; Round < MaxRounds; ++Round) {
    J.runLlvm(
        "sroa,sccp,early-cse,simplifycfg,instcombine<no-verify-fixpoint>");
    bool FoundArguments = foldArgumentLoads(J);
    if (!revealHarmlessOperands(J.Kernel) && !FoundArguments)
      return;
    J.forgetAnalyses();
  }
}

static bool hasLoops(Job &J) { return !J.get<LoopAnalysis>().empty(); }

static void useRanges(Job &J) {
  J.runLlvm("correlated-propagation");
  narrowIntegers(J);
  J.runLlvm("instcombine<no-verify-fixpoint>,simplifycfg");
}

static void simplifyLoops(Job &J) {
  if (!hasLoops(J))
    return;
  J.runLlvm("loop-mssa(loop-rotate,licm),loop(indvars-narrow,loop-deletion)");
  exposeTripCounts(J);
  countPointerSteps(J);
}

static Error specialize(Job &J) {
  // Inlining folds too, so callees are covered first.
  for (Function &F : *J.Kernel.getParent()) {
    hidePartialOperands(F);
    dropPromises(F);
  }
  inlineCallees(J.Kernel);
  J.forgetAnalyses();
  listArrays(J);
  spellOutCopies(J);
  AddressGroups Groups;
  groupAddresses(J, Groups);
  applyFacts(J);
  boundLaneIds(J);
  J.runLlvm("instsimplify,dce");
  HONE_TRY(keepLockStep(J, Groups));
  mergeBlocks(J);
  foldConstants(J);
  J.runLlvm("infer-address-spaces");
  useRanges(J);
  markOverlap(J);
  return Error::success();
}

static void removeLoops(Job &J) {
  for (unsigned Round = 0; Round < MaxUnrollRounds; ++Round) {
    simplifyLoops(J);
    if (!unrollFully(J))
      return;
    J.HasNewLoops = true;
    foldConstants(J);
    useRanges(J);
  }
}

static void cleanUp(Job &J) {
  foldFloatTests(J);
  liftShuffles(J);
  J.runLlvm("gvn,dse,adce,instcombine<no-verify-fixpoint>,"
            "simplifycfg<hoist-common-insts;sink-common-insts;"
            "bonus-inst-threshold=6>");
}

static void widen(Job &J) {
  if (packBlocks(J))
    J.runLlvm("instcombine<no-verify-fixpoint>,simplifycfg");
  hoistUsualSides(J);
  // An outer test can go once those inside it have.
  constexpr unsigned MaxDepth = 8;
  for (unsigned Depth = 0;
       Depth < MaxDepth && !J.Cautious.IsConventional && flattenBranches(J);
       ++Depth)
    J.runLlvm("simplifycfg,early-cse,adce");
  promoteArrays(J);
  bool Merged = mergeThreads(J);
  if (lowerShuffles(J) || Merged)
    J.runLlvm(
        "early-cse,instcombine<no-verify-fixpoint>,simplifycfg,early-cse");
}

static void tuneLoops(Job &J) {
  if (!hasLoops(J))
    return;
  unsigned Size = J.Kernel.getInstructionCount();
  J.HasNewLoops |= unrollPartly(J);
  J.runLlvm("loop-unroll<O3>,early-cse<memssa>,instcombine<no-verify-fixpoint>,"
            "simplifycfg");
  // LLVM's passes do not tell whether they have unrolled.
  constexpr double GrowthWithoutUnrolling = 1.1;
  J.HasNewLoops |=
      J.Kernel.getInstructionCount() > GrowthWithoutUnrolling * Size;
}

static void legalize(Job &J) {
  resolveFlatPointers(J);
  chainFloatAtomics(J);
  if (!J.Cautious.IsConventional)
    formAddresses(J);
  expandDivisions(J);
  Module &M = *J.Kernel.getParent();
  for (Function &F : M)
    pinDivisions(F, Expand::All);
  J.forgetAnalyses();
  poolConstants(J);
  J.runLlvm("instsimplify,adce");
  scaleCounters(J);
  keepConstants(J);
  for (Function &F : M)
    pinSelection(F, J.analyses());
}

static void lower(Job &J) {
  expandFloatDivisions(J);
  if (!J.Cautious.AvoidsPairs && shortenMath(J)) {
    J.HasShortcuts = J.HasPairs = true;
    J.runLlvm("dce,instcombine<no-verify-fixpoint>");
  }
  J.runLlvm("infer-alignment");
  // Merged threads are packed already.
  if (!J.Result.Merged.hasThreads()) {
    avoidVectorizerFaults(J.Kernel);
    J.forgetAnalyses();
    J.runLlvm("slp-vectorizer,instcombine<no-verify-fixpoint>");
  }
  if (!J.Result.Merged.hasThreads() && !J.Cautious.AvoidsPairs &&
      packPairs(J)) {
    J.HasPairs = true;
    J.runLlvm("dce,early-cse,loop-mssa(licm)");
  }
  revealOperands(*J.Kernel.getParent());
  J.forgetAnalyses();
  J.runLlvmOnModule("globaldce");
  redirectSharedGlobals(J);
  J.UncountedLoops =
      count_if(J.get<LoopAnalysis>().getLoopsInPreorder(), [&](Loop *L) {
        return !J.get<ScalarEvolutionAnalysis>().getSmallConstantTripCount(L);
      });
  legalize(J);
  describeEntry(J);
}

Error optimize(Job &J) {
  // A sum of integers is shortest as a chain of three-way additions.
  HONE_TRY(setLlvmOption("slp-vectorize-hor", "false"));
  HONE_TRY(specialize(J));
  removeLoops(J);
  cleanUp(J);
  widen(J);
  tuneLoops(J);
  if (lowerMasks(J))
    J.runLlvm(
        "early-cse<memssa>,instcombine<no-verify-fixpoint>,loop-mssa(licm)");
  lower(J);
  return Error::success();
}

} // namespace hone
