; RUN: %hone-opt %s --kernel=scaled --run=scale-counters | FileCheck %s --check-prefix=SCALED
; RUN: %hone-opt %s --kernel=stored --run=scale-counters | FileCheck %s --check-prefix=STORED
; RUN: %hone-opt %s --kernel=stepped --run=count-pointer-steps | FileCheck %s --check-prefix=STEPPED

; SCALED: getelementptr i8, ptr addrspace(3) %lds, i32 %i
; SCALED: add i32 %i, 24
; SCALED: icmp eq i32 %next, 1200
define amdgpu_kernel void @scaled(ptr addrspace(3) %lds) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %bytes = mul i32 %i, 12
  %place = getelementptr i8, ptr addrspace(3) %lds, i32 %bytes
  store i32 1, ptr addrspace(3) %place
  %next = add i32 %i, 2
  %done = icmp eq i32 %next, 100
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

; The counter's own value is needed.
; STORED: mul i32 %i, 12
; STORED: icmp eq i32 %next, 100
define amdgpu_kernel void @stored(ptr addrspace(3) %lds) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %bytes = mul i32 %i, 12
  %place = getelementptr i8, ptr addrspace(3) %lds, i32 %bytes
  store i32 %i, ptr addrspace(3) %place
  %next = add i32 %i, 2
  %done = icmp eq i32 %next, 100
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

; The second pointer would go past what 32 bits hold.
; STEPPED: [[OFFSET:%[0-9]+]] = phi i32 [ 0, %entry ]
; STEPPED: %far = phi ptr
; STEPPED: getelementptr i8, ptr addrspace(1) %a, i32 [[OFFSET]]
define amdgpu_kernel void @stepped(ptr addrspace(1) %a, ptr addrspace(1) %b) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %near = phi ptr addrspace(1) [ %a, %entry ], [ %near.next, %loop ]
  %far = phi ptr addrspace(1) [ %b, %entry ], [ %far.next, %loop ]
  store i32 1, ptr addrspace(1) %near
  store i32 2, ptr addrspace(1) %far
  %near.next = getelementptr i8, ptr addrspace(1) %near, i64 4096
  %far.next = getelementptr i8, ptr addrspace(1) %far, i64 100000000
  %next = add i32 %i, 1
  %done = icmp eq i32 %next, 100
  br i1 %done, label %exit, label %loop
exit:
  ret void
}
