// Changes what Hone relies on, through functions that are bound to HIP itself.
// The words are the way to get them, and the library that Bound.hip makes.

#include "tests/runtime/programs/Work.h"

KERNEL(work)

__constant__ int Taps;

extern "C" __global__ void tapped(const int *In, int *Out, int Count, int,
                                  int Step) {
  int Index = blockIdx.x * blockDim.x + threadIdx.x;
  if (Index < Count)
    Out[Index] = blend(In, Index, Count, Taps, Step);
}

static void *find(const char *Name) {
  const std::string &Way = Words.at(0);
  void *Usual = dlsym(RTLD_DEFAULT, Name), *Found = nullptr;
  if (Way == "usual")
    return Usual;
  if (Way == "dlvsym") {
    Dl_info Hip;
    REQUIRE(dladdr(reinterpret_cast<void *>(hipInit), &Hip));
    for (const char *Version : {"hip_4.2", "hip_4.3", "hip_4.4", "hip_4.5"})
      if (!Found)
        Found = dlvsym(dlopen(Hip.dli_fname, RTLD_LAZY), Name, Version);
  } else {
    const char *Path = Words.at(1).c_str();
    int Flags = RTLD_LAZY | RTLD_DEEPBIND;
    void *Library = Way == "dlmopen" ? dlmopen(LM_ID_BASE, Path, Flags)
                                     : dlopen(Path, Flags);
    REQUIRE(Library != nullptr);
    Found = reinterpret_cast<void *(*)(const char *)>(
        dlsym(Library, "boundFunction"))(Name);
  }
  REQUIRE(Found && Found != Usual);
  return Found;
}

template <typename... Ts> static void call(const char *Name, Ts... Arguments) {
  HIP(reinterpret_cast<hipError_t (*)(Ts...)>(find(Name))(Arguments...));
}

static void changeConstant(Job &J) {
  auto Run = [&] {
    J.launch(tapped);
    J.check();
    ++J.Width;
  };
  HIP(hipMemcpyToSymbol(Taps, &J.Width, sizeof(int)));
  Run();
  call("hipMemcpyToSymbol", &Taps, &J.Width, sizeof(int), size_t(0),
       hipMemcpyHostToDevice);
  Run();
  void *Address;
  call("hipGetSymbolAddress", &Address, &Taps);
  HIP(hipMemcpy(Address, &J.Width, sizeof(int), hipMemcpyHostToDevice));
  Run();
}

/// The second launch's buffers lie in one allocation.
static void changeMemory(Job &J) {
  constexpr size_t Bytes = Job::Capacity * sizeof(int);
  J.launch(work);
  J.check();
  call("hipFree", J.In);
  call("hipFree", J.Out);
  call("hipMalloc", &J.In, 2 * Bytes);
  J.Out = J.In + Job::Capacity;
  HIP(hipMemcpy(J.In, J.Input.data(), Bytes, hipMemcpyHostToDevice));
  J.launch(work);
  J.check();
}

static void changeGraph(Job &J) {
  hipStream_t Stream;
  hipGraph_t Graph;
  hipGraphNode_t Node;
  hipGraphExec_t Executable;
  hipKernelNodeParams Params;
  size_t One = 1;
  HIP(hipStreamCreate(&Stream));
  call("hipStreamBeginCapture", Stream, hipStreamCaptureModeGlobal);
  J.launch(work, Stream);
  HIP(hipStreamEndCapture(Stream, &Graph));
  HIP(hipGraphGetNodes(Graph, &Node, &One));
  HIP(hipGraphKernelNodeGetParams(Node, &Params));
  REQUIRE(Params.func == reinterpret_cast<void *>(work));

  HIP(hipGraphInstantiate(&Executable, Graph, nullptr, nullptr, 0));
  ++J.Width;
  Params = J.node(work);
  call("hipGraphExecKernelNodeSetParams", Executable, Node, &Params);
  HIP(hipGraphLaunch(Executable, Stream));
  J.check(Stream);
}

int main(int Count, char **Given) {
  return runScenario(Count, Given, {{"all", [] {
                                       Job J;
                                       changeConstant(J);
                                       changeMemory(J);
                                       changeGraph(J);
                                     }}});
}
