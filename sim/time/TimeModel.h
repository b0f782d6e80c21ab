// Estimates how long a real GPU would take. The model watches execution and
// changes no result.

#ifndef HONE_SIM_TIME_TIMEMODEL_H
#define HONE_SIM_TIME_TIMEMODEL_H

#include "sim/gpu/Footprint.h"
#include "sim/isa/Observer.h"
#include "sim/time/Estimate.h"
#include <memory>
#include <optional>

namespace sim {

/// Follows one dispatch.
class DispatchTimer {
public:
  virtual ~DispatchTimer() = default;

  /// The observer for wave \p Index of the work-group that runs in \p Place.
  /// A place serves one work-group after another.
  virtual Observer &observer(unsigned Place, unsigned Index) = 0;
  /// The work-group in \p Place, which had this many waves, has ended.
  virtual void endGroup(unsigned Place, unsigned Waves) = 0;
  virtual Estimate finish() = 0;
};

/// One for each GPU, since its caches outlast a dispatch.
class TimeModel {
public:
  /// \p Shape must have a Timing. With a seed, times vary as they do on a GPU.
  static std::unique_ptr<TimeModel> create(const Chip &Shape,
                                           std::optional<uint32_t> NoiseSeed);
  virtual ~TimeModel() = default;

  virtual std::unique_ptr<DispatchTimer> startDispatch(const Footprint &) = 0;
  /// Gives the microseconds that the copy engine takes to fill a range.
  virtual double copyTo(uint64_t Address, uint64_t Size) = 0;
};

} // namespace sim

#endif
