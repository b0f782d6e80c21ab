// hone-sim's options, which reach each simulated process in its environment.

#ifndef HONESIM_OPTIONS_H
#define HONESIM_OPTIONS_H

#include "sim/Chip.h"
#include <algorithm>
#include <cstdlib>
#include <optional>
#include <string>

namespace sim {

constexpr unsigned MaxGpus = 8;

struct Options {
  const Chip *Gpu = &Chip::all().front();
  unsigned Gpus = 1;
  std::string StatsFile; ///< Absolute, or empty for none.
  bool SkewApprox = false;
  std::optional<uint32_t> NoiseSeed;

  bool isGfx90a() const { return Gpu->isGfx90a(); }

  void exportToEnvironment() const {
    setenv("HONESIM_GPU", Gpu->Name, 1);
    setenv("HONESIM_GPUS", std::to_string(Gpus).c_str(), 1);
    setenv("HONESIM_STATS", StatsFile.c_str(), 1);
    setenv("HONESIM_SKEW_APPROX", SkewApprox ? "1" : "0", 1);
    setenv("HONESIM_NOISE", NoiseSeed ? std::to_string(*NoiseSeed).c_str() : "",
           1);
  }

  static Options fromEnvironment() {
    Options Result;
    if (const char *Value = getenv("HONESIM_GPU"))
      Result.Gpu = &Chip::named(Value);
    if (const char *Value = getenv("HONESIM_GPUS"))
      Result.Gpus = std::clamp<int>(atoi(Value), 1, MaxGpus);
    if (const char *Value = getenv("HONESIM_STATS"))
      Result.StatsFile = Value;
    if (const char *Value = getenv("HONESIM_SKEW_APPROX"))
      Result.SkewApprox = *Value == '1';
    if (const char *Value = getenv("HONESIM_NOISE"); Value && *Value)
      Result.NoiseSeed = strtoul(Value, nullptr, 10);
    return Result;
  }
};

} // namespace sim

#endif
