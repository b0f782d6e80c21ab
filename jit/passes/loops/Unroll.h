// LLVM's unroller, as the loop passes use it.

#ifndef HONE_JIT_PASSES_LOOPS_UNROLL_H
#define HONE_JIT_PASSES_LOOPS_UNROLL_H

#include "jit/passes/KernelView.h"

namespace llvm {
class Loop;
} // namespace llvm

namespace hone {

/// Whether the source or the loop's instructions forbid unrolling it.
bool mustStayRolled(const llvm::Loop &L);

/// Where the trips that do not fill a whole unrolled one go.
enum class Remainder : bool { ThroughExits, InSecondLoop };

/// Keeps the loops, the dominator tree and scalar evolution up to date. False
/// if LLVM cannot do it.
bool unroll(llvm::Loop &L, unsigned Count, Remainder Rest, KernelView &K);

} // namespace hone

#endif
