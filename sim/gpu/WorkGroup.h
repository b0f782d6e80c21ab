// The waves of one work-group, with their registers, scratch and LDS.

#ifndef HONE_SIM_GPU_WORKGROUP_H
#define HONE_SIM_GPU_WORKGROUP_H

#include "sim/gpu/Kernel.h"
#include "sim/isa/Wave.h"
#include <array>
#include <vector>

namespace sim {

using Dim3 = std::array<uint32_t, 3>;

/// One object runs many work-groups of a dispatch, one after another.
class WorkGroup {
public:
  /// \p Timer, if any, knows this object as \p Place.
  WorkGroup(const Kernel &Code, Launch &Shared, unsigned MostItems,
            DispatchTimer *Timer, unsigned Place);

  /// Puts the waves in their initial state. All that the hardware leaves
  /// undefined is filled with junk.
  void start(const Dim3 &Id, const Dim3 &Size,
             const std::vector<uint32_t> &UserSgprs, Instruction &Entry);

  /// Runs the waves until they end, which gives true, or until one waits for
  /// something outside the group.
  bool advance();

  /// Lets the waves that wait in state \p Barrier go on.
  void release(WaveState Barrier);

  /// A hash of the waves' registers and next instructions, and of the LDS.
  uint64_t hashState() const;

  /// Stops with a message that says where the group waits for others.
  [[noreturn]] void faultWhereWaiting(const llvm::Twine &Message) const;

private:
  void setSystemSgprs(Wave &W, const Dim3 &Id) const;

  const Kernel &Code;
  Launch &Shared;
  DispatchTimer *Timer;
  unsigned Place;
  std::vector<Wave> Waves;
  std::unique_ptr<Row[]> Registers;
  std::unique_ptr<uint8_t[]> Scratch, Lds;
};

} // namespace sim

#endif
