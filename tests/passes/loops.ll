; DEFINE: %{loop} = %hone-opt %s --kernel=strided --fact=block=64 --run=apply-facts
; RUN: %{loop} --fact=arg1=256 --run=loop-simplify --run=expose-trip-counts | FileCheck %s --check-prefix=EXACT
; RUN: %{loop} --fact=arg1=1000 --run=loop-simplify --run=expose-trip-counts | FileCheck %s --check-prefix=KEPT
; RUN: %{loop} --fact=arg1=0x100000000000 --run=loop-simplify --run=expose-trip-counts | FileCheck %s --check-prefix=KEPT
; RUN: %{loop} --fact=arg1=256 --run=loop-simplify --run=expose-trip-counts --run=loop-simplify --run=lcssa --run=unroll-fully | FileCheck %s --check-prefix=UNROLLED
; RUN: %{loop} --fact=arg1=256000 --run=loop-simplify --run=expose-trip-counts --run=loop-simplify --run=lcssa --run=unroll-fully | FileCheck %s --check-prefix=ROLLED
; RUN: %{loop} --fact=arg1=256 --run=narrow-integers | FileCheck %s --check-prefix=NARROW
; RUN: %{loop} --run=narrow-integers | FileCheck %s --check-prefix=WIDE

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

; A weight that follows the inner counter and an argument is the same on each
; outer trip, so the inner loop goes although it is past the plain budget.
; RUN: %hone-opt %s --kernel=separable --tuning='{"unroll_budget":32}' --run=loop-simplify --run=lcssa --run=unroll-fully | FileCheck %s --check-prefix=SEPARABLE
; SEPARABLE-COUNT-4: store volatile float
define amdgpu_kernel void @separable(ptr addrspace(1) %out, float %x, i32 %rows) {
entry:
  br label %outer
outer:
  %row = phi i32 [ 0, %entry ], [ %next.row, %latch ]
  br label %inner
inner:
  %k = phi i32 [ 0, %outer ], [ %next, %inner ]
  %at = sitofp i32 %k to float
  %a = fsub float %at, %x
  %b = fmul float %a, %a
  %c = fmul float %b, %a
  %d = fadd float %c, %b
  %e = fmul float %d, %d
  %f = fadd float %e, %a
  %g = fmul float %f, %f
  %h = fadd float %g, %b
  %i = fmul float %h, %h
  store volatile float %i, ptr addrspace(1) %out
  %next = add i32 %k, 1
  %more = icmp ult i32 %next, 4
  br i1 %more, label %inner, label %latch
latch:
  %next.row = add i32 %row, 1
  %again = icmp ult i32 %next.row, %rows
  br i1 %again, label %outer, label %end
end:
  ret void
}
