// Which variants a kernel gets. Each usual block size has a history of its own,
// since programs choose among a few of those and never count through them.

#ifndef HONE_RUNTIME_CORE_POLICY_H
#define HONE_RUNTIME_CORE_POLICY_H

#include "runtime/core/History.h"
#include "runtime/core/Observation.h"

namespace hone {

/// Launches are given as `observe` describes them. Only keyOf is thread-safe.
class Policy {
public:
  /// \p Kernel must outlive it. If \p IsEager, a variant follows a single
  /// launch, and so assumes all that is true of its pointers.
  Policy(const KernelInfo &Kernel, unsigned ExactVariants, bool IsEager);

  /// Adds a launch that no variant serves. Returns how many there have been
  /// with its block size since that got a variant; 0 if it gets no more.
  uint64_t addMiss(Specialization Launch);
  /// The variant for the last miss, which is taken to be asked for.
  Proposal propose();
  /// The last miss got a variant from elsewhere.
  void countVariant();

  /// Equal for launches with the same geometry and the same values that matter.
  uint64_t keyOf(ArgumentView Arguments, const Geometry &Shape) const;
  static uint64_t keyOf(const Geometry &Shape);
  /// An exact variant for a launch whose shape has stayed the same under a wide
  /// one. A size that grows by a fixed step, like a sequence length, never gets
  /// one, and no shape gets more than three in a row.
  std::optional<Proposal> promote(Specialization Launch);

private:
  struct Family {
    Dim3 Block{}; ///< Zeros for all unusual sizes.
    uint32_t SeenConstants = 0;
    /// Most kernels are launched once or become hot, so this spares a history.
    std::optional<Specialization> First;
    std::unique_ptr<History> Misses;
    uint64_t MissCount = 0;
    unsigned Variants = 0;
  };
  /// How one value has moved from each exact shape to the next.
  struct Stride {
    uint64_t Value = 0;
    int64_t Step = 0;
    unsigned Repeats = 0;
  };

  Family &familyOf(const Specialization &Launch);
  History &historyOf(Family &Group);
  /// Returns whether some value has been counting up or down.
  bool addShape(const Specialization &Exact);

  const KernelInfo &Kernel;
  const unsigned ExactVariants;
  const bool IsEager;
  std::vector<std::pair<FieldPlace, uint8_t>> Mattering;
  std::vector<Family> Families;
  size_t Last = 0;
  std::vector<Stride> Strides;
  unsigned SameShape = 0; ///< How often in a row addShape saw no change.
};

} // namespace hone

#endif
