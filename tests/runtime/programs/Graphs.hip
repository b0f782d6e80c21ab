// Graphs of each kind, launched and updated.

#include "tests/runtime/programs/Work.h"

KERNEL(captured)
KERNEL(byHand)
KERNEL(inChild)
KERNEL(inClone)
KERNEL(nodeUpdated)
KERNEL(replacement)
KERNEL(genericUpdated)
KERNEL(childUpdated)
KERNEL(graphUpdated)
KERNEL(nodeDestroyed)
KERNEL(inGrandchild)

static hipStream_t Stream;

template <typename Kernel> static hipGraph_t capture(Job &J, Kernel K) {
  hipGraph_t Graph;
  HIP(hipStreamBeginCapture(Stream, hipStreamCaptureModeGlobal));
  J.launch(K, Stream);
  J.launch(K, Stream);
  HIP(hipStreamEndCapture(Stream, &Graph));
  return Graph;
}

static hipGraph_t graphOf(hipKernelNodeParams Params, hipGraphNode_t &Node) {
  hipGraph_t Graph;
  HIP(hipGraphCreate(&Graph, 0));
  HIP(hipGraphAddKernelNode(&Node, Graph, nullptr, 0, &Params));
  return Graph;
}

static hipGraph_t parentOf(hipGraph_t Child, hipGraphNode_t &Node) {
  hipGraph_t Graph;
  HIP(hipGraphCreate(&Graph, 0));
  HIP(hipGraphAddChildGraphNode(&Node, Graph, nullptr, 0, Child));
  HIP(hipGraphDestroy(Child));
  return Graph;
}

static hipGraphExec_t instantiate(hipGraph_t Graph) {
  hipGraphExec_t Executable;
  HIP(hipGraphInstantiate(&Executable, Graph, nullptr, nullptr, 0));
  return Executable;
}

static void run(Job &J, hipGraphExec_t Executable, int Times = 1) {
  for (int I = 0; I < Times; ++I)
    HIP(hipGraphLaunch(Executable, Stream));
  J.check(Stream);
}

static void everyKind() {
  Job J;
  hipGraphNode_t Node;
  hipGraph_t Clone, Source = graphOf(J.node(inClone), Node);
  HIP(hipGraphClone(&Clone, Source));
  HIP(hipGraphDestroy(Source));
  for (hipGraph_t Graph :
       {capture(J, captured), graphOf(J.node(byHand), Node),
        parentOf(capture(J, inChild), Node), Clone,
        parentOf(parentOf(capture(J, inGrandchild), Node), Node)}) {
    hipGraphExec_t Executable = instantiate(Graph);
    HIP(hipGraphDestroy(Graph));
    run(J, Executable, 2);
    HIP(hipGraphExecDestroy(Executable));
  }
}

/// A smaller block, then a larger one than any variant so far was built for.
static void afterEachChange(Job &J, const std::function<void()> &Update) {
  for (auto [Width, Block] : {std::pair(7, 32), {3, 256}}) {
    J.Width = Width;
    J.Block = Block;
    Update();
  }
}

static void updateNode() {
  Job J;
  hipGraphNode_t Node;
  hipGraph_t Graph = graphOf(J.node(nodeUpdated), Node);
  hipGraphExec_t Executable = instantiate(Graph);
  run(J, Executable);
  afterEachChange(J, [&] {
    hipKernelNodeParams Params{};
    HIP(hipGraphKernelNodeGetParams(Node, &Params));
    REQUIRE(Params.func == reinterpret_cast<void *>(nodeUpdated));
    Params = J.node(nodeUpdated);
    HIP(hipGraphExecKernelNodeSetParams(Executable, Node, &Params));
    run(J, Executable);
  });

  hipKernelNodeParams Params = J.node(replacement);
  HIP(hipGraphExecKernelNodeSetParams(Executable, Node, &Params));
  run(J, Executable);
  // Neither a rejected update nor one of the template changes anything.
  Params.blockDim = 4096;
  REQUIRE(hipGraphExecKernelNodeSetParams(Executable, Node, &Params) !=
          hipSuccess);
  REQUIRE(hipGetLastError() != hipSuccess);
  J.Step = 5;
  Params = J.node(nodeUpdated);
  HIP(hipGraphKernelNodeSetParams(Node, &Params));
  J.Step = 0;
  run(J, Executable);
}

/// Two branches, since HIP 6.3 ignores this update in a graph that is one
/// chain.
static void updateGenerically() {
  Job J;
  hipGraphNode_t Node, Other;
  hipGraph_t Graph = graphOf(J.node(genericUpdated), Node);
  HIP(hipGraphAddEmptyNode(&Other, Graph, nullptr, 0));
  hipGraphExec_t Executable = instantiate(Graph);
  run(J, Executable);
  afterEachChange(J, [&] {
    hipGraphNodeParams Params{};
    Params.type = hipGraphNodeTypeKernel;
    Params.kernel = J.node(genericUpdated);
    HIP(hipGraphExecNodeSetParams(Executable, Node, &Params));
    run(J, Executable);
  });
}

static void updateChild() {
  Job J;
  hipGraphNode_t Node;
  hipGraphExec_t Executable =
      instantiate(parentOf(capture(J, childUpdated), Node));
  run(J, Executable);
  afterEachChange(J, [&] {
    hipGraph_t Child = capture(J, childUpdated);
    HIP(hipGraphExecChildGraphNodeSetParams(Executable, Node, Child));
    HIP(hipGraphDestroy(Child));
    run(J, Executable);
  });
}

static void updateGraph() {
  Job J;
  hipGraph_t Graph = capture(J, graphUpdated);
  hipGraphExec_t Executable = instantiate(Graph);
  HIP(hipGraphDestroy(Graph));
  run(J, Executable);
  afterEachChange(J, [&] {
    hipGraphNode_t Culprit;
    hipGraphExecUpdateResult Result;
    Graph = capture(J, graphUpdated);
    HIP(hipGraphExecUpdate(Executable, Graph, &Culprit, &Result));
    HIP(hipGraphDestroy(Graph));
    run(J, Executable);
  });
}

static void destroyNode() {
  Job J;
  hipGraphNode_t Node;
  hipGraphExec_t Executable = instantiate(graphOf(J.node(nodeDestroyed), Node));
  run(J, Executable);
  HIP(hipGraphDestroyNode(Node));
  run(J, Executable);
}

static void everyUpdate() {
  updateNode();
  updateGenerically();
  updateChild();
  updateGraph();
  destroyNode();
}

static auto onlyFunctionOf(hipGraph_t Graph, hipGraphNode_t &Node) {
  hipKernelNodeParams Params{};
  size_t Count = 1;
  HIP(hipGraphGetNodes(Graph, &Node, &Count));
  HIP(hipGraphKernelNodeGetParams(Node, &Params));
  return reinterpret_cast<decltype(&captured)>(Params.func);
}

/// A variant is loaded while a capture is open, and must not end up in it.
static void hot() {
  Job J;
  hipGraph_t Graph = capture(J, captured);
  hipGraphExec_t Executable = instantiate(Graph);
  HIP(hipGraphDestroy(Graph));
  for (int I = 0; I < 20; ++I)
    HIP(hipGraphLaunch(Executable, Stream));
  HIP(hipStreamBeginCapture(Stream, hipStreamCaptureModeGlobal));
  waitForHone();
  J.launch(captured, Stream);
  HIP(hipStreamEndCapture(Stream, &Graph));
  hipGraphNode_t Node;
  REQUIRE(onlyFunctionOf(Graph, Node) == captured);
  run(J, Executable, 20);
}

/// Gets hot, lets the compiles end, and leaves time for each verdict.
static void trial() {
  Job J;
  J.Width = 40;
  hipGraphNode_t First, Second;
  hipGraph_t Graph = graphOf(J.node(byHand), First);
  hipKernelNodeParams Params = J.node(captured);
  HIP(hipGraphAddKernelNode(&Second, Graph, &First, 1, &Params));
  hipGraphExec_t Executable = instantiate(Graph);
  run(J, Executable, 40);
  waitForHone();
  for (int I = 0; I < 60; ++I) {
    run(J, Executable);
    usleep(2000);
  }
}

/// Only some calls go through pointers that come from HIP's own library.
static void byName() {
  Dl_info Hip;
  REQUIRE(dladdr(reinterpret_cast<void *>(hipInit), &Hip));
  void *Library = dlopen(Hip.dli_fname, RTLD_LAZY | RTLD_NOLOAD);
#define BY_NAME(Name) reinterpret_cast<decltype(&(Name))>(dlsym(Library, #Name))
  REQUIRE(!dlsym(Library, "hipNothing") && dlerror());
  REQUIRE(BY_NAME(hipInit) && !dlerror());

  Job J;
  hipGraph_t Graph;
  hipGraphNode_t Node;
  HIP(BY_NAME(hipStreamBeginCapture)(Stream, hipStreamCaptureModeGlobal));
  J.launch(captured, Stream);
  HIP(hipStreamEndCapture(Stream, &Graph));
  REQUIRE(onlyFunctionOf(Graph, Node) == captured);

  hipGraphExec_t Executable = instantiate(Graph);
  J.Width = 7;
  hipKernelNodeParams Params = J.node(captured);
  HIP(BY_NAME(hipGraphExecKernelNodeSetParams)(Executable, Node, &Params));
  run(J, Executable);

  void *Free = nullptr;
  HIP(hipGetProcAddress("hipFree", &Free, HIP_VERSION_MAJOR * 100, 0, nullptr));
  REQUIRE(Free == dlsym(RTLD_DEFAULT, "hipFree"));
  HIP(BY_NAME(hipLaunchKernel)(reinterpret_cast<void *>(byHand), J.grid(),
                               J.Block, J.Pointers, 0, Stream));
  J.check(Stream);
}

/// Captured and launched on the second GPU, but instantiated on the first.
static void otherDevice() {
  HIP(hipSetDevice(1));
  HIP(hipStreamCreate(&Stream));
  Job J;
  hipGraph_t Graph = capture(J, captured);
  run(J, instantiate(Graph));
  HIP(hipSetDevice(0));
  hipGraphExec_t Executable = instantiate(Graph);
  HIP(hipSetDevice(1));
  run(J, Executable);
  // The kernel is now loaded on both GPUs.
  run(J, instantiate(Graph));
}

int main(int Count, char **Given) {
  HIP(hipStreamCreate(&Stream));
  return runScenario(Count, Given,
                     {{"every-kind", everyKind},
                      {"every-update", everyUpdate},
                      {"hot", hot},
                      {"trial", trial},
                      {"by-name", byName},
                      {"other-device", otherDevice}});
}
