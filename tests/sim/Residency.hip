// Grids whose work-groups wait, for each other or for something outside.

#include "tests/sim/Check.h"
#include <thread>

/// Three work-groups with this much LDS fit a compute unit.
constexpr unsigned LdsBytes = 20000;
/// Longer than the simulator watches a grid before it reports a deadlock.
constexpr std::chrono::seconds LongWait(4);

/// Ends only if all work-groups are resident at once.
extern "C" __global__ void meet(unsigned *Arrived) {
  if (threadIdx.x == 0) {
    atomicAdd(Arrived, 1);
    while (atomicAdd(Arrived, 0) < gridDim.x)
      __builtin_amdgcn_s_sleep(1);
  }
  __syncthreads();
}

/// Counts the work-groups that have started, and waits for a flag.
__global__ void await(unsigned *Started, volatile int *Flag) {
  atomicAdd(Started, 1);
  while (!*Flag)
    continue;
}

__global__ void raiseFlag(const unsigned *Started, int *Flag) {
  *Flag = *Started;
}

static int groupsThatFit(unsigned Lds) {
  int PerUnit, Units;
  HIP(hipOccupancyMaxActiveBlocksPerMultiprocessor(&PerUnit, meet, 128, Lds));
  HIP(hipDeviceGetAttribute(&Units, hipDeviceAttributeMultiprocessorCount, 0));
  return PerUnit * Units;
}

static void meetWith(int ExtraGroups, unsigned Lds) {
  Buffer<unsigned> Arrived(1);
  unsigned Groups = groupsThatFit(Lds) + ExtraGroups;
  meet<<<Groups, 128, Lds>>>(Arrived);
  REQUIRE(Arrived.read()[0] == Groups);
}

static void fitting() {
  meetWith(0, 0);
  meetWith(0, LdsBytes);
}

/// One thread waits for the kernel, and another releases it much later.
static void lateHost() {
  Buffer<unsigned> Started(1);
  int *Flag;
  HIP(hipHostMalloc(&Flag, sizeof(int)));
  *Flag = 0;
  std::thread Releaser([Flag] {
    std::this_thread::sleep_for(LongWait);
    __atomic_store_n(Flag, 1, __ATOMIC_RELEASE);
  });
  await<<<100, 1, LdsBytes>>>(Started, Flag);
  REQUIRE(Started.read()[0] == 100);
  Releaser.join();
}

static void lateStream() {
  Buffer<unsigned> Started(1);
  Buffer<int> Flag(1);
  hipStream_t Waiting, Raising;
  HIP(hipStreamCreate(&Waiting));
  HIP(hipStreamCreate(&Raising));
  await<<<100, 1, LdsBytes, Waiting>>>(Started, Flag);
  std::this_thread::sleep_for(LongWait);
  raiseFlag<<<1, 1, 0, Raising>>>(Started, Flag);
  HIP(hipDeviceSynchronize());
  REQUIRE(Flag.read()[0] == groupsThatFit(LdsBytes));
  REQUIRE(Started.read()[0] == 100);
}

int main(int Count, char **Arguments) {
  return runCase(Count, Arguments,
                 {{"fitting", fitting},
                  {"oneTooMany", [] { meetWith(1, LdsBytes); }},
                  {"lateHost", lateHost},
                  {"lateStream", lateStream}});
}
