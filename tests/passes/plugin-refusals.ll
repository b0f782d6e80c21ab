; DEFINE: %{why} = %hone-opt %s
; RUN: %{why} --kernel=plain | FileCheck %s --check-prefix=NONE
; RUN: %{why} --kernel=indirect | FileCheck %s --check-prefix=INDIRECT
; RUN: %{why} --kernel=address | FileCheck %s --check-prefix=ADDRESS
; RUN: %{why} --kernel=linked | FileCheck %s --check-prefix=LINKED
; RUN: %{why} --kernel=debugged | FileCheck %s --check-prefix=DEBUGGED

; NONE: refusal: ''
define amdgpu_kernel void @plain(float %x) {
  %y = call float @square(float %x)
  ret void
}
define float @square(float %x) {
  %y = fmul float %x, %x
  ret float %y
}

; INDIRECT: refusal: 'it makes an indirect call'
define amdgpu_kernel void @indirect(ptr %callee) {
  call void %callee()
  ret void
}

; ADDRESS: refusal: 'it takes the address of a function'
define amdgpu_kernel void @address(ptr addrspace(1) %out) {
  store ptr @square, ptr addrspace(1) %out
  ret void
}

; LINKED: refusal: 'it calls elsewhere, which is chosen at link time
define amdgpu_kernel void @linked() {
  call void @elsewhere()
  ret void
}
declare void @elsewhere()

; DEBUGGED: refusal: 'it is built without optimization
define amdgpu_kernel void @debugged() {
  call void @unoptimized()
  ret void
}
define void @unoptimized() noinline optnone {
  ret void
}
