// Hone's passes. Each has a file that says why; jit/compiler/Pipeline.cpp has
// their order. One that returns bool tells whether it changed anything.

#ifndef HONE_JIT_PASSES_PASSES_H
#define HONE_JIT_PASSES_PASSES_H

#include "jit/passes/Job.h"

namespace hone {

// ShareGlobals.cpp

/// Turns the variables that the original owns into declarations.
void declareSharedGlobals(llvm::Module &M);
/// Makes the code read their addresses from Variant::GlobalsTable.
void redirectSharedGlobals(Job &J);

// Copies.cpp

/// Turns small copies of structs into loads and stores.
void spellOutCopies(Job &J);

// Promises.cpp

/// Lets \p F do what C++ leaves undefined, as the device does it.
void dropPromises(llvm::Function &F);

// ApplyFacts.cpp

/// Applies the facts on plain arguments and on geometry.
void applyFacts(Job &J);
/// Applies the facts to loads from struct arguments and hidden arguments whose
/// offset is known by now.
bool foldArgumentLoads(Job &J);
/// Gives the kernel's ids and attributes the geometry of J.Spec.
void applyGeometry(Job &J);

// Overlap.cpp

/// Tells alias analysis which buffers are apart, and which are only read.
void markOverlap(Job &J);

// Narrow.cpp

/// Does 64-bit arithmetic in 32 bits where the values fit.
bool narrowIntegers(Job &J);

// TripCounts.cpp

/// Gives a plain counter to each loop that all threads run equally often.
bool exposeTripCounts(Job &J);

// PointerCounters.cpp

/// Makes a bounded loop that steps a pointer step a 32-bit offset.
bool countPointerSteps(Job &J);

// Unroll.cpp

/// Removes loops whose bound is small enough. More may qualify once the result
/// is simplified.
bool unrollFully(Job &J);
/// Shares the overhead of the remaining inner loops among several iterations.
bool unrollPartly(Job &J);

// Flatten.cpp

/// Replaces branches around little work by masks and selects.
bool flattenBranches(Job &J);

// floats/UsualSides.cpp

/// Lets all lanes do the short side of a branch whose other side is rare.
void hoistUsualSides(Job &J);

// floats/ShortMath.cpp

/// Lets waves whose inputs are ordinary skip the special cases of math
/// functions.
bool shortenMath(Job &J);

// floats/KeepConstants.cpp

/// Keeps constants that are needed often in registers.
void keepConstants(Job &J);

// floats/Pairs.cpp

/// Does independent float operations two at a time.
bool packPairs(Job &J);

// waves/Atomics.cpp

/// Whether the back end has atomics of several lanes to combine.
bool hasSharedAtomics(Job &J);
/// Adds up a full wave's floats for one atomic, in the back end's order.
void chainFloatAtomics(Job &J);

// merge/MergeBlocks.cpp

/// Must see the ids before LLVM has used their ranges.
void mergeBlocks(Job &J);

// merge/PackBlocks.cpp

/// Lets several small blocks share a wave. Must follow liftShuffles.
bool packBlocks(Job &J);

// merge/MergeThreads.cpp

/// Lets one thread do the work of several neighbours, where that pays.
bool mergeThreads(Job &J);

// LowerMasks.cpp

/// Must follow flattenBranches and mergeThreads.
bool lowerMasks(Job &J);

// arrays/Promote.cpp

/// Starts the report on each private array. Must run before SROA does.
void listArrays(Job &J);
/// Shrinks the arrays that are left, and moves them to registers or LDS.
void promoteArrays(Job &J);

// FlatPointers.cpp

/// Gives each flat access the address space that it is known to reach.
void resolveFlatPointers(Job &J);

// Divide.cpp

/// Replaces division by a constant where the back end would do worse.
void expandDivisions(Job &J);

// floats/DivideFloats.cpp

/// Multiplies by a reciprocal in double where that gives the same bits sooner.
void expandFloatDivisions(Job &J);

// floats/FloatBounds.cpp

/// Removes tests for a denormal from values that cannot be one.
bool foldFloatTests(Job &J);

// waves/LiftShuffles.cpp

/// Gives lane ids their range, or takes them from the thread's id.
void boundLaneIds(Job &J);
/// Replaces each shuffle whose sources are known by the marker of Shuffle.h.
void liftShuffles(Job &J);

// waves/LowerShuffles.cpp

/// Must follow liftShuffles.
bool lowerShuffles(Job &J);

// floats/PoolConstants.cpp

/// Loads the double constants of straight code from a table.
void poolConstants(Job &J);

// FormAddresses.cpp

/// Rewrites addresses to the forms that memory instructions take. Nothing that
/// canonicalizes IR may follow.
void formAddresses(Job &J);

// ScaleCounters.cpp

/// Makes a counter that is only scaled count in those units.
void scaleCounters(Job &J);

// Entry.cpp

/// Asks the hardware for just the registers and arguments that are still used.
void describeEntry(Job &J);

} // namespace hone

#endif
