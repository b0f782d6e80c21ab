; DEFINE: %{pack} = %hone-opt %s --fact=grid=1000 --fact=lds=0 --run=apply-facts --run=pack-blocks
; RUN: %{pack} --kernel=tile --fact=block=8 | FileCheck %s --check-prefix=PACKED
; RUN: %{pack} --kernel=tile --fact=block=8 --compute-units=304 | FileCheck %s --check-prefix=FEWER
; RUN: %{pack} --kernel=tile --fact=block=33 | FileCheck %s --check-prefix=KEPT
; RUN: %{pack} --kernel=waits --fact=block=8 | FileCheck %s --check-prefix=KEPT

; KEPT: "blocks":[1,1,1]
; FEWER: "blocks":[2,1,1]

; The copies are padded, or all would start in one bank.
; PACKED: "blocks":[8,1,1]
; PACKED: @hone.packed = internal addrspace(3) global [1152 x i8]
; PACKED: [[SLOT:%.*]] = udiv i32 %{{.*}}, 8
; PACKED: mul i32 [[SLOT]], 144
@shared = internal addrspace(3) global [32 x i32] poison, align 4
define amdgpu_kernel void @tile() {
  %thread = call i32 @llvm.amdgcn.workitem.id.x()
  %block = call i32 @llvm.amdgcn.workgroup.id.x()
  %own = getelementptr i32, ptr addrspace(3) @shared, i32 %thread
  store i32 %block, ptr addrspace(3) %own
  call void @llvm.amdgcn.s.barrier()
  ret void
}

define amdgpu_kernel void @waits(ptr addrspace(1) %turn) {
  %block = call i32 @llvm.amdgcn.workgroup.id.x()
  br label %spin
spin:
  %now = load volatile i32, ptr addrspace(1) %turn
  %mine = icmp eq i32 %now, %block
  br i1 %mine, label %end, label %spin
end:
  ret void
}
