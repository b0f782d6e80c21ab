; RUN: %plugin %s | FileCheck %s

; The snapshot's index lists the kernels by name.
; CHECK: may_poll{{[^a-z]+}}true{{[^a-z]+}}name{{[^a-z]+}}broadcast
; CHECK-SAME: may_poll{{[^a-z]+}}true{{[^a-z]+}}name{{[^a-z]+}}fenced
; CHECK-SAME: may_poll{{[^a-z]+}}true{{[^a-z]+}}name{{[^a-z]+}}lock
; CHECK-SAME: may_poll{{[^a-z]+}}false{{[^a-z]+}}name{{[^a-z]+}}maximum
; CHECK-SAME: may_poll{{[^a-z]+}}true{{[^a-z]+}}name{{[^a-z]+}}peek
; CHECK-SAME: may_poll{{[^a-z]+}}false{{[^a-z]+}}name{{[^a-z]+}}retry
; CHECK-SAME: may_poll{{[^a-z]+}}true{{[^a-z]+}}name{{[^a-z]+}}retry_until_set
; CHECK-SAME: may_poll{{[^a-z]+}}false{{[^a-z]+}}name{{[^a-z]+}}retry_within_loop
; CHECK-SAME: may_poll{{[^a-z]+}}false{{[^a-z]+}}name{{[^a-z]+}}sum
; CHECK-SAME: may_poll{{[^a-z]+}}true{{[^a-z]+}}name{{[^a-z]+}}through_call

@shared = internal addrspace(3) global i1 poison

define amdgpu_kernel void @broadcast(ptr %flag) {
  br label %loop
loop:
  %seen = load volatile i1, ptr %flag
  store i1 %seen, ptr addrspace(3) @shared
  fence syncscope("workgroup") acq_rel
  %done = load i1, ptr addrspace(3) @shared
  br i1 %done, label %end, label %loop
end:
  ret void
}

define amdgpu_kernel void @fenced(ptr %flag) {
  br label %loop
loop:
  fence seq_cst
  %done = load i1, ptr %flag
  br i1 %done, label %end, label %loop
end:
  ret void
}

define amdgpu_kernel void @lock(ptr %word) {
  call void @acquire(ptr %word)
  ret void
}

define internal void @acquire(ptr %word) {
  br label %loop
loop:
  %pair = cmpxchg ptr %word, i32 0, i32 1 acquire monotonic
  %done = extractvalue { i32, i1 } %pair, 1
  br i1 %done, label %end, label %loop
end:
  ret void
}

define amdgpu_kernel void @retry(ptr %word) {
entry:
  br label %loop
loop:
  %old = phi i32 [ 0, %entry ], [ %found, %loop ]
  %new = mul i32 %old, 3
  %pair = cmpxchg ptr %word, i32 %old, i32 %new monotonic monotonic
  %found = extractvalue { i32, i1 } %pair, 0
  %done = extractvalue { i32, i1 } %pair, 1
  br i1 %done, label %end, label %loop
end:
  ret void
}

; HIP's atomicMax of a float.
define amdgpu_kernel void @maximum(ptr %word, float %new) {
entry:
  %bits = bitcast float %new to i32
  br label %loop
loop:
  %old = phi float [ 0.0, %entry ], [ %value, %swap ]
  %grows = fcmp olt float %old, %new
  br i1 %grows, label %swap, label %end
swap:
  %expected = bitcast float %old to i32
  %pair = cmpxchg ptr %word, i32 %expected, i32 %bits monotonic monotonic
  %found = extractvalue { i32, i1 } %pair, 0
  %value = bitcast i32 %found to float
  %done = extractvalue { i32, i1 } %pair, 1
  br i1 %done, label %end, label %loop
end:
  ret void
}

; It expects what it last found, but goes on until another has written.
define amdgpu_kernel void @peek(ptr %word) {
entry:
  br label %loop
loop:
  %old = phi i32 [ 0, %entry ], [ %found, %loop ]
  %pair = cmpxchg ptr %word, i32 %old, i32 %old monotonic monotonic
  %found = extractvalue { i32, i1 } %pair, 0
  %done = icmp eq i32 %found, 7
  br i1 %done, label %end, label %loop
end:
  ret void
}

define amdgpu_kernel void @retry_until_set(ptr %word) {
entry:
  br label %outer
outer:
  %trip = phi i32 [ 0, %entry ], [ %next, %after ]
  br label %loop
loop:
  %old = phi i32 [ 0, %outer ], [ %found, %loop ]
  %pair = cmpxchg ptr %word, i32 %old, i32 %old monotonic monotonic
  %found = extractvalue { i32, i1 } %pair, 0
  %done = extractvalue { i32, i1 } %pair, 1
  br i1 %done, label %after, label %loop
after:
  %next = add i32 %trip, 1
  %stop = icmp eq i32 %found, 7
  br i1 %stop, label %end, label %outer
end:
  ret void
}

define amdgpu_kernel void @retry_within_loop(ptr %word) {
entry:
  br label %outer
outer:
  %trip = phi i32 [ 0, %entry ], [ %next, %after ]
  br label %loop
loop:
  %old = phi i32 [ 0, %outer ], [ %found, %loop ]
  %pair = cmpxchg ptr %word, i32 %old, i32 %old monotonic monotonic
  %found = extractvalue { i32, i1 } %pair, 0
  %done = extractvalue { i32, i1 } %pair, 1
  br i1 %done, label %after, label %loop
after:
  %next = add i32 %trip, 1
  %stop = icmp eq i32 %next, 7
  br i1 %stop, label %end, label %outer
end:
  ret void
}

define amdgpu_kernel void @sum(ptr %word, i32 %count) {
entry:
  br label %loop
loop:
  %index = phi i32 [ 0, %entry ], [ %next, %loop ]
  %total = phi i32 [ 0, %entry ], [ %more, %loop ]
  %value = load volatile i32, ptr %word
  %more = add i32 %total, %value
  %next = add i32 %index, 1
  %done = icmp eq i32 %next, %count
  br i1 %done, label %end, label %loop
end:
  store i32 %more, ptr %word
  ret void
}

define amdgpu_kernel void @through_call(ptr %function) {
  call void %function()
  ret void
}
