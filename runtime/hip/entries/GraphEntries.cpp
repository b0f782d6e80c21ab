// HIP's functions that capture, instantiate, update and launch graphs.

#include "runtime/hip/Runtime.h"
#include "runtime/hip/launch/LaunchRecorder.h"

using namespace hone;

namespace {

ExecutableGraph *trackedGraph(hipGraphExec_t Executable) {
  Runtime *Hone = Runtime::active();
  return Hone ? Hone->Executables.find(Executable) : nullptr;
}

hipError_t launchGraph(hipGraphExec_t Executable, hipStream_t Stream,
                       ExecutableGraph::Call Submit) {
  if (ExecutableGraph *Graph = trackedGraph(Executable))
    return Graph->launch(Stream, Submit);
  if (Runtime *Hone = Runtime::active())
    backlog::add(backlog::Work::Polling, Hone->Gpus.identify(Stream));
  return Submit();
}

/// The count may be too high, which only makes launches ask about their stream.
void endCapture() {
  std::atomic<unsigned> &Captures = Runtime::get().Gpus.Captures;
  for (unsigned Now = Captures;
       Now && !Captures.compare_exchange_weak(Now, Now - 1);)
    ;
}

hipError_t beginCapture(llvm::function_ref<hipError_t()> Begin) {
  ++Runtime::get().Gpus.Captures;
  if (LaunchRecorder *Recording = Runtime::get().Recording)
    Recording->waitUntilIdle();
  hipError_t Status = Begin();
  if (Status != hipSuccess)
    endCapture();
  return Status;
}

hipError_t endedCapture(hipError_t Status) {
  if (Status == hipSuccess)
    endCapture();
  return Status;
}

hipError_t instantiated(hipError_t Status, hipGraphExec_t *Executable,
                        hipGraph_t Template) {
  if (Runtime *Hone = Runtime::active(); Hone && Status == hipSuccess)
    Hone->Executables.add(*Executable, Template);
  return Status;
}

} // namespace

extern "C" {

hipError_t hipStreamBeginCapture(hipStream_t Stream, hipStreamCaptureMode How) {
  return beginCapture([&] { return hip().hipStreamBeginCapture(Stream, How); });
}

hipError_t hipStreamBeginCapture_spt(hipStream_t Stream,
                                     hipStreamCaptureMode How) {
  return beginCapture(
      [&] { return hip().hipStreamBeginCapture_spt(Stream, How); });
}

hipError_t hipStreamBeginCaptureToGraph(hipStream_t Stream, hipGraph_t Graph,
                                        const hipGraphNode_t *After,
                                        const hipGraphEdgeData *Edges,
                                        size_t Count,
                                        hipStreamCaptureMode How) {
  return beginCapture([&] {
    return hip().hipStreamBeginCaptureToGraph(Stream, Graph, After, Edges,
                                              Count, How);
  });
}

hipError_t hipStreamEndCapture(hipStream_t Stream, hipGraph_t *Graph) {
  return endedCapture(hip().hipStreamEndCapture(Stream, Graph));
}

hipError_t hipStreamEndCapture_spt(hipStream_t Stream, hipGraph_t *Graph) {
  return endedCapture(hip().hipStreamEndCapture_spt(Stream, Graph));
}

hipError_t hipGraphInstantiate(hipGraphExec_t *Executable, hipGraph_t Template,
                               hipGraphNode_t *Culprit, char *Log,
                               size_t LogBytes) {
  return instantiated(
      hip().hipGraphInstantiate(Executable, Template, Culprit, Log, LogBytes),
      Executable, Template);
}

hipError_t hipGraphInstantiateWithFlags(hipGraphExec_t *Executable,
                                        hipGraph_t Template,
                                        unsigned long long Flags) {
  return instantiated(
      hip().hipGraphInstantiateWithFlags(Executable, Template, Flags),
      Executable, Template);
}

hipError_t hipGraphInstantiateWithParams(hipGraphExec_t *Executable,
                                         hipGraph_t Template,
                                         hipGraphInstantiateParams *Params) {
  return instantiated(
      hip().hipGraphInstantiateWithParams(Executable, Template, Params),
      Executable, Template);
}

hipError_t hipGraphLaunch(hipGraphExec_t Executable, hipStream_t Stream) {
  return launchGraph(Executable, Stream,
                     [&] { return hip().hipGraphLaunch(Executable, Stream); });
}

hipError_t hipGraphLaunch_spt(hipGraphExec_t Executable, hipStream_t Stream) {
  return launchGraph(Executable, perThread(Stream), [&] {
    return hip().hipGraphLaunch_spt(Executable, Stream);
  });
}

hipError_t hipGraphExecKernelNodeSetParams(hipGraphExec_t Executable,
                                           hipGraphNode_t Node,
                                           const hipKernelNodeParams *Params) {
  auto Update = [&] {
    return hip().hipGraphExecKernelNodeSetParams(Executable, Node, Params);
  };
  ExecutableGraph *Graph = trackedGraph(Executable);
  return Graph ? Graph->updateKernel(Node, Params, Update) : Update();
}

hipError_t hipGraphExecChildGraphNodeSetParams(hipGraphExec_t Executable,
                                               hipGraphNode_t Node,
                                               hipGraph_t Child) {
  auto Update = [&] {
    return hip().hipGraphExecChildGraphNodeSetParams(Executable, Node, Child);
  };
  ExecutableGraph *Graph = trackedGraph(Executable);
  return Graph ? Graph->updateChild(Node, Child, Update) : Update();
}

hipError_t hipGraphExecNodeSetParams(hipGraphExec_t Executable,
                                     hipGraphNode_t Node,
                                     hipGraphNodeParams *Params) {
  auto Update = [&] {
    return hip().hipGraphExecNodeSetParams(Executable, Node, Params);
  };
  ExecutableGraph *Graph = Params ? trackedGraph(Executable) : nullptr;
  if (Graph && Params->type == hipGraphNodeTypeKernel)
    return Graph->updateKernel(Node, &Params->kernel, Update);
  if (Graph && Params->type == hipGraphNodeTypeGraph)
    return Graph->updateChild(Node, Params->graph.graph, Update);
  return Update();
}

hipError_t hipGraphExecUpdate(hipGraphExec_t Executable, hipGraph_t Source,
                              hipGraphNode_t *Culprit,
                              hipGraphExecUpdateResult *Result) {
  auto Update = [&] {
    return hip().hipGraphExecUpdate(Executable, Source, Culprit, Result);
  };
  ExecutableGraph *Graph = trackedGraph(Executable);
  return Graph ? Graph->updateAll(Source, Update) : Update();
}

hipError_t hipGraphNodeSetEnabled(hipGraphExec_t Executable,
                                  hipGraphNode_t Node, unsigned IsEnabled) {
  hipError_t Status = hip().hipGraphNodeSetEnabled(Executable, Node, IsEnabled);
  if (auto *Graph = trackedGraph(Executable); Graph && Status == hipSuccess)
    Graph->setEnabled(Node, IsEnabled);
  return Status;
}

hipError_t hipGraphDestroyNode(hipGraphNode_t Node) {
  if (Runtime *Hone = Runtime::active())
    Hone->Executables.loseNode(Node);
  return hip().hipGraphDestroyNode(Node);
}

hipError_t hipGraphDestroy(hipGraph_t Template) {
  Runtime *Hone = Runtime::active();
  return Hone ? Hone->Executables.destroyTemplate(Template)
              : hip().hipGraphDestroy(Template);
}

hipError_t hipGraphExecDestroy(hipGraphExec_t Executable) {
  if (Runtime *Hone = Runtime::active())
    Hone->Executables.remove(Executable);
  return hip().hipGraphExecDestroy(Executable);
}

} // extern "C"
