; RUN: %hone-opt %s --kernel=reads --fact=const0+8=3 --run=apply-facts | FileCheck %s

@buffer = addrspace(4) externally_initialized global [64 x i64] zeroinitializer
@leaked = addrspace(4) externally_initialized global i32 0
@polled = addrspace(4) externally_initialized global i32 0
@written = addrspace(4) externally_initialized global i32 0
@plain = addrspace(1) externally_initialized global i32 0
@llvm.compiler.used = appending addrspace(1) global [1 x ptr] [ptr addrspacecast (ptr addrspace(4) @buffer to ptr)]

; The loads say what the buffer holds, and its fields follow the arguments. No
; variable that device code may change, or give away, has any.
; CHECK: fields: [{"argument":0,"kind":"integer","matters":false,"offset":0,"size":4},
; CHECK-SAME: {"argument":1,"kind":"pointer","matters":false,"name":"buffer+0","offset":8,"size":8},
; CHECK-SAME: {"argument":1,"kind":"integer","matters":true,"name":"buffer+8","offset":16,"size":4}]
; CHECK: getelementptr i32, ptr %data, i32 3
define amdgpu_kernel void @reads(i32 %x) {
  %data = load ptr, ptr addrspace(4) @buffer
  %i = load i32, ptr addrspace(4) getelementptr (i8, ptr addrspace(4) @buffer, i64 8)
  %a = load i32, ptr addrspace(4) @leaked
  %b = load volatile i32, ptr addrspace(4) @polled
  %c = load i32, ptr addrspace(4) @written
  %d = load i32, ptr addrspace(1) @plain
  %at = getelementptr i32, ptr %data, i32 %i
  store i32 %x, ptr %at
  ret void
}

define void @elsewhere(ptr %out) {
  store ptr addrspace(4) @leaked, ptr %out
  call void @clear(ptr addrspacecast (ptr addrspace(4) @written to ptr))
  %first = call i32 @peek(ptr addrspace(4) @buffer)
  ret void
}

define void @clear(ptr %p) {
  store i32 0, ptr %p
  ret void
}

define i32 @peek(ptr addrspace(4) %p) {
  %v = load i32, ptr addrspace(4) %p
  ret i32 %v
}
