; DEFINE: %{shuffle} = %hone-opt %s --run=apply-facts --run=lift-shuffles --run=lower-shuffles --run=dce
; RUN: %{shuffle} --kernel=butterfly --fact=arg2=1 | FileCheck %s --check-prefix=QUAD
; RUN: %{shuffle} --kernel=butterfly --fact=arg2=16 | FileCheck %s --check-prefix=SWIZZLE
; RUN: %{shuffle} --kernel=butterfly --fact=arg2=32 | FileCheck %s --check-prefix=KEPT
; RUN: %{shuffle} --kernel=butterfly | FileCheck %s --check-prefix=KEPT
; RUN: %{shuffle} --kernel=down --fact=block=256 --fact=arg2=8 | FileCheck %s --check-prefix=ROW
; RUN: %{shuffle} --kernel=down --fact=block=256 --fact=arg2=20 | FileCheck %s --check-prefix=SHIFT
; RUN: %{shuffle} --kernel=down --fact=block=256 --fact=arg2=64 | FileCheck %s --check-prefix=CLAMPED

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

; What the instruction must do depends on how many lanes use its result.
; ROW: call i32 @llvm.amdgcn.update.dpp.i32(i32 0, i32 %x, i32 259,
; SHIFT-NOT: select
; SHIFT: [[BYTE:%.*]] = add i32 %{{.*}}, 12
; SHIFT: call i32 @llvm.amdgcn.ds.bpermute(i32 [[BYTE]], i32 %x)
; CLAMPED: call i32 @llvm.amdgcn.ds.bpermute(i32 %byte, i32 %x)
define amdgpu_kernel void @down(ptr addrspace(1) %out, i32 %x, i32 %users) {
  %low = call i32 @llvm.amdgcn.mbcnt.lo(i32 -1, i32 0)
  %lane = call i32 @llvm.amdgcn.mbcnt.hi(i32 -1, i32 %low)
  %above = add i32 %lane, 3
  %exists = icmp ult i32 %above, 64
  %other = select i1 %exists, i32 %above, i32 %lane
  %byte = shl i32 %other, 2
  %y = call i32 @llvm.amdgcn.ds.bpermute(i32 %byte, i32 %x)
  %thread = call i32 @llvm.amdgcn.workitem.id.x()
  %uses = icmp ult i32 %thread, %users
  br i1 %uses, label %use, label %end
use:
  store i32 %y, ptr addrspace(1) %out
  br label %end
end:
  ret void
}

; RUN: %{shuffle} --kernel=widened --run=pin-selection --object=%t | FileCheck %s --check-prefix=WIDENED
; WIDENED: call i32 @llvm.amdgcn.update.dpp
; WIDENED: call i32 asm
define amdgpu_kernel void @widened(ptr addrspace(1) %out) {
  %low = call i32 @llvm.amdgcn.mbcnt.lo(i32 -1, i32 0)
  %lane = call i32 @llvm.amdgcn.mbcnt.hi(i32 -1, i32 %low)
  %other = xor i32 %lane, 1
  %byte = shl i32 %other, 2
  %y = call i32 @llvm.amdgcn.ds.bpermute(i32 %byte, i32 %lane)
  %wide = sitofp i32 %y to double
  store double %wide, ptr addrspace(1) %out
  ret void
}
