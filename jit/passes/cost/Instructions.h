// Estimates of what an instruction costs on the device.

#ifndef HONE_JIT_PASSES_COST_INSTRUCTIONS_H
#define HONE_JIT_PASSES_COST_INSTRUCTIONS_H

#include "jit/passes/analysis/LinearForm.h"
#include <set>

namespace hone {

/// Narrowing the mask of active lanes, jumping, and widening it again.
constexpr double BranchCost = 3;

/// About how many machine instructions \p I becomes. A transcendental one
/// counts four times.
double instructionsFor(const llvm::Instruction &I);

/// Whether \p Operand is a floating-point constant that must be put in a
/// register before a three-operand instruction can use it.
bool costsMoves(const llvm::Value &Operand);

/// The share of a counted loop's control that partial unrolling leaves.
constexpr double LeftByUnrolling = 0.05;

/// Whether \p I is such control.
bool isLoopOverhead(llvm::Instruction &I, KernelView &K);

/// Whether the scalar unit can make the load \p I, once for the whole wave.
bool isScalarLoad(const llvm::Instruction &I, KernelView &K);

/// Tells which accesses the back end makes into one wide instruction. The
/// kernel must not change while this is in use.
class JoinedAccesses {
public:
  JoinedAccesses(KernelView &K, LinearForms &Forms);

  /// How many share the instruction of \p I, from beside it or from the next
  /// trips of its loop.
  unsigned countAt(llvm::Instruction &I);

private:
  /// The block, whether it is a load, and the address.
  using Place = std::tuple<llvm::BasicBlock *, bool, llvm::Value *,
                           std::vector<Term>, int64_t>;
  Place placeOf(llvm::Instruction &I);

  KernelView &K;
  LinearForms &Forms;
  std::set<Place> Places;
};

} // namespace hone

#endif
