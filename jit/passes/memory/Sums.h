// Computes linear forms in few instructions, sharing partial sums among them.

#ifndef HONE_JIT_PASSES_MEMORY_SUMS_H
#define HONE_JIT_PASSES_MEMORY_SUMS_H

#include "jit/passes/analysis/LinearForm.h"
#include "llvm/Analysis/UniformityAnalysis.h"
#include "llvm/IR/IRBuilder.h"

namespace hone {

/// Each value is computed once, as early as its operands allow, and so outside
/// any loop that changes none of them.
class Sums {
public:
  Sums(KernelView &K, LinearForms &Forms);

  /// \p Form modulo 2^Width, for use at \p Place or wherever that dominates.
  llvm::Value *of(LinearForm Form, unsigned Width, llvm::Instruction *Place);
  /// The terms of \p Form in 64 bits, computed in 32 as far as they fit.
  llvm::Value *wide(const LinearForm &Form, llvm::Instruction *Place);

  llvm::Value *plus(llvm::Value *V, int64_t N);
  llvm::Value *advance(llvm::Value *Pointer, llvm::Value *Bytes);
  llvm::Value *advance(llvm::Value *Pointer, int64_t Bytes);

  /// The number of loops around the definition of \p V.
  unsigned depthOf(const llvm::Value *V) const;
  /// The first place at which both are known.
  llvm::BasicBlock::iterator after(llvm::Value *A, llvm::Value *B) const;

private:
  void findLiveSums();
  void reuseLiveSums(std::vector<Term> &Terms, llvm::Instruction *Place);
  void dissolveRemainders(LinearForm &Form);
  llvm::Value *byDepth(std::vector<Term> Terms, int64_t Constant,
                       llvm::Type *Ty);
  llvm::Value *inOrder(std::vector<Term> Terms, llvm::Type *Ty);
  llvm::Value *scale(llvm::Value *V, int64_t Factor,
                     const std::vector<Term> &Parts);
  llvm::Value *resize(llvm::Value *V, bool IsSigned, llvm::Type *Ty);
  llvm::Value *compute(unsigned Opcode, llvm::Value *A, llvm::Value *B);
  llvm::Constant *number(llvm::Type *Ty, int64_t N);

  KernelView &K;
  LinearForms &Forms;
  llvm::UniformityInfo &Uniformity;
  llvm::IRBuilder<> Builder;
  /// Sums that the kernel needs anyway, the longest first.
  std::vector<std::pair<llvm::Instruction *, std::vector<Term>>> LiveSums;
  llvm::DenseMap<std::tuple<unsigned, llvm::Value *, llvm::Value *>,
                 llvm::Value *>
      Computed;
};

} // namespace hone

#endif
