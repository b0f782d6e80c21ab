; A load stays before the barrier that follows it, though only a later block uses it.
; RUN: %hone-opt %s --kernel=k --run=optimize --object=%t > /dev/null
; RUN: %objdump -d %t | FileCheck %s

; CHECK: ds_read_b32
; CHECK: s_barrier
; CHECK: global_store_dword

@shared = addrspace(3) global [256 x i32] poison

define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %wanted) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %own = getelementptr i32, ptr addrspace(3) @shared, i32 %id
  %seen = load i32, ptr addrspace(3) %own
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %keeps = icmp eq i32 %wanted, 1
  br i1 %keeps, label %keep, label %done
keep:
  store i32 %seen, ptr addrspace(1) %out
  br label %done
done:
  store i32 %wanted, ptr addrspace(3) %own
  ret void
}
