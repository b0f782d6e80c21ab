; RUN: %plugin %s | FileCheck %s

; CHECK: module asm ".pushsection
; A variable that is written is shared, under a name that linking leaves alone.
; CHECK: @counter.hone.{{[0-9A-F]+}} = internal addrspace(1) externally_initialized global
@counter = internal addrspace(1) global i32 5
; A table that is only read may be copied, unless its address shows.
; CHECK: @table = internal addrspace(4) constant
@table = internal addrspace(4) constant [2 x i32] [i32 1, i32 2]
; CHECK: @shown.hone.{{[0-9A-F]+}} = internal addrspace(4) externally_initialized
@shown = internal addrspace(4) constant i32 3
; CHECK: @tile = internal addrspace(3) global
@tile = internal addrspace(3) global i32 undef
; CHECK: @llvm.compiler.used = appending {{.*}}global [2 x ptr]

define amdgpu_kernel void @globals(ptr addrspace(1) %out, i32 %i) {
  %at = getelementptr i32, ptr addrspace(4) @table, i32 %i
  %entry = load i32, ptr addrspace(4) %at
  store i32 %entry, ptr addrspace(1) @counter
  store i32 %entry, ptr addrspace(3) @tile
  store ptr addrspace(4) @shown, ptr addrspace(1) %out
  ret void
}

; CHECK-LABEL: @contracts(
; CHECK: [[NEG:%.*]] = fneg float %b
; CHECK-NEXT: call float @llvm.fma.f32(float %a, float [[NEG]], float %c)
define float @contracts(float %a, float %b, float %c) {
  %product = fmul contract float %a, %b
  %sum = fsub contract float %c, %product
  ret float %sum
}

; CHECK-LABEL: @roundsTwice(
; CHECK-NEXT: fmul float
; CHECK-NEXT: fadd float
define float @roundsTwice(float %a, float %b, float %c) {
  %product = fmul float %a, %b
  %sum = fadd contract float %product, %c
  ret float %sum
}

; CHECK-LABEL: @fastMath(
; CHECK-NEXT: [[DIVISOR:%.*]] = call float @hone.opaque.float(float %b)
; CHECK-NEXT: [[INVERSE:%.*]] = call {{.*}}float @llvm.amdgcn.rcp.f32(float [[DIVISOR]])
; CHECK-NEXT: [[QUOTIENT:%.*]] = fmul float %a, [[INVERSE]]
; CHECK-NEXT: call float @llvm.fma.f32(float %a, float %b, float [[QUOTIENT]])
define float @fastMath(float %a, float %b) "unsafe-fp-math"="true" {
  %product = fmul fast float %a, %b
  %quotient = fdiv fast float %a, %b
  %sum = fadd fast float %product, %quotient
  ret float %sum
}

; CHECK-LABEL: @shifts(
; CHECK-NEXT: [[COUNT:%.*]] = and i32 %n, 31
; CHECK-NEXT: shl i32 1, [[COUNT]]
; CHECK-NEXT: lshr i32 %any, 3
define i32 @shifts(i32 %n) {
  %any = shl i32 1, %n
  %small = lshr i32 %any, 3
  ret i32 %small
}

; Only an index stays promised not to wrap, even if it is compared.
; CHECK-LABEL: @promises(
; CHECK-NEXT: %index = add nsw i32
; CHECK-NEXT: %limit = add i32
; CHECK-NEXT: %square = mul i32
; CHECK-NEXT: %size = call i32 @llvm.abs.i32(i32 %square, i1 false)
; CHECK-NOT: @llvm.assume
define i1 @promises(ptr addrspace(1) %out, i32 %n) {
  %index = add nsw i32 %n, 1
  %limit = add nsw i32 %n, 7
  %square = mul nsw i32 %n, %n
  %size = call range(i32 0, -2147483648) i32 @llvm.abs.i32(i32 %square, i1 true)
  %inside = icmp slt i32 %index, %limit
  call void @llvm.assume(i1 %inside)
  %at = getelementptr i32, ptr addrspace(1) %out, i32 %index
  store i32 %size, ptr addrspace(1) %at
  ret i1 %inside
}

; A counter keeps its promise if its bounds prove it. A step of 2 may pass them.
; CHECK-LABEL: @counters(
; CHECK: %next = add nsw i32 %i, 1
; CHECK-NEXT: %further = add i32 %j, 2
define i32 @counters(i32 %n, i32 %d) {
entry:
  %any = icmp sgt i32 %n, 0
  br i1 %any, label %loop, label %end
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %j = phi i32 [ 0, %entry ], [ %further, %loop ]
  %next = add nsw i32 %i, 1
  %further = add nsw i32 %j, 2
  %quotient = sdiv i32 %i, %d
  %sum = xor i32 %quotient, %j
  %done = icmp eq i32 %next, %n
  br i1 %done, label %end, label %loop
end:
  %last = phi i32 [ 0, %entry ], [ %sum, %loop ]
  ret i32 %last
}

; The negation must not move into the division, which would lose its flag.
; CHECK-LABEL: @quick_quotient(
; CHECK: %quotient = fdiv afn double
; CHECK-NEXT: [[HIDDEN:%.*]] = call double @hone.opaque.double(double %quotient)
; CHECK-NEXT: fneg double [[HIDDEN]]
define double @quick_quotient(double %x, double %y) {
  %quotient = fdiv fast double %x, %y
  %negated = fneg fast double %quotient
  ret double %negated
}

; Should %x turn out to be a half, the division must not become one of halves.
; CHECK-LABEL: @short_quotient(
; CHECK: [[HIDDEN:%.*]] = call float @hone.opaque.float(float %quotient)
; CHECK-NEXT: fptrunc float [[HIDDEN]] to half
define half @short_quotient(float %x) {
  %quotient = fdiv float 1.0, %x
  %short = fptrunc float %quotient to half
  ret half %short
}

; CHECK-LABEL: @adds_poison(
; CHECK-NEXT: atomicrmw fadd ptr addrspace(1) %sum, float 0.0
define void @adds_poison(ptr addrspace(1) %sum) {
  %old = atomicrmw fadd ptr addrspace(1) %sum, float poison monotonic
  ret void
}

; CHECK-LABEL: @approximates(
; CHECK-NEXT: [[HIDDEN:%.*]] = call float @hone.opaque.float(float %x)
; CHECK-NEXT: @llvm.amdgcn.rsq.f32(float [[HIDDEN]])
; CHECK-NEXT: fdiv float %rough, %x
define float @approximates(float %x) {
  %rough = call float @llvm.amdgcn.rsq.f32(float %x)
  %exact = fdiv float %rough, %x
  ret float %exact
}

; CHECK-LABEL: @flushes(
; CHECK-NEXT: [[X:%.*]] = call float @llvm.canonicalize.f32(float %x)
; CHECK-NEXT: [[Y:%.*]] = call float @llvm.canonicalize.f32(float %y)
; CHECK-NEXT: %product = fmul float [[X]], [[Y]]
; CHECK-NEXT: call float @llvm.canonicalize.f32(float %product)
define float @flushes(float %x, float %y) "denormal-fp-math-f32"="preserve-sign,preserve-sign" {
  %product = fmul float %x, %y
  ret float %product
}

; CHECK-NOT: unsafe-fp-math

; CHECK-LABEL: @folded(
; CHECK: store i32 0, ptr addrspace(1) %out
define amdgpu_kernel void @folded(ptr addrspace(1) %out) {
  store i32 poison, ptr addrspace(1) %out
  ret void
}
