// How something outside the instruction set follows what a wave does.

#ifndef HONE_SIM_ISA_OBSERVER_H
#define HONE_SIM_ISA_OBSERVER_H

#include "sim/isa/Instruction.h"

namespace sim {

/// Hears of an instruction's accesses first, and then of the instruction.
class Observer {
public:
  /// At least one lane is active.
  virtual void accessed(const Wave &W, const Instruction &I,
                        const Places &Lanes, bool Write) = 0;
  virtual void readScalars(uint64_t Address, unsigned Bytes) = 0;
  virtual void executed(const Wave &W, const Instruction &I) = 0;

protected:
  ~Observer() = default;
};

} // namespace sim

#endif
