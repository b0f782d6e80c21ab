#include "runtime/hip/launch/FusedSequence.h"
#include "runtime/hip/launch/Kernel.h"

using namespace llvm;

namespace hone {

hipError_t FusedSequence::submit(char *Arguments, hipStream_t Stream) const {
  for (const Part &One : Parts) {
    char *Own = Arguments + One.Offset;
    if (hipError_t Status =
            One.Target
                ? One.Target->submitAsBuilt(Own, smallestLaunchOf(One.Spec),
                                            {.Stream = Stream})
                : submitTransfer(One.Transfer, Own, Stream))
      return Status;
  }
  return hipSuccess;
}

hipError_t submitTransfer(const TransferKernel &What, const char *Arguments,
                          hipStream_t Stream) {
  auto *To = reinterpret_cast<void *>(support::endian::read64le(Arguments));
  uint64_t From = support::endian::read64le(Arguments + 8);
  Stream = plainStream(Stream);
  if (What.IsCopy)
    return hip().hipMemcpyAsync(To, reinterpret_cast<void *>(From),
                                size_t(What.Units) * What.UnitBytes,
                                hipMemcpyDeviceToDevice, Stream);
  if (What.UnitBytes == 1)
    return hip().hipMemsetD8Async(To, From, What.Units, Stream);
  return What.UnitBytes == 2
             ? hip().hipMemsetD16Async(To, From, What.Units, Stream)
             : hip().hipMemsetD32Async(To, int(From), What.Units, Stream);
}

} // namespace hone
