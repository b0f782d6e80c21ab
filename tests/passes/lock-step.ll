; DEFINE: %{order} = %hone-opt %s --fact=block=64 --run=group-addresses --run=apply-facts --run=keep-lock-step

; Two branches stay apart, and in their order, if their lanes may meet.
; RUN: %{order} --kernel=branches | FileCheck %s --check-prefix=JOINED
; RUN: %{order} --kernel=branches --fact=arg0@1 --fact=arg1@2 | FileCheck %s --check-prefix=FREE
; JOINED: between:
; JOINED: call void @llvm.amdgcn.wave.barrier()
; JOINED-NEXT: br i1 %is.second
; FREE: define
; FREE-NOT: barrier
define amdgpu_kernel void @branches(ptr addrspace(1) %a, ptr addrspace(1) %b) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %is.first = icmp eq i32 %id, 5
  br i1 %is.first, label %first, label %between
first:
  store i32 1, ptr addrspace(1) %a
  br label %between
between:
  %is.second = icmp eq i32 %id, 3
  br i1 %is.second, label %second, label %done
second:
  store i32 2, ptr addrspace(1) %b
  br label %done
done:
  ret void
}

; The original may write several of a lane's elements at once. That shows only
; if the next lane's lie among them.
; RUN: %{order} --kernel=windows --fact=arg1=8 --fact=arg2=8 | FileCheck %s --check-prefix=FREE
; RUN: %{order} --kernel=windows --fact=arg1=1 --fact=arg2=8 >%t 2>&1 || true
; RUN: FileCheck %s --check-prefix=REFUSED <%t
; REFUSED: lanes may overwrite each other
define amdgpu_kernel void @windows(ptr addrspace(1) %out, i32 %step, i32 %width) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %first = mul i32 %id, %step
  br label %loop
loop:
  %trip = phi i32 [ 0, %entry ], [ %next, %loop ]
  %index = add i32 %first, %trip
  %at = getelementptr i32, ptr addrspace(1) %out, i32 %index
  store i32 %id, ptr addrspace(1) %at
  %next = add i32 %trip, 1
  %again = icmp ult i32 %next, %width
  br i1 %again, label %loop, label %done
done:
  ret void
}

; Threads merge unless their stores may collide with different values.
; DEFINE: %{merge} = %hone-opt %s --kernel=scatter --fact=block=256 --run=apply-facts --run=instsimplify \
; DEFINE:   --tuning='{"merge_threads":4}' --run=loop-simplify --run=merge-threads
; RUN: %{merge} --fact=arg2=0 --fact=arg3=1 | FileCheck %s --check-prefix=MERGED
; RUN: %{merge} --fact=arg2=1 --fact=arg3=0 | FileCheck %s --check-prefix=MERGED
; RUN: %{merge} --fact=arg2=1 --fact=arg3=1 | FileCheck %s --check-prefix=UNMERGED
; MERGED: "threads":[4,1,1]
; UNMERGED: "threads":[1,1,1]
define amdgpu_kernel void @scatter(ptr addrspace(1) %out, ptr addrspace(1) %places, i1 %by.data, i32 %scale) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %from = getelementptr i32, ptr addrspace(1) %places, i32 %id
  %place = load i32, ptr addrspace(1) %from
  %index = select i1 %by.data, i32 %place, i32 %id
  %to = getelementptr i32, ptr addrspace(1) %out, i32 %index
  %value = mul i32 %id, %scale
  store i32 %value, ptr addrspace(1) %to
  ret void
}

; The original may keep both cells in registers, or may not.
; RUN: %{order} --kernel=hand_on >%t 2>&1 || true
; RUN: FileCheck %s --input-file=%t --check-prefix=UNKNOWN
; UNKNOWN: a loop that the original may have rearranged
define amdgpu_kernel void @hand_on(ptr addrspace(1) %cells, i32 %trips) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %own = getelementptr i32, ptr addrspace(1) %cells, i32 %id
  %above = getelementptr i32, ptr addrspace(1) %own, i32 1
  br label %loop
loop:
  %trip = phi i32 [ 0, %entry ], [ %next, %loop ]
  %value = load i32, ptr addrspace(1) %own
  store i32 %value, ptr addrspace(1) %above
  %next = add i32 %trip, 1
  %again = icmp ult i32 %next, %trips
  br i1 %again, label %loop, label %done
done:
  ret void
}

; Rows that the data picks may be equal. A short loop over them gets fences, and a long one is left alone.
; RUN: %{order} --kernel=picked_rows --fact=arg0@1 --fact=arg1@2 --fact=arg2=16 | FileCheck %s --check-prefix=FENCED
; RUN: %{order} --kernel=picked_rows --fact=arg0@1 --fact=arg1@2 --fact=arg2=1000 >%t 2>&1 || true
; RUN: FileCheck %s --input-file=%t --check-prefix=UNKNOWN
; FENCED: fence syncscope("wavefront")
define amdgpu_kernel void @picked_rows(ptr addrspace(1) %rows, ptr addrspace(1) %picks, i32 %width) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %from = getelementptr i32, ptr addrspace(1) %picks, i32 %id
  %pick = load i32, ptr addrspace(1) %from
  br label %loop
loop:
  %trip = phi i32 [ 0, %entry ], [ %next, %loop ]
  %at = getelementptr [1024 x i32], ptr addrspace(1) %rows, i32 %pick, i32 %trip
  %old = load i32, ptr addrspace(1) %at
  %new = add i32 %old, %id
  store i32 %new, ptr addrspace(1) %at
  %next = add i32 %trip, 1
  %again = icmp ult i32 %next, %width
  br i1 %again, label %loop, label %done
done:
  ret void
}

; So it may through two pointers, unless those are apart.
; RUN: %{order} --kernel=hand_over --fact=arg0@1 --fact=arg1@1 >%t 2>&1 || true
; RUN: FileCheck %s --input-file=%t --check-prefix=UNKNOWN
; RUN: %{order} --kernel=hand_over --fact=arg0@1 --fact=arg1@2 | FileCheck %s --check-prefix=FREE
define amdgpu_kernel void @hand_over(ptr addrspace(1) %from, ptr addrspace(1) %to, i32 %trips) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %next.id = add i32 %id, 1
  %own = getelementptr i32, ptr addrspace(1) %from, i32 %id
  %above = getelementptr i32, ptr addrspace(1) %to, i32 %next.id
  br label %loop
loop:
  %trip = phi i32 [ 0, %entry ], [ %next, %loop ]
  %value = load i32, ptr addrspace(1) %own
  store i32 %value, ptr addrspace(1) %above
  %next = add i32 %trip, 1
  %again = icmp ult i32 %next, %trips
  br i1 %again, label %loop, label %done
done:
  ret void
}
