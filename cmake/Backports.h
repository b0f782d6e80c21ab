// Helpers of LLVM 19.1, for the snapshots before it. CMake includes this in
// every source if LlvmProbe.h finds one of them missing.

#ifndef HONE_CMAKE_BACKPORTS_H
#define HONE_CMAKE_BACKPORTS_H

// LLVM's headers of that time count on others to include this.
#include <cstdint>

#include "llvm/Support/Error.h"

namespace llvm {

#ifdef HONE_BACKPORT_STRING_ERROR
inline Error createStringError(const Twine &Message) {
  return make_error<StringError>(Message, inconvertibleErrorCode());
}
#endif

#ifdef HONE_BACKPORT_FLOOR_DIVISION
/// From 0 up to \p Divisor, which must be positive.
constexpr int64_t mod(int64_t Dividend, int64_t Divisor) {
  int64_t Rest = Dividend % Divisor;
  return Rest < 0 ? Rest + Divisor : Rest;
}

constexpr int64_t divideFloorSigned(int64_t Dividend, int64_t Divisor) {
  return Dividend / Divisor -
         (Dividend % Divisor != 0 && (Dividend < 0) != (Divisor < 0));
}
#endif

} // namespace llvm

#endif
