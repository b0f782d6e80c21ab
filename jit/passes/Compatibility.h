// What differs between the supported versions of LLVM. AMD ships snapshots of
// LLVM's trunk, so a version's number does not tell which interfaces it has.

#ifndef HONE_JIT_PASSES_COMPATIBILITY_H
#define HONE_JIT_PASSES_COMPATIBILITY_H

#include "llvm/ADT/MapVector.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/Operator.h"
#include "llvm/TargetParser/Triple.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#if __has_include("llvm/Plugins/PassPlugin.h")
#include "llvm/Plugins/PassPlugin.h"
#else
#include "llvm/Passes/PassPlugin.h"
#endif

namespace hone {

/// Snapshots of LLVM 19 may have getDataLayout only in Module.
inline const llvm::DataLayout &dataLayoutOf(const llvm::Function &F) {
  return F.getParent()->getDataLayout();
}
inline const llvm::DataLayout &dataLayoutOf(const llvm::Instruction &I) {
  return I.getModule()->getDataLayout();
}

/// From LLVM 21 on, a number has no list of its users, and must not be asked
/// for one.
auto usersOf(auto &V) {
  return V.use_empty() ? llvm::make_range(V.user_end(), V.user_end())
                       : V.users();
}

template <typename Terms>
concept HoldsOffsetTerms = requires(
    llvm::GEPOperator &Step, const llvm::DataLayout &Layout, Terms &Found,
    llvm::APInt &Constant) { Step.collectOffset(Layout, 64, Found, Constant); };

/// What GEPOperator::collectOffset fills in.
using OffsetTerms = std::conditional_t<
    HoldsOffsetTerms<llvm::MapVector<llvm::Value *, llvm::APInt>>,
    llvm::MapVector<llvm::Value *, llvm::APInt>,
    llvm::SmallMapVector<llvm::Value *, llvm::APInt, 4>>;

/// SplitBlockAndInsertSimpleForLoop, which takes an instruction or an iterator.
auto insertLoopBefore(llvm::Value *Trips, auto *Place) {
  if constexpr (requires {
                  llvm::SplitBlockAndInsertSimpleForLoop(Trips, Place);
                })
    return llvm::SplitBlockAndInsertSimpleForLoop(Trips, Place);
  else
    return llvm::SplitBlockAndInsertSimpleForLoop(Trips, Place->getIterator());
}

/// What Module, Target and TargetRegistry take for a triple.
using TripleArgument = std::remove_cvref_t<
    decltype(std::declval<llvm::Module>().getTargetTriple())>;

/// Whether this LLVM has all the fixes of release \p Major. A snapshot, whose
/// minor version is 0, has only some of those of its own release.
constexpr bool hasFixesOfRelease(unsigned Major) {
  return std::pair(unsigned(LLVM_VERSION_MAJOR), LLVM_VERSION_MINOR) >=
         std::pair(Major, 1);
}

/// Whether the back end's steps for exp and log are known to be those in
/// floats/MathCall.cpp.
inline constexpr bool HasKnownMathSteps = LLVM_VERSION_MAJOR <= 22;

} // namespace hone

#endif
