// The steps of a compile. Compiler.cpp has their order.

#ifndef HONE_JIT_COMPILER_STEPS_H
#define HONE_JIT_COMPILER_STEPS_H

#include "jit/compiler/MachineCode.h"
#include "jit/passes/Job.h"

namespace hone {

// Isolate.cpp

/// Reads just \p Kernel and what it reaches from a snapshot's bitcode.
llvm::Expected<std::unique_ptr<llvm::Module>>
isolateKernel(llvm::StringRef Bitcode, llvm::StringRef Kernel,
              llvm::LLVMContext &Context);

/// Inlines the calls through which facts are worth carrying.
void inlineCallees(llvm::Function &Kernel);

// Pipeline.cpp

llvm::Error optimize(Job &J);

// Backend.cpp

/// Sets an option of LLVM's command line. Results may depend on it, so it is an
/// error if this LLVM has none of that name. Linking through comgr resets all.
llvm::Error setLlvmOption(llvm::StringRef Name, llvm::StringRef Value);

/// The code generator for a target ID such as "gfx90a:xnack-". It lives as long
/// as the process.
llvm::Expected<llvm::TargetMachine &>
targetMachineFor(llvm::StringRef TargetId);

/// Verifies the module, and compiles it to a relocatable object.
llvm::Expected<std::string> generateCode(Job &J, bool Checked);

// Review.cpp

/// Whether \p Spec names only fields and sizes that the kernel can have.
llvm::Error checkRequest(const Specialization &Spec, const KernelInfo &Info,
                         const KernelMetadata &Original);

/// Whether \p Linked can stand in for the kernel of \p Original.
llvm::Error checkInterface(const CodeObject &Linked, const CodeObject &Original,
                           const Job &J);

/// Whether the variant leaves a real GPU no worse off than \p Original does,
/// when launched as \p Asked.
llvm::Error checkCost(const Job &J, const KernelMetadata &Original,
                      const Specialization &Asked);

/// Whether the variant does its work in the same threads and memory as the
/// original, and in one way only.
bool isComparable(const Job &J);

/// Whether such a variant is no longer than the original where it counts.
llvm::Error checkLength(const Job &J,
                        llvm::ArrayRef<MachineInstruction> Original,
                        llvm::ArrayRef<MachineInstruction> Variant);

} // namespace hone

#endif
