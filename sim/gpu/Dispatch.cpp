#include "sim/gpu/Dispatch.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/raw_ostream.h"
#include <fcntl.h>
#include <unistd.h>

using namespace sim;
using llvm::Twine;

constexpr uint64_t MostGroupItems = 1024;
constexpr uint64_t CyclesPerSlice = 4'000'000;

Dispatch::Dispatch(Gpu &Device, const hsa_kernel_dispatch_packet_t &Packet,
                   const void *Queue, uint64_t Id)
    : Packet(Packet),
      Grid{Packet.grid_size_x, Packet.grid_size_y, Packet.grid_size_z},
      Block{Packet.workgroup_size_x, Packet.workgroup_size_y,
            Packet.workgroup_size_z},
      Code(Kernel::get(Device, Packet.kernel_object)),
      Shared{.Device = Device,
             .Code = Code->Code,
             .StartTime = std::max(Device.Clock, Device.KernelClock),
             .ScratchBytes =
                 uint32_t(llvm::alignTo(Packet.private_segment_size, 4)),
             .LdsBytes = uint32_t(llvm::alignTo(Packet.group_segment_size, 4))},
      StartTime(Device.Clock) {
  validateResources();
  validateArguments();
  collectUserSgprs(Queue, Id);
  Room = size_t(Device.Settings.Gpu->units()) * footprint().groupsPerUnit();
  if (!Grid[0] || !Grid[1])
    NextGroup[2] = Grid[2];
  if (Device.Model && isTimed())
    Timer = Device.Model->startDispatch(footprint());
}

/// ROCr's shaders take no time: they load code whenever HIP sees fit, which
/// would disturb the timing of other queues.
bool Dispatch::isTimed() const { return Code->Code.Name != Kernel::Unnamed; }

Footprint Dispatch::footprint() const {
  constexpr unsigned LdsGranule = 512;
  uint64_t Groups = 1;
  for (unsigned Axis = 0; Axis < 3; ++Axis)
    Groups *= llvm::divideCeil(Grid[Axis], Block[Axis]);
  unsigned Lds = llvm::alignTo(Shared.LdsBytes, LdsGranule);
  return {.Groups = Groups,
          .WavesPerGroup = unsigned(llvm::divideCeil(groupItems(), WaveSize)),
          .WavesPerSimd = Code->wavesPerSimd(),
          .GroupsByLds = LdsPerUnit / std::max(Lds, 1U),
          .ScratchBytes = Shared.ScratchBytes};
}

void Dispatch::refuse(const Twine &Why) const {
  stop("cannot dispatch kernel '" + Code->Code.Name + "': " + Why);
}

void Dispatch::validateResources() const {
  auto Require = [&](const char *Space, uint32_t Needed, uint32_t Given) {
    if (Given < Needed)
      refuse("it needs " + Twine(Needed) + " bytes of " + Space +
             ", but the packet gives " + Twine(Given));
  };
  Require("LDS", Code->Descriptor.group_segment_fixed_size,
          Packet.group_segment_size);
  Require("scratch", Code->Descriptor.private_segment_fixed_size,
          Packet.private_segment_size);
  uint64_t Items = uint64_t(Block[0]) * Block[1] * Block[2];
  if (!Items || Items > MostGroupItems)
    refuse("its work-groups have " + Twine(Items) + " work-items");
  if (Packet.group_segment_size > LdsPerUnit)
    refuse("it asks for " + Twine(Packet.group_segment_size) + " bytes of LDS");
  if (!footprint().groupsPerUnit())
    refuse(Twine(Items) + " work-items with " + Twine(Code->allocatedVgprs()) +
           " registers each do not fit a compute unit");
}

void Dispatch::validateArguments() const {
  auto Start = reinterpret_cast<uint64_t>(Packet.kernarg_address);
  uint32_t Size = Code->Descriptor.kernarg_size;
  const Gpu &Device = Shared.Device;
  if (Start % 16)
    refuse("its arguments at " + hex(Start) + " are not aligned to 16 bytes");
  if (Size && !Device.Pages.allows(Device.Index, Start, Size, false))
    refuse("its arguments at " + hex(Start) + " are not mapped");
}

void Dispatch::collectUserSgprs(const void *Queue, uint64_t Id) {
  using namespace llvm::amdhsa;
  auto Arguments = reinterpret_cast<uint64_t>(Packet.kernarg_address);
  auto Add = [&](unsigned Property, uint64_t Value, unsigned Words = 2) {
    if (Code->Descriptor.kernel_code_properties & Property)
      for (unsigned Word = 0; Word < Words; ++Word)
        UserSgprs.push_back(Value >> 32 * Word);
  };
  Add(KERNEL_CODE_PROPERTY_ENABLE_SGPR_PRIVATE_SEGMENT_BUFFER,
      ScratchBacking | SwizzledResource);
  Add(KERNEL_CODE_PROPERTY_ENABLE_SGPR_PRIVATE_SEGMENT_BUFFER, UINT32_MAX);
  Add(KERNEL_CODE_PROPERTY_ENABLE_SGPR_DISPATCH_PTR,
      reinterpret_cast<uint64_t>(&Packet));
  Add(KERNEL_CODE_PROPERTY_ENABLE_SGPR_QUEUE_PTR,
      reinterpret_cast<uint64_t>(Queue));
  Add(KERNEL_CODE_PROPERTY_ENABLE_SGPR_KERNARG_SEGMENT_PTR, Arguments);
  Add(KERNEL_CODE_PROPERTY_ENABLE_SGPR_DISPATCH_ID, Id);
  Add(KERNEL_CODE_PROPERTY_ENABLE_SGPR_FLAT_SCRATCH_INIT, ScratchBacking);
  Add(KERNEL_CODE_PROPERTY_ENABLE_SGPR_PRIVATE_SEGMENT_SIZE,
      Shared.ScratchBytes, 1);

  unsigned First = AMDHSA_BITS_GET(Code->Descriptor.kernarg_preload,
                                   KERNARG_PRELOAD_SPEC_OFFSET);
  std::copy_n(reinterpret_cast<const uint32_t *>(Arguments) + First,
              Code->preloadedWords(), std::back_inserter(UserSgprs));
}

void Dispatch::startNextGroup() {
  if (Spares.empty())
    Spares.push_back(std::make_unique<WorkGroup>(
        *Code, Shared, groupItems(), Timer.get(), Residents.size()));
  Residents.push_back(std::move(Spares.back()));
  Spares.pop_back();

  // The last group along an axis may be cut short.
  Dim3 Size;
  for (unsigned Axis = 0; Axis < 3; ++Axis)
    Size[Axis] =
        std::min(Block[Axis], Grid[Axis] - NextGroup[Axis] * Block[Axis]);
  Residents.back()->start(NextGroup, Size, UserSgprs,
                          Code->Code.at(Code->Entry));
  for (unsigned Axis = 0; Axis < 3; ++Axis) {
    if (++NextGroup[Axis] * uint64_t(Block[Axis]) < Grid[Axis] || Axis == 2)
      break;
    NextGroup[Axis] = 0;
  }
}

void Dispatch::advanceResidents() {
  for (std::unique_ptr<WorkGroup> &Group : Residents)
    if (Group->advance())
      Spares.push_back(std::move(Group));
  std::erase(Residents, nullptr);
  if (Shared.GridArrivals && Shared.GridArrivals >= Shared.GridExpected) {
    Shared.GridArrivals = 0;
    for (const std::unique_ptr<WorkGroup> &Group : Residents)
      Group->release(WaveState::AtGridBarrier);
  }
}

void Dispatch::takeTurn() {
  bool WasFull = Residents.size() == Room;
  // A whole chip holds thousands, which would poll long if they came one by
  // one.
  size_t Wanted = Residents.size() * (Timer ? 2 : 1) + 1;
  while (!allStarted() && Residents.size() < std::min(Wanted, Room))
    startNextGroup();
  advanceResidents();
  if (allStarted() || !WasFull || Residents.size() < Room)
    Watch.reset();
  else if (Watch.isDeadlocked(Residents))
    Residents.front()->faultWhereWaiting(
        "deadlock: the " + Twine(Room) +
        " work-groups that fit the chip wait for others that cannot start");
}

bool Dispatch::advance() {
  uint64_t SliceEnd = Shared.now() + CyclesPerSlice;
  while (!allStarted() || !Residents.empty()) {
    takeTurn();
    if (!Residents.empty() || Shared.now() > SliceEnd)
      return false;
  }
  finish();
  return true;
}

void Dispatch::finish() {
  Gpu &Device = Shared.Device;
  std::optional<Estimate> Time;
  if (Timer) {
    // An estimate is for the whole chip, so dispatches do not overlap.
    Time = Timer->finish();
    StartTime = Device.Clock;
    Device.spend(Time->Microseconds);
    Device.KernelClock = std::max(Device.KernelClock, Shared.now());
  } else if (isTimed()) {
    Device.Clock = std::max(Device.Clock, Shared.now());
  }
  EndTime = Timer ? Device.Clock : isTimed() ? Shared.now() : StartTime;
  writeStatistics(Time);
}

static void writeEstimate(llvm::json::OStream &Json, const Estimate &Time) {
  auto Microseconds = [&](llvm::StringRef Name, double Value) {
    Json.attributeBegin(Name);
    Json.rawValue(llvm::formatv("{0:F3}", Value).str());
    Json.attributeEnd();
  };
  Microseconds("time_us", Time.Microseconds);
  Microseconds("memory_us", Time.MemoryMicroseconds);
  Json.attribute("bound", Time.Bound);
  Json.attribute("l1_bytes", Time.L1Bytes);
  Json.attribute("l2_bytes", Time.L2Bytes);
  Json.attribute("infinity_cache_bytes", Time.InfinityCacheBytes);
  Json.attribute("hbm_bytes", Time.HbmBytes);
}

void Dispatch::writeStatistics(const std::optional<Estimate> &Time) const {
  const std::string &Path = Shared.Device.Settings.StatsFile;
  if (Path.empty())
    return;
  const Counts &Count = Shared.Count;
  std::string Line;
  llvm::raw_string_ostream Stream(Line);
  llvm::json::OStream Json(Stream);
  Json.object([&] {
    Json.attribute("kernel", llvm::json::Value(Code->Code.Name));
    Json.attribute("instructions", Count.instructions());
    Json.attribute("valu", Count[Unit::Valu] + Count[Unit::Transcendental]);
    Json.attribute("salu", Count[Unit::Salu]);
    Json.attribute("smem", Count[Unit::Smem]);
    Json.attribute("vmem", Count[Unit::Vmem]);
    Json.attribute("lds", Count[Unit::Lds]);
    Json.attribute("scratch", Count[Unit::Scratch]);
    Json.attribute("vgprs", Code->allocatedVgprs());
    Json.attribute("scratch_bytes", Packet.private_segment_size);
    Json.attribute("lds_bytes", Packet.group_segment_size);
    Json.attribute("cycles", Count.cycles());
    Json.attribute("block_size", groupItems());
    Json.attribute("code_bytes", Code->CodeBytes);
    Json.attribute("gpu", Shared.Device.Index);
    if (Time)
      writeEstimate(Json, *Time);
  });
  Stream << '\n';
  // One write in append mode keeps the lines of several processes whole.
  int File =
      open(Path.c_str(), O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0666);
  if (File < 0 || write(File, Line.data(), Line.size()) != ssize_t(Line.size()))
    stop("cannot write '" + Path + "': " + strerror(errno));
  close(File);
}
