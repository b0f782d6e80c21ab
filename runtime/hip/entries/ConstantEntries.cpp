// The HIP functions that write a `__constant__` variable, or that let it change
// where Hone does not look.

#include "runtime/hip/Runtime.h"

using namespace hone;
using namespace llvm;

namespace {

struct SymbolCopy {
  const void *Symbol, *Source;
  size_t Size, Offset;
  hipStream_t Stream = nullptr;
  bool IsAsync = false;
};

enum class SourceKind : uint8_t {
  Pageable, ///< HIP has taken its bytes when the call returns.
  Pinned,   ///< It is read when the copy's turn comes.
  Hidden    ///< The host cannot be sure of it.
};

const void *lost(const void *Symbol) {
  if (Runtime *Hone = Runtime::active())
    Hone->Kernels.loseConstant(Symbol);
  return Symbol;
}

/// The application's own call follows, and sets HIP's last error.
SourceKind kindOfSource(const void *Source, const Runtime &Hone) {
  hipPointerAttribute_t About{};
  // A capture in any thread forbids the question.
  if (Hone.Gpus.Captures || !Source ||
      hip().hipPointerGetAttributes(&About, Source) != hipSuccess ||
      About.isManaged)
    return SourceKind::Hidden;
  if (About.type == hipMemoryTypeUnregistered)
    return SourceKind::Pageable;
  return About.type == hipMemoryTypeHost && About.hostPointer == Source
             ? SourceKind::Pinned
             : SourceKind::Hidden;
}

/// Makes the copy, and tells whether the variable will hold the bytes that the
/// host sees in the source now.
bool copyInOrder(const SymbolCopy &Copy, int Device, Runtime &Hone,
                 function_ref<bool()> Call) {
  StreamId On = Hone.Gpus.identify(Copy.Stream);
  // HIP moves a copy to another device's variable to that device's null stream.
  SourceKind Kind = On.Device == Device ? kindOfSource(Copy.Source, Hone)
                                        : SourceKind::Hidden;
  // A synchronous copy from the device returns early too.
  bool IsPrompt =
      Kind != SourceKind::Hidden && (!Copy.IsAsync || backlog::isIdle(On));
  bool MayOvertake = backlog::hasCopyBeside(On);
  if (!Call())
    return false;
  if (!IsPrompt)
    backlog::add(backlog::Work::Copy, On);
  else if (!Copy.IsAsync)
    backlog::finish(On);
  return !MayOvertake && (IsPrompt || Kind == SourceKind::Pageable);
}

hipError_t watched(const SymbolCopy &Copy, function_ref<hipError_t()> Call) {
  Runtime *Hone = Runtime::active();
  auto Variable = Hone ? Hone->Kernels.constantOf(Copy.Symbol) : nullptr;
  if (!Variable || !Copy.Size)
    return Call();
  int Device = Hone->Gpus.deviceOf(nullptr);
  // A captured copy runs whenever its graph does.
  if (Device < 0 || (Copy.IsAsync && Hone->Gpus.isCapturing(Copy.Stream)))
    Variable->lose();
  std::shared_ptr<Mirror> Seen = Variable->on(Device);
  if (!Seen)
    return Call();
  Seen->beginWrite();
  hipError_t Status;
  bool IsKnown = copyInOrder(Copy, Device, *Hone, [&] {
    Status = Call();
    return Status == hipSuccess;
  });
  Seen->endWrite(Copy.Offset, Copy.Size, IsKnown ? Copy.Source : nullptr);
  return Status;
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
  return watched({Symbol, Source, Size, Offset, hipStreamPerThread}, [&] {
    return hip().hipMemcpyToSymbol_spt(Symbol, Source, Size, Offset, Kind);
  });
}

hipError_t hipMemcpyToSymbolAsync(const void *Symbol, const void *Source,
                                  size_t Size, size_t Offset,
                                  hipMemcpyKind Kind, hipStream_t Stream) {
  return watched({Symbol, Source, Size, Offset, Stream, /*IsAsync=*/true}, [&] {
    return hip().hipMemcpyToSymbolAsync(Symbol, Source, Size, Offset, Kind,
                                        Stream);
  });
}

hipError_t hipMemcpyToSymbolAsync_spt(const void *Symbol, const void *Source,
                                      size_t Size, size_t Offset,
                                      hipMemcpyKind Kind, hipStream_t Stream) {
  return watched(
      {Symbol, Source, Size, Offset, perThread(Stream), /*IsAsync=*/true}, [&] {
        return hip().hipMemcpyToSymbolAsync_spt(Symbol, Source, Size, Offset,
                                                Kind, Stream);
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

} // extern "C"
