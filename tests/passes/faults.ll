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

; The back end makes a difference of this fused multiply-add, and must not fuse the product into that.
; RUN: %{pin} --kernel=negated >/dev/null && %{isa} --check-prefix=ROUNDED
; ROUNDED: v_mul_f64
; ROUNDED: v_add_f64
define amdgpu_kernel void @negated(ptr addrspace(1) %out, double %a, double %b, double %c) "hone-fuses-any-product" {
  %product = fmul double %a, %b
  %rest = call double @llvm.fma.f64(double %c, double -1.0, double %product)
  store double %rest, ptr addrspace(1) %out
  ret void
}

; The same fault drops the scaling of a vector's index.
; RUN: %{pin} --kernel=row_element >/dev/null && %{isa} --check-prefix=INDEX
; INDEX: v_lshlrev_b32_e32 v{{[0-9]+}}, 3,
define amdgpu_kernel void @row_element(ptr addrspace(1) %out, i64 %width) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %row = zext i32 %id to i64
  %pitch = add i64 %width, 1
  %start = mul i64 %pitch, %row
  %index = srem i64 %start, 2
  %byte = extractelement <4 x i8> <i8 1, i8 2, i8 3, i8 4>, i64 %index
  store i8 %byte, ptr addrspace(1) %out
  ret void
}

; RUN: %{pin} --kernel=signs_of_byte | FileCheck %s --check-prefix=PICK
; PICK: [[WORD:%.*]] = call i32 asm "", "=v,0"(i32 %word)
; PICK-NEXT: %signs = lshr i32 [[WORD]], 16
define amdgpu_kernel void @signs_of_byte(ptr addrspace(1) %data) {
  %byte = load i8, ptr addrspace(1) %data
  %word = sext i8 %byte to i32
  %signs = lshr i32 %word, 16
  %folded = xor i32 %signs, %word
  store i32 %folded, ptr addrspace(1) %data
  ret void
}

; A reduction ends with a product or starts with a sum, and neither may fuse.
; RUN: %{pin} --kernel=reductions >/dev/null && %{isa} --check-prefix=APART
; APART-NOT: v_{{(pk_)?}}fma
; APART: s_endpgm
define amdgpu_kernel void @reductions(ptr addrspace(1) %data, float %x) "hone-fuses-any-product" {
  %pair = load <2 x float>, ptr addrspace(1) %data
  %product = call float @llvm.vector.reduce.fmul.v2f32(float 1.0, <2 x float> %pair)
  %start = fadd float %product, %x
  %squares = fmul <2 x float> %pair, %pair
  %sum = call float @llvm.vector.reduce.fadd.v2f32(float %start, <2 x float> %squares)
  store float %sum, ptr addrspace(1) %data
  ret void
}

; -x + 0 is 0 where x is, so it is no negation.
; RUN: %{pin} --kernel=negated_plus_zero >/dev/null && %{isa} --check-prefix=SUM
; SUM: v_sub{{(rev)?}}_f32
define amdgpu_kernel void @negated_plus_zero(ptr addrspace(1) %out, float %x, float %y) {
  %negated = fneg float %x
  %sum = fadd float %negated, 0.0
  %product = fmul float %sum, %y
  store float %product, ptr addrspace(1) %out
  ret void
}
