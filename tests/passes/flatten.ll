; DEFINE: %{flatten} = %hone-opt %s --kernel=edge --fact=block=256 --run=apply-facts --run=convert-ifs --run=lower-masks
; RUN: %{flatten} --fact='arg0[1024]' | FileCheck %s --check-prefix=REDIRECTED
; RUN: %{flatten} --fact='arg0[4096]' | FileCheck %s --check-prefix=FREE
; RUN: %{flatten} | FileCheck %s --check-prefix=KEPT

; The last thread reads past 1024 bytes, so it must read elsewhere.
; REDIRECTED-NOT: br i1
; REDIRECTED: select i1 %inside, i32
; REDIRECTED: load float

; FREE-NOT: {{br i1|select i1 %inside, i32}}
; FREE: load float
; FREE: select i1 {{.*}}, float

; Nothing is known to be readable.
; KEPT: br i1 %inside
; KEPT: load float
define amdgpu_kernel void @edge(ptr addrspace(1) %in, ptr addrspace(1) %out) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %inside = icmp ult i32 %id, 255
  br i1 %inside, label %read, label %done
read:
  %next = add i32 %id, 1
  %at = getelementptr float, ptr addrspace(1) %in, i32 %next
  %x = load float, ptr addrspace(1) %at
  br label %done
done:
  %y = phi float [ %x, %read ], [ 0.0, %entry ]
  store float %y, ptr addrspace(1) %out
  ret void
}
