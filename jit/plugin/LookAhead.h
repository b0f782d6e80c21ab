// Which products a plain build fuses depends on passes that run after the
// snapshot: the vectorizers part some products from their sums, and others move
// to another block. To make the same choices sooner, the plugin runs those
// passes on a copy of the module and looks at the result.
//
// This only gives advice. Where it is wrong, the plugin's build differs from a
// plain one in its last bits, but the original and its variants still agree.

#ifndef HONE_JIT_PLUGIN_LOOKAHEAD_H
#define HONE_JIT_PLUGIN_LOOKAHEAD_H

#include "llvm/IR/Module.h"
#include "llvm/IR/PassManager.h"

namespace hone {

class LookAhead {
public:
  /// Runs \p RestOfPipeline on a copy of the functions that pass \p IsWanted.
  LookAhead(const llvm::Module &M, llvm::ModulePassManager &RestOfPipeline,
            llvm::ModuleAnalysisManager &Analyses,
            llvm::function_ref<bool(const llvm::Function &)> IsWanted);

  /// Whether \p M is such a copy, which the plugin's own passes must skip.
  static bool isCopy(const llvm::Module &M);

  /// What has become of \p F; null if it was not wanted.
  llvm::Function *futureOf(const llvm::Function &F) const;

  /// The sums, products and conversions of the real module for which \p Future
  /// stands. A vector stands for several, and a new instruction for none.
  llvm::SmallVector<const llvm::Instruction *, 2>
  originsOf(const llvm::Instruction &Future) const;

private:
  std::unique_ptr<llvm::Module> Copy;
  llvm::DenseMap<const llvm::Metadata *, const llvm::Instruction *> Origins;
};

} // namespace hone

#endif
