// One kernel on one device, and its variants. Kernel.cpp chooses among them at
// each launch; KernelVariants.cpp follows each from its request to its verdict.

#ifndef HONE_RUNTIME_HIP_LAUNCH_KERNEL_H
#define HONE_RUNTIME_HIP_LAUNCH_KERNEL_H

#include "runtime/core/Guard.h"
#include "runtime/core/Policy.h"
#include "runtime/core/Profile.h"
#include "runtime/core/Trial.h"
#include "runtime/hip/launch/Constants.h"
#include "runtime/hip/code/DeviceCode.h"
#include "runtime/hip/launch/Launch.h"

namespace hone {

class Runtime;

/// A specialization that was asked for. It stays if it fails, so that its
/// launches do not ask again.
struct VariantSlot {
  VariantSlot(Guard Check, bool IsWide)
      : Check(std::move(Check)), IsWide(IsWide) {}

  bool wantsTiming() const {
    return State == VariantState::Trial && Turn < Trial::Turns;
  }
  Geometry shapeFor(const Geometry &Asked) const {
    return Check.onlyShape() ? OnlyShape : Merged.apply(Asked);
  }

  const Guard Check;
  const bool IsWide;
  std::atomic<VariantState> State = VariantState::Pending;
  std::atomic<uint64_t> Launches = 0;
  std::atomic<unsigned> Turn = 0;
  /// The last cooperative launch that was sized up, and how many blocks fit.
  std::atomic<uint64_t> Residency = 0;

  // Set before it becomes usable.
  hipFunction_t Function = nullptr;
  Merging Merged;
  Geometry OnlyShape; ///< As merged.
  uint32_t StaticLds = 0;

  // Under the kernel's lock.
  bool NeedsCompile = false;
  Trial Times;
  VariantReport Notes;
};

/// Thread-safe.
class Kernel : public std::enable_shared_from_this<Kernel> {
public:
  Kernel(Runtime &Hone, std::shared_ptr<DeviceCode> Code,
         llvm::StringRef Symbol, hipFunction_t Original);

  llvm::StringRef symbol() const { return Symbol; }
  hipFunction_t original() const { return Original; }
  unsigned device() const { return Code->device(); }
  DeviceCode &code() const { return *Code; }

  /// The variant to run for \p Call, or null for the original. A hit takes no
  /// lock; a miss is observed, and may ask for a variant. If \p IsFinal is
  /// given, it is set when asking again would give the same answer.
  /// Select.h defines it.
  inline VariantSlot *select(const Launch &Call, bool *IsFinal = nullptr);
  /// Asks for a variant that serves \p Call, unless there is one, and returns.
  llvm::Error prepare(const Launch &Call);
  /// Reads the snapshot if need be. Null if the kernel is left alone.
  const KernelInfo *info();
  /// The size of the explicit arguments; 0 unless there is info.
  uint32_t argumentBytes() const { return ArgumentBytes; }
  /// Whether it is known to read no constant, and not to poll.
  bool isPlain() const { return IsPlain.load(std::memory_order_relaxed); }
  bool mayPoll() const { return Stage < Phase::Watching || Info->MayPoll; }
  /// Null unless launches are being looked at.
  const KernelConstants *constants() {
    return Stage >= Phase::Watching || wake() ? &Constants : nullptr;
  }
  void setEnabled(bool Enabled) { IsEnabled = Enabled; }

  /// \p Slot is null for the original.
  void countLaunches(VariantSlot *Slot, uint64_t Count = 1) {
    (Slot ? Slot->Launches : OriginalLaunches)
        .fetch_add(Count, std::memory_order_relaxed);
  }
  /// Whether the device time of this launch of the original would tell if the
  /// kernel is hot.
  bool wantsTiming(const Launch &Call) const;
  void addDeviceTime(double Us);
  void addTrialTime(VariantSlot &Slot, bool IsVariant,
                    std::optional<double> Us);
  /// Ends the trial of \p Slot with that of a graph which runs it.
  void addGraphVerdict(VariantSlot &Slot, bool HasWon);

  KernelReport report() const;

private:
  enum class Phase : uint8_t {
    Unread,    ///< Its snapshot has not been looked at.
    LeftAlone, ///< Reason says why.
    Watching,
    Settled ///< It gets no more variants.
  };
  static constexpr unsigned MaxSlots = 48;

  struct Match {
    VariantSlot *Usable = nullptr;
    VariantSlot *Known = nullptr; ///< Admits the launch, but is not usable.
    bool IsPending = false;       ///< Known may become so.
  };
  struct Recalled {
    Guard Check;
    const Remembered *Entry;
  };
  using Locked = std::unique_lock<std::mutex>;

  bool wake();
  llvm::Error read();
  const char *obstacleIn(const Geometry &Shape) const;
  const char *obstacleTo(const Launch &Call) const;
  inline Match match(const Launch &Call, ArgumentView Arguments) const;
  bool fits(VariantSlot &Slot, const Launch &Call) const;
  VariantSlot *selectSlowly(const Launch &Call, Match Found, bool *IsFinal);
  VariantSlot *miss(const Launch &Call, ArgumentView Arguments);
  VariantSlot *warmStart(const Launch &Call, ArgumentView Arguments);
  bool hasBecomeSteady(const Launch &Call, ArgumentView Arguments);
  VariantSlot *promote(const Launch &Call, ArgumentView Arguments);
  Specialization describe(const Launch &Call, ArgumentView Arguments) const;
  uint64_t launchesUntilHot() const;
  bool isHot() const;

  // These need the lock.

  VariantSlot *request(Proposal Wanted, const Remembered *Before = nullptr);
  void await(Locked &Held, VariantSlot &Slot, bool EvenForCompile);
  void conclude(VariantSlot &Slot, VariantState State, std::string Why = "");
  void endTrial(VariantSlot &Slot, bool HasWon, const char *WhyNot);
  void remember(const VariantSlot &Slot, VariantState State);
  void settle(std::string Why);
  std::string explainDisuse() const;

  // These run on the session's thread.
  void fetch(VariantSlot &Slot, const Remembered *Before);
  void receive(VariantSlot &Slot, Answer Got, bool HasWon);

  Runtime &Hone;
  std::atomic<Phase> Stage = Phase::Unread;
  std::atomic<bool> IsEnabled = true, IsBeingRead = false, IsPlain = false;
  /// Exact variants from the newest, then wide ones, then null. Reordered under
  /// readers, who may then miss one and find it again under the lock.
  std::array<std::atomic<VariantSlot *>, MaxSlots + 1> Order{};
  std::atomic<uint64_t> OriginalLaunches = 0;
  std::atomic<const char *> LastObstacle = nullptr;
  /// The launches in a row with one key under wide variants, and how many it
  /// takes to get an exact one. Threads that race only delay that.
  std::atomic<uint64_t> StreakKey = 0, StreakLength = 0, SteadyLength = 2;

  const std::shared_ptr<DeviceCode> Code;
  const std::string Symbol;
  hipFunction_t Original;
  const double FirstLaunchMs;

  // Set before the phase leaves Unread.
  std::shared_ptr<const Image> Source;
  const KernelInfo *Info = nullptr;
  KernelConstants Constants;
  std::optional<Policy> Choices; ///< Changed under the lock.
  uint32_t ArgumentBytes = 0, MaxBlockSize = 1024, MaxDynamicLds = 1 << 16;
  uint32_t DeviceLds = 0, ComputeUnits = 0;

  mutable std::mutex Lock;
  std::condition_variable Answered;
  std::string Reason;
  std::vector<std::unique_ptr<VariantSlot>> Slots;
  std::vector<Recalled> Earlier; ///< From earlier runs; not yet asked for.
  uint64_t MissCount = 0;        ///< As the policy gave it for the last miss.
  unsigned Promotions = 0;
  unsigned PendingCount = 0;
  double TimedUs = 0;
  unsigned TimedLaunches = 0;
};

} // namespace hone

#endif
