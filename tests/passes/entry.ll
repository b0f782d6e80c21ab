; RUN: %hone-opt %s --kernel=k --run=describe-entry --run=amdgpu-attributor --object=%t | FileCheck %s --check-prefix=MI300
; RUN: %hone-opt %s --kernel=k --run=describe-entry --run=amdgpu-attributor --gpu=gfx90a | FileCheck %s --check-prefix=MI200
; RUN: %hone-opt %s --kernel=k --run=drop-promises | FileCheck %s --check-prefix=WRAPS

; Preloading passes over an unused argument and a gap, and ends at a short one.
; MI300: @k(i32 inreg %unused, ptr addrspace(1) inreg {{.*}}%out, i16 %short, i32 %n)
; MI200-NOT: inreg

; WRAPS: %index = add nsw i32
; WRAPS: %hash = mul i32
define amdgpu_kernel void @k(i32 %unused, ptr addrspace(1) %out, i16 %short, i32 %n) {
  %wide = sext i16 %short to i32
  %index = add nsw i32 %n, %wide
  %hash = mul nsw i32 %n, 1103515245
  %at = getelementptr i32, ptr addrspace(1) %out, i32 %index
  store i32 %hash, ptr addrspace(1) %at
  ret void
}
