; DEFINE: %{promote} = %hone-opt %s --fact=block=64 --fact=lds=0 --run=list-arrays --run=apply-facts --run=promote-arrays --run=dce --run=mem2reg --run=infer-address-spaces --run=early-cse --run='instcombine<no-verify-fixpoint>'
; RUN: %{promote} --kernel=corner | FileCheck %s --check-prefix=CORNER
; RUN: %{promote} --kernel=crosses_rows | FileCheck %s --check-prefix=CROSSES
; RUN: %{promote} --kernel=parts | FileCheck %s --check-prefix=PARTS
; RUN: %{promote} --kernel=histogram | FileCheck %s --check-prefix=HISTOGRAM
; RUN: %{promote} --kernel=append | FileCheck %s --check-prefix=APPEND
; RUN: %{promote} --kernel=table | FileCheck %s --check-prefix=TABLE --implicit-check-not=alloca

; Four rows of four columns.
; CORNER: "declared_bytes":1600,"place":"lds"{{.*}}"used_bytes":64}
define amdgpu_kernel void @corner(ptr addrspace(1) %out) {
  %a = alloca [20 x [20 x float]], addrspace(5)
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %i = lshr i32 %id, 4
  %j = and i32 %id, 3
  %p = getelementptr inbounds [20 x float], ptr addrspace(5) %a, i32 %i, i32 %j
  store float 1.0, ptr addrspace(5) %p
  %q = getelementptr inbounds [20 x float], ptr addrspace(5) %a, i32 %j, i32 %i
  %v = load float, ptr addrspace(5) %q
  store float %v, ptr addrspace(1) %out
  ret void
}

; The column can run into the next rows, so they keep their length.
; CROSSES: "declared_bytes":1600{{.*}}"used_bytes":496}
define amdgpu_kernel void @crosses_rows(ptr addrspace(1) %out) {
  %a = alloca [20 x [20 x float]], addrspace(5)
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %i = lshr i32 %id, 4
  %p = getelementptr inbounds [20 x float], ptr addrspace(5) %a, i32 %i, i32 %id
  store i32 %id, ptr addrspace(5) %p
  %j = and i32 %id, 3
  %q = getelementptr inbounds [20 x float], ptr addrspace(5) %a, i32 %j, i32 %id
  %v = load float, ptr addrspace(5) %q
  store float %v, ptr addrspace(1) %out
  ret void
}

; Four elements of each of two members; the third is never read.
; PARTS: "declared_bytes":1200{{.*}}"used_bytes":32}
%three = type { [100 x i32], [100 x i32], [100 x i32] }
define amdgpu_kernel void @parts(ptr addrspace(1) %out) {
  %s = alloca %three, addrspace(5)
  call void @llvm.memcpy.p5.p1.i32(ptr addrspace(5) align 4 %s, ptr addrspace(1) align 4 %out, i32 1200, i1 false)
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %i = and i32 %id, 3
  %p = getelementptr inbounds %three, ptr addrspace(5) %s, i32 0, i32 0, i32 %i
  %q = getelementptr inbounds %three, ptr addrspace(5) %s, i32 0, i32 1, i32 %i
  %r = getelementptr inbounds %three, ptr addrspace(5) %s, i32 0, i32 2, i32 %i
  store i32 1, ptr addrspace(5) %r
  %x = load i32, ptr addrspace(5) %p
  %y = load i32, ptr addrspace(5) %q
  %v = add i32 %x, %y
  store i32 %v, ptr addrspace(1) %out
  ret void
}

; The bin comes from data. Eight are cleared; any other goes to a spare ninth.
; HISTOGRAM: "declared_bytes":1024,"place":"lds"{{.*}}"used_bytes":36}
; HISTOGRAM: @llvm.smin.i32(i32 %bin, i32 8)
; HISTOGRAM: load i32, ptr addrspace(3) [[BIN:%[0-9]+]]
; HISTOGRAM: store i32 %new, ptr addrspace(3) [[BIN]]
define amdgpu_kernel void @histogram(ptr addrspace(1) %data) {
  %a = alloca [256 x i32], addrspace(5)
  call void @llvm.memset.p5.i32(ptr addrspace(5) align 4 %a, i8 0, i32 32, i1 false)
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %own = getelementptr i32, ptr addrspace(1) %data, i32 %id
  %bin = load i32, ptr addrspace(1) %own
  %p = getelementptr inbounds i32, ptr addrspace(5) %a, i32 %bin
  %old = load i32, ptr addrspace(5) %p
  %new = add i32 %old, 1
  store i32 %new, ptr addrspace(5) %p
  call void @llvm.memcpy.p1.p5.i32(ptr addrspace(1) align 4 %data, ptr addrspace(5) align 4 %a, i32 32, i1 false)
  ret void
}

; At most one element is added on each of 20 trips.
; APPEND: "declared_bytes":2000,"place":"lds"{{.*}}"used_bytes":80}
define amdgpu_kernel void @append(ptr addrspace(1) %out, i32 %pick) {
entry:
  %a = alloca [500 x i32], addrspace(5)
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  br label %loop
loop:
  %trip = phi i32 [ 0, %entry ], [ %next, %latch ]
  %count = phi i32 [ 0, %entry ], [ %new.count, %latch ]
  %common = and i32 %trip, %id
  %keep = icmp eq i32 %common, 0
  br i1 %keep, label %add, label %latch
add:
  %p = getelementptr inbounds i32, ptr addrspace(5) %a, i32 %count
  store i32 %trip, ptr addrspace(5) %p
  %more = add i32 %count, 1
  br label %latch
latch:
  %new.count = phi i32 [ %count, %loop ], [ %more, %add ]
  %next = add i32 %trip, 1
  %done = icmp eq i32 %next, 20
  br i1 %done, label %end, label %loop
end:
  %q = getelementptr inbounds i32, ptr addrspace(5) %a, i32 %pick
  %v = load i32, ptr addrspace(5) %q
  store i32 %v, ptr addrspace(1) %out
  ret void
}

; Only the part that is read is kept, once for all threads.
; TABLE: "declared_bytes":20,"place":"constant"{{.*}}"used_bytes":16}
; TABLE: @hone.table = {{.*}} c"abcdefghijklmnop"
; TABLE-NOT: store {{.*}} addrspace(3)
@letters = private addrspace(4) constant [20 x i8] c"abcdefghijklmnopqrst"
define amdgpu_kernel void @table(ptr addrspace(1) %out) {
  %a = alloca [20 x i8], align 4, addrspace(5)
  call void @llvm.memcpy.p5.p4.i32(ptr addrspace(5) %a, ptr addrspace(4) @letters, i32 20, i1 false)
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %i = and i32 %id, 15
  %p = getelementptr inbounds i8, ptr addrspace(5) %a, i32 %i
  %v = load i8, ptr addrspace(5) %p
  store i8 %v, ptr addrspace(1) %out
  ret void
}

; A place in a ring of nine, and the entry there as the place in a second array.
; RUN: %{promote} --kernel=ring | FileCheck %s --check-prefix=RING
; RING: "declared_bytes":400{{.*}}"used_bytes":36},{"declared_bytes":800{{.*}}"used_bytes":16}
define amdgpu_kernel void @ring(ptr addrspace(1) %out, i32 %trips) {
entry:
  %ring = alloca [100 x i32], addrspace(5)
  %slots = alloca [200 x i32], addrspace(5)
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  call void @llvm.memset.p5.i32(ptr addrspace(5) align 4 %ring, i8 0, i32 400, i1 false)
  br label %loop
loop:
  %trip = phi i32 [ 0, %entry ], [ %next, %loop ]
  %head = phi i32 [ 0, %entry ], [ %new.head, %loop ]
  %p = getelementptr inbounds i32, ptr addrspace(5) %ring, i32 %head
  %slot = load i32, ptr addrspace(5) %p
  %q = getelementptr inbounds i32, ptr addrspace(5) %slots, i32 %slot
  store i32 %trip, ptr addrspace(5) %q
  %sum = add i32 %id, %trip
  %new.slot = and i32 %sum, 3
  store i32 %new.slot, ptr addrspace(5) %p
  %after = add i32 %head, 1
  %wraps = icmp eq i32 %after, 9
  %new.head = select i1 %wraps, i32 0, i32 %after
  %next = add i32 %trip, 1
  %done = icmp eq i32 %next, %trips
  br i1 %done, label %end, label %loop
end:
  %r = getelementptr inbounds i32, ptr addrspace(5) %slots, i32 %trips
  %v = load i32, ptr addrspace(5) %r
  store i32 %v, ptr addrspace(1) %out
  ret void
}
