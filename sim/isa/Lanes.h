// Runs a vector operation: everything around the arithmetic, which is the same
// for all opcodes, and the loops over lanes that other instructions share.

#ifndef HONE_SIM_ISA_LANES_H
#define HONE_SIM_ISA_LANES_H

#include "sim/isa/Bits.h"
#include "sim/isa/Wave.h"

namespace sim {

void executeVector(Wave &W, const Instruction &I);
/// Applies the operation to the lower and the upper halves of its operands.
void executePacked(Wave &W, const Instruction &I);

/// Whether the operand is anything but its register's or constant's bits.
inline bool isModified(const Operand &O) {
  return O.Shift || O.Width != 32 || O.HighShift != 16 || O.Clear || O.Flip;
}

/// One word of a 64-bit operand.
inline Operand wordOf(Operand O, bool Upper) {
  O.Register += Upper;
  O.Value >>= 32 * Upper;
  return O;
}

/// Sets each lane to its bit of \p Mask.
inline void expandMask(uint64_t Mask, Row &Out) {
  for (unsigned Part = 0; Part < WaveSize; Part += 32)
    for (unsigned Lane = 0; Lane < 32; ++Lane)
      Out[Part + Lane] = uint32_t(Mask >> Part) >> Lane & 1;
}

/// Copies the lanes in \p Mask.
inline void writeRow(Row &__restrict To, const Row &From, uint64_t Mask) {
  if (!~Mask) {
    To = From;
    return;
  }
  Row Active;
  expandMask(Mask, Active);
  for (unsigned Lane = 0; Lane < WaveSize; ++Lane)
    To[Lane] ^= (To[Lane] ^ From[Lane]) & -Active[Lane];
}

/// Calls \p Visit with each lane in \p Mask, lowest first.
template <typename F> void forEachLane(uint64_t Mask, const F &Visit) {
  for (; Mask; Mask &= Mask - 1)
    Visit(unsigned(std::countr_zero(Mask)));
}

/// The lowest active lane, or lane 0 if there is none.
inline unsigned firstLane(const Wave &W) {
  return std::countr_zero(W.exec()) % WaveSize;
}

} // namespace sim

#endif
