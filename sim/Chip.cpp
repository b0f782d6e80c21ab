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
                                 .StoreDelay = 20,
                                 .L2 = {20600, 10300, 100},
                                 .Fabric = {4250, 3400, 400},
                                 .Hbm = {2850, 3150, 500},
                                 .Turnaround = 600,
                                 .ScattersL2 = false,
                                 .ScattersInfinityCache = true,
                                 .AtomicInterval = 8,
                                 .GroupInterval = 1,
                                 .WaveStart = 100,
                                 .LaunchUs = 1.5,
                                 .MarkerUs = 2,
                                 .CopyUs = 5,
                                 .CopyGBs = 58};

/// The same dies, but more of them, and faster memory.
constexpr Speeds Mi300xSpeeds = [] {
  Speeds Result = Mi300aSpeeds;
  Result.InfinityCacheLatency = 456;
  Result.HbmLatency = 785;
  Result.L2 = {27500, 13750, 100};
  Result.Fabric = {4800, 5200, 400};
  Result.Hbm = {4250, 4700, 400};
  Result.Turnaround = 200;
  Result.ScattersInfinityCache = false;
  return Result;
}();

constexpr Speeds Mi250xSpeeds = {.L1Latency = 128,
                                 .L2Latency = 250,
                                 .InfinityCacheLatency = 0,
                                 .HbmLatency = 586,
                                 .TlbMiss = 110,
                                 .StoreDelay = 110,
                                 .L2 = {5075, 3480, 100},
                                 .Fabric = {},
                                 .Hbm = {1330, 1450, 280},
                                 .Turnaround = 700,
                                 .ScattersL2 = true,
                                 .ScattersInfinityCache = false,
                                 .AtomicInterval = 4,
                                 .GroupInterval = 3.6,
                                 .WaveStart = 160,
                                 .LaunchUs = 1.35,
                                 .MarkerUs = 2,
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
