; DEFINE: %{merge} = %hone-opt %s --fact=block=32 --fact=grid=801 --fact=lds=0 --run=apply-facts --run=merge-blocks
; RUN: %{merge} --kernel=global | FileCheck %s --check-prefix=MERGED
; RUN: %{merge} --kernel=local | FileCheck %s --check-prefix=KEPT
; RUN: %{merge} --kernel=backwards | FileCheck %s --check-prefix=KEPT

; KEPT: "blocks":[1,1,1]

; The last block has threads to spare.
; MERGED: "blocks":[8,1,1]
; MERGED: icmp ult i32 %{{.*}}, 25632
; MERGED: [[ID:%.*]] = add i32 %first,
; MERGED: store i32 [[ID]]
define amdgpu_kernel void @global(ptr addrspace(1) %out) {
  %thread = call i32 @llvm.amdgcn.workitem.id.x()
  %block = call i32 @llvm.amdgcn.workgroup.id.x()
  %first = shl i32 %block, 5
  %id = or disjoint i32 %first, %thread
  store i32 %id, ptr addrspace(1) %out
  ret void
}

define amdgpu_kernel void @local(ptr addrspace(1) %out) {
  %thread = call i32 @llvm.amdgcn.workitem.id.x()
  %block = call i32 @llvm.amdgcn.workgroup.id.x()
  %first = shl i32 %block, 6
  %id = add i32 %first, %thread
  store i32 %id, ptr addrspace(1) %out
  ret void
}

define amdgpu_kernel void @backwards(ptr addrspace(1) %out) {
  %thread = call i32 @llvm.amdgcn.workitem.id.x()
  %block = call i32 @llvm.amdgcn.workgroup.id.x()
  %rest = sub i32 31, %thread
  %wide.rest = zext i32 %rest to i64
  %wide.block = zext i32 %block to i64
  %first = shl i64 %wide.block, 5
  %id = sub i64 %wide.rest, %first
  store i64 %id, ptr addrspace(1) %out
  ret void
}
