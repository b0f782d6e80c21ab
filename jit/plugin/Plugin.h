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

/// Decides now which products are fused into additions.
void pinContraction(llvm::Function &F);

/// Gives oversized shift counts the meaning that they have on the device.
void pinShifts(llvm::Function &F);

/// Fixes the layout and symbol of each variable that variants must share with
/// the original, and marks it externally initialized.
void pinGlobals(llvm::Module &M);

using Variables = std::vector<const llvm::GlobalVariable *>;

/// The `__constant__` variables that only the host can change, by name.
Variables findHostConstants(const llvm::Module &M);

/// The argument layout of \p Kernel, and the fields that it reads in its
/// arguments and in \p Constants.
KernelInfo describeArguments(const llvm::Function &Kernel,
                             const Variables &Constants);

/// Why a copy of \p Kernel might not behave like it; empty if it would.
std::string findRefusal(const llvm::Function &Kernel,
                        const llvm::TargetTransformInfo &Target);

} // namespace hone

#endif
