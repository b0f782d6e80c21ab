// Measures the most that a GPU can move and compute.

#ifndef HONE_RUNTIME_REPLAY_PEAKS_H
#define HONE_RUNTIME_REPLAY_PEAKS_H

#include "jit/session/Worker.h"
#include "runtime/hsa/Queue.h"
#include "runtime/replay/Roofline.h"

namespace hone {

llvm::Expected<PeakRates> measurePeaks(hsa::Device &Gpu, hsa::Queue &Queue,
                                       Worker &Compiler);

} // namespace hone

#endif
