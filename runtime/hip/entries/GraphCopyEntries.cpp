// HIP's functions that make, change or free a template's linear copies, which
// NodeNotes must know of.

#include "runtime/hip/Runtime.h"

using namespace hone;

namespace {

hipError_t noteCaptured(hipError_t Status, hipStream_t Stream,
                        LinearCopy Copy) {
  Runtime *Hone = Runtime::active();
  // HIP makes no node for a copy that has nothing to do.
  if (Status != hipSuccess || !Hone || !Hone->Gpus.isCapturing(Stream) ||
      !Copy.Bytes || Copy.To == Copy.From)
    return Status;
  hipStreamCaptureStatus State;
  const hipGraphNode_t *Last = nullptr;
  size_t Count = 0;
  if (succeeded(hip().hipStreamGetCaptureInfo_v2(Stream, &State, nullptr,
                                                 nullptr, &Last, &Count)) &&
      Count == 1)
    Hone->Executables.Notes.addCopy(*Last, Copy);
  return Status;
}

hipError_t noteCopy(hipError_t Status, const hipGraphNode_t *Node,
                    LinearCopy Copy) {
  if (Runtime *Hone = Runtime::active(); Hone && Status == hipSuccess)
    Hone->Executables.Notes.addCopy(*Node, Copy);
  return Status;
}

auto forgotten(auto NodeOrGraph) {
  if (Runtime *Hone = Runtime::active())
    Hone->Executables.Notes.forget(NodeOrGraph);
  return NodeOrGraph;
}

} // namespace

extern "C" {

hipError_t hipMemcpyAsync(void *To, const void *From, size_t Bytes,
                          hipMemcpyKind Kind, hipStream_t Stream) {
  return noteCaptured(hip().hipMemcpyAsync(To, From, Bytes, Kind, Stream),
                      Stream, {To, From, Bytes, Kind});
}

hipError_t hipGraphAddMemcpyNode1D(hipGraphNode_t *Node, hipGraph_t Graph,
                                   const hipGraphNode_t *After, size_t Count,
                                   void *To, const void *From, size_t Bytes,
                                   hipMemcpyKind Kind) {
  return noteCopy(hip().hipGraphAddMemcpyNode1D(Node, Graph, After, Count, To,
                                                From, Bytes, Kind),
                  Node, {To, From, Bytes, Kind});
}

// HIP takes any node for a linear copy here, so only a known one stays known.
hipError_t hipGraphMemcpyNodeSetParams1D(hipGraphNode_t Node, void *To,
                                         const void *From, size_t Bytes,
                                         hipMemcpyKind Kind) {
  hipError_t Status =
      hip().hipGraphMemcpyNodeSetParams1D(Node, To, From, Bytes, Kind);
  Runtime *Hone = Runtime::active();
  return Hone && Hone->Executables.Notes.copyOf(Node)
             ? noteCopy(Status, &Node, {To, From, Bytes, Kind})
             : Status;
}

hipError_t hipGraphMemcpyNodeSetParams(hipGraphNode_t Node,
                                       const hipMemcpy3DParms *Params) {
  return hip().hipGraphMemcpyNodeSetParams(forgotten(Node), Params);
}

hipError_t hipDrvGraphMemcpyNodeSetParams(hipGraphNode_t Node,
                                          const HIP_MEMCPY3D *Params) {
  return hip().hipDrvGraphMemcpyNodeSetParams(forgotten(Node), Params);
}

hipError_t hipGraphNodeSetParams(hipGraphNode_t Node,
                                 hipGraphNodeParams *Params) {
  return hip().hipGraphNodeSetParams(forgotten(Node), Params);
}

hipError_t hipGraphDestroyNode(hipGraphNode_t Node) {
  return hip().hipGraphDestroyNode(forgotten(Node));
}

hipError_t hipGraphDestroy(hipGraph_t Template) {
  return hip().hipGraphDestroy(forgotten(Template));
}

} // extern "C"
