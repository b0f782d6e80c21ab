; Lanes that keep to their own elements need no fence between iterations.
; DEFINE: %{order} = %hone-opt %s --kernel=update --fact=block=64 --run=group-addresses --run=apply-facts --run=keep-lock-step
; RUN: %{order} --fact=arg1=8 --fact=arg2=1 | FileCheck %s --check-prefix=APART
; RUN: %{order} --fact=arg1=1 --fact=arg2=64 | FileCheck %s --check-prefix=APART
; RUN: %{order} --fact=arg1=35 --fact=arg2=5 | FileCheck %s --check-prefix=SHARED
; RUN: %{order} --fact=arg1=1 --fact=arg2=63 | FileCheck %s --check-prefix=SHARED
; RUN: %{order} --fact=arg1=0 --fact=arg2=1 | FileCheck %s --check-prefix=SHARED
; RUN: %{order} --fact=arg1=8 | FileCheck %s --check-prefix=SHARED

; APART: define
; APART-NOT: fence
; SHARED: fence syncscope("wavefront")
define amdgpu_kernel void @update(ptr addrspace(1) %data, i32 %thread.step, i32 %trip.step) {
entry:
  %thread = call i32 @llvm.amdgcn.workitem.id.x()
  %first = mul i32 %thread, %thread.step
  br label %loop
loop:
  %trip = phi i32 [ 0, %entry ], [ %next, %loop ]
  %further = mul i32 %trip, %trip.step
  %index = add i32 %first, %further
  %place = getelementptr i32, ptr addrspace(1) %data, i32 %index
  %old = load i32, ptr addrspace(1) %place
  %new = mul i32 %old, 3
  store i32 %new, ptr addrspace(1) %place
  %next = add i32 %trip, 1
  %again = icmp ult i32 %next, 8
  br i1 %again, label %loop, label %end
end:
  ret void
}
