; RUN: %hone-opt %s --kernel=polynomial --run=pool-constants | FileCheck %s

; The table holds them negated. An instruction has a code for the last.
; CHECK: @hone.constants = {{.*}} [double -3.000000e+00, double -5.000000e+00, double -7.000000e+00, double -9.000000e+00, double 0.0
; CHECK: load <4 x double>
; CHECK: fadd double %d, 2.0
define amdgpu_kernel void @polynomial(ptr addrspace(1) %out, double %x) {
  %a = fadd double %x, 3.0
  %b = fmul double %a, 5.0
  %c = fadd double %b, 7.0
  %d = fmul double %c, 9.0
  %e = fadd double %d, 2.0
  store double %e, ptr addrspace(1) %out
  ret void
}
