// What the work-groups of a dispatch take of a compute unit.

#ifndef HONE_SIM_GPU_FOOTPRINT_H
#define HONE_SIM_GPU_FOOTPRINT_H

#include "sim/Chip.h"
#include <algorithm>

namespace sim {

struct Footprint {
  uint64_t Groups;
  unsigned WavesPerGroup;
  unsigned WavesPerSimd; ///< As many as wave slots and registers allow.
  unsigned GroupsByLds;  ///< As many as a unit's LDS holds.
  unsigned ScratchBytes; ///< Of each lane.

  unsigned groupsPerUnit() const {
    return std::min(GroupsByLds, SimdsPerUnit * WavesPerSimd / WavesPerGroup);
  }
};

} // namespace sim

#endif
