// What the addresses of a wave's lanes cost in the L1 and in LDS.

#ifndef HONE_SIM_TIME_COALESCER_H
#define HONE_SIM_TIME_COALESCER_H

#include "sim/time/AddressMap.h"
#include "sim/time/Trace.h"
#include <array>

namespace sim {

/// One access by each active lane. An inactive lane's address means nothing.
struct LaneAccess {
  std::array<uint64_t, 64> Addresses;
  uint64_t Active;
  unsigned Bytes;
};

/// The cycles for which the access occupies the L1, even if it hits.
unsigned l1Cycles(const LaneAccess &Access, unsigned L1LineBytes);

/// Appends a request for each line of the L1 that the access touches. Without
/// \p Map, addresses are taken as they are.
void appendRequests(const LaneAccess &Access, unsigned L1LineBytes,
                    AddressMap *Map, std::vector<Request> &Out);

/// The most lanes that share one address.
unsigned mostOnOneAddress(const LaneAccess &Access);

/// The passes through the banks of LDS. Lanes that read or write the same word
/// share a pass, unless the access \p IsAtomic.
unsigned ldsCycles(const LaneAccess &Access, bool IsAtomic);

} // namespace sim

#endif
