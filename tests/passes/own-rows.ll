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

; A grid-stride loop has one trip if the grid covers the work, and then there are no trips to order.
; DEFINE: %{strided} = %hone-opt %s --kernel=strided --fact=block=64 --run=group-addresses --run=apply-facts --run=keep-lock-step
; RUN: %{strided} --fact=grid=10 --fact=arg2=10 | FileCheck %s --check-prefix=APART
; RUN: %{strided} --fact=grid=10 --fact=arg2=11 | FileCheck %s --check-prefix=SHARED
; RUN: %{strided} --fact=grid=10 | FileCheck %s --check-prefix=SHARED
define amdgpu_kernel void @strided(ptr addrspace(1) %out, ptr addrspace(1) %places, i32 %tiles) {
entry:
  %thread = call i32 @llvm.amdgcn.workitem.id.x()
  %block = call i32 @llvm.amdgcn.workgroup.id.x()
  br label %loop
loop:
  %tile = phi i32 [ %block, %entry ], [ %next, %loop ]
  %first = mul i32 %tile, 64
  %index = add i32 %first, %thread
  %from = getelementptr i32, ptr addrspace(1) %places, i32 %index
  %place = load i32, ptr addrspace(1) %from
  %to = getelementptr i32, ptr addrspace(1) %out, i32 %place
  store i32 %index, ptr addrspace(1) %to
  %next = add i32 %tile, 10
  %again = icmp ult i32 %next, %tiles
  br i1 %again, label %loop, label %end
end:
  ret void
}

; Each lane mirrors the cells of its own row into a halo. The row is the counter of a loop that cannot overflow, as
; in Kokkos, and is known only if that loop has one trip. The pitch is the first operand of its product.
; DEFINE: %{halo} = %hone-opt %s --kernel=halo --fact=block=64 --run=group-addresses --run=apply-facts --run=keep-lock-step
; RUN: %{halo} --fact=arg1=64 --fact=arg2=100 | FileCheck %s --check-prefix=APART
; RUN: %{halo} --fact=arg1=65 --fact=arg2=100 >%t 2>&1 || true
; RUN: FileCheck %s --check-prefix=REFUSED <%t
; RUN: %{halo} --fact=arg1=64 --fact=arg2=1 >%t 2>&1 || true
; RUN: FileCheck %s --check-prefix=REFUSED <%t
; REFUSED: lanes may overwrite each other
define amdgpu_kernel void @halo(ptr addrspace(1) %grid, i32 %rows, i32 %pitch) {
entry:
  %thread = call i32 @llvm.amdgcn.workitem.id.x()
  %last = sub i32 %rows, 64
  br label %outer
outer:
  %row = phi i32 [ %thread, %entry ], [ %next.row, %latch ]
  %start = mul i32 %pitch, %row
  %cells = getelementptr i32, ptr addrspace(1) %grid, i32 %start
  br label %inner
inner:
  %depth = phi i32 [ 0, %outer ], [ %deeper, %inner ]
  %inside = add i32 %depth, 2
  %outside = sub i32 1, %depth
  %from = getelementptr i32, ptr addrspace(1) %cells, i32 %inside
  %value = load i32, ptr addrspace(1) %from
  %to = getelementptr i32, ptr addrspace(1) %cells, i32 %outside
  store i32 %value, ptr addrspace(1) %to
  %deeper = add i32 %depth, 1
  %more = icmp ult i32 %deeper, 2
  br i1 %more, label %inner, label %latch
latch:
  %has.room = icmp ult i32 %row, %last
  %stepped = add i32 %row, 64
  %next.row = select i1 %has.room, i32 %stepped, i32 %rows
  %again = icmp ult i32 %next.row, %rows
  br i1 %again, label %outer, label %end
end:
  ret void
}
