// The device time of one executable graph. HIP can time only a whole launch.

#ifndef HONE_RUNTIME_HIP_GRAPHS_GRAPHTIMES_H
#define HONE_RUNTIME_HIP_GRAPHS_GRAPHTIMES_H

#include "runtime/core/Report.h"
#include "runtime/core/Sampler.h"

namespace hone {

struct GraphTimes {
  /// For a launch that runs some variant, or none.
  Sampler &samplerFor(bool HasVariants) {
    return HasVariants ? Specialized : Plain;
  }

  /// What the estimate has grown by since the last call, if there is one.
  /// \p Speedup is used if the graph has not been timed without variants.
  std::optional<DeviceTime> takeNews(double Speedup) {
    std::optional<double> PlainUs = Plain.meanUs(),
                          FastUs = Specialized.meanUs();
    if (!PlainUs && !FastUs)
      return std::nullopt;
    double Before = PlainUs ? *PlainUs : *FastUs * Speedup;
    double After = FastUs ? *FastUs : Before / Speedup;
    DeviceTime Old = Taken;
    Taken = {Before * (Plain.launches() + Specialized.launches()),
             Before * Plain.launches() + After * Specialized.launches()};
    return DeviceTime{Taken.OriginalUs - Old.OriginalUs,
                      Taken.ActualUs - Old.ActualUs};
  }

private:
  Sampler Plain, Specialized;
  DeviceTime Taken;
};

} // namespace hone

#endif
