// Turns the address operands of a memory instruction into places in the host's
// memory, and faults on those that a kernel may not touch.

#ifndef HONE_SIM_ISA_ADDRESSING_H
#define HONE_SIM_ISA_ADDRESSING_H

#include "sim/isa/Wave.h"

namespace sim {

/// Finds the places of an access with the instruction's own Locator.
void locate(Wave &W, const Instruction &I, int32_t Offset, bool Write,
            Places &Out);

// Each is a Locator, and needs an active lane. An inactive lane gets a place
// that is safe to read.
void locateGlobal(Wave &W, const Instruction &I, int32_t Offset, bool Write,
                  Places &Out);
void locateFlat(Wave &W, const Instruction &I, int32_t Offset, bool Write,
                Places &Out);
void locateScratch(Wave &W, const Instruction &I, int32_t Offset, bool Write,
                   Places &Out);
void locateBuffer(Wave &W, const Instruction &I, int32_t Offset, bool Write,
                  Places &Out);
void locateLds(Wave &W, const Instruction &I, int32_t Offset, bool Write,
               Places &Out);

/// The place of a single access to global memory, or to LDS.
uint8_t *placeInGlobal(const Wave &W, const Instruction &I, uint64_t Address,
                       bool Write);
uint8_t *placeInLds(const Wave &W, const Instruction &I, uint32_t Offset,
                    unsigned Bytes);

/// The handler of a load whose words go to LDS, from M0 on, not to registers.
void loadIntoLds(Wave &W, const Instruction &I);

} // namespace sim

#endif
