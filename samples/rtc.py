#!/usr/bin/env python3
"""Compiles a kernel with hipRTC and launches it, as CuPy does. It needs only ROCm's libraries.

    hone run --rtc -- python3 rtc.py
"""

import ctypes
import os
import sys
from ctypes import byref, c_char_p, c_float, c_int, c_size_t, c_void_p

SOURCE = b"""
template <typename T>
__global__ void windowSum(T *Out, const T *In, int Count, int Width) {
  int I = blockIdx.x * blockDim.x + threadIdx.x;
  T Sum = 0;
  for (int K = 0; K < Width; ++K)
    Sum += In[(I + K) % Count];
  if (I < Count)
    Out[I] = Sum;
}
"""
KERNEL = b"windowSum<float>"
COUNT, WIDTH, BLOCK, STEPS = 1024, 5, 256, 50
VALUES = [i % 17 for i in range(COUNT)]

LIBRARIES = os.path.join(os.environ.get("ROCM_PATH", "/opt/rocm"), "lib")


def open_library(name: str) -> ctypes.CDLL:
    """Opens ROCm's copy, or else the system's."""
    path = os.path.join(LIBRARIES, name)
    return ctypes.CDLL(path if os.path.exists(path) else name)


def call(library: ctypes.CDLL, function: str, *arguments: object) -> None:
    if status := library[function](*arguments):
        sys.exit(f"{function} failed with error {status}")


def compile_kernel(rtc: ctypes.CDLL, source: bytes, *options: bytes) -> tuple[bytes, bytes]:
    """Returns a code object for the current GPU, and the symbol of KERNEL."""
    program, symbol, size = c_void_p(), c_char_p(), c_size_t()
    call(rtc, "hiprtcCreateProgram", byref(program), source, b"window.hip", 0, None, None)
    call(rtc, "hiprtcAddNameExpression", program, KERNEL)
    call(rtc, "hiprtcCompileProgram", program, len(options), (c_char_p * len(options))(*options))
    call(rtc, "hiprtcGetLoweredName", program, KERNEL, byref(symbol))
    call(rtc, "hiprtcGetCodeSize", program, byref(size))
    code = ctypes.create_string_buffer(size.value)
    call(rtc, "hiprtcGetCode", program, code)
    result = code.raw, symbol.value or b""
    call(rtc, "hiprtcDestroyProgram", byref(program))
    return result


def run_kernel(hip: ctypes.CDLL, code: bytes, symbol: bytes, steps: int) -> list[float]:
    """Launches the kernel on VALUES so many times, and returns its output."""
    module, function = c_void_p(), c_void_p()
    call(hip, "hipModuleLoadData", byref(module), code)
    call(hip, "hipModuleGetFunction", byref(function), module, symbol)

    values = (c_float * COUNT)(*VALUES)
    size = c_size_t(ctypes.sizeof(values))
    source, target = c_void_p(), c_void_p()
    call(hip, "hipMalloc", byref(source), size)
    call(hip, "hipMalloc", byref(target), size)
    call(hip, "hipMemcpyHtoD", source, values, size)

    count, width = c_int(COUNT), c_int(WIDTH)
    pointers = (c_void_p * 4)(*map(ctypes.addressof, (target, source, count, width)))
    for _ in range(steps):
        call(hip, "hipModuleLaunchKernel", function, COUNT // BLOCK, 1, 1, BLOCK, 1, 1, 0, None, pointers, None)
    call(hip, "hipMemcpyDtoH", values, target, size)
    return list(values)


def check_kernel(hip: ctypes.CDLL, code: bytes, symbol: bytes) -> None:
    sums = run_kernel(hip, code, symbol, STEPS)
    wrong = sum(sums[i] != sum(VALUES[(i + k) % COUNT] for k in range(WIDTH)) for i in range(COUNT))
    print(f"{wrong} of {COUNT} sums are wrong")
    sys.exit(wrong != 0)


if __name__ == "__main__":
    check_kernel(open_library("libamdhip64.so"), *compile_kernel(open_library("libhiprtc.so"), SOURCE))
