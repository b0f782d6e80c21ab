// Compares a buffer with its recorded contents, and words the difference.

#ifndef HONE_RUNTIME_REPLAY_COMPARE_H
#define HONE_RUNTIME_REPLAY_COMPARE_H

#include "jit/model/Json.h"

namespace hone {

enum class FloatType : uint8_t { F32, F64, F16, BF16 };
inline auto enumNames(FloatType) {
  return std::array{"f32", "f64", "f16", "bf16"};
}

/// Two elements match if |replayed - recorded| <= Absolute + Relative *
/// |recorded|. With both at 0 every bit must.
struct Tolerance {
  double Relative = 0, Absolute = 0;
  FloatType Type = FloatType::F32;

  bool isExact() const { return Relative == 0 && Absolute == 0; }

  static void members(auto &Self, auto &&Visit) {
    Visit("relative", Self.Relative);
    Visit("absolute", Self.Absolute);
    Visit("type", Self.Type);
  }
};

/// Takes one buffer, piece by piece.
class Comparison {
public:
  explicit Comparison(Tolerance Allowed) : Allowed(Allowed) {}

  /// Both arrays hold the bytes that start at \p Offset, a multiple of 8.
  void add(uint64_t Offset, llvm::ArrayRef<uint8_t> Recorded,
           llvm::ArrayRef<uint8_t> Replayed);

  bool matches() const { return Differences == 0; }
  /// Of the first element that differs.
  uint64_t firstOffset() const { return FirstOffset; }
  /// Its two values, and how many more differ.
  std::string describe() const;

private:
  bool tolerates(uint64_t Recorded, uint64_t Replayed) const;

  Tolerance Allowed;
  uint64_t Differences = 0;
  uint64_t FirstOffset = 0, FirstRecorded = 0, FirstReplayed = 0;
};

} // namespace hone

#endif
