// Errors and ownership for HSA's C interface.

#ifndef HONE_RUNTIME_HSA_HANDLE_H
#define HONE_RUNTIME_HSA_HANDLE_H

#include "jit/model/Support.h"
#include <bit>
#include <hsa/hsa.h>
#include <hsa/hsa_ext_amd.h>
#include <utility>

namespace hone::hsa {

/// An error that names \p Call, unless \p Status is success.
inline llvm::Error check(hsa_status_t Status, const char *Call) {
  if (Status == HSA_STATUS_SUCCESS)
    return llvm::Error::success();
  const char *Text = "unknown status";
  hsa_status_string(Status, &Text);
  return failure("{0} failed: {1}", Call, Text);
}

/// Calls an HSA function, and returns from the caller if that fails.
#define HONE_HSA_TRY(Function, ...)                                            \
  HONE_TRY(::hone::hsa::check(Function(__VA_ARGS__), #Function))

/// Owns a handle or a pointer, and gives it to \p Destroy.
template <typename T, auto Destroy> class Owned {
public:
  Owned() = default;
  Owned(Owned &&Other) noexcept : Value(std::exchange(Other.Value, {})) {}
  Owned &operator=(Owned &&Other) noexcept {
    std::swap(Value, Other.Value);
    return *this;
  }
  ~Owned() {
    if (std::bit_cast<uint64_t>(Value))
      Destroy(Value);
  }

  T get() const { return Value; }
  /// For the call that creates the handle.
  T *out() { return &Value; }

private:
  T Value{};
};

using Signal = Owned<hsa_signal_t, hsa_signal_destroy>;
using PoolMemory = Owned<void *, hsa_amd_memory_pool_free>;

inline void *toPointer(uint64_t Address) {
  return reinterpret_cast<void *>(Address);
}
inline uint64_t toAddress(const void *Pointer) {
  return reinterpret_cast<uint64_t>(Pointer);
}

} // namespace hone::hsa

#endif
