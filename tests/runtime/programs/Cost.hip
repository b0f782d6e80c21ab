// Measures what launches cost the host. Prints "NAME VALUE" lines.

#include "tests/runtime/programs/Work.h"
#include <algorithm>
#include <chrono>
#include <csignal>
#include <fstream>
#include <hip/hip_ext.h>
#include <link.h>
#include <sys/resource.h>

KERNEL(work)

/// Counts this thread's instructions by stepping through them, which needs no
/// performance counters and is exact.
namespace stepping {

struct Counts {
  long All = 0, InHone = 0;
  /// In other libraries, between entering Hone and reaching HIP: there would be
  /// some for a lock or an allocation.
  long CalledByHone = 0;
};
static Counts Now;
static bool HasReachedHip;
/// A step takes microseconds, and HIP takes thousands of them.
static bool StopsAtHip;
static const link_map *Hone, *Hip;

static const link_map *libraryAt(void *Address) {
  static std::pair<uintptr_t, link_map *> Pages[1024];
  auto &[Page, Library] = Pages[(uintptr_t(Address) >> 12) % 1024];
  if (Dl_info Info; std::exchange(Page, uintptr_t(Address) >> 12) != Page)
    dladdr1(Address, &Info, reinterpret_cast<void **>(&Library),
            RTLD_DL_LINKMAP);
  return Library;
}

static void onStep(int, siginfo_t *Info, void *Context) {
  const link_map *Library = libraryAt(Info->si_addr);
  HasReachedHip |= Library == Hip;
  if (HasReachedHip && StopsAtHip)
    static_cast<ucontext_t *>(Context)->uc_mcontext.gregs[REG_EFL] &= ~0x100;
  ++Now.All;
  Now.InHone += Library == Hone;
  Now.CalledByHone += Now.InHone && Library != Hone && !HasReachedHip;
}

static void setUp() {
  struct sigaction Action{};
  Action.sa_sigaction = onStep;
  Action.sa_flags = SA_SIGINFO;
  sigaction(SIGTRAP, &Action, nullptr);
  if (void *Wait = dlsym(RTLD_DEFAULT, "_ZN4hone3api4waitEv"))
    Hone = libraryAt(Wait);
  Hip = libraryAt(dlsym(RTLD_DEFAULT, "hipDriverGetVersion"));
}

__attribute__((noinline)) static Counts
count(const std::function<void()> &Call) {
  Now = {};
  HasReachedHip = false;
  asm volatile("pushf; orl $0x100, (%%rsp); popf" ::: "memory", "cc");
  Call();
  asm volatile("pushf; andl $~0x100, (%%rsp); popf" ::: "memory", "cc");
  return Now;
}

} // namespace stepping

/// Prints the launch with the fewest instructions: HIP's housekeeping varies.
static void measure(const char *Name,
                    const std::function<hipError_t()> &Launch) {
  if (!Words.empty() &&
      std::find(Words.begin(), Words.end(), Name) == Words.end())
    return;
  std::vector<stepping::Counts> Samples;
  for (int I = 0; I < 8; ++I) {
    HIP(Launch());
    if (I >= 3)
      Samples.push_back(stepping::count([&] { HIP(Launch()); }));
    HIP(hipDeviceSynchronize());
  }
  auto Least =
      *std::min_element(Samples.begin(), Samples.end(),
                        [](auto &A, auto &B) { return A.All < B.All; });
  printf("%s.all %ld\n%s.hone %ld\n%s.called %ld\n", Name, Least.All, Name,
         Least.InHone, Name, Least.CalledByHone);
}

static void measureGraph(Job &J, int Nodes) {
  hipGraph_t Graph;
  hipGraphExec_t Executable;
  hipGraphNode_t Last = nullptr;
  hipKernelNodeParams Params = J.node(work);
  HIP(hipGraphCreate(&Graph, 0));
  for (int I = 0; I < Nodes; ++I) {
    hipGraphNode_t Before = Last;
    HIP(hipGraphAddKernelNode(&Last, Graph, I ? &Before : nullptr, I != 0,
                              &Params));
  }
  HIP(hipGraphInstantiateWithFlags(&Executable, Graph, 0));
  measure(("graph" + std::to_string(Nodes)).c_str(),
          [&] { return hipGraphLaunch(Executable, nullptr); });
}

static void hits() {
  Job J;
  const void *Stub = reinterpret_cast<const void *>(work);
  unsigned Grid = J.grid().x, Block = J.Block;
  hipFunction_t F;
  HIP(hipGetFuncBySymbol(&F, Stub));
  stepping::setUp();

  measure("hipLaunchKernel", [&] {
    return hipLaunchKernel(Stub, Grid, Block, J.Pointers, 0, nullptr);
  });
  measure("hipLaunchKernel_spt", [&] {
    return hipLaunchKernel_spt(Stub, Grid, Block, J.Pointers, 0, nullptr);
  });
  measure("hipExtLaunchKernel", [&] {
    return hipExtLaunchKernel(Stub, Grid, Block, J.Pointers, 0, nullptr,
                              nullptr, nullptr, 0);
  });
  measure("hipLaunchCooperativeKernel", [&] {
    return hipLaunchCooperativeKernel(Stub, Grid, Block, J.Pointers, 0,
                                      nullptr);
  });
  measure("hipModuleLaunchKernel", [&] {
    return hipModuleLaunchKernel(F, Grid, 1, 1, Block, 1, 1, 0, nullptr,
                                 J.Pointers, nullptr);
  });
  measure("hipModuleLaunchKernel/buffer", [&] {
    return hipModuleLaunchKernel(F, Grid, 1, 1, Block, 1, 1, 0, nullptr,
                                 nullptr, J.Buffer);
  });
  measure("hipExtModuleLaunchKernel", [&] {
    return hipExtModuleLaunchKernel(F, J.Count, 1, 1, Block, 1, 1, 0, nullptr,
                                    J.Pointers, nullptr);
  });
  measure("hipModuleLaunchCooperativeKernel", [&] {
    return hipModuleLaunchCooperativeKernel(F, Grid, 1, 1, Block, 1, 1, 0,
                                            nullptr, J.Pointers);
  });
  stepping::StopsAtHip = true;
  measureGraph(J, 1);
  measureGraph(J, 1000);
  J.check();
}

static double nanoseconds(clockid_t Clock) {
  timespec Time;
  clock_gettime(Clock, &Time);
  return Time.tv_sec * 1e9 + Time.tv_nsec;
}

static double residentMegabytes() {
  double Size, Resident;
  std::ifstream("/proc/self/statm") >> Size >> Resident;
  return Resident * getpagesize() / 1e6;
}

/// Makes HIP load the kernel, which is no cost of Hone's.
static void load() {
  hipFuncAttributes Attributes;
  HIP(hipFuncGetAttributes(&Attributes, reinterpret_cast<const void *>(work)));
}

// The rest are run with HIP's launches dropped, so that only Hone takes time.

static void longestWait() {
  Job J;
  load();
  double First = 0, Longest = 0;
  for (int I = 0; I < 3000; ++I) {
    J.Width = I < 1000 ? 5 : I;
    double Start = nanoseconds(CLOCK_MONOTONIC);
    J.launch(work);
    double Took = nanoseconds(CLOCK_MONOTONIC) - Start;
    double &Record = I ? Longest : First;
    Record = std::max(Record, Took);
    usleep(100);
  }
  printf("first %f\nlongest %f\n", First / 1e6, Longest / 1e6);
}

static void cold() {
  Job J;
  load();
  double Start = nanoseconds(CLOCK_PROCESS_CPUTIME_ID);
  for (int I = 0; I < 10; ++I)
    J.launch(work);
  printf("ms %f\nmegabytes %f\n",
         (nanoseconds(CLOCK_PROCESS_CPUTIME_ID) - Start) / 1e6,
         residentMegabytes());
}

static void changing() {
  Job J;
  for (int I = 0; I < 100'000; ++I) {
    (Words.at(0) == "bound" ? J.Width
     : Words[0] == "index"  ? J.Step
                            : J.Count) = I + 1;
    J.launch(work);
    if (I % 100 == 99)
      waitForHone();
  }
}

/// Prints the time of a launch and the memory in use, over \p Count launches.
static void phase(const char *Name, int Count,
                  const std::function<void(int)> &Launch) {
  double Start = nanoseconds(CLOCK_THREAD_CPUTIME_ID);
  for (int I = 0; I < Count; ++I)
    Launch(I);
  printf("%s.ns %f\n%s.megabytes %f\n", Name,
         (nanoseconds(CLOCK_THREAD_CPUTIME_ID) - Start) / Count, Name,
         residentMegabytes());
}

static void million() {
  Job J;
  auto Launch = [&](int I) {
    J.Step = I;
    HIP(hipLaunchKernel(reinterpret_cast<const void *>(work), 4, 64, J.Pointers,
                        0, nullptr));
  };
  phase("warm-up", 1000, Launch);
  waitForHone();
  phase("early", 100'000, Launch);
  phase("middle", 800'000, Launch);
  phase("late", 100'000, Launch);
}

/// Each load of the module gives two kernels of their own.
static void manyKernels() {
  Job J;
  std::vector<hipFunction_t> All;
  for (int I = 0; I < 5000; ++I) {
    hipModule_t Module;
    HIP(hipModuleLoad(&Module, Words.at(0).c_str()));
    for (const char *Name : {"fromFile", "fromMemory"})
      HIP(hipModuleGetFunction(&All.emplace_back(), Module, Name));
  }
  size_t Done = 0;
  for (auto [Name, Count] :
       {std::pair("early", 1000), {"middle", 8000}, {"late", 1000}}) {
    phase(Name, Count * 10, [&](int I) {
      HIP(hipModuleLaunchKernel(All[Done + I / 10], 4, 1, 1, 64, 1, 1, 0,
                                nullptr, J.Pointers, nullptr));
    });
    Done += Count;
  }
}

int main(int Count, char **Given) {
  return runScenario(Count, Given,
                     {{"hits", hits},
                      {"longest-wait", longestWait},
                      {"cold", cold},
                      {"changing", changing},
                      {"million", million},
                      {"many-kernels", manyKernels}});
}
