; The small passes around the facts, each alone.
; DEFINE: %{opt} = %hone-opt %s --fact=block=64

; A divisor is hidden until it is known not to be 0.
; DEFINE: %{hidden} = %{opt} --kernel=divide --run=hide-operands --run=apply-facts
; RUN: %{hidden} --fact=arg2=0 --run=reveal-harmless | FileCheck %s --check-prefix=HIDDEN
; RUN: %{hidden} --fact=arg2=7 --run=reveal-harmless | FileCheck %s --check-prefix=OPEN
; RUN: %{hidden} --fact=arg2=0 --run=reveal-operands | FileCheck %s --check-prefix=ASSEMBLY
; RUN: %{opt} --kernel=divide --run=pin-divisions | FileCheck %s --check-prefix=EXPANDED
; HIDDEN: %quotient = udiv i32 %{{[0-9]+}}, %{{[0-9]+}}
; OPEN: %quotient = udiv i32 %value, 7
; ASSEMBLY: call i32 asm {{.*}}(i32 0)
; EXPANDED: call float @llvm.amdgcn.rcp.f32
define amdgpu_kernel void @divide(ptr addrspace(1) %out, i32 %value, i32 %divisor) {
  %quotient = udiv i32 %value, %divisor
  store i32 %quotient, ptr addrspace(1) %out
  ret void
}

; RUN: %{opt} --kernel=calls --run=inline-callees | FileCheck %s --check-prefix=INLINED
; INLINED: define amdgpu_kernel void @calls
; INLINED-NEXT: store i32 5
define internal void @callee(ptr addrspace(1) %out) norecurse {
  store i32 5, ptr addrspace(1) %out
  ret void
}
define amdgpu_kernel void @calls(ptr addrspace(1) %out) {
  call void @callee(ptr addrspace(1) %out)
  ret void
}

; RUN: %{opt} --kernel=member --fact=arg1+4=9 --run=fold-argument-loads | FileCheck %s --check-prefix=MEMBER
; MEMBER: store i32 9, ptr addrspace(1) %out
define amdgpu_kernel void @member(ptr addrspace(1) %out, ptr addrspace(4) byref({ i32, i32 }) %pair) {
  %at = getelementptr i8, ptr addrspace(4) %pair, i64 4
  %value = load i32, ptr addrspace(4) %at
  store i32 %value, ptr addrspace(1) %out
  ret void
}

; RUN: %{opt} --kernel=variable --run=share-globals | FileCheck %s --check-prefix=SHARED
; SHARED: "globals":["total"]
; SHARED: @hone.globals = {{.*}} [1 x i64]
@total = external addrspace(1) global i32
define amdgpu_kernel void @variable(i32 %value) {
  store i32 %value, ptr addrspace(1) @total
  ret void
}

; RUN: %{opt} --kernel=lane --run=bound-lane-ids | FileCheck %s --check-prefix=LANE
; LANE: [[LANE:%[0-9]+]] = and i32 %{{[0-9]+}}, 63
; LANE: store i32 [[LANE]]
define amdgpu_kernel void @lane(ptr addrspace(1) %out) {
  %low = call i32 @llvm.amdgcn.mbcnt.lo(i32 -1, i32 0)
  %lane = call i32 @llvm.amdgcn.mbcnt.hi(i32 -1, i32 %low)
  store i32 %lane, ptr addrspace(1) %out
  ret void
}

; RUN: %{opt} --kernel=sum --run=chain-float-atomics | FileCheck %s --check-prefix=CHAINED
; CHAINED-COUNT-63: = fadd float
; CHAINED: atomicrmw fadd
define amdgpu_kernel void @sum(ptr addrspace(1) %total) {
  %thread = call i32 @llvm.amdgcn.workitem.id.x()
  %value = uitofp i32 %thread to float
  %old = atomicrmw fadd ptr addrspace(1) %total, float %value syncscope("agent") monotonic, !hone.combining !{i8 1}
  ret void
}

; Four calls share one test for rare inputs.
; RUN: %{opt} --kernel=roots --run=shorten-math | FileCheck %s --check-prefix=SHORT
; SHORT: br i1
; SHORT-NOT: br i1
define amdgpu_kernel void @roots(ptr addrspace(1) %out, float %a, float %b, float %c, float %d) {
  %ra = call float @llvm.sqrt.f32(float %a)
  %rb = call float @llvm.sqrt.f32(float %b)
  %rc = call float @llvm.sqrt.f32(float %c)
  %rd = call float @llvm.sqrt.f32(float %d)
  %ab = fadd float %ra, %rb
  %cd = fadd float %rc, %rd
  %all = fadd float %ab, %cd
  store float %all, ptr addrspace(1) %out
  ret void
}

; The vectorizer must not see a comparison of a signed with an unsigned byte.
; RUN: %{opt} --kernel=bytes --run=guard-vectorizer | FileCheck %s --check-prefix=GUARDED
; GUARDED: %less = icmp slt i32 %{{[0-9]+}}, %{{[0-9]+}}
define amdgpu_kernel void @bytes(ptr addrspace(1) %data) {
  %byte = load i8, ptr addrspace(1) %data
  %signed = sext i8 %byte to i32
  %unsigned = zext i8 %byte to i32
  %less = icmp slt i32 %signed, %unsigned
  store i1 %less, ptr addrspace(1) %data
  ret void
}
