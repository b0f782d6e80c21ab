; DEFINE: %{opt} = %hone-opt %s --fact=block=64 --run=apply-facts
; DEFINE: %{apart} = %{opt} --fact=arg0@1 --fact=arg1@2 --run=mark-overlap
; RUN: %{apart} --kernel=copy | FileCheck %s --check-prefix=APART
; RUN: %{apart} --kernel=copy --fact=arg0^1 --fact='arg0[256]' | FileCheck %s --check-prefix=APART
; RUN: %{apart} --kernel=copy --fact=arg0^1 --fact='arg0[252]' | FileCheck %s --check-prefix=TOGETHER
; RUN: %{apart} --kernel=fromEnd --fact=arg0^1 | FileCheck %s --check-prefix=TOGETHER
; RUN: %{apart} --kernel=fromChosenEnd --fact=arg0^1 | FileCheck %s --check-prefix=TOGETHER
; RUN: %{opt} --kernel=copy --fact=arg0@1:256 --fact=arg1@1:256 --run=mark-overlap | FileCheck %s --check-prefix=APART
; RUN: %{opt} --kernel=copy --fact=arg0@1:252 --fact=arg1@1:256 --run=mark-overlap | FileCheck %s --check-prefix=TOGETHER
; RUN: %{opt} --kernel=copy --run=form-addresses | FileCheck %s --check-prefix=OFFSET
; RUN: %{opt} --kernel=gather --run=form-addresses | FileCheck %s --check-prefix=WIDE
; RUN: %{opt} --kernel=rows --fact='arg0[4096]' --run=form-addresses | FileCheck %s --check-prefix=BIASED
; RUN: %{opt} --kernel=rows --fact='arg0[4096]' --fact=arg0^1 --run=form-addresses | FileCheck %s --check-prefix=UNBIASED
; RUN: %hone-opt %s --fact=block=64 --kernel=gather --run=group-addresses --run=apply-facts --run=keep-lock-step | FileCheck %s --check-prefix=ORDERED
; RUN: %hone-opt %s --fact=block=64 --kernel=copy --run=group-addresses --run=apply-facts --run=keep-lock-step | FileCheck %s --check-prefix=FREE

; APART: load i32, {{.*}}!invariant.load
; TOGETHER: load i32
; TOGETHER-NOT: !invariant.load

; One 32-bit offset serves both buffers.
; OFFSET: [[BYTES:%.*]] = shl i32 %{{.*}}, 2
; OFFSET-COUNT-2: zext i32 [[BYTES]] to i64

; FREE-NOT: fence
define amdgpu_kernel void @copy(ptr addrspace(1) %in, ptr addrspace(1) %out) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %from = getelementptr i32, ptr addrspace(1) %in, i32 %id
  %to = getelementptr i32, ptr addrspace(1) %out, i32 %id
  %x = load i32, ptr addrspace(1) %from
  store i32 %x, ptr addrspace(1) %to
  ret void
}

define amdgpu_kernel void @fromEnd(ptr addrspace(1) %end, ptr addrspace(1) %out) {
  %last = getelementptr i32, ptr addrspace(1) %end, i32 -1
  %x = load i32, ptr addrspace(1) %last
  store i32 %x, ptr addrspace(1) %out
  ret void
}

define amdgpu_kernel void @fromChosenEnd(ptr addrspace(1) %end, ptr addrspace(1) %out, i1 %c) {
  %last = getelementptr i32, ptr addrspace(1) %end, i32 -1
  %before = getelementptr i32, ptr addrspace(1) %end, i32 -2
  %from = select i1 %c, ptr addrspace(1) %last, ptr addrspace(1) %before
  %x = load i32, ptr addrspace(1) %from
  store i32 %x, ptr addrspace(1) %out
  ret void
}

; Only from the start of an allocation is an unknown index taken to stay near.
; BIASED: i64 -2147483648
; UNBIASED: define
; UNBIASED-NOT: i64 -2147483648
define amdgpu_kernel void @rows(ptr addrspace(1) %data, i32 %row, i32 %column) {
  %first = getelementptr [100 x i32], ptr addrspace(1) %data, i32 %row
  %at = getelementptr i32, ptr addrspace(1) %first, i32 %column
  store i32 0, ptr addrspace(1) %at
  ret void
}

; WIDE: %from = getelementptr i32, ptr addrspace(1) %data, i64 %i
; WIDE: load i32, ptr addrspace(1) %from

; ORDERED: load i32
; ORDERED-NEXT: fence syncscope("wavefront")
; ORDERED-NEXT: store i32
define amdgpu_kernel void @gather(ptr addrspace(1) %data, i64 %i) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %from = getelementptr i32, ptr addrspace(1) %data, i64 %i
  %to = getelementptr i32, ptr addrspace(1) %data, i32 %id
  %x = load i32, ptr addrspace(1) %from
  store i32 %x, ptr addrspace(1) %to
  ret void
}
