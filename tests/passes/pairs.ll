; DEFINE: %{pair} = %hone-opt %s --run=pack-pairs --run=dce
; RUN: %{pair} --kernel=neighbours | FileCheck %s --check-prefix=PAIRED
; RUN: %{pair} --kernel=neighbours --gpu=gfx1100 | FileCheck %s --check-prefix=SINGLE
; RUN: %{pair} --kernel=chain | FileCheck %s --check-prefix=SINGLE
; RUN: %{pair} --kernel=overwritten | FileCheck %s --check-prefix=SINGLE

; SINGLE: define
; SINGLE-NOT: <2 x float>

; PAIRED: [[BOTH:%.*]] = fmul <2 x float>
; PAIRED: [[LOW:%.*]] = extractelement <2 x float> [[BOTH]], i64 0
; PAIRED: [[HIGH:%.*]] = extractelement <2 x float> [[BOTH]], i64 1
; PAIRED: fsub float [[LOW]], [[HIGH]]
define amdgpu_kernel void @neighbours(ptr addrspace(1) %data) {
  %thread = call i32 @llvm.amdgcn.workitem.id.x()
  %first = getelementptr [2 x float], ptr addrspace(1) %data, i32 %thread
  %a = load float, ptr addrspace(1) %first
  %a.squared = fmul float %a, %a
  %second = getelementptr float, ptr addrspace(1) %first, i32 1
  %b = load float, ptr addrspace(1) %second
  %b.squared = fmul float %b, %b
  %result = fsub float %a.squared, %b.squared
  store float %result, ptr addrspace(1) %first
  ret void
}

define amdgpu_kernel void @chain(ptr addrspace(1) %data) {
  %thread = call i32 @llvm.amdgcn.workitem.id.x()
  %own = getelementptr float, ptr addrspace(1) %data, i32 %thread
  %a = load float, ptr addrspace(1) %own
  %squared = fmul float %a, %a
  %fourth = fmul float %squared, %squared
  store float %fourth, ptr addrspace(1) %own
  ret void
}

; The second load cannot move above the store.
define amdgpu_kernel void @overwritten(ptr addrspace(1) %one, ptr addrspace(1) %other) {
  %thread = call i32 @llvm.amdgcn.workitem.id.x()
  %first = getelementptr float, ptr addrspace(1) %one, i32 %thread
  %second = getelementptr float, ptr addrspace(1) %other, i32 %thread
  %a = load float, ptr addrspace(1) %first
  %a.squared = fmul float %a, %a
  store float %a.squared, ptr addrspace(1) %first
  %b = load float, ptr addrspace(1) %second
  %b.squared = fmul float %b, %b
  store float %b.squared, ptr addrspace(1) %second
  ret void
}
