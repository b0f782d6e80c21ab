// Where in a private array an access falls.

#ifndef HONE_JIT_PASSES_ARRAYS_OFFSET_H
#define HONE_JIT_PASSES_ARRAYS_OFFSET_H

#include "jit/passes/analysis/LinearForm.h"
#include "llvm/IR/IRBuilder.h"

namespace hone {

/// An inclusive range of integers.
struct Interval {
  /// Stands for no bound. Small enough that sums of scaled intervals fit.
  static constexpr int64_t Far = int64_t(1) << 36;

  int64_t Low = Far, High = -Far;

  bool empty() const { return Low > High; }
  int64_t size() const { return High - Low + 1; }
  Interval join(Interval S) const {
    return {std::min(Low, S.Low), std::max(High, S.High)};
  }
  Interval meet(Interval S) const {
    return {std::max(Low, S.Low), std::min(High, S.High)};
  }
  /// The values of this plus \p Scale times \p S.
  Interval plus(Interval S, int64_t Scale) const {
    return {Low + Scale * (Scale < 0 ? S.High : S.Low),
            High + Scale * (Scale < 0 ? S.Low : S.High)};
  }
};

/// A term of an offset, and the values of its variable.
struct Subscript : Term {
  Interval Values{-Interval::Far, Interval::Far};
};

/// A distance in bytes: Constant + unit() * key, where the key sums Terms.
struct Offset {
  /// Ranges are not worked out for terms with a larger scale.
  static constexpr int64_t MaxScale = 1 << 20;

  llvm::SmallVector<Subscript, 2> Terms;
  int64_t Constant = 0;
  Interval Range;
  /// The offset differs from Constant by a multiple of this, and of unit().
  int64_t Step = 1;
  /// Whether larger offsets can occur, and are to be replaced by Range.High.
  bool IsClamped = false;

  bool isConstant() const { return Terms.empty(); }
  /// The common factor of the scales; 0 for a constant.
  int64_t unit() const;
  /// How many values the offset can have.
  int64_t count() const { return (Range.High - Range.Low) / Step + 1; }
  llvm::Align alignment() const;
  /// Whether the offset is always the same distance into a cell of this size.
  bool isFixedIn(int64_t Cell) const {
    return isConstant() || Step % Cell == 0;
  }

  Offset plus(int64_t Bytes) const;
  /// Narrows Range to \p Limits, and to the values that Step allows.
  void restrict(Interval Limits);

  llvm::Value *emitKey(llvm::IRBuilder<> &Builder) const;
  /// The offset times \p Factor over \p Divisor, which must divide it.
  llvm::Value *emit(llvm::IRBuilder<> &Builder, int64_t Factor = 1,
                    int64_t Divisor = 1) const;
};

/// Follows \p Pointer back through element addresses and casts. Fills in the
/// terms and the constant, but no ranges.
std::pair<llvm::Value *, Offset> splitPointer(llvm::Value &Pointer,
                                              LinearForms &Forms);

} // namespace hone

#endif
