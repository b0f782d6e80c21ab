; DEFINE: %{compile} = %hone-opt %s --fact=block=64 --fact=lds=0 --object=%t.o
; DEFINE: %{isa} = %objdump -d %t.o | FileCheck %s

; Checked mode is what --object uses. It does schedule the machine verifier, and
; this LLVM does have the type legalizer's option, which is on during codegen.
; RUN: %{compile} --kernel=small_floats --debug-pass=Structure 2>&1 >/dev/null | FileCheck %s --check-prefix=VERIFIER
; RUN: %{compile} --kernel=small_floats --print-options | FileCheck %s --check-prefix=OPTION
; VERIFIER: AMDGPU DAG->DAG Pattern Instruction Selection
; VERIFIER-COUNT-20: Verify generated machine code
; OPTION: --enable-legalize-types-checking = 1

; D28187: the legalizer's check lost track of promoted floats. gfx700 has no
; half arithmetic, so conversions around a 32-bit multiply show that it promoted
; half; no chip here has bfloat arithmetic. The check runs in release builds,
; but this only covers the operations below.
; RUN: %{compile} --kernel=small_floats --gpu=gfx700 --run=optimize --print-after=amdgpu-isel 2>&1 >/dev/null | FileCheck %s --check-prefix=PROMOTED
; RUN: %{compile} --kernel=small_floats --gpu=gfx942 --run=optimize >/dev/null && %{isa} --check-prefix=NATIVE
; PROMOTED: V_CVT_F32_F16
; PROMOTED: V_MUL_F32
; PROMOTED: V_CVT_F16_F32
; NATIVE: v_mul_f16
define amdgpu_kernel void @small_floats(ptr addrspace(1) %halves, ptr addrspace(1) %bfloats, half %scale) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %p = getelementptr half, ptr addrspace(1) %halves, i32 %id
  %h = load half, ptr addrspace(1) %p
  %product = fmul half %h, %scale
  %less = fcmp olt half %product, %h
  %least = select i1 %less, half %product, half %h
  store half %least, ptr addrspace(1) %p
  %q = getelementptr <3 x bfloat>, ptr addrspace(1) %bfloats, i32 %id
  %b = load <3 x bfloat>, ptr addrspace(1) %q
  %sum = fadd <3 x bfloat> %b, %b
  store <3 x bfloat> %sum, ptr addrspace(1) %q
  ret void
}

; D151289: an assertion failed in the prologue of an entry function that has a
; scratch resource register but, on HSA, no GIT pointer. The scratch offset being
; added to the descriptor in s[0:3], which the store then uses, shows that this
; prologue ran. A release build lacks the assertion, so this proves only that the
; code passes the machine verifier. tests/arrays/ runs such kernels on gfx90a.
; RUN: %{compile} --kernel=scratch --gpu=gfx90a --run=optimize >/dev/null && %{isa} --check-prefix=RESOURCE
; RUN: %{compile} --kernel=scratch --gpu=gfx1030 --run=optimize >/dev/null && %{isa} --check-prefix=RESOURCE
; RESOURCE: s_add_u32 s0, s0, s{{[0-9]+}}
; RESOURCE: s_addc_u32 s1, s1, 0
; RESOURCE: buffer_store_dword {{.*}}, s[0:3], 0 offen
define amdgpu_kernel void @scratch(ptr addrspace(1) %out, i32 %i, i32 %j) {
  %a = alloca [1000 x i32], addrspace(5)
  %p = getelementptr inbounds i32, ptr addrspace(5) %a, i32 %i
  store i32 %i, ptr addrspace(5) %p
  %q = getelementptr inbounds i32, ptr addrspace(5) %a, i32 %j
  %v = load i32, ptr addrspace(5) %q
  store i32 %v, ptr addrspace(1) %out
  ret void
}

; Odd widths and a vector that no register class holds, at a per-lane index.
; RUN: %{compile} --kernel=odd_types --run=optimize >/dev/null && %{isa} --check-prefix=ODD
; RUN: %{compile} --kernel=odd_types --gpu=gfx1100 --run=optimize >/dev/null && %{isa} --check-prefix=ODD
; ODD-NOT: scratch_
; ODD: s_endpgm
define amdgpu_kernel void @odd_types(ptr addrspace(1) %out, i32 %n) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %all = load <37 x i32>, ptr addrspace(1) %out
  %i = urem i32 %id, 37
  %v = extractelement <37 x i32> %all, i32 %i
  %wide = zext i32 %v to i65
  %square = mul i65 %wide, %wide
  %part = udiv i65 %square, 1000003
  %short = trunc i65 %part to i23
  %rest = srem i23 %short, 77
  store i23 %rest, ptr addrspace(1) %out
  ret void
}

; The pointer is known to be global once the array that held it is gone.
; RUN: %{compile} --kernel=flat --run=optimize | FileCheck %s --check-prefix=FLAT
; FLAT: store i32 1, ptr addrspace(1)
define amdgpu_kernel void @flat(ptr addrspace(1) %out) {
entry:
  %rows = alloca [2 x ptr], addrspace(5)
  %flat = addrspacecast ptr addrspace(1) %out to ptr
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %slot = getelementptr ptr, ptr addrspace(5) %rows, i32 %i
  store ptr %flat, ptr addrspace(5) %slot
  %next = add i32 %i, 1
  %done = icmp eq i32 %next, 2
  br i1 %done, label %end, label %loop
end:
  %row = load ptr, ptr addrspace(5) %rows
  store i32 1, ptr %row
  ret void
}

; A 32-bit multiply-add needs both of its factors masked.
; RUN: %{compile} --kernel=short_product --fact=arg1=0xffffff --run=optimize >/dev/null && %{isa} --check-prefix=MASKED
; MASKED-COUNT-2: v_and_b32_e32 v{{[0-9]+}}, 0xffffff
; MASKED: v_mad_u64_u32
define amdgpu_kernel void @short_product(ptr addrspace(1) %data, i64 %mask, i64 %start) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %p = getelementptr <2 x i64>, ptr addrspace(1) %data, i32 %id
  %pair = load <2 x i64>, ptr addrspace(1) %p
  %x = extractelement <2 x i64> %pair, i32 0
  %y = extractelement <2 x i64> %pair, i32 1
  %a = and i64 %x, %mask
  %b = and i64 %y, %mask
  %product = mul i64 %a, %b
  %sum = add i64 %product, %start
  store i64 %sum, ptr addrspace(1) %p
  ret void
}
