; Inputs that broke LLVM's alloca promotion. tests/programs/Arrays.hip and
; tests/arrays/ check the values that such kernels compute.
; DEFINE: %{promote} = %hone-opt %s --fact=block=64 --fact=lds=0 --object=%t.o --run=list-arrays --run=apply-facts --run=promote-arrays --run=dce --run=mem2reg --run=infer-address-spaces --run=early-cse --run='instcombine<no-verify-fixpoint>'
; DEFINE: %{check} = FileCheck %s --implicit-check-not=alloca --implicit-check-not='ptr addrspace(5) %'
; RUN: %{promote} --kernel=other_type | %{check} --check-prefix=OTHER
; RUN: %{promote} --kernel=cast_users | %{check} --check-prefix=USERS
; RUN: %{promote} --kernel=indexes_itself | %{check} --check-prefix=ITSELF
; RUN: %{promote} --kernel=sub_vector | %{check} --check-prefix=SUB
; RUN: %{promote} --kernel=copies | %{check} --check-prefix=COPY --implicit-check-not='call void'
; RUN: %{promote} --kernel=doubles | %{check} --check-prefix=DOUBLES
; RUN: %{promote} --kernel=choices | %{check} --check-prefix=CHOICE
; RUN: %{promote} --kernel=halves | %{check} --check-prefix=HALF
; RUN: %hone-opt %s --fact=block=64 --fact=lds=0 --fact=arg2=9 --object=%t.o --run=list-arrays --run=apply-facts --run=promote-arrays --run=dce --run=mem2reg --run=infer-address-spaces --run=early-cse --run='instcombine<no-verify-fixpoint>' --kernel=late \
; RUN:   | %{check} --check-prefix=LATE

; r289307: LLVM moved the array to LDS and retyped the users of the cast. The
; report and the LDS accesses show that this array moved, and hone-opt verifies
; the IR. It cannot speak for LLVM's pass, which variants do not run.
; OTHER: "place":"lds"
; OTHER: store i16 7, ptr addrspace(3)
; OTHER: load {{i16|i32}}, ptr addrspace(3)
define amdgpu_kernel void @other_type(ptr addrspace(1) %out) {
  %a = alloca [24 x i32], addrspace(5)
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %flat = addrspacecast ptr addrspace(5) %a to ptr
  %half = getelementptr inbounds i16, ptr %flat, i32 %id
  store i16 7, ptr %half
  %i = lshr i32 %id, 1
  %word = getelementptr inbounds i32, ptr %flat, i32 %i
  %v = load i32, ptr %word
  store i32 %v, ptr addrspace(1) %out
  ret void
}

; The same, with a user that must still get a flat pointer. 80 bytes apart would
; put four lanes in a bank; 84 does not.
; USERS: "place":"lds"
; USERS: mul {{.*}}, 84
; USERS: [[FLAT:%.*]] = addrspacecast ptr addrspace(3) {{.*}} to ptr
; USERS: call void @fill(ptr {{(nonnull )?}}[[FLAT]])
define amdgpu_kernel void @cast_users(ptr addrspace(1) %out) {
  %a = alloca [20 x i32], addrspace(5)
  %flat = addrspacecast ptr addrspace(5) %a to ptr
  call void @fill(ptr %flat)
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %p = getelementptr inbounds float, ptr %flat, i32 %id
  %v = load float, ptr %p
  store float %v, ptr addrspace(1) %out
  ret void
}
define void @fill(ptr %p) noinline {
  store <20 x i32> zeroinitializer, ptr %p, align 4
  ret void
}

; ITSELF: "place":"lds"
; ITSELF: [[FIRST:%.*]] = load i32, ptr addrspace(3)
; ITSELF-NEXT: shl i32 [[FIRST]], 8
; ITSELF: load i32, ptr addrspace(3)
define amdgpu_kernel void @indexes_itself(ptr addrspace(1) %out) {
  %a = alloca [16 x i32], addrspace(5)
  %all = load <16 x i32>, ptr addrspace(1) %out
  store <16 x i32> %all, ptr addrspace(5) %a, align 4
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %p = getelementptr inbounds i32, ptr addrspace(5) %a, i32 %id
  %i = load i32, ptr addrspace(5) %p
  %q = getelementptr inbounds i32, ptr addrspace(5) %a, i32 %i
  %v = load i32, ptr addrspace(5) %q
  store i32 %v, ptr addrspace(1) %out
  ret void
}

; Pair `id` starts two rows of 256 bytes after the one before it.
; SUB: "place":"lds"
; SUB: shl {{.*}}, 9
; SUB-COUNT-2: load i32, ptr addrspace(3)
define amdgpu_kernel void @sub_vector(ptr addrspace(1) %out) {
  %a = alloca [16 x i32], align 64, addrspace(5)
  %all = load <16 x i32>, ptr addrspace(1) %out
  store <16 x i32> %all, ptr addrspace(5) %a
  %last = getelementptr inbounds i32, ptr addrspace(5) %a, i32 15
  store i32 1, ptr addrspace(5) %last
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %p = getelementptr inbounds <2 x i32>, ptr addrspace(5) %a, i32 %id
  %v = load <2 x i32>, ptr addrspace(5) %p
  store <2 x i32> %v, ptr addrspace(1) %out
  ret void
}

; COPY: "place":"lds"
; COPY-SAME: "used_bytes":72
define amdgpu_kernel void @copies(ptr addrspace(1) %out) {
  %a = alloca [1000 x i32], addrspace(5)
  %inner = getelementptr inbounds i32, ptr addrspace(5) %a, i32 4
  call void @llvm.lifetime.start.p5(i64 32, ptr addrspace(5) %inner)
  call void @llvm.assume(i1 true) ["align"(ptr addrspace(5) %inner, i32 4)]
  call void @llvm.memset.p5.i32(ptr addrspace(5) align 4 %a, i8 0, i32 4000, i1 false)
  call void @llvm.memcpy.p5.p1.i32(ptr addrspace(5) align 4 %inner, ptr addrspace(1) align 4 %out, i32 32, i1 false)
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %i = lshr i32 %id, 2
  %p = getelementptr inbounds i32, ptr addrspace(5) %a, i32 %i
  call void @llvm.memcpy.p1.p5.i32(ptr addrspace(1) align 4 %out, ptr addrspace(5) align 4 %p, i32 12, i1 false)
  call void @llvm.lifetime.end.p5(i64 32, ptr addrspace(5) %inner)
  ret void
}

; DOUBLES: "place":"lds"
; DOUBLES: @hone.array = {{.*}} [8192 x i8]
; DOUBLES: load double, ptr addrspace(3)
define amdgpu_kernel void @doubles(ptr addrspace(1) %out) {
  %a = alloca [16 x double], addrspace(5)
  %all = load <16 x double>, ptr addrspace(1) %out
  store <16 x double> %all, ptr addrspace(5) %a, align 8
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %p = getelementptr inbounds double, ptr addrspace(5) %a, i32 %id
  %v = load double, ptr addrspace(5) %p
  store double %v, ptr addrspace(1) %out
  ret void
}

; Two arrays meet in a select and a phi, and keep four elements each.
; CHOICE: "place":"lds"{{.*}}"used_bytes":16},{{.*}}"place":"lds"{{.*}}"used_bytes":16}
; CHOICE: phi i32
define amdgpu_kernel void @choices(ptr addrspace(1) %out, i1 %flag) {
entry:
  %a = alloca [100 x i32], addrspace(5)
  %b = alloca [50 x i32], addrspace(5)
  %all = load <4 x i32>, ptr addrspace(1) %out
  store <4 x i32> %all, ptr addrspace(5) %a, align 4
  store <4 x i32> zeroinitializer, ptr addrspace(5) %b, align 4
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %low = icmp ult i32 %id, 9
  %either = select i1 %low, ptr addrspace(5) %a, ptr addrspace(5) %b
  br i1 %flag, label %other, label %join
other:
  br label %join
join:
  %base = phi ptr addrspace(5) [ %either, %entry ], [ %b, %other ]
  %i = and i32 %id, 3
  %p = getelementptr inbounds i32, ptr addrspace(5) %base, i32 %i
  %v = load i32, ptr addrspace(5) %p
  store i32 %v, ptr addrspace(1) %out
  ret void
}

; Lanes 0 to 31 take the low halves of a row's 32 words, and the rest the high.
; HALF: "place":"lds"
; HALF: @hone.array = {{.*}} [4096 x i8]
; HALF: load half, ptr addrspace(3)
define amdgpu_kernel void @halves(ptr addrspace(1) %out) {
  %a = alloca [32 x half], addrspace(5)
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %p = getelementptr inbounds half, ptr addrspace(5) %a, i32 %id
  store half 1.0, ptr addrspace(5) %p
  %i = lshr i32 %id, 1
  %q = getelementptr inbounds half, ptr addrspace(5) %a, i32 %i
  %v = load half, ptr addrspace(5) %q
  store half %v, ptr addrspace(1) %out
  ret void
}

; Outside the entry block, and with a size that only the facts make constant.
; LATE: "declared_bytes":36,"place":"lds"
define amdgpu_kernel void @late(ptr addrspace(1) %out, i1 %flag, i32 %n) {
entry:
  br i1 %flag, label %work, label %end
work:
  %a = alloca i32, i32 %n, addrspace(5)
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %p = getelementptr inbounds i32, ptr addrspace(5) %a, i32 %id
  store i32 %id, ptr addrspace(5) %p
  %i = lshr i32 %id, 1
  %q = getelementptr inbounds i32, ptr addrspace(5) %a, i32 %i
  %v = load i32, ptr addrspace(5) %q
  store i32 %v, ptr addrspace(1) %out
  br label %end
end:
  ret void
}
