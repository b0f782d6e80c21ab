// Turns a snapshot and a specialization into a variant. LLVM aborts on some
// errors and keeps options in globals, so only the worker process calls this.

#ifndef HONE_JIT_COMPILER_COMPILER_H
#define HONE_JIT_COMPILER_COMPILER_H

#include "jit/model/Fusion.h"
#include "jit/model/Variant.h"

namespace hone {

/// Compiles the kernel of \p Original that \p Spec names; \p Source is that
/// object's snapshot. An error, also for a variant that would not be better
/// than the original, gives the reason to report. Not thread-safe.
llvm::Expected<Variant> compile(const CodeObject &Original,
                                const Snapshot &Source,
                                const Specialization &Spec,
                                const CompileOptions &Options);

/// The same for a fused kernel. \p Original gives the target, and holds the
/// device variables that the parts use.
llvm::Expected<Variant> compile(const CodeObject &Original, const Fusion &Plan,
                                const Specialization &Spec,
                                const CompileOptions &Options);

} // namespace hone

#endif
