// One kernel on one device. It chooses what each launch runs, and asks for a
// new specialization when the launches that none admits have made it hot.

#ifndef HONE_RUNTIME_HIP_LAUNCH_KERNEL_H
#define HONE_RUNTIME_HIP_LAUNCH_KERNEL_H

#include "runtime/core/Heat.h"
#include "runtime/core/LaunchLimits.h"
#include "runtime/core/Policy.h"
#include "runtime/hip/code/DeviceCode.h"
#include "runtime/hip/launch/Constants.h"
#include "runtime/hip/launch/FusedSequence.h"
#include "runtime/hip/launch/VariantSlot.h"

namespace hone {

/// A kernel's answer to one launch.
struct Choice {
  LoadedVariant *Code = nullptr; ///< What to run; null for the original.
  /// A specialization that admits the launch, and may need it for a check or a
  /// trial. It is that of Code, unless an exact one is on its way.
  VariantSlot *Slot = nullptr;
  /// Tells apart the shapes under a wide specialization, or under none.
  uint64_t Shape = 0;
};

/// Thread-safe.
class Kernel : public std::enable_shared_from_this<Kernel> {
public:
  Kernel(Runtime &Hone, std::shared_ptr<DeviceCode> Code,
         llvm::StringRef Symbol, hipFunction_t Original);
  /// A fused kernel, whose variants are loaded beside those of \p Neighbour.
  Kernel(const Kernel &Neighbour, FusedSequence Parts);

  llvm::StringRef symbol() const { return Symbol; }
  /// A fused kernel has a sequence in place of a function.
  hipFunction_t original() const { return Original; }
  const FusedSequence *sequence() const { return Sequence.get(); }
  unsigned device() const { return Code->device(); }
  DeviceCode &code() const { return *Code; }

  /// Reads the snapshot if need be. Null if the kernel is left alone.
  const KernelInfo *info();
  // These need that info.
  const std::shared_ptr<const Image> &image() const { return Source; }
  /// The same for all kernels of its name that may share variants.
  std::string identity() const {
    return Source->identity() + (Sequence ? Sequence->Digest : "");
  }
  /// Submits \p Function with the arguments in \p Segment, and all else but the
  /// geometry as \p Call has it.
  hipError_t submit(hipFunction_t Function, char *Segment,
                    const Geometry &Shape, Launch Call) const;
  /// The same for the original.
  hipError_t submitAsBuilt(char *Segment, const Geometry &Shape,
                           const Launch &Call) const {
    return Sequence ? Sequence->submit(Segment, Call.Stream)
                    : submit(Original, Segment, Shape, Call);
  }
  llvm::ArrayRef<ArgumentSlot> arguments() const { return Info->Arguments; }
  uint32_t argumentBytes() const { return ArgumentBytes; }
  uint32_t computeUnits() const { return ComputeUnits; }
  /// The dynamic LDS that a block can have beside \p StaticBytes.
  uint32_t ldsBeside(uint32_t StaticBytes) const {
    return DeviceLds - std::min(DeviceLds, StaticBytes);
  }

  /// Whether it is known to read no constant, and not to poll.
  bool isPlain() const { return IsPlain.load(std::memory_order_relaxed); }
  bool mayPoll() const { return Stage < Phase::Watching || Info->MayPoll; }
  /// Null unless launches are being looked at.
  const KernelConstants *constants() {
    return Stage >= Phase::Watching || wake() ? &Constants : nullptr;
  }
  void setEnabled(bool Enabled) { IsEnabled = Enabled; }
  /// Why \p Call must go to HIP as it came; null if it need not.
  const char *obstacleTo(const Launch &Call) const;
  /// The report gives this reason if no variant runs.
  void noteObstacle(const char *Why) { LastObstacle = Why; }

  /// A hit takes no lock; a miss is observed, and may ask for a variant. If
  /// \p IsFinal is given, it is set when asking again would give the same
  /// answer. Select.h defines it.
  inline Choice select(const Launch &Call, bool *IsFinal = nullptr);
  /// As select, for a launch that it has admitted. Observes nothing.
  Choice selectAgain(const Launch &Call) const;
  /// Asks for a variant that serves \p Call, unless there is one, and returns.
  llvm::Error prepare(const Launch &Call);
  /// Whether a launch that no specialization admits may yet lead to one.
  bool mayGetVariant() const {
    return Stage == Phase::Unread || Stage == Phase::Watching;
  }
  /// Changes when it gets one.
  unsigned progress() const { return SlotCount; }
  /// It gets no more variants, for this reason.
  void giveUp(std::string Why);

  /// What counts and times a launch that runs \p Chosen.
  Sampler &samplerOf(const Choice &Chosen) {
    return (Chosen.Code   ? Chosen.Code->Times
            : Chosen.Slot ? Chosen.Slot->OriginalTimes
                          : MissTimes)[Chosen.Shape];
  }
  /// A launch that no specialization admitted has been timed.
  void addMissTime();
  /// The device time of all such launches.
  double missedUs() const { return MissTimes.totalUs(); }
  /// \p Ran is null for the original.
  void countInGraph(LoadedVariant *Ran, uint64_t Launches) {
    (Ran ? Ran->GraphLaunches : GraphLaunches) += Launches;
  }
  void addGraphTime(DeviceTime Share);

  KernelReport report() const;
  /// One that only tells which kernel it is of.
  KernelReport blankReport() const;

private:
  enum class Phase : uint8_t {
    Unread,    ///< Its snapshot has not been looked at.
    LeftAlone, ///< Reason says why.
    Watching,
    Settled ///< It gets no more variants.
  };
  static constexpr unsigned MaxSlots = 48;

  struct Recalled {
    Guard Check;
    const Remembered *Entry;
  };

  bool wake();
  void readInBackground();
  llvm::Error read();
  llvm::Error findInfo(KernelMetadata &Metadata);
  inline Choice match(const Launch &Call, ArgumentView Arguments) const;
  Choice selectSlowly(const Launch &Call, Choice Found, bool *IsFinal);
  Choice miss(const Launch &Call, ArgumentView Arguments);
  bool promote(const Launch &Call, ArgumentView Arguments);
  Specialization describe(const Launch &Call, ArgumentView Arguments) const;

  // These need the lock.
  VariantSlot *warmStart(const Launch &Call, ArgumentView Arguments);
  bool isHot() const;
  VariantSlot *request(Proposal Wanted, const Remembered *Before = nullptr);
  void settle(std::string Why);
  std::string explainDisuse(llvm::ArrayRef<VariantReport> Variants) const;

  Runtime &Hone;
  std::atomic<Phase> Stage = Phase::Unread;
  std::atomic<bool> IsEnabled = true, IsBeingRead = false, IsPlain = false;
  /// Exact slots from the newest, then wide ones, then null. Reordered under
  /// readers, who may then miss one and find it again under the lock.
  std::array<std::atomic<VariantSlot *>, MaxSlots + 1> Order{};
  std::atomic<unsigned> SlotCount = 0;
  std::atomic<const char *> LastObstacle = nullptr;
  std::atomic<uint64_t> GraphLaunches = 0; ///< Of the original.
  ShapeSamplers MissTimes;
  Heat Warmth;

  const std::shared_ptr<DeviceCode> Code;
  const std::string Symbol;
  hipFunction_t Original;
  std::unique_ptr<const FusedSequence> Sequence;
  const double FirstLaunchMs;

  // Set before the phase leaves Unread.
  std::shared_ptr<const Image> Source;
  const KernelInfo *Info = nullptr;
  KernelConstants Constants;
  std::optional<Policy> Proposer; ///< Changed under the lock.
  LaunchLimits Limits;
  uint32_t ArgumentBytes = 0, DeviceLds = 0, ComputeUnits = 0;

  mutable std::mutex Lock;
  std::string Reason;
  std::vector<std::unique_ptr<VariantSlot>> Slots;
  std::vector<Recalled> Earlier; ///< From earlier runs; not yet asked for.
  uint64_t MissCount = 0;        ///< As the policy gave it for the last miss.
  std::optional<DeviceTime> GraphTime;
};

} // namespace hone

#endif
