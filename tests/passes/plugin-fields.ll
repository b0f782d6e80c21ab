; RUN: %hone-opt %s --kernel=scalars | FileCheck %s --check-prefix=SCALARS
; RUN: %hone-opt %s --kernel=members | FileCheck %s --check-prefix=MEMBERS

; An index matters and a coefficient does not. What is unused is no field.
; SCALARS: fields: [{"argument":1,"kind":"pointer","matters":false,"offset":8,"size":8},
; SCALARS-SAME: {"argument":2,"kind":"integer","matters":true,"offset":16,"size":2},
; SCALARS-SAME: {"argument":3,"kind":"float","matters":false,"offset":20,"size":4}]
define amdgpu_kernel void @scalars(i32 %unused, ptr addrspace(1) %data, i16 %i, float %a) {
  %at = getelementptr float, ptr addrspace(1) %data, i16 %i
  %x = load float, ptr addrspace(1) %at
  %y = fmul float %x, %a
  store float %y, ptr addrspace(1) %at
  ret void
}

; A struct that escapes is read whole, but for its padding.
; MEMBERS: fields: [{"argument":0,"kind":"integer","matters":true,"offset":0,"size":4},
; MEMBERS-SAME: {"argument":0,"kind":"float","matters":true,"offset":8,"size":8}]
define amdgpu_kernel void @members(ptr addrspace(4) byref({ i32, [4 x i8], double }) %s) {
  call void @use(ptr addrspace(4) %s)
  ret void
}
declare void @use(ptr addrspace(4))
