// The HIP functions that allocate and release device memory. Pointers into two
// live allocations cannot overlap; about other memory nothing is assumed.

#include "runtime/hip/Runtime.h"

using namespace hone;

namespace {

using Allocator = llvm::function_ref<hipError_t()>;

/// The memory that Hone checks variants in must never be what was missing.
hipError_t withAllMemory(Allocator Allocate) {
  hipError_t Status = Allocate();
  Runtime *Hone = Runtime::active();
  if (Status != hipErrorOutOfMemory || !Hone || !Hone->Checks.memory().yield())
    return Status;
  std::ignore = hip().hipGetLastError();
  return Allocate();
}

/// \p Bytes is called only after a success.
hipError_t allocate(Allocator Allocate, void **Pointer, auto Bytes) {
  hipError_t Status = withAllMemory(Allocate);
  if (Runtime *Hone = Runtime::active();
      Hone && Status == hipSuccess && Pointer && *Pointer)
    Hone->Memory.add({uintptr_t(*Pointer), Bytes()});
  return Status;
}

/// A captured allocation is only an address, until a graph maps memory there.
hipError_t allocateInOrder(Allocator Allocate, void **Pointer, size_t Bytes) {
  Runtime *Hone = Runtime::active();
  return allocate(Allocate, Pointer,
                  [&] { return Hone->Gpus.Captures ? 0 : Bytes; });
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
  return allocate([&] { return hip().hipMalloc(Pointer, Bytes); }, Pointer,
                  [&] { return Bytes; });
}

hipError_t hipExtMallocWithFlags(void **Pointer, size_t Bytes, unsigned Flags) {
  return allocate(
      [&] { return hip().hipExtMallocWithFlags(Pointer, Bytes, Flags); },
      Pointer, [&] { return Bytes; });
}

hipError_t hipMallocManaged(void **Pointer, size_t Bytes, unsigned Flags) {
  return allocate([&] { return hip().hipMallocManaged(Pointer, Bytes, Flags); },
                  Pointer, [&] { return Bytes; });
}

hipError_t hipMallocPitch(void **Pointer, size_t *Pitch, size_t Width,
                          size_t Height) {
  return allocate(
      [&] { return hip().hipMallocPitch(Pointer, Pitch, Width, Height); },
      Pointer, [&] { return *Pitch * Height; });
}

hipError_t hipMalloc3D(hipPitchedPtr *Array, hipExtent Extent) {
  return allocate([&] { return hip().hipMalloc3D(Array, Extent); },
                  Array ? &Array->ptr : nullptr,
                  [&] { return Array->pitch * Extent.height * Extent.depth; });
}

hipError_t hipMallocAsync(void **Pointer, size_t Bytes, hipStream_t Stream) {
  return allocateInOrder(
      [&] { return hip().hipMallocAsync(Pointer, Bytes, Stream); }, Pointer,
      Bytes);
}

hipError_t hipMallocFromPoolAsync(void **Pointer, size_t Bytes,
                                  hipMemPool_t Pool, hipStream_t Stream) {
  return allocateInOrder(
      [&] {
        return hip().hipMallocFromPoolAsync(Pointer, Bytes, Pool, Stream);
      },
      Pointer, Bytes);
}

hipError_t hipMemCreate(hipMemGenericAllocationHandle_t *Handle, size_t Bytes,
                        const hipMemAllocationProp *Kind,
                        unsigned long long Flags) {
  return withAllMemory(
      [&] { return hip().hipMemCreate(Handle, Bytes, Kind, Flags); });
}

// A program may size its pool by the answer, and can have what Hone holds.
hipError_t hipMemGetInfo(size_t *Free, size_t *Total) {
  hipError_t Status = hip().hipMemGetInfo(Free, Total);
  if (Runtime *Hone = Runtime::active(); Hone && Status == hipSuccess && Free)
    *Free += Hone->Checks.memory().heldBytes(Hone->Gpus.deviceOf(nullptr));
  return Status;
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
  Hone->Executables.Disposal.abandonAll();
  Hone->Times.reset();
  Hone->Memory.clear();
  Mirror::loseAll();
  return Hone->Checks.memory().reset(hip().hipDeviceReset);
}

} // extern "C"
