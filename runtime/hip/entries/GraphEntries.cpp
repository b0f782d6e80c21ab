// HIP's functions that capture, instantiate and launch graphs.

#include "runtime/hip/Runtime.h"
#include "runtime/hip/launch/LaunchRecorder.h"

using namespace hone;

namespace {

hipError_t launchGraph(hipGraphExec_t Executable, hipStream_t Stream,
                       ExecutableGraph::Submit Launch) {
  if (Runtime *Hone = Runtime::active()) {
    if (ExecutableGraph *Graph = Hone->Executables.find(Executable))
      return Graph->launch(Stream, Launch);
    backlog::add(backlog::Work::Polling, Hone->Gpus.identify(Stream));
  }
  return Launch(Executable);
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
  else // HIP may have freed the graph.
    Runtime::get().Executables.Notes.forgetCopies();
  return Status;
}

hipError_t instantiated(hipError_t Status, hipGraphExec_t *Executable,
                        hipGraph_t Template, uint64_t Flags) {
  if (Runtime *Hone = Runtime::active(); Hone && Status == hipSuccess)
    Hone->Executables.add(*Executable, Template,
                          Flags & hipGraphInstantiateFlagUseNodePriority);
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
      Executable, Template, 0);
}

hipError_t hipGraphInstantiateWithFlags(hipGraphExec_t *Executable,
                                        hipGraph_t Template,
                                        unsigned long long Flags) {
  return instantiated(
      hip().hipGraphInstantiateWithFlags(Executable, Template, Flags),
      Executable, Template, Flags);
}

hipError_t hipGraphInstantiateWithParams(hipGraphExec_t *Executable,
                                         hipGraph_t Template,
                                         hipGraphInstantiateParams *Params) {
  return instantiated(
      hip().hipGraphInstantiateWithParams(Executable, Template, Params),
      Executable, Template, Params ? Params->flags : 0);
}

hipError_t hipGraphLaunch(hipGraphExec_t Executable, hipStream_t Stream) {
  return launchGraph(Executable, Stream, [&](hipGraphExec_t Chosen) {
    return hip().hipGraphLaunch(Chosen, Stream);
  });
}

hipError_t hipGraphLaunch_spt(hipGraphExec_t Executable, hipStream_t Stream) {
  return launchGraph(Executable, perThread(Stream), [&](hipGraphExec_t Chosen) {
    return hip().hipGraphLaunch_spt(Chosen, Stream);
  });
}

hipError_t hipGraphExecDestroy(hipGraphExec_t Executable) {
  if (Runtime *Hone = Runtime::active())
    Hone->Executables.remove(Executable);
  return hip().hipGraphExecDestroy(Executable);
}

} // extern "C"
