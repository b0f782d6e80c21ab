// The kernel with which the runtime copies a launch's data and compares two
// results. Protocol.h has its contract. It is IR, which compiles in a tenth of
// the time that HIP's headers take.

#include "jit/model/Support.h"
#include "jit/worker/Source.h"
#include "llvm/AsmParser/Parser.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/SourceMgr.h"

using namespace llvm;

namespace hone {

// A GPU does not repeat the sign of a NaN that it makes. So two words count as
// equal if both hold that NaN, as a float or as the upper half of a double.
static constexpr StringLiteral CheckKernelIr = R"(
target triple = "amdgcn-amd-amdhsa"

define protected amdgpu_kernel void @hone_check(
    ptr addrspace(1) %source, ptr addrspace(1) %first, ptr addrspace(1) %second,
    i64 %count, i64 %threads, ptr addrspace(1) %differs) {
entry:
  %block = call i32 @llvm.amdgcn.workgroup.id.x()
  %thread = call i32 @llvm.amdgcn.workitem.id.x()
  %base = mul i32 %block, 256
  %id = add i32 %base, %thread
  %start = zext i32 %id to i64
  %copies = icmp ne ptr addrspace(1) %source, null
  br label %loop
loop:
  %i = phi i64 [ %start, %entry ], [ %next, %step ]
  %inside = icmp ult i64 %i, %count
  br i1 %inside, label %body, label %done
body:
  %p = getelementptr <4 x i32>, ptr addrspace(1) %first, i64 %i
  %q = getelementptr <4 x i32>, ptr addrspace(1) %second, i64 %i
  br i1 %copies, label %copy, label %compare
copy:
  %from = getelementptr <4 x i32>, ptr addrspace(1) %source, i64 %i
  %data = load <4 x i32>, ptr addrspace(1) %from
  store <4 x i32> %data, ptr addrspace(1) %p
  store <4 x i32> %data, ptr addrspace(1) %q
  br label %step
compare:
  %a = load <4 x i32>, ptr addrspace(1) %p
  %b = load <4 x i32>, ptr addrspace(1) %q
  %size = and <4 x i32> %a, splat (i32 u0x7fffffff)
  %float = icmp eq <4 x i32> %size, splat (i32 u0x7fc00000)
  %double = icmp eq <4 x i32> %size, splat (i32 u0x7ff80000)
  %nan = or <4 x i1> %float, %double
  %mask = select <4 x i1> %nan, <4 x i32> splat (i32 u0x7fffffff),
                                <4 x i32> splat (i32 -1)
  %changed = xor <4 x i32> %a, %b
  %bits = and <4 x i32> %changed, %mask
  %any = call i32 @llvm.vector.reduce.or(<4 x i32> %bits)
  %same = icmp eq i32 %any, 0
  br i1 %same, label %step, label %tell
tell:
  store atomic i32 1, ptr addrspace(1) %differs release, align 4
  br label %done
step:
  %next = add i64 %i, %threads
  br label %loop
done:
  ret void
}

declare i32 @llvm.amdgcn.workgroup.id.x()
declare i32 @llvm.amdgcn.workitem.id.x()
declare i32 @llvm.vector.reduce.or(<4 x i32>)
)";

Expected<Variant> compileCheckKernel(StringRef Target) {
  LLVMContext Context;
  SMDiagnostic Problem;
  auto M = parseAssemblyString(CheckKernelIr, Problem, Context);
  if (!M)
    return createStringError(Problem.getMessage());
  Variant Made;
  HONE_TRY(runBackEnd(*M, Target).moveInto(Made.Object));
  return Made;
}

} // namespace hone
