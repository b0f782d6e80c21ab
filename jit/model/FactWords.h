// Facts in words, for people. What only the compiler cares for is left out, so
// FactText.h has the form that can be read back.

#ifndef HONE_JIT_MODEL_FACTWORDS_H
#define HONE_JIT_MODEL_FACTWORDS_H

#include "jit/model/Snapshot.h"
#include "jit/model/Specialization.h"

namespace hone {

/// One phrase for each fact, the most telling first: "ncols = 2048", "x and y
/// are 16-byte aligned", "x and y don't overlap", "block 256x1x1".
std::vector<std::string> explainFacts(const Specialization &Spec,
                                      const KernelInfo &Kernel);

/// Such as "grid 8x4x1" and "block 256x1x1".
std::vector<std::string> explainGeometry(const Geometry &Launch);

} // namespace hone

#endif
