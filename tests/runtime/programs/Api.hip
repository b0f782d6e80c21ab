// Uses all of the C++ API, linked with libhone.

#include "tests/runtime/programs/Work.h"
#include <hone/hone.h>
#include <thread>

KERNEL(prepared)
KERNEL(excluded)

/// How many launches of \p Action were specialized.
static uint64_t specializedIn(const std::function<void()> &Action) {
  uint64_t Before = hone::statistics().SpecializedLaunches;
  Action();
  return hone::statistics().SpecializedLaunches - Before;
}

static bool mentions(const hone::Status &Result, const char *Text) {
  puts(Result.message().c_str());
  return !Result && Result.message().find(Text) != std::string::npos;
}

static void control() {
  Job J;
  auto Prepare = [&](auto Kernel) {
    return hone::prepare(Kernel, {J.grid(), J.Block}, J.In, J.Out, J.Count,
                         size_t(J.Width), J.Step);
  };
  auto Launch = [&] {
    J.launch(prepared);
    J.check();
  };
  REQUIRE(Prepare(prepared).ok());
  REQUIRE(mentions(Prepare(excluded), "HONE_KERNELS"));
  hone::wait();
  hone::Statistics Now = hone::statistics();
  REQUIRE(Now.Launches == 0 && Now.Variants == 1 && Now.Pending == 0 &&
          Now.Compiles == 1);
  REQUIRE(specializedIn(Launch) == 1);

  hipGraph_t Graph;
  hipGraphNode_t Node;
  hipGraphExec_t Executable;
  hipKernelNodeParams Params = J.node(prepared);
  HIP(hipGraphCreate(&Graph, 0));
  HIP(hipGraphAddKernelNode(&Node, Graph, nullptr, 0, &Params));
  HIP(hipGraphInstantiateWithFlags(&Executable, Graph, 0));
  auto Both = [&] {
    Launch();
    HIP(hipGraphLaunch(Executable, nullptr));
    J.check();
  };
  REQUIRE(specializedIn(Both) == 2);
  {
    hone::ScopedOff Off;
    REQUIRE(specializedIn(Both) == 0);
    REQUIRE(specializedIn([&] { std::thread(Launch).join(); }) == 1);
  }
  REQUIRE(specializedIn(Both) == 2);
  hone::setEnabled(prepared, false);
  REQUIRE(specializedIn(Both) == 0);
  hone::setEnabled(prepared, true);
  REQUIRE(specializedIn(Both) == 2);
  REQUIRE(hone::report().find("\"name\":\"prepared\"") != std::string::npos);
}

static constexpr const char *Text = R"(
#include <hip/hip_runtime.h>
__device__ int Bias = BIAS;
namespace text {
template <typename T>
__global__ void blend(const T *In, T *Out, int Count, int Width, T Step) {
  int Index = blockIdx.x * blockDim.x + threadIdx.x;
  T Sum = Step + Bias;
  for (int K = 0; K < Width; ++K)
    Sum += In[(Index + 3 * K) % Count] * (K + 1);
  Out[Index] = max(Sum, 0);
}
})";

static void source() {
  Job J;
  hone::SourceKernel Blend(Text, "text::blend<int>", {"-DBIAS=3"});
  fputs(Blend.status().message().c_str(), stderr);
  hone::LaunchConfig Config{J.grid(), J.Block};
  REQUIRE(Blend.prepare(Config, J.In, J.Out, J.Count, J.Width, J.Step).ok());
  hone::wait();
  REQUIRE(Blend.launch(Config, J.In, J.Out, J.Count, J.Width, J.Step).ok());
  J.check(nullptr, 3);
  REQUIRE(mentions(Blend.launch(Config, J.In), "takes 5 arguments, not 1"));
  REQUIRE(mentions(Blend.launch(Config, J.In, J.Out, 1.0, 1, 1),
                   "argument 2 has 4 bytes, not 8"));
}

static void wrongSource() {
  hone::SourceKernel Broken("__global__ void k() {\n  missing();\n}", "k");
  REQUIRE(
      mentions(Broken.status(),
               "source:2:3: error: use of undeclared identifier 'missing'"));
  REQUIRE(!Broken.function() && !Broken.launch({1, 1}));
  REQUIRE(
      mentions(hone::SourceKernel("__global__ void k() {}", "other").status(),
               "'other'"));
}

int main(int Count, char **Given) {
  return runScenario(Count, Given,
                     {{"control", control},
                      {"source", source},
                      {"wrong-source", wrongSource}});
}
