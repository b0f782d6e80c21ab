; DEFINE: %{merge} = %hone-opt %s --fact=block=256 --fact=grid=8 --tuning='{"merge_threads":4}' \
; DEFINE:   --run=apply-facts --run=loop-simplify --run=merge-threads --run=lower-masks
; RUN: %{merge} --kernel=guarded | FileCheck %s --check-prefix=GUARDED
; RUN: %{merge} --kernel=exchange | FileCheck %s --check-prefix=EXCHANGE
; RUN: %{merge} --kernel=leavesEarly | FileCheck %s --check-prefix=MERGED
; RUN: %{merge} --kernel=roles | FileCheck %s --check-prefix=KEPT
; RUN: %{merge} --kernel=ticket | FileCheck %s --check-prefix=KEPT
; RUN: %{merge} --kernel=ownTrips | FileCheck %s --check-prefix=KEPT

; MERGED: "threads":[4,1,1]
; KEPT: "threads":[1,1,1]

; Each lane stores under its own test.
; GUARDED: "threads":[4,1,1]
; GUARDED-COUNT-4: store i32
; GUARDED-NOT: hone.{{masked|any}}{{.*}}(i1 %
; GUARDED: "amdgpu-flat-work-group-size"="64,64"
define amdgpu_kernel void @guarded(ptr addrspace(1) %out, i32 %n) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %inside = icmp ult i32 %id, %n
  br i1 %inside, label %write, label %done
write:
  %at = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %id, ptr addrspace(1) %at
  br label %done
done:
  ret void
}

; All lanes read their neighbours before any writes.
; EXCHANGE-COUNT-4: load i32
; EXCHANGE: fence syncscope("wavefront")
; EXCHANGE-COUNT-4: store i32
define amdgpu_kernel void @exchange(ptr addrspace(1) %data) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %own = getelementptr i32, ptr addrspace(1) %data, i32 %id
  %next = getelementptr i32, ptr addrspace(1) %own, i32 1
  %x = load i32, ptr addrspace(1) %next
  store i32 %x, ptr addrspace(1) %own
  ret void
}

define amdgpu_kernel void @leavesEarly(ptr addrspace(1) %out) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %stays = icmp ult i32 %id, 128
  br i1 %stays, label %wait, label %done
wait:
  call void @llvm.amdgcn.s.barrier()
  %at = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %id, ptr addrspace(1) %at
  br label %done
done:
  ret void
}

; In one wave, the barrier would not wait for the writer.
define amdgpu_kernel void @roles(ptr addrspace(1) %out) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %reads = icmp ult i32 %id, 128
  br i1 %reads, label %wait, label %write
wait:
  call void @llvm.amdgcn.s.barrier()
  %x = load i32, ptr addrspace(1) %out
  %at = getelementptr i32, ptr addrspace(1) %out, i32 1
  store i32 %x, ptr addrspace(1) %at
  br label %done
write:
  store i32 1, ptr addrspace(1) %out
  br label %done
done:
  ret void
}

define amdgpu_kernel void @ticket(ptr addrspace(1) %out) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %turn = atomicrmw add ptr addrspace(1) %out, i32 1 monotonic
  %at = getelementptr i32, ptr addrspace(1) %out, i32 %turn
  store i32 %id, ptr addrspace(1) %at
  ret void
}

define amdgpu_kernel void @ownTrips(ptr addrspace(1) %out) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  store i32 %i, ptr addrspace(1) %out
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %id
  br i1 %more, label %loop, label %done
done:
  ret void
}

; Thread 0 discards a value that breaks its promise, and thread 1's starts from that.
; RUN: %hone-opt %s --kernel=discards --fact=block=128 --fact=grid=4 --fact=lds=0 --tuning='{"merge_threads":2}' \
; RUN:   --run=apply-facts --run=merge-threads | FileCheck %s --check-prefix=WRAPS
; WRAPS: %before = sub i32
; WRAPS: add i32 %before, 1
define amdgpu_kernel void @discards(ptr addrspace(1) %out) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %before = sub nuw i32 %id, 1
  %is.first = icmp eq i32 %id, 0
  %value = select i1 %is.first, i32 7, i32 %before
  %at = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %value, ptr addrspace(1) %at
  ret void
}
