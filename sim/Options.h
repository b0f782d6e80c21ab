// hone-sim's options, which reach each simulated process in its environment.

#ifndef HONE_SIM_OPTIONS_H
#define HONE_SIM_OPTIONS_H

#include <algorithm>
#include <cstdlib>
#include <string>

namespace sim {

constexpr unsigned MaxGpus = 8;

struct Options {
  std::string Gpu = "gfx942";
  unsigned Gpus = 1;
  std::string StatsFile; ///< Absolute, or empty for none.
  bool SkewApprox = false;

  bool isGfx90a() const { return Gpu == "gfx90a"; }

  void exportToEnvironment() const {
    setenv("HONESIM_GPU", Gpu.c_str(), 1);
    setenv("HONESIM_GPUS", std::to_string(Gpus).c_str(), 1);
    setenv("HONESIM_STATS", StatsFile.c_str(), 1);
    setenv("HONESIM_SKEW_APPROX", SkewApprox ? "1" : "0", 1);
  }

  static Options fromEnvironment() {
    Options Result;
    if (const char *Value = getenv("HONESIM_GPU"))
      Result.Gpu = Value;
    if (const char *Value = getenv("HONESIM_GPUS"))
      Result.Gpus = std::clamp<int>(atoi(Value), 1, MaxGpus);
    if (const char *Value = getenv("HONESIM_STATS"))
      Result.StatsFile = Value;
    if (const char *Value = getenv("HONESIM_SKEW_APPROX"))
      Result.SkewApprox = *Value == '1';
    return Result;
  }
};

} // namespace sim

#endif
