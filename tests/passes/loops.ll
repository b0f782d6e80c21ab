; DEFINE: %{loop} = %hone-opt %s --kernel=strided --fact=block=64 --run=facts
; RUN: %{loop} --fact=arg1=256 --run=trip-counts | FileCheck %s --check-prefix=EXACT
; RUN: %{loop} --fact=arg1=1000 --run=trip-counts | FileCheck %s --check-prefix=KEPT
; RUN: %{loop} --fact=arg1=0x100000000000 --run=trip-counts | FileCheck %s --check-prefix=KEPT
; RUN: %{loop} --fact=arg1=256 --run=trip-counts --run=unroll | FileCheck %s --check-prefix=UNROLLED
; RUN: %{loop} --fact=arg1=256000 --run=trip-counts --run=unroll | FileCheck %s --check-prefix=ROLLED
; RUN: %{loop} --fact=arg1=256 --run=narrow | FileCheck %s --check-prefix=NARROW
; RUN: %{loop} --run=narrow | FileCheck %s --check-prefix=WIDE

; EXACT: [[MORE:%.*]] = icmp ne i32 %{{.*}}, 4
; EXACT: br i1 [[MORE]]

; Threads make 15 or 16 trips, or more than the counter could hold.
; KEPT: br i1 %more

; UNROLLED-COUNT-4: store i8
; UNROLLED-NOT: br i1

; ROLLED: store i8
; ROLLED-NOT: store i8
; ROLLED: br i1

; NARROW: phi i32
; NARROW: icmp ult i32

; WIDE: phi i64
; WIDE: icmp ult i64
define amdgpu_kernel void @strided(ptr addrspace(1) %out, i64 %n) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %first = zext i32 %id to i64
  br label %loop
loop:
  %i = phi i64 [ %first, %entry ], [ %next, %loop ]
  %at = getelementptr i8, ptr addrspace(1) %out, i64 %i
  store i8 0, ptr addrspace(1) %at
  %next = add nuw i64 %i, 64
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}
