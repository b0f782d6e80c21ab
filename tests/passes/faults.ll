; The workarounds whose faults the simulator cannot show, and the choices that
; must not follow from what a variant knows.
; DEFINE: %{pin} = %hone-opt %s --fact=block=64 --run=pin-selection --object=%t.o
; DEFINE: %{isa} = %objdump -d %t.o | FileCheck %s

; RUN: %{pin} --kernel=difference >/dev/null && %{isa} --check-prefix=DPP
; DPP: v_mov_b32_dpp
; DPP-NOT: v_subrev_u32_dpp
define amdgpu_kernel void @difference(ptr addrspace(1) %data) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %at = getelementptr i32, ptr addrspace(1) %data, i32 %id
  %own = load i32, ptr addrspace(1) %at
  %next = call i32 @llvm.amdgcn.update.dpp.i32(i32 0, i32 %own, i32 177, i32 15, i32 15, i1 true)
  %step = sub i32 %own, %next
  store i32 %step, ptr addrspace(1) %at
  ret void
}

; RUN: %{pin} --kernel=shared_test | FileCheck %s --check-prefix=VCC
; VCC: call void asm sideeffect "", "~{vcc}"()
; VCC-NEXT: br i1 %less
define amdgpu_kernel void @shared_test(ptr addrspace(1) %out, i64 %a, i64 %b) {
  %less = icmp slt i64 %a, %b
  %least = select i1 %less, i64 %a, i64 7
  br i1 %less, label %keep, label %done
keep:
  store i64 %least, ptr addrspace(1) %out
  br label %done
done:
  ret void
}

; A maximum gives the same as `x > 0 ? x : 0`, but a minimum not as `x < 0 ? x : 0`.
; RUN: %{pin} --kernel=rectify >/dev/null && %{isa} --check-prefix=ZEROS
; ZEROS-DAG: v_max_f32
; ZEROS-DAG: v_cndmask_b32
define amdgpu_kernel void @rectify(ptr addrspace(1) %data) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %at = getelementptr float, ptr addrspace(1) %data, i32 %id
  %x = load float, ptr addrspace(1) %at
  %above = fcmp ogt float %x, 0.0
  %high = select i1 %above, float %x, float 0.0
  %below = fcmp olt float %x, 0.0
  %low = select i1 %below, float %x, float 0.0
  store volatile float %high, ptr addrspace(1) %at
  store volatile float %low, ptr addrspace(1) %at
  ret void
}

; Its address was not uniform at the snapshot, so the lanes still add one by one.
; RUN: %{pin} --kernel=count >/dev/null && %{isa} --check-prefix=EACH
; EACH-NOT: v_mul_f32
; EACH: ds_add_f32
@sum = addrspace(3) global float poison
define amdgpu_kernel void @count(float %addend) {
  %old = atomicrmw fadd ptr addrspace(3) @sum, float %addend monotonic
  ret void
}

; LLVM 19 takes the low word of this product for negative, and drops the clamp.
; RUN: %{pin} --kernel=row_after >/dev/null && %{isa} --check-prefix=CLAMP
; CLAMP: v_max_i32
define amdgpu_kernel void @row_after(ptr addrspace(1) %data, i64 %width) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %at = getelementptr i64, ptr addrspace(1) %data, i32 %id
  %row = load i64, ptr addrspace(1) %at
  %pitch = add i64 %width, 1
  %start = mul i64 %row, %pitch
  %index = sub i64 %start, %width
  %low = trunc i64 %index to i32
  %clamped = call i32 @llvm.smax.i32(i32 %low, i32 0)
  store i32 %clamped, ptr addrspace(1) %at
  ret void
}
