// This folder holds the workarounds for faults of LLVM that new constants,
// ranges and merged threads can reach; ../Divisions.cpp has those of division.
// Each is applied to the original too, or its results would change when a
// variant takes over. Most put a value behind empty assembly, so that the
// faulty combine does not see its pattern.
//
// Numbers are those of llvm-project's issues and pull requests. The versions
// are those in which the fault has been seen.

#ifndef HONE_JIT_PASSES_PINS_FAULTS_FAULTS_H
#define HONE_JIT_PASSES_PINS_FAULTS_FAULTS_H

#include "llvm/IR/Function.h"
#include "llvm/IR/PassManager.h"

namespace hone {

/// Neither removes an instruction.
void avoidFloatFaults(llvm::Instruction &I);
void avoidIntegerFaults(llvm::Instruction &I);

/// These must see a function before the others do.
void avoidDotProducts(llvm::Function &F);
void avoidSwappedPicks(llvm::Function &F);

/// Must come last, with \p Analyses up to date: assembly changes what is
/// uniform.
void avoidDivergenceFaults(llvm::Function &F,
                           llvm::FunctionAnalysisManager &Analyses);

} // namespace hone

#endif
