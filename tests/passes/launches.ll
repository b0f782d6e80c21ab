; The passes that change a launch, on an MI300A.
; DEFINE: %{opt} = %hone-opt %s --compute-units=228 --fact=lds=0 --object=%t.o --run=apply-facts
; DEFINE: %{apart} = %{opt} --fact=arg0@1 --fact=arg1@2 --run=mark-overlap

; Lanes that walk the slow index get the fast one, unless the tuning keeps the launch.
; DEFINE: %{columns} = %{apart} --kernel=columns --fact=block=256 --fact=grid=8,2048
; RUN: %{columns} --run=retile | FileCheck %s --check-prefix=TILED
; RUN: %{columns} --run=retile --tuning='{"merge_threads":1}' | FileCheck %s --check-prefix=KEPT
; TILED: "reshaped":{"block":[{{64,4|16,16}},1]
; KEPT: result:
; KEPT-NOT: reshaped
define amdgpu_kernel void @columns(ptr addrspace(1) %out, ptr addrspace(1) %in) {
  %thread = call i32 @llvm.amdgcn.workitem.id.x()
  %block = call i32 @llvm.amdgcn.workgroup.id.x()
  %column = call i32 @llvm.amdgcn.workgroup.id.y()
  %first = mul i32 %block, 256
  %row = add i32 %first, %thread
  %start = mul i32 %row, 2048
  %index = add i32 %start, %column
  %from = getelementptr float, ptr addrspace(1) %in, i32 %index
  %value = load float, ptr addrspace(1) %from
  %to = getelementptr float, ptr addrspace(1) %out, i32 %index
  store float %value, ptr addrspace(1) %to
  ret void
}

; The highest lane wins this store, so the lanes must stay together.
; RUN: %{opt} --kernel=collides --fact=block=48,5 --fact=grid=1024 --run=retile --tuning='{"forced_passes":["retile"]}' \
; RUN:   | FileCheck %s --check-prefix=TOGETHER
; TOGETHER: it may rely on which threads share a wave
define amdgpu_kernel void @collides(ptr addrspace(1) %out) {
  %thread = call i32 @llvm.amdgcn.workitem.id.x()
  %row = call i32 @llvm.amdgcn.workitem.id.y()
  %to = getelementptr i32, ptr addrspace(1) %out, i32 %row
  store i32 %thread, ptr addrspace(1) %to
  ret void
}

; Both pointers may name one buffer, in which a lane reads before its neighbour writes.
; RUN: %{opt} --kernel=shifts --fact=block=48,5 --fact=grid=1 --run=retile --tuning='{"forced_passes":["retile"]}' \
; RUN:   | FileCheck %s --check-prefix=TOGETHER
define amdgpu_kernel void @shifts(ptr addrspace(1) %out, ptr addrspace(1) %in) {
  %thread = call i32 @llvm.amdgcn.workitem.id.x()
  %row = call i32 @llvm.amdgcn.workitem.id.y()
  %from = getelementptr [48 x i32], ptr addrspace(1) %in, i32 %row, i32 %thread
  %value = load i32, ptr addrspace(1) %from
  %to = getelementptr [48 x i32], ptr addrspace(1) %out, i32 %row, i32 %thread
  store i32 %value, ptr addrspace(1) %to
  ret void
}

; Lanes that rely on their order stay in their wave, but the waves of a lone block may spread over the chip.
; RUN: %{opt} --kernel=ordered --fact=block=1024 --fact=grid=1 --run=retile | FileCheck %s --check-prefix=SPREAD
; RUN: sed 's/"wavefront"/"workgroup"/' %s >%t.ll
; RUN: %hone-opt %t.ll --compute-units=228 --kernel=ordered --fact=lds=0 --fact=block=1024 --fact=grid=1 --run=apply-facts --run=retile \
; RUN:   | FileCheck %s --check-prefix=WHOLE
; SPREAD: "reshaped":{"block":[{{64|128|256}},1,1]
; WHOLE: the threads of a block work together
define amdgpu_kernel void @ordered(ptr addrspace(1) %grid) {
  %row = call i32 @llvm.amdgcn.workitem.id.x()
  %to = getelementptr [1000 x i64], ptr addrspace(1) %grid, i32 %row
  %from = getelementptr i64, ptr addrspace(1) %to, i32 1
  %value = load i64, ptr addrspace(1) %from
  fence syncscope("wavefront") acq_rel
  store i64 %value, ptr addrspace(1) %to
  ret void
}

; RUN: %{opt} --kernel=bounded --fact=block=256 --fact=grid=5000 --fact=arg1=1000 --run=drop-empty-blocks | FileCheck %s --check-prefix=DROPPED
; RUN: %{opt} --kernel=bounded --fact=block=256 --fact=grid=5000 --fact=arg1=1025 --run=drop-empty-blocks | FileCheck %s --check-prefix=RAGGED
; RUN: %{opt} --kernel=bounded --fact=block=256 --fact=grid=5000 --run=drop-empty-blocks | FileCheck %s --check-prefix=KEPT
; DROPPED: "grid":[4,1,1]
; RAGGED: "grid":[5,1,1]
; RUN: %{opt} --kernel=bounded --fact=block=256 --fact=grid=4 --fact=arg1=1000 --run=estimate-time | FileCheck %s --check-prefix=SHORT
; SHORT: "bound":"launch"
define amdgpu_kernel void @bounded(ptr addrspace(1) %out, i32 %count) {
  %thread = call i32 @llvm.amdgcn.workitem.id.x()
  %block = call i32 @llvm.amdgcn.workgroup.id.x()
  %first = mul i32 %block, 256
  %index = add i32 %first, %thread
  %works = icmp slt i32 %index, %count
  br i1 %works, label %work, label %done
work:
  %to = getelementptr i32, ptr addrspace(1) %out, i32 %index
  store i32 %index, ptr addrspace(1) %to
  br label %done
done:
  ret void
}

; Blocks that read each other's rows go to one die, but not if they update them in place.
; DEFINE: %{stencil} = --kernel=stencil --fact=block=256 --fact=grid=16384
; RUN: %{apart} %{stencil} --run=estimate-time --run=order-blocks | FileCheck %s --check-prefix=ORDERED
; RUN: %{apart} %{stencil} --run=order-blocks --gpu=gfx90a | FileCheck %s --check-prefix=KEPT
; RUN: %{opt} %{stencil} --fact=arg0@1 --fact=arg1@1 --run=order-blocks | FileCheck %s --check-prefix=RACES
; ORDERED: "bound":"memory"{{.*}}share the L2 of one die
; RACES: the order of its blocks may show
define amdgpu_kernel void @stencil(ptr addrspace(1) %out, ptr addrspace(1) %in) {
  %thread = call i32 @llvm.amdgcn.workitem.id.x()
  %block = call i32 @llvm.amdgcn.workgroup.id.x()
  %first = mul i32 %block, 256
  %index = add i32 %first, %thread
  %here = getelementptr double, ptr addrspace(1) %in, i32 %index
  %right = getelementptr double, ptr addrspace(1) %here, i32 1
  %below = getelementptr double, ptr addrspace(1) %here, i32 2048
  %a = load double, ptr addrspace(1) %right
  %b = load double, ptr addrspace(1) %below
  %sum = fadd double %a, %b
  %to = getelementptr double, ptr addrspace(1) %out, i32 %index
  store double %sum, ptr addrspace(1) %to
  ret void
}

; RUN: %{apart} --kernel=rows --fact=block=256 --fact=grid=4096 --run=limit-occupancy | FileCheck %s --check-prefix=LIMITED
; RUN: %{apart} %{stencil} --run=limit-occupancy | FileCheck %s --check-prefix=UNLIMITED
; LIMITED: "amdgpu-waves-per-eu"="1,{{2|4}}"
; UNLIMITED: define
; UNLIMITED-NOT: amdgpu-waves-per-eu
define amdgpu_kernel void @rows(ptr addrspace(1) %out, ptr addrspace(1) %in) {
entry:
  %thread = call i32 @llvm.amdgcn.workitem.id.x()
  %block = call i32 @llvm.amdgcn.workgroup.id.x()
  %first = mul i32 %block, 256
  %row = add i32 %first, %thread
  %start = mul i32 %row, 64
  br label %loop
loop:
  %column = phi i32 [ 0, %entry ], [ %next, %loop ]
  %sum = phi double [ 0.0, %entry ], [ %more, %loop ]
  %index = add i32 %start, %column
  %from = getelementptr double, ptr addrspace(1) %in, i32 %index
  %value = load double, ptr addrspace(1) %from
  %more = fadd double %sum, %value
  %next = add i32 %column, 1
  %again = icmp ult i32 %next, 64
  br i1 %again, label %loop, label %done
done:
  %to = getelementptr double, ptr addrspace(1) %out, i32 %row
  store double %more, ptr addrspace(1) %to
  ret void
}
