// Random kernels that do nothing but use private arrays, in every way that
// promotion must follow.

#ifndef HONE_TESTS_ARRAYS_ARRAYKERNEL_H
#define HONE_TESTS_ARRAYS_ARRAYKERNEL_H

#include "jit/model/Specialization.h"

namespace hone::test {

/// The IR of `kernel(in, out, zero)`, drawn by RapidCheck. Each thread reads
/// from the first 4096 bytes of `in`, and writes one word of `out`. It reads no
/// uninitialized memory if `zero` is 0.
std::string drawArrayKernel(Dim3 Block);

/// A number below \p Count, each as likely as any other.
unsigned draw(unsigned Count);

} // namespace hone::test

#endif
