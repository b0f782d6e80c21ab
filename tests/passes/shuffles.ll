; DEFINE: %{shuffle} = %hone-opt %s --kernel=butterfly --run=facts --run=shuffles
; RUN: %{shuffle} --fact=arg2=1 | FileCheck %s --check-prefix=QUAD
; RUN: %{shuffle} --fact=arg2=16 | FileCheck %s --check-prefix=SWIZZLE
; RUN: %{shuffle} --fact=arg2=32 | FileCheck %s --check-prefix=KEPT
; RUN: %{shuffle} | FileCheck %s --check-prefix=KEPT

; QUAD: call i32 @llvm.amdgcn.update.dpp.i32(i32 0, i32 %x, i32 177,
; SWIZZLE: call i32 @llvm.amdgcn.ds.swizzle(i32 %x, i32 16415)
; KEPT: call i32 @llvm.amdgcn.ds.bpermute
define amdgpu_kernel void @butterfly(ptr addrspace(1) %out, i32 %x, i32 %flip) {
  %low = call i32 @llvm.amdgcn.mbcnt.lo(i32 -1, i32 0)
  %lane = call i32 @llvm.amdgcn.mbcnt.hi(i32 -1, i32 %low)
  %other = xor i32 %lane, %flip
  %byte = shl i32 %other, 2
  %y = call i32 @llvm.amdgcn.ds.bpermute(i32 %byte, i32 %x)
  store i32 %y, ptr addrspace(1) %out
  ret void
}
