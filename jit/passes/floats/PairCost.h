// A packed instruction takes each operand from two neighbouring registers. This
// predicts where values will be, and so which pairs cost no copy.

#ifndef HONE_JIT_PASSES_FLOATS_PAIRCOST_H
#define HONE_JIT_PASSES_FLOATS_PAIRCOST_H

#include "jit/passes/analysis/LinearForm.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/UniformityAnalysis.h"

namespace hone {

class PairCost {
public:
  explicit PairCost(KernelView &K);

  /// The instructions that it takes to have the operands \p A and \p B side by
  /// side in \p Block.
  double ofOperands(llvm::Value *A, llvm::Value *B,
                    const llvm::BasicBlock &Block) const;
  /// The same for getting two results to where the wide stores want them.
  double ofResults(llvm::Value *A, llvm::Value *B) const;

  /// Notes that a packed instruction takes the two as an operand.
  void join(llvm::Value *A, llvm::Value *B);
  /// Notes that a packed instruction now gives \p Old as \p Halves.
  void replace(std::array<llvm::Value *, 2> Old,
               std::array<llvm::Value *, 2> Halves);
  /// Null if \p V has no neighbour yet.
  llvm::Value *partnerOf(llvm::Value *V) const { return Partners.lookup(V); }

private:
  void findWideAccesses(llvm::BasicBlock &Block, LinearForms &Forms);
  void makePartners(llvm::Value *A, llvm::Value *B);
  bool isFree(llvm::Value *V) const;

  llvm::LoopInfo &Loops;
  llvm::DenseMap<llvm::Value *, llvm::Value *> Partners, StoredBeside;
  /// Values that the scalar unit loads, or that are part of a wide load.
  llvm::SmallPtrSet<llvm::Value *, 32> Placed;
  /// How often each block uses each constant.
  llvm::DenseMap<std::pair<const llvm::BasicBlock *, llvm::Value *>, size_t>
      Literals;
};

} // namespace hone

#endif
