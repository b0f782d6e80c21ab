; RUN: %hone-opt %s --kernel=copies --run=spell-out-copies | FileCheck %s

; Both words are read before either is written. A copy of bytes stays.
; CHECK: [[FIRST:%.*]] = load i32, {{.*}} align 8
; CHECK: [[SECOND:%.*]] = load i32, {{.*}} align 4
; CHECK: store i32 [[FIRST]]
; CHECK: store i32 [[SECOND]]
; CHECK-NOT: i64 8, i1 false
; CHECK: call void @llvm.memcpy{{.*}} i64 7, i1 false
define amdgpu_kernel void @copies(ptr addrspace(1) %to, ptr addrspace(1) %from) {
  call void @llvm.memcpy.p1.p1.i64(ptr addrspace(1) align 4 %to, ptr addrspace(1) align 8 %from, i64 8, i1 false)
  call void @llvm.memcpy.p1.p1.i64(ptr addrspace(1) %from, ptr addrspace(1) %to, i64 7, i1 false)
  ret void
}
