// Decides what a kernel's next variant may assume, from the launches that no
// variant served: fold what stays the same, widen what varies.

#ifndef HONE_RUNTIME_CORE_HISTORY_H
#define HONE_RUNTIME_CORE_HISTORY_H

#include "jit/model/Snapshot.h"
#include "jit/model/Specialization.h"

namespace hone {

struct Proposal {
  Specialization Spec;
  /// Whether it gave up a value that matters, or a launch dimension.
  bool IsWide = false;
};

/// Takes the same memory however many launches it sees.
class History {
public:
  /// How many variants a kernel gets beyond the exact ones. The last assumes
  /// nothing about a value that has ever changed.
  static constexpr unsigned WideVariants = 5;

  /// Up to \p ExactVariants values of something that matters each get a variant
  /// of their own. \p Kernel must outlive the history.
  History(const KernelInfo &Kernel, unsigned ExactVariants);

  /// Adds a launch, as `observe` describes it.
  void add(Specialization Launch);

  /// A specialization that admits the last launch, for a kernel that has
  /// \p Existing variants. Unless \p TrustLastPointers, it keeps only those
  /// facts about pointers that have held for every launch.
  Proposal propose(unsigned Existing, bool TrustLastPointers) {
    return build(Existing, TrustLastPointers);
  }
  /// As propose, but widens nothing that matters.
  Proposal proposeExact(bool TrustLastPointers) {
    return build(std::nullopt, TrustLastPointers);
  }

private:
  /// The course of one scalar, one launch dimension, or a pointer being null.
  struct Course {
    llvm::SmallVector<uint64_t, 2> Distinct; ///< The first few values.
    uint64_t Latest = 0, Min = UINT64_MAX, Max = 0, AnyBits = 0;
    bool HasRecurred = false; ///< It came back to a value that it had left.
    bool IsFalling = false;   ///< Its last change was to a new low.
    /// The widened fact that a variant has already assumed.
    std::optional<uint64_t> AssumedZeros;
    std::optional<Bounds> AssumedBounds;

    void add(uint64_t Value, unsigned MaxDistinct);
    bool hasChanged() const { return Min != Max; }
  };

  /// What has held for a pointer whenever it was not null.
  struct PointerCourse {
    uint64_t AlignmentMask = UINT64_MAX, Room = UINT64_MAX;
    uint16_t Group = 0; ///< Pointers that ever shared an allocation have one.
    uint8_t RoomCuts = 0, ReadableCuts = 0;
    bool IsUntracked = false, IsRoomAssumed = false;
    uint64_t Readable = UINT64_MAX;
    bool IsJoined = false, Strays = false;
  };

  Proposal build(std::optional<unsigned> Existing, bool TrustLastPointers);
  void addPointers(const Specialization &Launch);
  bool staysExact(const Course &Values, unsigned Existing) const;
  void joinPointer(size_t Index, FieldFact &Fact);
  static void widenInteger(Course &Values, FieldFact &Fact);
  static Bounds widenGrid(Course &Values, uint32_t MaxBlock);

  const KernelInfo &Kernel;
  unsigned ExactVariants;
  Specialization Last;
  std::vector<Course> Fields;
  std::vector<PointerCourse> Pointers; ///< In step with Fields.
  std::array<Course, 3> Grid, Block;
  Course DynamicLds;
};

} // namespace hone

#endif
