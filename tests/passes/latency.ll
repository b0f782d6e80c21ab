; The passes that let several loads wait together.
; DEFINE: %{opt} = %hone-opt %s --fact=block=64 --fact=arg0@1 --object=%t.o --run=apply-facts --run=mark-overlap
; DEFINE: %{loops} = %{opt} --fact=arg1@2 --kernel=strided --run=loop-simplify

; The counter may wrap, so the loop's own test stays around the counted trips.
; RUN: %{loops} --run=count-strided-trips | FileCheck %s --check-prefix=COUNTED
; RUN: %{loops} --run=count-strided-trips --run=loop-simplify --run=lcssa --run=overlap-trips | FileCheck %s --check-prefix=UNROLLED
; RUN: %{loops} --fact=arg2=4096 --fact=arg3=0 --run=lcssa --run=unroll-partly | FileCheck %s --check-prefix=UNROLLED
; COUNTED: udiv i32 %{{.*}}, 48
; COUNTED: br i1 %again
; UNROLLED-COUNT-4: load float
define amdgpu_kernel void @strided(ptr addrspace(1) %out, ptr addrspace(1) %in, i32 %end, i32 %start) {
entry:
  %thread = call i32 @llvm.amdgcn.workitem.id.x()
  br label %loop
loop:
  %index = phi i32 [ %start, %entry ], [ %next, %loop ]
  %sum = phi float [ 0.0, %entry ], [ %more, %loop ]
  %from = getelementptr float, ptr addrspace(1) %in, i32 %index
  %value = load float, ptr addrspace(1) %from
  %more = fadd float %sum, %value
  %next = add i32 %index, 48
  %again = icmp slt i32 %next, %end
  br i1 %again, label %loop, label %done
done:
  %to = getelementptr float, ptr addrspace(1) %out, i32 %thread
  store float %more, ptr addrspace(1) %to
  ret void
}

; A load passes a branch, but neither leaves its own nor passes a store that may change it.
; RUN: %{opt} --fact=arg1@2 --kernel=branches --run=hoist-loads | FileCheck %s --check-prefix=HOISTED
; RUN: %{opt} --fact=arg1@1 --kernel=branches --run=hoist-loads | FileCheck %s --check-prefix=STAYS
; HOISTED: %first = load
; HOISTED: %third = load
; HOISTED: side:
; HOISTED: %second = load
; STAYS: join:
; STAYS: %third = load
define amdgpu_kernel void @branches(ptr addrspace(1) %out, ptr addrspace(1) %in) {
  %thread = call i32 @llvm.amdgcn.workitem.id.x()
  %row = getelementptr [4 x i32], ptr addrspace(1) %in, i32 %thread
  %to = getelementptr i32, ptr addrspace(1) %out, i32 %thread
  %first = load i32, ptr addrspace(1) %row
  %is.set = icmp ne i32 %first, 0
  br i1 %is.set, label %side, label %join
side:
  %next = getelementptr i32, ptr addrspace(1) %row, i32 1
  %second = load i32, ptr addrspace(1) %next
  store i32 %second, ptr addrspace(1) %to
  br label %join
join:
  %last = getelementptr i32, ptr addrspace(1) %row, i32 2
  %third = load i32, ptr addrspace(1) %last
  store i32 %third, ptr addrspace(1) %out
  ret void
}
