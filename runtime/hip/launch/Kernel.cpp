#include "runtime/hip/launch/Kernel.h"
#include "jit/model/Support.h"
#include "runtime/hip/launch/Select.h"

using namespace llvm;

namespace hone {

Kernel::Kernel(Runtime &Hone, std::shared_ptr<DeviceCode> Code,
               StringRef Symbol, hipFunction_t Original)
    : Hone(Hone), Warmth(Hone.Set), Code(std::move(Code)), Symbol(Symbol),
      Original(Original), FirstLaunchMs(Hone.elapsedMs()) {}

Kernel::Kernel(const Kernel &Neighbour, FusedSequence Parts)
    : Kernel(Neighbour.Hone, Neighbour.Code, Parts.Layout.Info.Name, nullptr) {
  Sequence = std::make_unique<FusedSequence>(std::move(Parts));
}

Error Kernel::findInfo(KernelMetadata &Metadata) {
  if (Sequence) {
    Info = &Sequence->Layout.Info;
    Metadata.MaxBlockSize = volumeOf(Sequence->Layout.geometry().Block);
    return Code->read().moveInto(Source);
  }
  if (!Hone.Set.Kernels.selects(Symbol))
    return failure("HONE_KERNELS excludes it");
  HONE_TRY(Code->read().moveInto(Source));
  const KernelMetadata *Found = Source->Object.kernel(Symbol);
  if (!Found)
    return failure("it is not in its code object's metadata");
  Metadata = *Found;
  return Source->Source.specializable(Symbol, Found->Arguments).moveInto(Info);
}

Error Kernel::read() {
  KernelMetadata Metadata;
  HONE_TRY(findInfo(Metadata));
  ArgumentBytes = explicitBytes(Info->Arguments);
  Devices::Gpu Device = Hone.Gpus.describe(device());
  ComputeUnits = Device.ComputeUnits;
  DeviceLds = Device.LdsBytes;
  Limits = {Metadata.MaxBlockSize, ldsBeside(Metadata.Used.LdsBytes)};
  Proposer.emplace(*Info, Hone.Set.ExactVariants, Hone.Set.Use == Mode::Eager);
  Constants = Hone.Kernels.constantsOf(*Code, *Info);

  // What `eager` compiles must not depend on earlier runs.
  for (const Remembered &Entry : Hone.Variants.recall(Symbol))
    if (Hone.Set.Use == Mode::Auto && Entry.Code == identity() &&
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
        Hone.Log(LogLevel::Info, Symbol, "left alone: " + Reason);
    }
  }
  return Stage == Phase::LeftAlone ? nullptr : Info;
}

void Kernel::readInBackground() {
  if (!IsBeingRead.exchange(true))
    Hone.Home.post([Self = shared_from_this()] { Self->info(); });
}

/// Whether launches can be looked at. A large code object is read in the
/// background, and only once one of its kernels warms up.
bool Kernel::wake() {
  if (Stage == Phase::LeftAlone)
    return false;
  if (Code->isQuickToRead() || Hone.Set.Use == Mode::Eager ||
      !Hone.Variants.recall(Symbol).empty())
    return info();
  if (MissTimes.launches() >= Hone.Set.HotLaunches / 4)
    readInBackground();
  return false;
}

const char *Kernel::obstacleTo(const Launch &Call) const {
  if (Call.Obstacle)
    return Call.Obstacle;
  if (!IsEnabled || Hone.isOffInThisThread())
    return "the application turned Hone off for it";
  // Another thread may be setting the limits while the kernel is unread.
  return (Stage == Phase::Unread ? LaunchLimits() : Limits)
      .obstacleIn(Call.Shape);
}

hipError_t Kernel::submit(hipFunction_t Function, char *Segment,
                          const Geometry &Shape, Launch Call) const {
  SmallVector<void *, 16> Pointers;
  for (ArgumentSlot Slot : arguments())
    Pointers.push_back(Segment + Slot.Offset);
  Call.Pointers = Pointers.data();
  return submitKernel(Function, Shape, Call);
}

Choice Kernel::selectAgain(const Launch &Call) const {
  std::optional<ArgumentView> Arguments = Call.arguments(ArgumentBytes);
  assert(Arguments && "the launch has been looked at");
  Choice Found = match(Call, *Arguments);
  if (!Found.Slot || Found.Slot->IsWide)
    Found.Shape = Proposer->keyOf(*Arguments, Call.Shape);
  return Found;
}

Choice Kernel::selectSlowly(const Launch &Call, Choice Found, bool *IsFinal) {
  if (!Found.Slot)
    Found.Shape = Policy::keyOf(Call.Shape);
  if (Stage < Phase::Watching && !wake())
    return Found;
  const char *Obstacle = obstacleTo(Call);
  auto Arguments = Obstacle ? std::nullopt : Call.arguments(ArgumentBytes);
  if (!Arguments)
    LastObstacle = Obstacle ? Obstacle : "its arguments were malformed";
  // A launch that nothing can be done for takes no lock either.
  else if (Found.Slot ? Found.Slot->is(VariantState::Pending) &&
                            Hone.Set.Use == Mode::Eager
                      : Stage == Phase::Watching)
    return miss(Call, *Arguments);
  if (IsFinal)
    *IsFinal = !Found.Slot || !Found.Slot->isAwaited();
  return Found;
}

Choice Kernel::miss(const Launch &Call, ArgumentView Arguments) {
  bool IsEager = Hone.Set.Use == Mode::Eager;
  uint64_t Shape = Proposer->keyOf(Arguments, Call.Shape);
  std::unique_lock Held(Lock);
  Choice Found = selectAgain(Call);
  VariantSlot *Awaited = IsEager ? Found.Slot : nullptr;
  if (!Found.Slot && Stage == Phase::Watching) {
    MissCount = Proposer->addMiss(describe(Call, Arguments));
    if (IsEager && MissCount)
      Awaited = request(Proposer->propose());
    else if (Awaited = warmStart(Call, Arguments); !Awaited && isHot())
      request(Proposer->propose());
  }
  Held.unlock();
  if (!Awaited)
    return Found;
  Warmth.beginStreak(Shape);
  Awaited->await(IsEager);
  return selectAgain(Call);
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
  if (Choice Found = selectAgain(Call); Found.Slot) {
    auto Why = Found.Code ? std::nullopt : Found.Slot->failure();
    return Why ? createStringError(*Why) : Error::success();
  }
  if (Stage == Phase::Watching) {
    if (!Proposer->addMiss(describe(Call, *Arguments)))
      return failure("it has as many variants as Hone allows");
    if (warmStart(Call, *Arguments) || request(Proposer->propose()))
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
  Proposer->countVariant();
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

/// A kernel has one compile for a new specialization in progress at most.
bool Kernel::isHot() const {
  return Warmth.isHot(MissCount) && none_of(Slots, [](const auto &Slot) {
           return Slot->is(VariantState::Pending) && Slot->isAwaited();
         });
}

void Kernel::addMissTime() {
  std::optional<double> Us = MissTimes.meanUs();
  if (!Us)
    return;
  std::lock_guard Held(Lock);
  Warmth.setMeanUs(*Us);
  if (Stage == Phase::Unread && Warmth.isHot(MissTimes.launches()))
    readInBackground();
  if (Stage == Phase::Watching && Slots.empty() && isHot())
    request(Proposer->propose());
}

/// Asks for an exact variant, for a shape that has stayed the same under a wide
/// one. Returns whether it has waited for that.
bool Kernel::promote(const Launch &Call, ArgumentView Arguments) {
  // The rest are kept for launches that have no variant at all.
  constexpr unsigned MaxPromotedSlots = MaxSlots - 8;
  std::unique_lock Held(Lock);
  if (Stage != Phase::Watching || Slots.size() >= MaxPromotedSlots ||
      any_of(Slots, [&](const auto &Slot) {
        return !Slot->IsWide &&
               Slot->Check.admits(Arguments, Call.Shape, Hone.Memory);
      }))
    return false;
  auto Exact = Proposer->promote(describe(Call, Arguments));
  VariantSlot *Slot = Exact ? request(std::move(*Exact)) : nullptr;
  if (!Slot)
    return false;
  if (Hone.Set.Use != Mode::Eager) {
    Warmth.raiseBar();
    return false;
  }
  Held.unlock();
  // Should the next launch differ in its pointers, it asks again.
  Warmth.beginStreak(Proposer->keyOf(Arguments, Call.Shape));
  Slot->await(/*EvenForCompile=*/true);
  return true;
}

VariantSlot *Kernel::request(Proposal Wanted, const Remembered *Before) {
  if (Stage != Phase::Watching)
    return nullptr;
  if (!Hone.Variants.begin()) {
    settle("the process has as many variants as Hone allows");
    return nullptr;
  }
  VariantSlot &Slot = *Slots.emplace_back(std::make_unique<VariantSlot>(
      Hone, *this, cantFail(Guard::create(*Info, std::move(Wanted.Spec))),
      Wanted.IsWide, Before));
  Slot.OriginalTimes.expect(MissTimes.meanUs());
  size_t Place = SlotCount++;
  for (; Place && !Slot.IsWide; --Place)
    Order[Place] = Order[Place - 1].load();
  Order[Place] = &Slot;

  MissCount = 0;
  if (Slots.size() == MaxSlots)
    settle("it has as many variants as Hone allows");
  return &Slot;
}

void Kernel::settle(std::string Why) {
  Reason = std::move(Why);
  Stage = Phase::Settled;
  Earlier.clear();
}

void Kernel::giveUp(std::string Why) {
  std::lock_guard Held(Lock);
  settle(std::move(Why));
}

void Kernel::addGraphTime(DeviceTime Share) {
  std::lock_guard Held(Lock);
  DeviceTime::add(GraphTime, Share);
}

std::string Kernel::explainDisuse(ArrayRef<VariantReport> Variants) const {
  for (const VariantReport &One : reverse(Variants))
    if (!One.Reason.empty())
      return One.Reason;
  if (!Reason.empty())
    return Reason;
  if (const char *Obstacle = LastObstacle)
    return Obstacle;
  for (const VariantReport &One : Variants)
    if (One.State < VariantState::Trial)
      return One.State == VariantState::Pending
                 ? "its variant was still being compiled; the next run goes on"
                 : "its variant was still to be checked; the next run does "
                   "that";
  if (!Variants.empty())
    return "no launch could use its variant once that was ready; the next run "
           "starts with it";
  return "it did not get hot; HONE_HOT_LAUNCHES lowers the bar";
}

KernelReport Kernel::blankReport() const {
  KernelReport Out;
  Out.Symbol = json::fixUTF8(Symbol);
  Out.Name = readableName(Out.Symbol);
  Out.Devices = {device()};
  Out.FirstLaunchMs = FirstLaunchMs;
  std::lock_guard Held(Lock);
  if (Source) {
    Out.Snapshot = Source->Digest;
    Out.Target = Source->Object.targetId();
  }
  return Out;
}

KernelReport Kernel::report() const {
  KernelReport Out = blankReport();
  Out.Launches = MissTimes.launches() + GraphLaunches;
  Out.OriginalUs = MissTimes.meanUs();
  Out.StreamLaunches = MissTimes.launches();
  if (double Us = MissTimes.totalUs(); Us > 0)
    Out.Time = {Us, Us};
  std::lock_guard Held(Lock);
  DeviceTime::add(Out.Time, GraphTime);
  for (const auto &Slot : Slots)
    Slot->report(Out);
  if (!Out.SpecializedLaunches)
    Out.Reason = explainDisuse(Out.Variants);
  return Out;
}

} // namespace hone
