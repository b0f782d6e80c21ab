// The HIP functions that let the host hold a stream back, or that wait for one.
// They decide whether Hone knows what a kernel finds in `__constant__` memory.

#include "runtime/hip/Runtime.h"

using namespace hone;

namespace {

/// A stream that waits for the host lets it change a constant after a launch,
/// and still before the kernel starts.
hipStream_t gated(hipStream_t Stream) {
  Mirror::loseAll();
  return Stream;
}

hipError_t synchronized(hipError_t Status, hipStream_t Stream) {
  if (Runtime *Hone = Runtime::active(); Hone && Status == hipSuccess) {
    backlog::finish(Hone->Gpus.identify(Stream));
    Hone->Reports.countSynchronization();
  }
  return Status;
}

} // namespace

extern "C" {

hipError_t hipDeviceSynchronize() {
  hipError_t Status = hip().hipDeviceSynchronize();
  if (Runtime *Hone = Runtime::active(); Hone && Status == hipSuccess) {
    backlog::finishDevice(Hone->Gpus.deviceOf(nullptr));
    Hone->Reports.countSynchronization();
  }
  return Status;
}

hipError_t hipStreamSynchronize(hipStream_t Stream) {
  return synchronized(hip().hipStreamSynchronize(Stream), Stream);
}

hipError_t hipStreamSynchronize_spt(hipStream_t Stream) {
  return synchronized(hip().hipStreamSynchronize_spt(Stream),
                      perThread(Stream));
}

// Another process decides when such an event fires.
hipError_t hipIpcOpenEventHandle(hipEvent_t *Event,
                                 hipIpcEventHandle_t Handle) {
  Mirror::loseAll();
  return hip().hipIpcOpenEventHandle(Event, Handle);
}

// Its kernel may poll, and only HIP knows its stream.
hipError_t hipLaunchByPtr(const void *Stub) {
  Mirror::loseAll();
  return hip().hipLaunchByPtr(Stub);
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
