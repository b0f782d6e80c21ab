// The launches that a fused kernel stands for. To the rest of the runtime they
// are one kernel's original, whose one argument holds those of all of them.

#ifndef HONE_RUNTIME_HIP_LAUNCH_FUSEDSEQUENCE_H
#define HONE_RUNTIME_HIP_LAUNCH_FUSEDSEQUENCE_H

#include "jit/model/Fusion.h"
#include "runtime/hip/launch/Launch.h"

namespace hone {

struct FusedSequence {
  struct Part {
    std::shared_ptr<Kernel> Target; ///< Null for a fill or a copy.
    TransferKernel Transfer;
    Specialization Spec; ///< The values and the geometry that it has folded.
    uint32_t Offset;     ///< Of its arguments.
  };

  /// Submits the parts as they were built.
  hipError_t submit(char *Arguments, hipStream_t Stream) const;

  Fusion Layout;
  std::string Digest;      ///< Of the layout.
  std::vector<Part> Parts; ///< In the order in which they run.
};

/// Has HIP make the fill or the copy.
hipError_t submitTransfer(const TransferKernel &What, const char *Arguments,
                          hipStream_t Stream);

} // namespace hone

#endif
