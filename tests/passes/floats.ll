; DEFINE: %{divide} = %hone-opt %s --kernel=divide --run=apply-facts --run=expand-float-divisions --run=dce
; RUN: %{divide} --fact=arg2=3 | FileCheck %s --check-prefix=ODD
; RUN: %{divide} --fact=arg2=98 | FileCheck %s --check-prefix=EVEN
; RUN: %{divide} --fact=arg2=0 | FileCheck %s --check-prefix=DIVIDED
; RUN: %{divide} --fact=arg2=3 --gpu=gfx1100 | FileCheck %s --check-prefix=DIVIDED
; RUN: %{divide} | FileCheck %s --check-prefix=DIVIDED
; DEFINE: %{bound} = %hone-opt %s --kernel=softened --run=apply-facts --run=fold-float-tests
; RUN: %{bound} --fact=arg2=0.01 | FileCheck %s --check-prefix=FOLDED
; RUN: %{bound} --fact=arg2=1e-30 | FileCheck %s --check-prefix=TESTED
; RUN: %hone-opt %s --kernel=halved --run=pin-selection | FileCheck %s --check-prefix=HALF

; ODD: fmul double %{{.*}}, 0x3FD5555555555555
; ODD-NEXT: fptrunc
; ODD-NEXT: store

; A denormal quotient may be a tie, and this reciprocal is too rough for it.
; EVEN: @llvm.fma.f64
; EVEN: @llvm.amdgcn.div.fixup.f32

; DIVIDED: fdiv float
define amdgpu_kernel void @divide(ptr addrspace(1) %out, float %x, float %y) {
  %q = fdiv float %x, %y
  store float %q, ptr addrspace(1) %out
  ret void
}

; FOLDED: store i1 false
; The square may underflow.
; TESTED: store i1 %small
define amdgpu_kernel void @softened(ptr addrspace(1) %out, float %x, float %tiny) {
  %sum = call float @llvm.fma.f32(float %x, float %x, float %tiny)
  %square = fmul float %sum, %sum
  %scaled = fmul float %square, 0x4630000000000000
  %small = fcmp olt float %scaled, 0x3810000000000000
  store i1 %small, ptr addrspace(1) %out
  ret void
}

; HALF: fptrunc float %x to half
; HALF: fmul float
; HALF: asm "", "=v,0"
; HALF: fptrunc
define amdgpu_kernel void @halved(ptr addrspace(1) %data) {
  %x = load float, ptr addrspace(1) %data
  %loaded = fptrunc float %x to half
  %square = fmul float %x, %x
  %computed = fptrunc float %square to half
  %sum = fadd half %loaded, %computed
  store half %sum, ptr addrspace(1) %data
  ret void
}
