#include "sim/driver/Topology.h"
#include "sim/Driver.h"
#include <sys/sysinfo.h>
#include <unistd.h>

using namespace sim;

namespace {

using Properties = std::initializer_list<std::pair<const char *, uint64_t>>;

std::string lines(Properties List) {
  std::string Text;
  for (auto [Name, Value] : List)
    Text += std::string(Name) + " " + std::to_string(Value) + "\n";
  return Text;
}

std::string nodePath(unsigned Node, const std::string &File) {
  return "nodes/" + std::to_string(Node) + "/" + File;
}

/// Joins each GPU to the host by PCIe and to the other GPUs by xGMI.
void addLinks(Topology &Files, unsigned From, unsigned Nodes) {
  constexpr uint64_t PciExpress = 2, Xgmi = 11, Enabled = 1;
  for (unsigned To = 0, Link = 0; To < Nodes; ++To) {
    if (To == From)
      continue;
    bool Peers = From && To;
    Files[nodePath(From,
                   "io_links/" + std::to_string(Link++) + "/properties")] =
        lines({{"type", Peers ? Xgmi : PciExpress},
               {"node_from", From},
               {"node_to", To},
               {"weight", Peers ? 15 : 20},
               {"max_bandwidth", 50000},
               {"flags", Enabled}});
  }
}

void addHost(Topology &Files, const Options &Settings) {
  Files[nodePath(0, "gpu_id")] = "0\n";
  Files[nodePath(0, "properties")] = lines({{"cpu_cores_count", get_nprocs()},
                                            {"mem_banks_count", 1},
                                            {"io_links_count", Settings.Gpus}});
  Files[nodePath(0, "mem_banks/0/properties")] = lines(
      {{"heap_type", 0}, {"size_in_bytes", get_phys_pages() * getpagesize()}});
}

void addGpu(Topology &Files, const Options &Settings, unsigned Gpu) {
  // Without SVM, registered host memory would get a second address.
  constexpr uint64_t DoorbellType2 = 0x2000, SramEcc = 0x04000000,
                     SvmApi = 0x08000000;
  constexpr uint64_t HostVisibleMemory = 1, GpuDataCache = 9;
  const Chip &Shape = *Settings.Gpu;
  unsigned Node = Gpu + 1;
  uint64_t FirstSimd = 0x80000000 + Gpu * 0x1000;
  Files[nodePath(Node, "gpu_id")] = std::to_string(gpuId(Gpu)) + "\n";
  Files[nodePath(Node, "properties")] = lines(
      {{"simd_count", Shape.units() * SimdsPerUnit},
       {"simd_per_cu", SimdsPerUnit},
       {"simd_arrays_per_engine", 1},
       {"array_count", Shape.Dies * Shape.EnginesPerDie},
       {"cu_per_simd_array", (Shape.UnitsPerDie - 1) / Shape.EnginesPerDie + 1},
       {"simd_id_base", FirstSimd},
       {"max_waves_per_simd", WaveSlotsPerSimd},
       {"max_slots_scratch_cu", 32},
       {"wave_front_size", 64},
       {"lds_size_in_kb", LdsPerUnit / 1024},
       {"gfx_target_version", Settings.isGfx90a() ? 90010 : 90402},
       {"vendor_id", 0x1002},
       {"device_id", Shape.DeviceId},
       {"location_id", Node << 8},
       {"unique_id", gpuId(Gpu)},
       {"hive_id", Settings.Gpus > 1},
       {"drm_render_minor", FirstRenderMinor + Gpu},
       {"max_engine_clk_fcompute", Shape.MHz},
       {"num_sdma_engines", 2},
       {"num_sdma_queues_per_engine", 8},
       {"num_cp_queues", 24},
       {"num_xcc", Shape.Dies},
       {"num_gws", 64},
       {"capability", DoorbellType2 | SramEcc | SvmApi},
       {"mem_banks_count", 1},
       {"caches_count", 2},
       {"io_links_count", Settings.Gpus}});
  Files[nodePath(Node, "mem_banks/0/properties")] =
      lines({{"heap_type", HostVisibleMemory},
             {"size_in_bytes", GpuMemoryBytes},
             {"width", 4096},
             {"mem_clk_max", 1000}});
  for (unsigned Level : {1, 2})
    Files[nodePath(Node,
                   "caches/" + std::to_string(Level - 1) + "/properties")] =
        lines({{"processor_id_low", FirstSimd},
               {"level", Level},
               {"size", Level == 1 ? Shape.L1KiB : Shape.L2KiB},
               {"cache_line_size", Level == 1 ? Shape.L1LineBytes : 128},
               {"type", GpuDataCache}});
}

} // namespace

Topology sim::describeMachine(const Options &Settings) {
  Topology Files = {{"generation_id", "1\n"},
                    {"system_properties", lines({{"platform_oem", 0}})}};
  addHost(Files, Settings);
  for (unsigned Gpu = 0; Gpu < Settings.Gpus; ++Gpu)
    addGpu(Files, Settings, Gpu);
  for (unsigned Node = 0; Node <= Settings.Gpus; ++Node)
    addLinks(Files, Node, Settings.Gpus + 1);
  return Files;
}
