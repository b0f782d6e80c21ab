// Two ways to keep LLVM from knowing a value. A marker call hides it from the
// passes on IR, and is removed before code is generated. Empty assembly hides
// it from the back end too, and emits no instruction.

#ifndef HONE_JIT_PASSES_PINS_OPAQUE_H
#define HONE_JIT_PASSES_PINS_OPAQUE_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"

namespace llvm {
class Instruction;
class IRBuilderBase;
class Module;
class Type;
class Use;
class Value;
} // namespace llvm

namespace hone {

/// Calls a marker before \p Place: a function without effects that LLVM knows
/// nothing else of. Its name starts with "hone.". Unless \p Result is given, it
/// has the type of its first argument.
llvm::Value *createMarkerCall(llvm::StringRef Prefix,
                              llvm::ArrayRef<llvm::Value *> Arguments,
                              llvm::Instruction *Place,
                              llvm::Type *Result = nullptr);
bool isMarkerCall(const llvm::Value &V, llvm::StringRef Prefix = "hone.");

/// Passes each operand of \p I through a marker, until revealOperands. A
/// constant stays, since it may select how the operation is lowered.
void hideOperands(llvm::Instruction &I);

/// The same for one operand, even a constant.
void hideOperand(llvm::Use &Operand);

/// The same for the users of \p I.
void hideResult(llvm::Instruction &I);

/// The operand that \p V hides, or else V.
llvm::Value *behindOpaque(llvm::Value *V);

/// Removes the markers of hideOperands. An operand that has become a constant
/// goes behind assembly instead.
void revealOperands(llvm::Module &M);

/// \p V behind empty assembly. Copies with another \p Blank text are never
/// taken for equal. Unless V is a constant, the result counts as divergent.
llvm::Value *behindAssembly(llvm::IRBuilderBase &Builder, llvm::Value *V,
                            llvm::StringRef Blank = "");
/// The same for one operand, in place.
void putBehindAssembly(llvm::Use &Operand);
/// The same for all users of \p I.
void putResultBehindAssembly(llvm::Instruction &I);

/// As behindAssembly, for a value that fills whole registers. \p IsScalar
/// requires that all lanes of a wave share it.
llvm::Value *throughRegister(llvm::IRBuilderBase &Builder, llvm::Value *V,
                             bool IsScalar, llvm::StringRef Blank = "");

} // namespace hone

#endif
