// The build-time steps. Plugin.cpp has their order.

#ifndef HONE_JIT_PLUGIN_PLUGIN_H
#define HONE_JIT_PLUGIN_PLUGIN_H

#include "jit/model/Snapshot.h"

namespace llvm {
class Function;
class GlobalVariable;
class Module;
class TargetTransformInfo;
} // namespace llvm

namespace hone {

class LookAhead;

// FastMath.cpp

/// Whether the back end would fuse any product into any sum, whatever their
/// flags say, as it does under -ffp-contract=fast and -ffast-math.
bool fusesAnyProduct(const llvm::TargetTransformInfo &Target,
                     llvm::Function &F);

/// Whether \p F has a sum or product whose order LLVM may change.
bool mayReassociate(const llvm::Function &F);

/// Under -ffast-math the back end also simplifies the math library's code,
/// which has no flags. This does the same.
void simplifyLibraryMath(llvm::Function &F);

/// Writes out the quick division and square root that -ffast-math allows.
void spellOutApproximations(llvm::Function &F);

/// Takes away every licence to change a result.
void dropFastMath(llvm::Function &F);

// Contraction.cpp

/// Whether pinContraction has a choice to make in \p F.
bool mayContract(const llvm::Function &F);

/// Decides which products are fused into sums and conversions, as the back end
/// would in the build that \p Plain shows.
void pinContraction(llvm::Function &F, const LookAhead &Plain);

// Pin.cpp

/// Gives oversized shift counts the meaning that they have on the device.
void pinShifts(llvm::Function &F);

/// Makes a scan for a bit in 0 give the width. In anything but a word, the
/// scalar and the vector unit would give different answers.
void pinBitScans(llvm::Function &F);

/// Makes 0 of what LLVM has folded to poison, such as a division by a 0 that it
/// could see. A variant could otherwise drop all that follows from it.
void pinPoison(llvm::Function &F);

/// Cuts a float that is too large for its byte to 8 bits. The back end would
/// leave the other bits in the register, for some of its users to see.
void pinByteConversions(llvm::Function &F);

/// Fixes the layout and symbol of each variable that variants must share with
/// the original, and marks it externally initialized.
void pinGlobals(llvm::Module &M);

// Constants.cpp

using Variables = std::vector<const llvm::GlobalVariable *>;

/// The `__constant__` variables that only the host can change, by name.
Variables findHostConstants(const llvm::Module &M);

// Fields.cpp

/// The argument layout of \p Kernel, and the fields that it reads in its
/// arguments and in \p Constants.
KernelInfo describeArguments(const llvm::Function &Kernel,
                             const Variables &Constants);

// Names.cpp

/// Sets Field::Name wherever the build has kept a name.
void nameFields(const llvm::Function &Kernel, KernelInfo &Info);

// Polling.cpp

/// Whether \p Kernel may run until someone else writes to memory.
bool mayPoll(llvm::Function &Kernel);

// Refusal.cpp

/// Why a copy of \p Kernel might not behave like it; empty if it would.
std::string findRefusal(const llvm::Function &Kernel);

} // namespace hone

#endif
