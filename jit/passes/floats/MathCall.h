// A third to two thirds of expf, logf, sqrtf, rsqrtf and 1 / x is there for
// zeros, denormals and infinities. These are their short forms, which give the
// same bits for all other inputs, and work on two at once.

#ifndef HONE_JIT_PASSES_FLOATS_MATHCALL_H
#define HONE_JIT_PASSES_FLOATS_MATHCALL_H

#include "jit/passes/KernelView.h"
#include "llvm/IR/IRBuilder.h"

namespace hone {

/// Fewer calls do not repay their test.
constexpr size_t MinMathGroup = 4;

enum class MathKind : uint8_t { Exp, Log, Sqrt, InverseSqrt, Reciprocal };

struct MathCall {
  MathKind Kind;
  llvm::Value *Input;
  llvm::Instruction *Result;

  /// None if \p I is not the result of one of these functions on a float.
  static std::optional<MathCall> endingIn(llvm::Instruction &I);

  /// Computes Result for any input, given what the short form made of it.
  llvm::Value *createWhole(llvm::IRBuilderBase &Builder,
                           llvm::Value *Short) const;
};

/// Whether the short forms are right for \p K's chip and floating-point mode.
bool hasShortMath(const KernelView &K);

/// Each value is a vector of two.
struct ShortForm {
  llvm::Value *Result;
  /// Result is right unless the size of this is above Limit. It is never a
  /// signalling NaN, beside which a maximum would be lost.
  llvm::Value *Witness;
  float Limit;
};

ShortForm createShort(llvm::IRBuilderBase &Builder, MathKind Kind,
                      llvm::Value *Pair);

} // namespace hone

#endif
