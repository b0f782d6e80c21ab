// Some operations give another answer when the compiler folds them than when
// the device runs them. Their operands pass through an opaque call for as long
// as anything could be folded.

#ifndef HONE_JIT_PASSES_OPAQUE_H
#define HONE_JIT_PASSES_OPAQUE_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"

namespace llvm {
class Function;
class Instruction;
class IRBuilderBase;
class Module;
class Value;
} // namespace llvm

namespace hone {

/// Whether \p F was built with -ffast-math, which asks for no particular bits.
bool allowsAnyRounding(const llvm::Function &F);

/// Whether \p F computes with denormal floats, rather than flush them to 0.
bool keepsDenormals(const llvm::Function &F);

/// The operand that \p V hides, or else V.
llvm::Value *behindOpaque(llvm::Value *V);

/// Whether IEEE 754 leaves the result of \p I open, as for rcp and exp2.
bool isApproximate(const llvm::Instruction &I);
void hideApproximateOperands(llvm::Function &F);

/// For operations that fold to poison on some inputs but are steady on the
/// device: division by zero, or a float too large for its integer type.
void hidePartialOperands(llvm::Function &F);

/// Reveals those of hidePartialOperands that are now known to be harmless.
bool revealHarmlessOperands(llvm::Function &F);

/// Whether \p F divides by a hidden zero in a way that may give another answer
/// than it did with a variable divisor.
bool dividesByZeroUnsteadily(const llvm::Function &F);

/// Removes the opaque calls. A constant goes behind empty assembly, which hides
/// it from the back end too.
bool revealOperands(llvm::Module &M);

/// Keeps the back end from selecting code that gives other bits.
void pinSelection(llvm::Module &M);

/// \p V, of which not even the back end knows anything. Emits no instruction.
/// Copies with another \p Blank text are never taken for equal.
llvm::Value *behindAssembly(llvm::IRBuilderBase &Builder, llvm::Value *V,
                            llvm::StringRef Blank = "");

/// The same for a value that fills whole registers. \p IsScalar requires that
/// all lanes of a wave share it.
llvm::Value *throughRegister(llvm::IRBuilderBase &Builder, llvm::Value *V,
                             bool IsScalar, llvm::StringRef Blank = "");

/// Calls a marker before \p Place: a function without effects that LLVM knows
/// nothing else of. Its name starts with "hone.", and it has the type of its
/// first argument.
llvm::Value *createMarkerCall(llvm::StringRef Prefix,
                              llvm::ArrayRef<llvm::Value *> Arguments,
                              llvm::Instruction *Place);
bool isMarkerCall(const llvm::Value &V, llvm::StringRef Prefix = "hone.");

} // namespace hone

#endif
