// One kernel launch, whichever of HIP's functions it came through.

#ifndef HONE_RUNTIME_HIP_LAUNCH_LAUNCH_H
#define HONE_RUNTIME_HIP_LAUNCH_LAUNCH_H

#include "runtime/core/Observation.h"
#include "runtime/hip/Hip.h"

namespace hone {

/// What a launch names its kernel by. A graph node may hold either.
enum class HandleKind : uint8_t { HostStub, Function, Either };

struct Launch {
  const void *Handle = nullptr;
  HandleKind Kind = HandleKind::HostStub;
  Geometry Shape{};
  hipStream_t Stream = nullptr;
  void **Pointers = nullptr; ///< To each argument.
  void **Extra = nullptr;    ///< Or HIP's description of one buffer.
  bool IsCooperative = false;
  uint32_t Flags = 0;
  hipEvent_t Start = nullptr, Stop = nullptr;
  /// If set, why this launch cannot use a variant.
  const char *Obstacle = nullptr;
  /// If not 0, Pointers goes on with one to each of the kernel's constants.
  uint32_t SeenConstants = 0;

  /// None unless they are well-formed; a buffer must hold \p Bytes.
  std::optional<ArgumentView> arguments(size_t Bytes) const {
    if (!Extra)
      return Pointers || !Bytes ? std::optional(ArgumentView::ofPointers(
                                      Pointers, SeenConstants))
                                : std::nullopt;
    if (Pointers || Extra[0] != HIP_LAUNCH_PARAM_BUFFER_POINTER || !Extra[1] ||
        Extra[2] != HIP_LAUNCH_PARAM_BUFFER_SIZE || !Extra[3] ||
        Extra[4] != HIP_LAUNCH_PARAM_END ||
        *static_cast<size_t *>(Extra[3]) < Bytes)
      return std::nullopt;
    return ArgumentView::ofSegment(Extra[1]);
  }
};

inline Geometry geometryOf(dim3 Grid, dim3 Block, size_t DynamicLds) {
  return {{Grid.x, Grid.y, Grid.z},
          {Block.x, Block.y, Block.z},
          uint32_t(std::min<size_t>(DynamicLds, UINT32_MAX))};
}

/// What a stream means to the functions that end in _spt.
inline hipStream_t perThread(hipStream_t Stream) {
  return plainStream(Stream) ? Stream : hipStreamPerThread;
}

/// The path that every launch takes. Returns HIP's answer if it submitted the
/// kernel; otherwise the caller passes the application's call on unchanged.
std::optional<hipError_t> tryLaunch(const Launch &Call);

class Kernel;
/// Submits the kernel as it was built; answers as tryLaunch does.
std::optional<hipError_t> submitOriginal(Kernel &Target, const Launch &Call);
/// Submits a graph's node as a launch of its own; answers as tryLaunch does.
std::optional<hipError_t> launchNode(Kernel &Target, const Launch &Call);
/// Submits \p Function with \p Shape, and all else as \p Call has it.
hipError_t submitKernel(hipFunction_t Function, const Geometry &Shape,
                        const Launch &Call);

} // namespace hone

#endif
