// Launches through each of HIP's entry points, validly and not.

#include "tests/runtime/programs/Work.h"
#include <fstream>
#include <hip/hip_cooperative_groups.h>
#include <hip/hip_ext.h>
#include <iterator>

KERNEL(chevrons)
KERNEL(macro)
KERNEL(onStream)
KERNEL(extended)
KERNEL(perThread)
KERNEL(cooperative)
KERNEL(cooperativePerThread)
KERNEL(modulePointers)
KERNEL(moduleBuffer)
KERNEL(moduleExtended)
KERNEL(moduleExtendedBuffer)
KERNEL(moduleCooperative)
KERNEL(multiDevice)
KERNEL(guarded)
KERNEL(configured)

extern "C" __global__ void __launch_bounds__(128)
    bounded(const int *In, int *Out, int Count, int Width, int Step) {
  int Index = blockIdx.x * blockDim.x + threadIdx.x;
  if (Index < Count)
    Out[Index] = blend(In, Index, Count, Width, Step);
}

/// Each thread hands its result to one in another block.
extern "C" __global__ void gridSync(const int *In, int *Out, int Count,
                                    int Width, int Step) {
  int Index = blockIdx.x * blockDim.x + threadIdx.x;
  Out[Count + Index] = blend(In, Index, Count, Width, Step);
  cooperative_groups::this_grid().sync();
  Out[Count - 1 - Index] = Out[2 * Count - 1 - Index];
}

/// Right only if it sees that To may be From.
extern "C" __global__ void overlapping(const int *From, int *To, int Rounds) {
  for (int K = 0; K < Rounds; ++K)
    To[threadIdx.x] += From[threadIdx.x];
}

template <typename Kernel> static const void *stub(Kernel K) {
  return reinterpret_cast<const void *>(K);
}

template <typename Kernel> static hipFunction_t functionOf(Kernel K) {
  hipFunction_t Function;
  HIP(hipGetFuncBySymbol(&Function, stub(K)));
  return Function;
}

static void launchFromStubs(Job &J, hipStream_t Stream) {
  J.launch(chevrons);
  J.check();
  hipLaunchKernelGGL(macro, J.grid(), J.Block, 0, nullptr, J.In, J.Out, J.Count,
                     J.Width, J.Step);
  J.check();
  J.launch(onStream, Stream);
  J.check(Stream);

  hipEvent_t Start, Stop;
  float Ms = 0;
  HIP(hipEventCreate(&Start));
  HIP(hipEventCreate(&Stop));
  HIP(hipExtLaunchKernel(stub(extended), J.grid(), J.Block, J.Pointers, 0,
                         Stream, Start, Stop, 0));
  J.check(Stream);
  HIP(hipEventElapsedTime(&Ms, Start, Stop));
  REQUIRE(Ms > 0);

  HIP(hipLaunchKernel_spt(stub(perThread), J.grid(), J.Block, J.Pointers, 0,
                          nullptr));
  J.check(hipStreamPerThread);
  for (const void *Kernel : {stub(cooperative), stub(gridSync)}) {
    HIP(hipLaunchCooperativeKernel(Kernel, J.grid(), J.Block, J.Pointers, 0,
                                   Stream));
    J.check(Stream);
  }
  HIP(hipLaunchCooperativeKernel_spt(stub(cooperativePerThread), J.grid(),
                                     J.Block, J.Pointers, 0, nullptr));
  J.check(hipStreamPerThread);
  hipLaunchParams One{const_cast<void *>(stub(multiDevice)),
                      J.grid(),
                      J.Block,
                      J.Pointers,
                      0,
                      Stream};
  HIP(hipExtLaunchMultiKernelMultiDevice(&One, 1, 0));
  J.check(Stream);
}

static void launchFunction(Job &J, hipFunction_t Function, bool AsBuffer) {
  HIP(hipModuleLaunchKernel(Function, J.grid().x, 1, 1, J.Block, 1, 1, 0,
                            nullptr, AsBuffer ? nullptr : J.Pointers,
                            AsBuffer ? J.Buffer : nullptr));
  J.check();
}

static void launchFromFunctions(Job &J) {
  launchFunction(J, functionOf(modulePointers), false);
  launchFunction(J, functionOf(moduleBuffer), true);
  HIP(hipExtModuleLaunchKernel(functionOf(moduleExtended), J.Count, 1, 1,
                               J.Block, 1, 1, 0, nullptr, J.Pointers, nullptr));
  J.check();
  HIP(hipExtModuleLaunchKernel(functionOf(moduleExtendedBuffer), J.Count, 1, 1,
                               J.Block, 1, 1, 0, nullptr, nullptr, J.Buffer));
  J.check();
  HIP(hipModuleLaunchCooperativeKernel(functionOf(moduleCooperative),
                                       J.grid().x, 1, 1, J.Block, 1, 1, 0,
                                       nullptr, J.Pointers));
  J.check();
}

static void launchFromModules(Job &J, const std::string &Path) {
  hipModule_t Module;
  hipFunction_t Function;
  HIP(hipModuleLoad(&Module, Path.c_str()));
  HIP(hipModuleGetFunction(&Function, Module, "fromFile"));
  launchFunction(J, Function, false);
  HIP(hipModuleUnload(Module));

  std::ifstream File(Path);
  std::string Image(std::istreambuf_iterator<char>(File), {});
  HIP(hipModuleLoadData(&Module, Image.data()));
  std::fill(Image.begin(), Image.end(), 0);
  HIP(hipModuleGetFunction(&Function, Module, "fromMemory"));
  launchFunction(J, Function, true);
}

/// HIP 7's functions. An older HIP runs their kernel in the usual way.
static void launchFromConfigs(Job &J) {
#if HIP_VERSION_MAJOR >= 7
  hipLaunchAttribute Cooperative{};
  Cooperative.id = hipLaunchAttributeCooperative;
  Cooperative.val.cooperative = 1;
  for (unsigned Attributes : {0, 1}) {
    hipLaunchConfig_t Config{J.grid(), J.Block,      0,
                             nullptr,  &Cooperative, Attributes};
    HIP(hipLaunchKernelExC(&Config, stub(configured), J.Pointers));
    J.check();
    HIP_LAUNCH_CONFIG Plain{J.grid().x, 1, 1,       J.Block,      1,
                            1,          0, nullptr, &Cooperative, Attributes};
    HIP(hipDrvLaunchKernelEx(&Plain, functionOf(configured), J.Pointers,
                             nullptr));
    J.check();
  }
#else
  J.launch(configured);
  J.check();
#endif
}

static void everyPath() {
  Job J;
  hipStream_t Stream;
  HIP(hipStreamCreate(&Stream));
  launchFromStubs(J, Stream);
  launchFromFunctions(J);
  launchFromConfigs(J);
  launchFromModules(J, Words.at(0));
}

/// Prints what each invalid launch returns and leaves as the last error, once
/// the kernel has a variant that admits any geometry.
static void invalid() {
  Job J;
  for (int I = 1; I <= 6; ++I) {
    J.Block = 16 * I;
    J.Count = 100 * I * I;
    HIP(hipLaunchKernel(stub(bounded), J.grid(), J.Block, J.Pointers, 4 * I,
                        nullptr));
    J.check();
  }
  auto Print = [](const char *What, hipError_t Status) {
    printf("%s: %s, ", What, hipGetErrorName(Status));
    printf("%s\n", hipGetErrorName(hipGetLastError()));
    REQUIRE(Status != hipSuccess);
  };
  const void *Stub = stub(bounded);
  auto Try = [&](const char *What, dim3 Grid, dim3 Block, size_t Lds) {
    Print(What, hipLaunchKernel(Stub, Grid, Block, J.Pointers, Lds, nullptr));
  };
  Try("empty grid", 0, 64, 0);
  Try("empty block", 4, 0, 0);
  Try("block past its launch bounds", 4, 256, 0);
  Try("block past the device's limit", 4, 2048, 0);
  Try("too many threads", 1 << 30, 64, 0);
  Try("too much shared memory", 4, 64, 1 << 20);
  Print("no arguments", hipLaunchKernel(Stub, 4, 64, nullptr, 0, nullptr));
  Print("no kernel", hipLaunchKernel(nullptr, 4, 64, J.Pointers, 0, nullptr));
  Print("cooperative grid too large",
        hipLaunchCooperativeKernel(Stub, 100000, 64, J.Pointers, 0, nullptr));

  hipFunction_t Function = functionOf(bounded);
  Print("both forms of arguments",
        hipModuleLaunchKernel(Function, 4, 1, 1, 64, 1, 1, 0, nullptr,
                              J.Pointers, J.Buffer));
  Print("partial block",
        hipExtModuleLaunchKernel(Function, 100, 1, 1, 64, 1, 1, 0, nullptr,
                                 J.Pointers, nullptr));
  hipStream_t Gone;
  HIP(hipStreamCreate(&Gone));
  HIP(hipStreamDestroy(Gone));
  Print("destroyed stream",
        hipLaunchCooperativeKernel(Stub, 4, 64, J.Pointers, 0, Gone));
}

/// Each launch differs in one fact from the one before.
static void changedFacts() {
  Job J;
  const std::function<void()> Changes[] = {[] {},
                                           [&] { J.Width = 6; },
                                           [&] { J.Count = 250; },
                                           [&] { J.Step = 9; },
                                           [&] { J.Block = 32; },
                                           [&] { ++J.Out; },
                                           [&] { J.Count = 3000; },
                                           [&] { J.Width = -1; },
                                           [&] {
                                             J.Block = 1;
                                             J.Count = 7;
                                           }};
  for (const auto &Change : Changes) {
    Change();
    J.launch(guarded);
    J.check();
  }

  int Ones[64], Got;
  std::fill_n(Ones, 64, 1);
  for (auto [From, To, Sum] : {std::tuple(J.In, J.Out + 3, 5),
                               {J.In, J.In + 64, 5},
                               {J.In, J.In, 16}}) {
    HIP(hipMemcpy(From, Ones, sizeof(Ones), hipMemcpyHostToDevice));
    HIP(hipMemcpy(To, Ones, sizeof(Ones), hipMemcpyHostToDevice));
    overlapping<<<1, 64>>>(From, To, 4);
    HIP(hipMemcpy(&Got, To + 9, sizeof(Got), hipMemcpyDeviceToHost));
    REQUIRE(Got == Sum);
  }
}

/// Makes the named kind of launch hot, and leaves time for a verdict.
static void trial() {
  Job J;
  J.Width = 40;
  hipEvent_t Stop;
  HIP(hipEventCreate(&Stop));
  for (int I = 0; I < 100; ++I) {
    HIP(Words.at(0) == "cooperative"
            ? hipLaunchCooperativeKernel(stub(cooperative), J.grid(), J.Block,
                                         J.Pointers, 0, nullptr)
            : hipExtLaunchKernel(stub(extended), J.grid(), J.Block, J.Pointers,
                                 0, nullptr, nullptr, Stop, 0));
    J.check();
    waitForHone();
    usleep(I < 32 ? 0 : 2000);
  }
}

int main(int Count, char **Given) {
  return runScenario(Count, Given,
                     {{"every-path", everyPath},
                      {"invalid", invalid},
                      {"trial", trial},
                      {"changed-facts", changedFacts}});
}
