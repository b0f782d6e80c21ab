// Moves computations up within their block, to bring independent ones together.

#ifndef HONE_JIT_PASSES_BRANCHES_HOIST_H
#define HONE_JIT_PASSES_BRANCHES_HOIST_H

#include "llvm/IR/Instruction.h"

namespace hone {

enum class LoadRule : bool { Stay, MayMove };

/// Makes \p Values known before \p Place. False, and nothing moves, if one
/// depends on Place, on one of \p Fixed, on too much, or on something that must
/// stay.
bool hoistBefore(llvm::ArrayRef<llvm::Value *> Values, llvm::Instruction &Place,
                 LoadRule Rule, llvm::ArrayRef<llvm::Instruction *> Fixed = {});

} // namespace hone

#endif
