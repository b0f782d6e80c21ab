// Integers and addresses as sums of scaled terms and a constant.

#ifndef HONE_JIT_PASSES_ANALYSIS_LINEARFORM_H
#define HONE_JIT_PASSES_ANALYSIS_LINEARFORM_H

#include "jit/passes/KernelView.h"

namespace hone {

struct Term {
  llvm::Value *Variable;
  bool IsSigned; ///< How to read Variable as a number.
  int64_t Scale;

  auto operator<=>(const Term &) const = default;
};

struct LinearForm {
  /// Each variable once, in the order of LinearForms::positionOf.
  std::vector<Term> Terms;
  int64_t Constant = 0;
};

/// A pointer as a distance in bytes from another.
struct LinearAddress {
  llvm::Value *Base;
  LinearForm Offset;
};

/// Takes values apart. The kernel must not change while this is in use.
class LinearForms {
public:
  /// Wide enough that no sum of terms overflows.
  static constexpr unsigned RangeWidth = 192;

  explicit LinearForms(KernelView &K);

  /// A form that equals the integer \p V modulo 2^width.
  LinearForm modular(llvm::Value &V);
  /// A form that equals \p V, read as a signed or unsigned number.
  LinearForm exact(llvm::Value &V, bool IsSigned);
  LinearAddress address(llvm::Value &Pointer);

  void add(LinearForm &Sum, const LinearForm &Addend, int64_t Scale) const;

  /// The values that \p Form can have, as numbers of RangeWidth bits.
  llvm::ConstantRange rangeOf(const LinearForm &Form);

  /// A definition's position is after that of all which dominate it.
  unsigned positionOf(const llvm::Value *V) const {
    return Positions.lookup(V);
  }

private:
  enum class Reading : uint8_t { Modular, Signed, Unsigned };

  LinearForm read(llvm::Value &V, Reading As);
  std::optional<LinearForm> takeApart(llvm::Value &V, Reading As);
  bool fits(const LinearForm &Form, unsigned Width, bool IsSigned);

  KernelView &K;
  llvm::DenseMap<const llvm::Value *, unsigned> Positions;
  llvm::DenseMap<std::pair<llvm::Value *, uint8_t>, LinearForm> Forms;
};

} // namespace hone

#endif
