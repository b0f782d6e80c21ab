// The HIP functions that allocate and release device memory. Pointers into two
// live allocations cannot overlap; about other memory nothing is assumed.

#include "runtime/hip/Runtime.h"

using namespace hone;

namespace {

/// \p Bytes is called only after a success.
hipError_t allocated(hipError_t Status, void **Pointer, auto Bytes) {
  if (Runtime *Hone = Runtime::active();
      Hone && Status == hipSuccess && Pointer && *Pointer)
    Hone->Memory.add({uintptr_t(*Pointer), Bytes()});
  return Status;
}

/// A captured allocation is only an address, until a graph maps memory there.
hipError_t allocatedInOrder(hipError_t Status, void **Pointer, size_t Bytes) {
  Runtime *Hone = Runtime::active();
  if (!Hone || Hone->Captures)
    return Status;
  return allocated(Status, Pointer, [&] { return Bytes; });
}

/// Before HIP's call, after which another thread may be given the address.
void *released(void *Pointer) {
  if (Runtime *Hone = Runtime::active())
    Hone->Memory.remove(uintptr_t(Pointer));
  return Pointer;
}

} // namespace

extern "C" {

hipError_t hipMalloc(void **Pointer, size_t Bytes) {
  return allocated(hip().hipMalloc(Pointer, Bytes), Pointer,
                   [&] { return Bytes; });
}

hipError_t hipExtMallocWithFlags(void **Pointer, size_t Bytes, unsigned Flags) {
  return allocated(hip().hipExtMallocWithFlags(Pointer, Bytes, Flags), Pointer,
                   [&] { return Bytes; });
}

hipError_t hipMallocManaged(void **Pointer, size_t Bytes, unsigned Flags) {
  return allocated(hip().hipMallocManaged(Pointer, Bytes, Flags), Pointer,
                   [&] { return Bytes; });
}

hipError_t hipMallocPitch(void **Pointer, size_t *Pitch, size_t Width,
                          size_t Height) {
  return allocated(hip().hipMallocPitch(Pointer, Pitch, Width, Height), Pointer,
                   [&] { return *Pitch * Height; });
}

hipError_t hipMalloc3D(hipPitchedPtr *Array, hipExtent Extent) {
  return allocated(hip().hipMalloc3D(Array, Extent),
                   Array ? &Array->ptr : nullptr,
                   [&] { return Array->pitch * Extent.height * Extent.depth; });
}

hipError_t hipMallocAsync(void **Pointer, size_t Bytes, hipStream_t Stream) {
  return allocatedInOrder(hip().hipMallocAsync(Pointer, Bytes, Stream), Pointer,
                          Bytes);
}

hipError_t hipMallocFromPoolAsync(void **Pointer, size_t Bytes,
                                  hipMemPool_t Pool, hipStream_t Stream) {
  return allocatedInOrder(
      hip().hipMallocFromPoolAsync(Pointer, Bytes, Pool, Stream), Pointer,
      Bytes);
}

hipError_t hipFree(void *Pointer) { return hip().hipFree(released(Pointer)); }

hipError_t hipFreeAsync(void *Pointer, hipStream_t Stream) {
  return hip().hipFreeAsync(released(Pointer), Stream);
}

// HIP lets these two free device memory as well.
hipError_t hipHostFree(void *Pointer) {
  return hip().hipHostFree(released(Pointer));
}

hipError_t hipFreeHost(void *Pointer) {
  return hip().hipFreeHost(released(Pointer));
}

hipError_t hipDeviceReset() {
  Runtime *Hone = Runtime::active();
  if (!Hone)
    return hip().hipDeviceReset();
  auto Paused = Hone->Modules.pause();
  Hone->Times.reset();
  Hone->Memory.clear();
  Mirror::loseAll();
  return hip().hipDeviceReset();
}

} // extern "C"
