"""Other ways in which programs use hipRTC, built on the sample. The first argument names one."""

import ctypes
import hashlib
import pickle
import sys
from ctypes import byref, c_size_t, c_void_p
from pathlib import Path
from typing import Callable

from rtc import SOURCE, call, check_kernel, compile_kernel, open_library, run_kernel

hip = open_library("libamdhip64.so")
rtc = open_library("libhiprtc.so")

FLOATS = b"""
__device__ float Scale = 0.37f;
template <typename T>
__global__ void windowSum(T *Out, const T *In, int Count, int Width) {
  int I = blockIdx.x * blockDim.x + threadIdx.x;
  T Sum = 0;
  for (int K = 0; K < Width; ++K)
    Sum += sinf(In[(I + K) % Count] * Scale + I) / Width + __expf(-0.1f * K) * In[I];
  Out[I] = Sum / sqrtf(Count + Width);
}
"""

CALLER = b"""
__device__ float add(float A, float B);
extern "C" __global__ void windowSum(float *Out, const float *In, int Count, int Width) {
  int I = blockIdx.x * blockDim.x + threadIdx.x;
  Out[I] = 0;
  for (int K = 0; K < Width; ++K)
    Out[I] = add(Out[I], In[(I + K) % Count]);
}
"""
CALLEE = b"__device__ float add(float A, float B) { return A + B; }"


def cached(name: str) -> None:
    """Keeps its code in a file from one run to the next, as CuPy does."""
    path = Path(name)
    if not path.exists():
        path.write_bytes(pickle.dumps(compile_kernel(rtc, SOURCE)))
    check_kernel(hip, *pickle.loads(path.read_bytes()))


def damaged() -> None:
    code, symbol = compile_kernel(rtc, SOURCE)
    check_kernel(hip, code.replace(b"BC\xc0\xde", b"none"), symbol)


def bitcode_of(source: bytes) -> bytes:
    program, size = c_void_p(), c_size_t()
    call(rtc, "hiprtcCreateProgram", byref(program), source, b"part.hip", 0, None, None)
    call(rtc, "hiprtcCompileProgram", program, 1, (ctypes.c_char_p * 1)(b"-fgpu-rdc"))
    call(rtc, "hiprtcGetBitcodeSize", program, byref(size))
    bitcode = ctypes.create_string_buffer(size.value)
    call(rtc, "hiprtcGetBitcode", program, bitcode)
    return bitcode.raw


def linked() -> None:
    llvm_bitcode = 100
    state, code, size = c_void_p(), c_void_p(), c_size_t()
    call(rtc, "hiprtcLinkCreate", 0, None, None, byref(state))
    parts = {b"caller": bitcode_of(CALLER), b"callee": bitcode_of(CALLEE)}
    for name, part in parts.items():
        call(rtc, "hiprtcLinkAddData", state, llvm_bitcode, part, c_size_t(len(part)), name, 0, None, None)
    call(rtc, "hiprtcLinkComplete", state, byref(code), byref(size))
    check_kernel(hip, ctypes.string_at(code, size.value), b"windowSum")


def floats(option: str) -> None:
    output = run_kernel(hip, *compile_kernel(rtc, FLOATS, option.encode()), steps=1)
    print("digest", hashlib.sha256(repr(output).encode()).hexdigest())


CASES: dict[str, Callable[..., None]] = {"cached": cached, "damaged": damaged, "linked": linked, "floats": floats}
CASES[sys.argv[1]](*sys.argv[2:])
