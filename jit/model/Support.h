// Conveniences that all of Hone uses.

#ifndef HONE_JIT_MODEL_SUPPORT_H
#define HONE_JIT_MODEL_SUPPORT_H

#include "llvm/Support/Error.h"
#include "llvm/Support/FormatVariadic.h"

/// Returns from the caller if the llvm::Error is a failure.
#define HONE_TRY(...)                                                          \
  do {                                                                         \
    if (llvm::Error Failed = (__VA_ARGS__))                                    \
      return Failed;                                                           \
  } while (false)

namespace hone {

/// An error whose message is formatted as by llvm::formatv.
template <typename... Ts>
llvm::Error failure(const char *Format, Ts &&...Values) {
  return llvm::createStringError(
      llvm::formatv(Format, std::forward<Ts>(Values)...).str());
}

/// Puts "Context: " before the message of \p Cause, if it is a failure.
inline llvm::Error inContext(const llvm::Twine &Context, llvm::Error Cause) {
  if (!Cause)
    return Cause;
  return llvm::createStringError(Context + ": " + toString(std::move(Cause)));
}

} // namespace hone

#endif
