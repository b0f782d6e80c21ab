#include "sim/Chip.h"
#include <algorithm>

using namespace sim;

namespace {

// Latencies and bandwidths follow the measurements of RRZE-HPC/gpu-benches, and
// the costs of launches and copies those of sarchlab/mgpusim.

constexpr Speeds Mi300aSpeeds = {.L1Latency = 120,
                                 .L2Latency = 213,
                                 .InfinityCacheLatency = 450,
                                 .HbmLatency = 720,
                                 .TlbMiss = 105,
                                 .L2 = {20600, 10300, 100},
                                 .Fabric = {4300, 3500, 400},
                                 .Hbm = {2800, 3000, 500},
                                 .AtomicInterval = 8,
                                 .GroupInterval = 1,
                                 .WaveStart = 100,
                                 .LaunchUs = 1.7,
                                 .MarkerUs = 1.9,
                                 .CopyUs = 5,
                                 .CopyGBs = 58};

/// The same dies, but more of them, and faster memory.
constexpr Speeds Mi300xSpeeds = [] {
  Speeds Result = Mi300aSpeeds;
  Result.InfinityCacheLatency = 456;
  Result.HbmLatency = 785;
  Result.L2 = {27500, 13750, 100};
  Result.Fabric = {5000, 4700, 400};
  Result.Hbm = {4050, 4400, 400};
  return Result;
}();

constexpr Speeds Mi250xSpeeds = {.L1Latency = 128,
                                 .L2Latency = 250,
                                 .InfinityCacheLatency = 0,
                                 .HbmLatency = 586,
                                 .TlbMiss = 110,
                                 .L2 = {5075, 3480, 100},
                                 .Fabric = {},
                                 .Hbm = {1310, 1420, 250},
                                 .AtomicInterval = 4,
                                 .GroupInterval = 3.6,
                                 .WaveStart = 100,
                                 .LaunchUs = 1.5,
                                 .MarkerUs = 1.9,
                                 .CopyUs = 5,
                                 .CopyGBs = 36};

// clang-format off
constexpr Chip Chips[] = {
  //                                               units engines        L1  line  code    L2 channels Infinity
  // name    processor marketing name      device dies  a die a die  MHz KiB bytes   KiB   KiB    a die      MiB
  {"gfx942", "gfx942", "Simulated MI300",  0x74A1,   1,     8,    4, 1000, 32,  128,  64, 4096,      16,       0, nullptr},
  {"gfx90a", "gfx90a", "Simulated MI250",  0x740C,   1,     8,    4, 1000, 32,  128,  64, 4096,      16,       0, nullptr},
  {"mi300a", "gfx942", "Simulated MI300A", 0x74A0,   6,    38,    4, 2100, 32,  128,  64, 4096,      16,     256, &Mi300aSpeeds},
  {"mi300x", "gfx942", "Simulated MI300X", 0x74A1,   8,    38,    4, 2100, 32,  128,  64, 4096,      16,     256, &Mi300xSpeeds},
  {"mi250x", "gfx90a", "Simulated MI250X", 0x7408,   1,   110,    8, 1700, 16,   64,  32, 8192,      32,       0, &Mi250xSpeeds}};
// clang-format on

} // namespace

std::span<const Chip> Chip::all() { return Chips; }

const Chip &Chip::named(std::string_view Name) {
  const Chip *Found = std::ranges::find(Chips, Name, &Chip::Name);
  return Found == std::end(Chips) ? Chips[0] : *Found;
}
