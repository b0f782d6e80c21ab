// Kernels whose every instruction is known, and kernels that must be stopped.

#include "tests/sim/Check.h"
#include <cassert>
#include <cstring>

#define KERNEL extern "C" __global__ void

/// The compiler adds s_endpgm and, for the pointer, one scalar load.
KERNEL counted(int *Memory) {
  asm volatile("s_mov_b32 s20, 10\n"
               "v_mov_b32 v1, 0\n"
               "1:\n"
               "v_rcp_f32 v2, v1\n"
               "s_nop 0\n"
               "ds_read_b32 v3, v1\n"
               "global_load_dword v4, v1, %0\n"
               "s_waitcnt vmcnt(0) lgkmcnt(0)\n"
               "s_add_i32 s20, s20, -1\n"
               "s_cmp_lg_u32 s20, 0\n"
               "s_cbranch_scc1 1b\n"
               "s_mov_b64 exec, 0\n"
               "v_mov_b32 v1, 0" ::"s"(Memory)
               : "s20", "v1", "v2", "v3", "v4", "v9", "scc");
}

KERNEL privateArray(int *Out, int Index) {
  volatile int Items[8];
  auto *Private = (volatile __attribute__((address_space(5))) int *)Items;
  Private[0] = 1;
  *Out = Private[Index];
}

KERNEL sharedArray(int *Out, int Index) {
  extern __shared__ int Items[];
  *Out = Items[Index];
}

KERNEL undefinedRegisters(int *Out) {
  asm volatile("v_mov_b32 %0, v7\nv_mov_b32 %1, s30"
               : "=v"(Out[0]), "=v"(Out[1])::"v7", "s30");
}

/// Reads Memory[0] with the scalar unit before and after a store to it, and
/// again after an invalidation.
KERNEL scalarReads(int *Memory) {
  auto Read = [Memory] {
    int Value;
    asm volatile("s_load_dword %0, %1, 0\ns_waitcnt lgkmcnt(0)"
                 : "=s"(Value)
                 : "s"(Memory)
                 : "memory");
    return Value;
  };
  Memory[1] = Read();
  Memory[0] += 1;
  __threadfence();
  Memory[2] = Read();
  __builtin_amdgcn_s_dcache_inv();
  Memory[3] = Read();
  Memory[0] += 1;
}

KERNEL halfLoad(int *Memory) {
  int Value = -1;
  asm volatile("global_load_short_d16_hi %0, %1, off\ns_waitcnt vmcnt(0)"
               : "+v"(Value)
               : "v"(Memory)
               : "memory");
  *Memory = Value;
}

KERNEL storeTo(int *Address) { *Address = 1; }
KERNEL trapping() { __builtin_trap(); }
KERNEL asserting(int Value) { assert(Value == 1); }
KERNEL undeclaredVgpr() { asm volatile("v_mov_b32 v200, 0"); }
KERNEL undeclaredSgpr() { asm volatile("s_mov_b32 s90, 0"); }
KERNEL unsupported() { asm volatile("v_cubeid_f32 v0, v0, v0, v0" ::: "v0"); }
KERNEL illegal() { asm volatile(".long 0xffffffff"); }

static int *someMemory() { return *new Buffer<int>(1); }

static void junk() {
  Buffer<int> Out(4);
  for (int Launch = 0; Launch < 2; ++Launch) {
    undefinedRegisters<<<1, 1>>>(Out);
    privateArray<<<1, 1>>>(Out + 2, 5);
    sharedArray<<<1, 1, 64>>>(Out + 3, 15);
    for (int Value : Out.read())
      REQUIRE(std::abs(Value) > 1000);
  }
}

static void scalarCache() {
  Buffer<int> Memory(4);
  scalarReads<<<1, 1>>>(Memory);
  scalarReads<<<1, 1>>>(Memory);
  REQUIRE(Memory.read() == std::vector<int>{4, 2, 2, 3});
}

static void sramEcc() {
  hipDeviceProp_t Properties;
  HIP(hipGetDeviceProperties(&Properties, 0));
  REQUIRE(strstr(Properties.gcnArchName, ":sramecc+"));
  Buffer<int> Memory(std::vector<int>{0x12345678});
  halfLoad<<<1, 1>>>(Memory);
  REQUIRE(Memory.read()[0] == 0x56780000);
}

template <bool Managed> static void afterFree() {
  int *Freed;
  storeTo<<<1, 1>>>(someMemory());
  HIP(Managed ? hipMallocManaged(&Freed, 64 << 20)
              : hipMalloc(&Freed, 64 << 20));
  HIP(hipFree(Freed));
  storeTo<<<1, 1>>>(Freed);
}

static void otherGpu() {
  Buffer<int> OnFirst(1);
  HIP(hipSetDevice(1));
  storeTo<<<1, 1>>>(OnFirst);
  HIP(hipDeviceSynchronize());
}

int main(int Count, char **Arguments) {
  return runCase(
      Count, Arguments,
      {{"counted", [] { counted<<<3, 65, 16>>>(someMemory()); }},
       {"junk", junk},
       {"scalarCache", scalarCache},
       {"sramEcc", sramEcc},
       {"inScratch", [] { privateArray<<<1, 1>>>(someMemory(), 7); }},
       {"pastScratch", [] { privateArray<<<1, 1>>>(someMemory(), 100); }},
       {"pastLds", [] { sharedArray<<<1, 1, 64>>>(someMemory(), 16); }},
       {"wild", [] { storeTo<<<1, 1>>>(reinterpret_cast<int *>(0x1230)); }},
       {"hostPointer", [] { storeTo<<<1, 1>>>(new int[1 << 20] + 5000); }},
       {"afterFree", afterFree<false>},
       {"afterManagedFree", afterFree<true>},
       {"otherGpu", otherGpu},
       {"trap", [] { trapping<<<1, 1>>>(); }},
       {"assert", [] { asserting<<<1, 1>>>(2); }},
       {"undeclaredVgpr", [] { undeclaredVgpr<<<1, 1>>>(); }},
       {"undeclaredSgpr", [] { undeclaredSgpr<<<1, 1>>>(); }},
       {"unsupported", [] { unsupported<<<1, 1>>>(); }},
       {"illegal", [] { illegal<<<1, 1>>>(); }}});
}
