#include "runtime/hip/launch/Kernel.h"
#include "jit/model/Support.h"
#include "runtime/hip/launch/Select.h"

using namespace llvm;

namespace hone {

Kernel::Kernel(Runtime &Hone, std::shared_ptr<DeviceCode> Code,
               StringRef Symbol, hipFunction_t Original)
    : Hone(Hone), Code(std::move(Code)), Symbol(Symbol), Original(Original),
      FirstLaunchMs(Hone.elapsedMs()) {}

Error Kernel::read() {
  if (!Hone.Set.Kernels.selects(Symbol))
    return failure("HONE_KERNELS excludes it");
  HONE_TRY(Code->read().moveInto(Source));
  const KernelMetadata *Metadata = Source->Object.kernel(Symbol);
  if (!Metadata)
    return failure("it is not in its code object's metadata");
  HONE_TRY(
      Source->Source.specializable(Symbol, Metadata->Arguments).moveInto(Info));

  ArgumentBytes = explicitBytes(Info->Arguments);
  Runtime::Gpu Device = Hone.gpu(device());
  ComputeUnits = Device.ComputeUnits;
  DeviceLds = Device.LdsBytes;
  MaxDynamicLds = DeviceLds - std::min(DeviceLds, Metadata->Used.LdsBytes);
  MaxBlockSize = Metadata->MaxBlockSize;
  Choices.emplace(*Info, Hone.Set.ExactVariants, Hone.Set.Use == Mode::Eager);
  SteadyLength = launchesUntilHot();
  Constants = Hone.Kernels.constantsOf(*Code, *Info);

  // What `eager` compiles must not depend on earlier runs.
  for (const Remembered &Entry : Hone.profile().recall(Symbol))
    if (Hone.Set.Use == Mode::Auto && Entry.Code == Source->identity() &&
        Entry.Spec.ComputeUnits == ComputeUnits)
      if (auto Check = expectedToOptional(Guard::create(*Info, Entry.Spec)))
        Earlier.push_back({std::move(*Check), &Entry});
  stable_partition(Earlier.begin(), Earlier.end(),
                   [](const Recalled &One) { return !One.Entry->IsWide; });
  return Error::success();
}

const KernelInfo *Kernel::info() {
  if (Stage == Phase::Unread) {
    // The slow part needs no lock of this kernel's.
    consumeError(Code->read().takeError());
    std::lock_guard Held(Lock);
    if (Stage == Phase::Unread) {
      Reason = toString(read());
      IsPlain = Reason.empty() && Constants.Mirrors.empty() && !Info->MayPoll;
      Stage = Reason.empty() ? Phase::Watching : Phase::LeftAlone;
      if (!Reason.empty())
        Hone.log(LogLevel::Info, Symbol, "left alone: " + Reason);
    }
  }
  return Stage == Phase::LeftAlone ? nullptr : Info;
}

/// Whether launches can be looked at. A large code object is read in the
/// background, and only once one of its kernels warms up.
bool Kernel::wake() {
  if (Stage == Phase::LeftAlone)
    return false;
  if (Code->isQuickToRead() || Hone.Set.Use == Mode::Eager ||
      !Hone.profile().recall(Symbol).empty())
    return info();
  if (OriginalLaunches >= Hone.Set.HotLaunches / 4 &&
      !IsBeingRead.exchange(true))
    Hone.Home.post([Self = shared_from_this()] { Self->info(); });
  return false;
}

/// Launches that HIP would reject go to it unchanged, to fail as they would.
const char *Kernel::obstacleIn(const Geometry &Shape) const {
  const auto &[Grid, Block, Lds] = Shape;
  // Some versions of HIP limit launches from modules to this.
  if (Grid[1] - 1 >= UINT16_MAX || Grid[2] - 1 >= UINT16_MAX)
    return "its grid was empty, or had over 65535 blocks in y or z";
  if (Grid[0] - 1 >= INT32_MAX || (Block[0] | Block[1] | Block[2]) >> 11 ||
      uint64_t(Block[0] * Block[1]) * Block[2] - 1 >= MaxBlockSize ||
      uint64_t(Grid[0]) * Block[0] > UINT32_MAX || Lds > MaxDynamicLds)
    return "its launch exceeded a limit of the kernel or the device";
  return nullptr;
}

const char *Kernel::obstacleTo(const Launch &Call) const {
  if (Call.Obstacle)
    return Call.Obstacle;
  if (!IsEnabled || Hone.isOffInThisThread())
    return "the application turned Hone off for it";
  return obstacleIn(Call.Shape);
}

/// The most blocks that the device holds at once.
static uint64_t residentBlocks(hipFunction_t Function, const Geometry &Shape,
                               uint32_t ComputeUnits) {
  int Blocks = 0;
  succeeded(hip().hipModuleOccupancyMaxActiveBlocksPerMultiprocessor(
      &Blocks, Function, Shape.Block[0] * Shape.Block[1] * Shape.Block[2],
      Shape.DynamicLds));
  return uint64_t(Blocks) * ComputeUnits;
}

/// A cooperative launch must fit with the variant, to run, and with the
/// original, so that one that is too large still fails.
bool Kernel::fits(VariantSlot &Slot, const Launch &Call) const {
  const auto &[Grid, Block, Lds] = Call.Shape;
  uint64_t Key = uint64_t(Lds) << 11 | Block[0] * Block[1] * Block[2];
  uint64_t Known = Slot.Residency;
  if (Known >> 32 != Key) {
    DeviceScope Scope(device());
    uint64_t Blocks =
        residentBlocks(Slot.Function, Slot.shapeFor(Call.Shape), ComputeUnits);
    for (uint32_t Factor : Slot.Merged.Blocks)
      Blocks *= Factor;
    Slot.Residency = Known =
        Key << 32 |
        std::min(Blocks, residentBlocks(Original, Call.Shape, ComputeUnits));
  }
  return uint64_t(Grid[0]) * Grid[1] * Grid[2] <= Lo_32(Known);
}

VariantSlot *Kernel::selectSlowly(const Launch &Call, Match Found,
                                  bool *IsFinal) {
  if (Stage < Phase::Watching && !wake())
    return nullptr;
  const char *Obstacle = obstacleTo(Call);
  auto Arguments = Obstacle ? std::nullopt : Call.arguments(ArgumentBytes);
  if (!Arguments)
    LastObstacle = Obstacle ? Obstacle : "its arguments were malformed";
  // A launch that nothing can be done for takes no lock either.
  else if (Found.Known ? Found.IsPending && Hone.Set.Use == Mode::Eager
                       : Stage == Phase::Watching)
    return miss(Call, *Arguments);
  if (IsFinal)
    *IsFinal = !Found.IsPending;
  return nullptr;
}

VariantSlot *Kernel::miss(const Launch &Call, ArgumentView Arguments) {
  bool IsEager = Hone.Set.Use == Mode::Eager;
  Locked Held(Lock);
  Match Found = match(Call, Arguments);
  VariantSlot *Awaited = IsEager ? Found.Known : nullptr;
  if (!Found.Usable && !Found.Known && Stage == Phase::Watching) {
    MissCount = Choices->addMiss(describe(Call, Arguments));
    if (IsEager && MissCount)
      Awaited = request(Choices->propose());
    else if (Awaited = warmStart(Call, Arguments); !Awaited && isHot())
      request(Choices->propose());
  }
  if (!Awaited)
    return Found.Usable;
  // This launch may be the first of a streak.
  StreakKey = Choices->keyOf(Arguments, Call.Shape);
  StreakLength = 1;
  await(Held, *Awaited, IsEager);
  return match(Call, Arguments).Usable;
}

Error Kernel::prepare(const Launch &Call) {
  if (!info())
    return createStringError(Reason);
  if (const char *Obstacle = obstacleTo(Call))
    return createStringError(Obstacle);
  auto Arguments = Call.arguments(ArgumentBytes);
  if (!Arguments)
    return failure("its arguments were malformed");
  std::lock_guard Held(Lock);
  Match Found = match(Call, *Arguments);
  if (Found.Known && Found.Known->State == VariantState::Failed)
    return createStringError(Found.Known->Notes.Reason);
  if (Found.Usable || Found.Known)
    return Error::success();
  if (Stage == Phase::Watching) {
    if (!Choices->addMiss(describe(Call, *Arguments)))
      return failure("it has as many variants as Hone allows");
    if (warmStart(Call, *Arguments) || request(Choices->propose()))
      return Error::success();
  }
  return createStringError(Reason);
}

Specialization Kernel::describe(const Launch &Call,
                                ArgumentView Arguments) const {
  return observe(*Info, Arguments, Call.Shape, Hone.Memory, ComputeUnits);
}

VariantSlot *Kernel::warmStart(const Launch &Call, ArgumentView Arguments) {
  auto Found = find_if(Earlier, [&](const Recalled &One) {
    return One.Check.admits(Arguments, Call.Shape, Hone.Memory);
  });
  if (Found == Earlier.end())
    return nullptr;
  const Remembered &Entry = *Found->Entry;
  Earlier.erase(Found);
  Choices->countVariant();
  VariantSlot *Slot = request({Entry.Spec, Entry.IsWide}, &Entry);
  // A wide variant would take the launches that these wait for.
  while (Entry.IsWide && Slots.size() <= Hone.Set.ExactVariants &&
         !Earlier.empty() && !Earlier.front().Entry->IsWide) {
    const Remembered &Exact = *Earlier.front().Entry;
    Earlier.erase(Earlier.begin());
    if (Exact.State == VariantState::Active)
      request({Exact.Spec, false}, &Exact);
  }
  return Slot;
}

/// By their number or by their time.
uint64_t Kernel::launchesUntilHot() const {
  if (Hone.Set.Use == Mode::Eager)
    return 2;
  double Count = Hone.Set.HotLaunches;
  if (TimedLaunches)
    Count = std::min(Count, std::max(2.0, std::ceil(1e3 * Hone.Set.HotMs *
                                                    TimedLaunches / TimedUs)));
  return Count;
}

bool Kernel::isHot() const {
  return !PendingCount && MissCount >= launchesUntilHot();
}

bool Kernel::hasBecomeSteady(const Launch &Call, ArgumentView Arguments) {
  // What was taken for a slow counter gets another look.
  constexpr uint64_t VeryLong = 1 << 16;
  constexpr auto Relaxed = std::memory_order_relaxed;
  uint64_t Key = Choices->keyOf(Arguments, Call.Shape);
  uint64_t Length = Key == StreakKey ? StreakLength + 1 : 1;
  StreakKey.store(Key, Relaxed);
  StreakLength.store(Length, Relaxed);
  return Length == SteadyLength || Length == VeryLong;
}

VariantSlot *Kernel::promote(const Launch &Call, ArgumentView Arguments) {
  // The rest are kept for launches that have no variant at all.
  constexpr unsigned MaxPromotedSlots = MaxSlots - 8;
  bool IsEager = Hone.Set.Use == Mode::Eager;
  Locked Held(Lock);
  if (Stage != Phase::Watching || Slots.size() >= MaxPromotedSlots ||
      any_of(Slots, [&](const auto &Slot) {
        return !Slot->IsWide &&
               Slot->Check.admits(Arguments, Call.Shape, Hone.Memory);
      }))
    return nullptr;
  auto Exact = Choices->promote(describe(Call, Arguments));
  VariantSlot *Slot = Exact ? request(std::move(*Exact)) : nullptr;
  if (!Slot)
    return nullptr;
  if (!IsEager) {
    // Short phases must not keep the compiler busy.
    SteadyLength = launchesUntilHot() << std::min(2 * ++Promotions, 12U);
    return nullptr;
  }
  // Should the next launch differ in its pointers, it asks again.
  StreakLength = 1;
  await(Held, *Slot, /*EvenForCompile=*/true);
  return match(Call, Arguments).Usable;
}

bool Kernel::wantsTiming(const Launch &Call) const {
  // The first launch is slow for other reasons.
  uint64_t Before = OriginalLaunches.load(std::memory_order_relaxed);
  if ((Before != 1 && Before != 7) || Hone.Set.Use != Mode::Auto)
    return false;
  std::lock_guard Held(Lock);
  return (Stage == Phase::Unread || Stage == Phase::Watching) &&
         Slots.empty() && !obstacleTo(Call);
}

void Kernel::addDeviceTime(double Us) {
  if (Us * Hone.Set.HotLaunches >= 1e3 * Hone.Set.HotMs)
    info();
  std::lock_guard Held(Lock);
  TimedUs += Us;
  ++TimedLaunches;
  if (!Promotions)
    SteadyLength = launchesUntilHot();
  if (Stage == Phase::Watching && Slots.empty() && isHot())
    request(Choices->propose());
}

} // namespace hone
