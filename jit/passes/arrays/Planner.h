// The cost model: which storage each private array gets.

#ifndef HONE_JIT_PASSES_ARRAYS_PLANNER_H
#define HONE_JIT_PASSES_ARRAYS_PLANNER_H

#include "jit/passes/arrays/Storage.h"

namespace hone {

struct ArrayChoice {
  std::unique_ptr<Storage> Home;
  std::string Reason;
};

struct Urgency {
  /// A small array with a per-lane index has no good place but LDS.
  bool NeedsLds;
  double AccessesPerByte;

  auto operator<=>(const Urgency &) const = default;
};

/// Hands out a kernel's registers and LDS, first come, first served.
class ArrayPlanner {
public:
  explicit ArrayPlanner(KernelView &K);

  /// Arrays with a higher value should be placed first.
  static Urgency urgency(const PrivateArray &Array);

  /// \p Wish is followed if it can be. An array that \p WasInRegisters has no
  /// scratch accesses to save.
  ArrayChoice place(const PrivateArray &Array, Placement Wish,
                    bool WasInRegisters);

private:
  double occupancyWith(const Price &Extra) const;
  bool fits(const Price &Extra) const;
  double scoreOf(const Storage &Way) const;
  void applyRules(const PrivateArray &Array, Offers &Ways,
                  bool WasInRegisters) const;
  std::string whyScratch(const PrivateArray &Array) const;

  KernelView &K;
  uint32_t Threads; ///< In a block, at most.
  Resources Used;   ///< An estimate, with the arrays placed so far.
  double Work = 0;  ///< The instructions that a thread executes.
  /// Waves for each execution unit: what the grid can fill, and what matches
  /// the original kernel.
  double UsefulWaves, OriginalWaves;
};

} // namespace hone

#endif
