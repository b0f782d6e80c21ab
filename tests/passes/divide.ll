; RUN: %hone-opt %s --kernel=small --fact=block=256 --fact=arg1=7 --run=apply-facts --run=expand-divisions | FileCheck %s --check-prefix=SMALL
; RUN: %hone-opt %s --kernel=wide --fact=arg2=7 --run=apply-facts --run=expand-divisions | FileCheck %s --check-prefix=WIDE
; RUN: %hone-opt %s --kernel=rest --run=find-remainders | FileCheck %s --check-prefix=REST

; ceil(2^32 / 7) needs no shift or correction below 256.
; SMALL: mul i64 %{{.*}}, 613566757
; SMALL-NOT: udiv
define amdgpu_kernel void @small(ptr addrspace(1) %out, i32 %d) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %q = udiv i32 %id, %d
  store i32 %q, ptr addrspace(1) %out
  ret void
}

; WIDE-COUNT-4: mul i64
; WIDE-NOT: urem
define amdgpu_kernel void @wide(ptr addrspace(1) %out, i64 %x, i64 %d) {
  %r = urem i64 %x, %d
  store i64 %r, ptr addrspace(1) %out
  ret void
}

; REST: srem i32 %id, 104
; REST: %other = add i32 %id, %wrong
define amdgpu_kernel void @rest(ptr addrspace(1) %out, i32 %id) {
  %row = sdiv i32 %id, 104
  %start = mul i32 %row, -104
  %column = add i32 %start, %id
  store volatile i32 %column, ptr addrspace(1) %out
  %wrong = mul i32 %row, -105
  %other = add i32 %id, %wrong
  store volatile i32 %other, ptr addrspace(1) %out
  ret void
}
