// What differs between the supported versions of LLVM.

#ifndef HONE_JIT_PASSES_COMPATIBILITY_H
#define HONE_JIT_PASSES_COMPATIBILITY_H

#include "llvm/ADT/APInt.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/IR/Instruction.h"
#include "llvm/TargetParser/Triple.h"
#if __has_include("llvm/Plugins/PassPlugin.h")
#include "llvm/Plugins/PassPlugin.h"
#else
#include "llvm/Passes/PassPlugin.h"
#endif

namespace hone {

/// What GEPOperator::collectOffset fills in.
#if LLVM_VERSION_MAJOR >= 20
using OffsetTerms = llvm::SmallMapVector<llvm::Value *, llvm::APInt, 4>;
#else
using OffsetTerms = llvm::MapVector<llvm::Value *, llvm::APInt>;
#endif

/// What SplitBlockAndInsertSimpleForLoop takes for a place.
inline auto loopPlaceOf(llvm::Instruction *I) {
#if LLVM_VERSION_MAJOR >= 20
  return I->getIterator();
#else
  return I;
#endif
}

/// What Module, Target and TargetRegistry take for a triple.
#if LLVM_VERSION_MAJOR >= 21
using TripleArgument = llvm::Triple;
#else
using TripleArgument = std::string;
#endif

/// Whether the back end's steps for exp and log are known to be those in
/// floats/MathCall.cpp.
inline constexpr bool HasKnownMathSteps = LLVM_VERSION_MAJOR <= 22;

} // namespace hone

#endif
