// The HIP functions that write a `__constant__` variable, or that let it change
// where Hone does not look.

#include "runtime/hip/Runtime.h"

using namespace hone;
using namespace llvm;

namespace {

struct SymbolCopy {
  const void *Symbol, *Source;
  size_t Size, Offset;
  std::optional<hipStream_t> Stream = std::nullopt; ///< If it is asynchronous.
};

const void *lost(const void *Symbol) {
  if (Runtime *Hone = Runtime::active())
    if (auto Variable = Hone->Kernels.constantOf(Symbol))
      Variable->lose();
  return Symbol;
}

/// Whether the device gets the bytes that the host sees when the call returns.
/// The application's own call follows, and sets HIP's last error.
bool hasSettledSource(const SymbolCopy &Copy, const Runtime &Hone) {
  hipPointerAttribute_t About{};
  // A capture in any thread forbids the questions.
  if (Hone.Captures || !Copy.Source ||
      hip().hipPointerGetAttributes(&About, Copy.Source) != hipSuccess ||
      About.isManaged)
    return false;
  // HIP takes the bytes of pageable memory at once.
  if (About.type != hipMemoryTypeHost)
    return About.type == hipMemoryTypeUnregistered;
  // Pinned memory is read in its turn, so earlier work might still fill it.
  return About.hostPointer == Copy.Source &&
         (!Copy.Stream ||
          hip().hipStreamQuery(plainStream(*Copy.Stream)) == hipSuccess);
}

hipError_t watched(const SymbolCopy &Copy, function_ref<hipError_t()> Call) {
  Runtime *Hone = Runtime::active();
  auto Variable = Hone ? Hone->Kernels.constantOf(Copy.Symbol) : nullptr;
  if (!Variable)
    return Call();
  int Device = Hone->deviceOf(nullptr);
  // A captured copy runs whenever its graph does.
  if (Device < 0 || (Copy.Stream && Hone->isCapturing(*Copy.Stream)))
    Variable->lose();
  std::shared_ptr<Mirror> Seen = Variable->on(Device);
  if (!Seen)
    return Call();
  Seen->beginWrite();
  bool IsSettled = hasSettledSource(Copy, *Hone);
  hipError_t Status = Call();
  Seen->endWrite(Copy.Offset, Copy.Size,
                 IsSettled && Status == hipSuccess ? Copy.Source : nullptr);
  return Status;
}

/// A stream that waits for the host lets it change a constant after a launch,
/// and still before the kernel starts.
hipStream_t gated(hipStream_t Stream) {
  Mirror::loseAll();
  return Stream;
}

} // namespace

extern "C" {

hipError_t hipMemcpyToSymbol(const void *Symbol, const void *Source,
                             size_t Size, size_t Offset, hipMemcpyKind Kind) {
  return watched({Symbol, Source, Size, Offset}, [&] {
    return hip().hipMemcpyToSymbol(Symbol, Source, Size, Offset, Kind);
  });
}

hipError_t hipMemcpyToSymbol_spt(const void *Symbol, const void *Source,
                                 size_t Size, size_t Offset,
                                 hipMemcpyKind Kind) {
  return watched({Symbol, Source, Size, Offset}, [&] {
    return hip().hipMemcpyToSymbol_spt(Symbol, Source, Size, Offset, Kind);
  });
}

hipError_t hipMemcpyToSymbolAsync(const void *Symbol, const void *Source,
                                  size_t Size, size_t Offset,
                                  hipMemcpyKind Kind, hipStream_t Stream) {
  return watched({Symbol, Source, Size, Offset, Stream}, [&] {
    return hip().hipMemcpyToSymbolAsync(Symbol, Source, Size, Offset, Kind,
                                        Stream);
  });
}

hipError_t hipMemcpyToSymbolAsync_spt(const void *Symbol, const void *Source,
                                      size_t Size, size_t Offset,
                                      hipMemcpyKind Kind, hipStream_t Stream) {
  return watched({Symbol, Source, Size, Offset, perThread(Stream)}, [&] {
    return hip().hipMemcpyToSymbolAsync_spt(Symbol, Source, Size, Offset, Kind,
                                            Stream);
  });
}

hipError_t hipGetSymbolAddress(void **Address, const void *Symbol) {
  return hip().hipGetSymbolAddress(Address, lost(Symbol));
}

hipError_t hipGraphAddMemcpyNodeToSymbol(hipGraphNode_t *Node, hipGraph_t Graph,
                                         const hipGraphNode_t *After,
                                         size_t Count, const void *Symbol,
                                         const void *Source, size_t Size,
                                         size_t Offset, hipMemcpyKind Kind) {
  return hip().hipGraphAddMemcpyNodeToSymbol(
      Node, Graph, After, Count, lost(Symbol), Source, Size, Offset, Kind);
}

hipError_t hipGraphMemcpyNodeSetParamsToSymbol(hipGraphNode_t Node,
                                               const void *Symbol,
                                               const void *Source, size_t Size,
                                               size_t Offset,
                                               hipMemcpyKind Kind) {
  return hip().hipGraphMemcpyNodeSetParamsToSymbol(Node, lost(Symbol), Source,
                                                   Size, Offset, Kind);
}

hipError_t hipGraphExecMemcpyNodeSetParamsToSymbol(
    hipGraphExec_t Graph, hipGraphNode_t Node, const void *Symbol,
    const void *Source, size_t Size, size_t Offset, hipMemcpyKind Kind) {
  return hip().hipGraphExecMemcpyNodeSetParamsToSymbol(
      Graph, Node, lost(Symbol), Source, Size, Offset, Kind);
}

hipError_t hipStreamWaitValue32(hipStream_t Stream, void *Flag, uint32_t Value,
                                unsigned Test, uint32_t Mask) {
  return hip().hipStreamWaitValue32(gated(Stream), Flag, Value, Test, Mask);
}

hipError_t hipStreamWaitValue64(hipStream_t Stream, void *Flag, uint64_t Value,
                                unsigned Test, uint64_t Mask) {
  return hip().hipStreamWaitValue64(gated(Stream), Flag, Value, Test, Mask);
}

hipError_t hipStreamBatchMemOp(hipStream_t Stream, unsigned Count,
                               hipStreamBatchMemOpParams *Steps,
                               unsigned Flags) {
  return hip().hipStreamBatchMemOp(gated(Stream), Count, Steps, Flags);
}

hipError_t
hipWaitExternalSemaphoresAsync(const hipExternalSemaphore_t *Semaphores,
                               const hipExternalSemaphoreWaitParams *Params,
                               unsigned Count, hipStream_t Stream) {
  return hip().hipWaitExternalSemaphoresAsync(Semaphores, Params, Count,
                                              gated(Stream));
}

hipError_t hipLaunchHostFunc(hipStream_t Stream, hipHostFn_t Function,
                             void *Data) {
  return hip().hipLaunchHostFunc(gated(Stream), Function, Data);
}

hipError_t hipLaunchHostFunc_spt(hipStream_t Stream, hipHostFn_t Function,
                                 void *Data) {
  return hip().hipLaunchHostFunc_spt(gated(Stream), Function, Data);
}

hipError_t hipStreamAddCallback(hipStream_t Stream,
                                hipStreamCallback_t Function, void *Data,
                                unsigned Flags) {
  return hip().hipStreamAddCallback(gated(Stream), Function, Data, Flags);
}

hipError_t hipStreamAddCallback_spt(hipStream_t Stream,
                                    hipStreamCallback_t Function, void *Data,
                                    unsigned Flags) {
  return hip().hipStreamAddCallback_spt(gated(Stream), Function, Data, Flags);
}

} // extern "C"
