// Some operations give another answer when the compiler folds them than when
// the device runs them. Their operands pass through an opaque call for as long
// as anything could be folded.

#ifndef HONE_JIT_PASSES_OPAQUE_H
#define HONE_JIT_PASSES_OPAQUE_H

namespace llvm {
class Function;
class Module;
class Value;
} // namespace llvm

namespace hone {

/// For operations whose result IEEE 754 does not fix, such as rcp and exp2.
void hideApproximateOperands(llvm::Function &F);

/// For operations that fold to poison on some inputs but are steady on the
/// device: division by zero, or a float too large for its integer type.
void hidePartialOperands(llvm::Function &F);

/// Reveals those of hidePartialOperands that are now known to be harmless.
bool revealHarmlessOperands(llvm::Function &F);

/// Removes the opaque calls. A constant goes behind empty assembly, which hides
/// it from the back end too.
bool revealOperands(llvm::Module &M);

/// Whether \p V is one of the opaque calls. They have no effect.
bool isOpaqueCall(const llvm::Value &V);

} // namespace hone

#endif
