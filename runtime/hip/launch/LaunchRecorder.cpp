#include "runtime/hip/launch/LaunchRecorder.h"
#include "jit/model/Support.h"
#include "runtime/hip/Runtime.h"

using namespace llvm;

namespace hone {
namespace {

MemoryKind kindOfAllocation(const hipPointerAttribute_t &Pointer) {
  unsigned Flags = Pointer.allocationFlags;
  if (Pointer.isManaged)
    return MemoryKind::Managed;
  if (Pointer.type == hipMemoryTypeHost)
    return Flags & (hipHostMallocNonCoherent | hipExtHostRegisterCoarseGrained)
               ? MemoryKind::HostCoarse
               : MemoryKind::Host;
  if (Flags == hipDeviceMallocFinegrained)
    return MemoryKind::DeviceFine;
  return Flags == hipDeviceMallocUncached ? MemoryKind::DeviceUncached
                                          : MemoryKind::Device;
}

/// Asks HIP about memory, so that no way of allocating it goes unseen.
class HipGpu : public ProgramGpu {
public:
  HipGpu(Runtime &Hone, unsigned Device) : Hone(Hone), Device(Device) {}

private:
  Error finishWork() override {
    HONE_TRY(checkHip(hip().hipSetDevice(Device), "hipSetDevice"));
    // HIP points __managed__ variables at their memory only as a device's first
    // launch begins. It does so for an invalid one too.
    succeeded(hip().hipExtModuleLaunchKernel(nullptr, 1, 1, 1, 1, 1, 1, 0,
                                             nullptr, nullptr, nullptr, nullptr,
                                             nullptr, 0));
    return checkHip(hip().hipDeviceSynchronize(), "hipDeviceSynchronize");
  }

  Error describe(RecordedLaunch &Launch) override {
    Devices::Gpu Described = Hone.Gpus.describe(Device);
    Launch.Device.Name = json::fixUTF8(Described.Name);
    Launch.Device.ComputeUnits = Described.ComputeUnits;
    size_t Stack = 0;
    hipError_t Status = hip().hipDeviceGetLimit(&Stack, hipLimitStackSize);
    Launch.StackBytes = Stack;
    return checkHip(Status, "hipDeviceGetLimit");
  }

  /// An allocation, or one of the pieces that a program has put together.
  struct Piece : Region {
    bool IsRegistered;
  };

  static std::optional<Piece> pieceAt(uint64_t Address) {
    auto *Pointer = reinterpret_cast<void *>(Address);
    hipPointerAttribute_t About{};
    void *Allocated, *Start;
    size_t Size;
    // Only the attribute has the start of registered memory, and only the range
    // has a size past 4 GB.
    if (hip().hipMemGetAddressRange(&Allocated, &Size, Pointer) != hipSuccess ||
        hip().hipPointerGetAttributes(&About, Pointer) != hipSuccess ||
        hip().hipPointerGetAttribute(&Start,
                                     HIP_POINTER_ATTRIBUTE_RANGE_START_ADDR,
                                     Pointer) != hipSuccess)
      return std::nullopt;
    // With XNACK, HIP presents memory that it does not own as one vast range.
    constexpr uint64_t VastBytes = 1ULL << 45;
    // Host memory may have two addresses; the offset is the same in both.
    for (void *Alias : {About.hostPointer, About.devicePointer})
      if (uint64_t Offset = uintptr_t(Alias) - uintptr_t(Start);
          Offset < Size && Size < VastBytes)
        return Piece{{{Address - Offset, Size}, kindOfAllocation(About)},
                     Allocated != Start};
    return std::nullopt;
  }

  /// Whether the program chose its address, with hipMemMap or hipHostRegister.
  bool isPlacedByProgram(const Piece &One) const {
    hipMemLocation Gpu{hipMemLocationTypeDevice, int(Device)};
    unsigned long long Access = 0;
    return One.IsRegistered ||
           (hip().hipMemGetAccess(&Access, &Gpu,
                                  reinterpret_cast<void *>(One.Range.Begin)) ==
                hipSuccess &&
            Access != hipMemAccessFlagsProtNone);
  }

  /// One array may span adjacent pieces, so they count as one allocation.
  std::optional<Region> find(uint64_t Address) override {
    std::optional<Piece> First = pieceAt(Address);
    if (!First || !isPlacedByProgram(*First))
      return First;
    Region Whole = *First;
    auto Join = [&](uint64_t Next) {
      std::optional<Piece> Other = pieceAt(Next);
      if (!Other || Other->IsRegistered != First->IsRegistered ||
          !isPlacedByProgram(*Other))
        return false;
      uint64_t Begin = std::min(Whole.Range.Begin, Other->Range.Begin);
      Whole.Range = {Begin,
                     std::max(Whole.Range.end(), Other->Range.end()) - Begin};
      return true;
    };
    while (Join(Whole.Range.Begin - 1) || Join(Whole.Range.end()))
      ;
    return Whole;
  }

  Error read(MemoryKind Kind, uint64_t Address,
             MutableArrayRef<uint8_t> Out) override {
    if (Kind == MemoryKind::Variables)
      return readLoadedMemory(Address, Out);
    // HIP copies from one piece at a time.
    while (!Out.empty()) {
      std::optional<Piece> From = pieceAt(Address);
      size_t Size =
          std::min(Out.size(), From ? From->Range.end() - Address : SIZE_MAX);
      HONE_TRY(checkHip(hip().hipMemcpy(Out.data(),
                                        reinterpret_cast<void *>(Address), Size,
                                        hipMemcpyDefault),
                        "hipMemcpy"));
      Address += Size;
      Out = Out.drop_front(Size);
    }
    return Error::success();
  }

  Runtime &Hone;
  unsigned Device;
};

} // namespace

LaunchRecorder::Copy &LaunchRecorder::copyOf(DeviceCode &Code) {
  auto [Entry, IsNew] = Copies.try_emplace(&Code);
  Copy &Own = Entry->second;
  if (IsNew) {
    Own.Bytes = Code.loaded().Storage;
    Own.Object = expectedToOptional(CodeObject::parse(Own.Bytes));
    if (Own.Object)
      Own.Source = expectedToOptional(Own.Object->snapshot());
  }
  return Own;
}

void LaunchRecorder::keep(std::shared_ptr<DeviceCode> Code) {
  std::lock_guard Held(Lock);
  Copy &Own = copyOf(*Code);
  Own.Owner = std::move(Code);
}

LaunchRecorder::Known &LaunchRecorder::lookUp(Kernel &Target) {
  auto [Entry, IsNew] = Kernels.try_emplace(Target.shared_from_this());
  if (!IsNew || !Saver->wants(Target.symbol()))
    return Entry->second;
  const Copy &Code = copyOf(Target.code());
  Recorder::Subject &Subject = Entry->second.Subject;
  Subject.Kernel = Code.Object ? Code.Object->kernel(Target.symbol()) : nullptr;
  if (!Subject.Kernel) {
    Hone.Log(LogLevel::Warn, Target.symbol(),
             "not recorded: its code object was not found");
    return Entry->second;
  }
  Subject.Object = &*Code.Object;
  Subject.LoadDelta = Target.code().loaded().LoadDelta;
  if (auto *Info = Code.Source ? Code.Source->kernel(Target.symbol()) : nullptr;
      Info && Info->Arguments == Subject.Kernel->Arguments)
    Subject.Info = *Info;
  return Entry->second;
}

const char *LaunchRecorder::obstacleTo(const Launch &Call) const {
  if (Hone.Gpus.Captures)
    return "a graph was being captured";
  return Call.IsCooperative ? "it was cooperative" : Call.Obstacle;
}

std::optional<hipError_t> LaunchRecorder::launch(const Launch &Call) {
  Kernel *Target = Hone.kernelOf(Call);
  std::lock_guard Held(Lock);
  if (!std::exchange(HasOpened, true))
    if (Error Problem =
            Recorder::open(Hone.Set.Record, Hone.Set.Limits).moveInto(Saver))
      Hone.Log(LogLevel::Warn, "",
               "cannot record: " + toString(std::move(Problem)));
  if (!Target || !Saver)
    return std::nullopt;
  auto &[Subject, HasWarned] = lookUp(*Target);
  if (const char *Obstacle = obstacleTo(Call)) {
    if (Subject.Kernel && !std::exchange(HasWarned, true))
      Hone.Log(LogLevel::Warn, Target->symbol(),
               Twine("a launch was not recorded: ") + Obstacle);
    return std::nullopt;
  }
  if (!Subject.Kernel)
    return submitOriginal(*Target, Call);
  KernelConstants Constants;
  if (Subject.Info)
    Constants = Hone.Kernels.constantsOf(Target->code(), *Subject.Info);
  LaunchWithConstants Whole(Call, Subject.Info ? &Constants : nullptr);
  auto Arguments =
      Whole.call().arguments(explicitBytes(Subject.Kernel->Arguments));
  if (!Arguments)
    return std::nullopt;

  // `hone record` tells from this count why nothing was saved.
  Target->samplerOf({}).count();
  std::optional<hipError_t> Status;
  HipGpu Gpu(Hone, Target->device());
  if (Error Problem = Saver->pass(Subject, *Arguments, Call.Shape, Gpu, [&] {
        Status = submitOriginal(*Target, Call);
        return Status == hipSuccess;
      }))
    Hone.Log(LogLevel::Warn, Target->symbol(),
             "cannot record it: " + toString(std::move(Problem)));
  return Status;
}

} // namespace hone
