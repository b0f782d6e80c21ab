; DEFINE: %{promote} = %hone-opt %s --object=%t.o --run=list-arrays --run=apply-facts --run=promote-arrays --run=dce --run=mem2reg --run=infer-address-spaces --run=early-cse --run='instcombine<no-verify-fixpoint>'
; DEFINE: %{lanes} = %{promote} --kernel=per_lane

; 32 rows, each of 96 words: the block's 80 threads rounded up to the banks.
; RUN: %{lanes} --fact=block=20,4 --fact=lds=0 | FileCheck %s --check-prefix=LDS
; LDS: "place":"lds","reason":"per-lane index; each lane has its own bank"
; LDS: @hone.array = {{.*}} [12288 x i8]
; LDS: call {{.*}}range(i32 0, 4) i32 @llvm.amdgcn.workitem.id.y()

; 32768 bytes fit beside 1024 static ones and 31744 dynamic ones, and no more.
; RUN: %{lanes} --fact=block=256 '--fact=lds<=31744' | FileCheck %s --check-prefix=FITS
; RUN: %{lanes} --fact=block=256 '--fact=lds<=31745' | FileCheck %s --check-prefix=FULL
; RUN: %{lanes} --fact=block=256 --fact=lds=0 '--tuning={"waves_per_unit":4}' | FileCheck %s --check-prefix=FULL
; FITS: "place":"lds"
; FULL: "place":"scratch","reason":"it would take 32768 bytes of LDS, which do not fit"
; FULL: alloca [32 x i32]

; RUN: %{lanes} --fact=lds=0 | FileCheck %s --check-prefix=UNKNOWN
; UNKNOWN: "place":"scratch","reason":"LDS needs a known block size"

; RUN: %{lanes} --fact=block=64 --fact=lds=0 '--tuning={"arrays":["registers"]}' | FileCheck %s --check-prefix=TUNED
; RUN: %{lanes} --fact=block=1024 --fact=lds=0 '--tuning={"arrays":["lds"]}' | FileCheck %s --check-prefix=REFUSED
; TUNED: "place":"registers","reason":"chosen by tuning"
; REFUSED: "place":"scratch","reason":"{{.*}}; the tuned place cannot hold it"
@shared = addrspace(3) global [256 x i32] poison
define amdgpu_kernel void @per_lane(ptr addrspace(1) %out) {
  %a = alloca [32 x i32], addrspace(5)
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %mixed = mul i32 %id, 77
  %i = and i32 %mixed, 31
  %p = getelementptr inbounds i32, ptr addrspace(5) %a, i32 %i
  store i32 %id, ptr addrspace(5) %p
  %j = load i32, ptr addrspace(3) @shared
  %q = getelementptr inbounds i32, ptr addrspace(5) %a, i32 %j
  %v = load i32, ptr addrspace(5) %q
  store i32 %v, ptr addrspace(1) %out
  ret void
}

; RUN: %{promote} --kernel=wave_wide --fact=block=256 --fact=lds=0 | FileCheck %s --check-prefix=WAVE
; WAVE: "place":"registers","reason":"wave-wide index; the wave's index names the register"
; WAVE: extractelement <32 x i32> %{{.*}}, i32 %i
define amdgpu_kernel void @wave_wide(ptr addrspace(1) %out, i32 %i) {
  %a = alloca [32 x i32], addrspace(5)
  call void @llvm.memcpy.p5.p1.i32(ptr addrspace(5) align 4 %a, ptr addrspace(1) align 4 %out, i32 128, i1 false)
  %p = getelementptr inbounds i32, ptr addrspace(5) %a, i32 %i
  %v = load i32, ptr addrspace(5) %p
  store i32 %v, ptr addrspace(1) %out
  ret void
}

; An array that SROA dissolves is reported too.
; RUN: %hone-opt %s --kernel=wave_wide --fact=arg1=3 --run=optimize | FileCheck %s --check-prefix=FOLDED
; FOLDED: "place":"registers","reason":"every index became a constant","type":"[32 x i32]"

; A large array that is seldom used is not worth the occupancy, but shrinks.
; RUN: %{promote} --kernel=seldom --fact=block=64 --fact=lds=0 | FileCheck %s --check-prefix=SELDOM
; SELDOM: "place":"scratch","reason":"in LDS it would cut occupancy from 8.0 to 0.5 waves"
; SELDOM: alloca [512 x i8]
define amdgpu_kernel void @seldom(ptr addrspace(1) %out, i32 %pick) {
  %a = alloca [1000 x i32], addrspace(5)
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %sum = add i32 %id, %pick
  %i = and i32 %sum, 127
  %p = getelementptr inbounds i32, ptr addrspace(5) %a, i32 %i
  store i32 %id, ptr addrspace(5) %p
  %j = and i32 %pick, 127
  %q = getelementptr inbounds i32, ptr addrspace(5) %a, i32 %j
  %v = load i32, ptr addrspace(5) %q
  store i32 %v, ptr addrspace(1) %out
  ret void
}

; RUN: %{promote} --kernel=pinned --fact=block=64 --fact=lds=0 | FileCheck %s --check-prefix=PINNED
; PINNED: "place":"scratch","reason":"the code depends on its address being private"
define amdgpu_kernel void @pinned(ptr addrspace(1) %out) {
  %a = alloca [4 x i32], addrspace(5)
  store ptr addrspace(5) %a, ptr addrspace(1) %out
  ret void
}

; LLVM made this array a vector. Eight elements fit LDS at full occupancy;
; sixteen do not, and stay in registers.
; RUN: %{promote} --kernel=vector --fact=block=256 --fact=lds=0 --fact=arg1=7 | FileCheck %s --check-prefix=SHORT
; RUN: %{promote} --kernel=vector --fact=block=256 --fact=lds=0 --fact=arg1=15 | FileCheck %s --check-prefix=LONG
; SHORT: "declared_bytes":64,"place":"lds"{{.*}}"used_bytes":32}
; SHORT-NOT: insertelement <16 x i32>
; LONG: "declared_bytes":64,"place":"registers"
define amdgpu_kernel void @vector(ptr addrspace(1) %out, i32 %mask, i32 %trips) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  br label %loop
loop:
  %bins = phi <16 x i32> [ zeroinitializer, %entry ], [ %updated, %loop ]
  %trip = phi i32 [ 0, %entry ], [ %next, %loop ]
  %product = mul i32 %id, %trip
  %i = and i32 %product, %mask
  %old = extractelement <16 x i32> %bins, i32 %i
  %new = add i32 %old, 1
  %updated = insertelement <16 x i32> %bins, i32 %new, i32 %i
  %next = add i32 %trip, 1
  %done = icmp eq i32 %next, %trips
  br i1 %done, label %end, label %loop
end:
  %v = extractelement <16 x i32> %updated, i32 2
  store i32 %v, ptr addrspace(1) %out
  ret void
}
