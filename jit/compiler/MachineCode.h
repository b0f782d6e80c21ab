// A kernel's machine code as text, and what can be read from it.

#ifndef HONE_JIT_COMPILER_MACHINECODE_H
#define HONE_JIT_COMPILER_MACHINECODE_H

#include "jit/model/CodeObject.h"

namespace llvm {
class TargetMachine;
} // namespace llvm

namespace hone {

struct MachineInstruction {
  uint64_t Address; ///< From the start of its function.
  std::string Text;
};

// Disassemble.cpp

/// Empty if LLVM has no disassembler for the target.
llvm::Expected<std::vector<MachineInstruction>>
disassemble(const CodeObject &Object, llvm::StringRef Kernel,
            const llvm::TargetMachine &Machine);
std::string listingOf(llvm::ArrayRef<MachineInstruction> Code);

// MachineTrips.cpp

/// The trips of \p Loop, whose instructions are some of \p Code in order, if a
/// scalar register counts them between constants.
std::optional<int64_t> tripsOf(llvm::ArrayRef<const MachineInstruction *> Loop,
                               llvm::ArrayRef<MachineInstruction> Code);

// LoopWeights.cpp

struct CodeWeight {
  /// Instructions, with the same number of trips for each uncounted loop.
  double Nested = 0;
  /// The same if only the outermost loops repeat, and all equally often.
  double Flat = 0;
  size_t Loops = 0, UncountedLoops = 0;
};

/// None if \p Code calls a function, or jumps further than a branch can.
std::optional<CodeWeight> weigh(llvm::ArrayRef<MachineInstruction> Code);

} // namespace hone

#endif
