; Small arrays of which each block keeps a copy in LDS.
; DEFINE: %{opt} = %hone-opt %s --compute-units=228 --fact=block=256 --fact=grid=4096 --fact=lds=0 --object=%t.o \
; DEFINE:   --fact=arg1%%16=0 --fact='arg1[4096]' --fact=arg0@1 --run=apply-facts --run=mark-overlap
; DEFINE: %{copy} = %{opt} --kernel=lookup --run=copy-tables --tuning='{"forced_passes":["copy-tables"]}'

; Only the part that the index can reach is copied. Past the readable part, a load stays as it was.
; RUN: %{copy} --fact=arg1@2 --fact=arg2=255 | FileCheck %s --check-prefix=PROVED
; RUN: %{copy} --fact=arg1@2 | FileCheck %s --check-prefix=CHECKED
; RUN: %{copy} --fact=arg1@1 --fact=arg2=255 | FileCheck %s --check-prefix=NOCOPY
; PROVED: @hone.copy = {{.*}} [1024 x i8]
; PROVED: call void @llvm.amdgcn.s.barrier()
; PROVED-NOT: br
; PROVED: load i32, ptr addrspace(3)
; CHECKED: @hone.copy = {{.*}} [4096 x i8]
; CHECKED: load i32, ptr addrspace(3)
; CHECKED: %entry = load i32, ptr addrspace(1) %from
; NOCOPY: result:
; NOCOPY-NOT: addrspace(3)
define amdgpu_kernel void @lookup(ptr addrspace(1) %data, ptr addrspace(1) %table, i32 %mask) {
  %thread = call i32 @llvm.amdgcn.workitem.id.x()
  %at = getelementptr i32, ptr addrspace(1) %data, i32 %thread
  %key = load i32, ptr addrspace(1) %at
  %index = and i32 %key, %mask
  %from = getelementptr i32, ptr addrspace(1) %table, i32 %index
  %entry = load i32, ptr addrspace(1) %from
  store i32 %entry, ptr addrspace(1) %at
  ret void
}

; Bins are counted in LDS, unless something else may read them meanwhile.
; RUN: %{opt} --kernel=count --fact=arg1@2 --run=privatize-atomics | FileCheck %s --check-prefix=PRIVATE
; RUN: %{opt} --kernel=count --fact=arg1@1 --run=privatize-atomics | FileCheck %s --check-prefix=NOCOPY
; PRIVATE: store i32 0, ptr addrspace(3)
; PRIVATE: call void @llvm.amdgcn.s.barrier()
; PRIVATE: atomicrmw add ptr addrspace(3)
; PRIVATE: call void @llvm.amdgcn.s.barrier()
; PRIVATE: atomicrmw add ptr addrspace(1)
define amdgpu_kernel void @count(ptr addrspace(1) %data, ptr addrspace(1) %bins) {
  %thread = call i32 @llvm.amdgcn.workitem.id.x()
  %at = getelementptr i32, ptr addrspace(1) %data, i32 %thread
  %key = load i32, ptr addrspace(1) %at
  %index = and i32 %key, 15
  %bin = getelementptr i32, ptr addrspace(1) %bins, i32 %index
  %old = atomicrmw add ptr addrspace(1) %bin, i32 1 syncscope("agent-one-as") monotonic
  ret void
}
