// The code that one kernel reaches, each instruction decoded when it first
// runs.

#ifndef HONE_SIM_ISA_PROGRAM_H
#define HONE_SIM_ISA_PROGRAM_H

#include "sim/gpu/Gpu.h"
#include "sim/isa/Disassembler.h"
#include "sim/isa/Instruction.h"
#include <deque>

namespace sim {

class Program {
public:
  Program(std::string Name, RegisterLimits Limits)
      : Name(std::move(Name)), Limits(Limits) {}

  /// The reference stays valid for as long as the program.
  Instruction &at(uint64_t Address);

  /// Keeps the table of a DPP instruction.
  const LaneShuffle *keep(const LaneShuffle &Shuffle) {
    return &Shuffles.emplace_back(Shuffle);
  }

  /// The instruction at \p Address in assembly language.
  static std::string text(const Gpu &Device, uint64_t Address);

  const std::string Name;
  const RegisterLimits Limits;

private:
  std::unordered_map<uint64_t, Instruction> Instructions;
  std::deque<LaneShuffle> Shuffles;
};

} // namespace sim

#endif
