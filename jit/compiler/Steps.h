// The steps of a compile. Compiler.cpp has their order.

#ifndef HONE_JIT_COMPILER_STEPS_H
#define HONE_JIT_COMPILER_STEPS_H

#include "jit/passes/PassRunner.h"

namespace hone {

struct Fusion;

// Isolate.cpp

/// Reads just \p Kernel and what it reaches from a snapshot's bitcode.
llvm::Expected<std::unique_ptr<llvm::Module>>
isolateKernel(llvm::StringRef Bitcode, llvm::StringRef Kernel,
              llvm::LLVMContext &Context);

// Fuse.cpp

/// The metadata of a part's values that count its threads through its launch.
inline constexpr llvm::StringLiteral ThreadNumberMark = "hone.thread.number";

/// The attributes that come from the compiler's flags. All parts of a fused
/// kernel must have the same, or none.
llvm::SmallVector<llvm::Attribute> buildFlagsOf(const llvm::Function &Kernel);

llvm::Expected<std::unique_ptr<llvm::Module>>
fuseParts(const Fusion &Plan, llvm::LLVMContext &Context);

// Pipeline.cpp

llvm::Error optimize(PassRunner &Passes);
/// The first passes of optimize, for a kernel that is to be fused.
void preparePart(PassRunner &Passes);
/// The rest, for the fused kernel.
llvm::Error optimizeFused(PassRunner &Passes);

// Backend.cpp

/// Sets an option of LLVM's command line. Results may depend on it, so it is an
/// error if this LLVM has none of that name. Linking through comgr resets all.
llvm::Error setLlvmOption(llvm::StringRef Name, llvm::StringRef Value);

/// The code generator for a target ID such as "gfx90a:xnack-". It lives as long
/// as the process.
llvm::Expected<llvm::TargetMachine &>
targetMachineFor(llvm::StringRef TargetId);

/// Verifies the module, and compiles it to a relocatable object.
llvm::Expected<std::string> generateCode(KernelView K, bool Checked);

// Review.cpp

/// Whether \p Spec names only fields and sizes that the kernel can have.
llvm::Error checkRequest(const Specialization &Spec, const KernelInfo &Info,
                         const KernelMetadata &Original);

/// Whether \p Linked, the code of \p Made, can stand in for the kernel \p Old
/// of \p Original.
llvm::Error checkInterface(const CodeObject &Linked, const CodeObject &Original,
                           const KernelMetadata &Old, const Variant &Made,
                           const Facts &Given);

/// Whether \p Made, which is \p K's code, leaves a real GPU no worse off than
/// \p Original does.
llvm::Error checkCost(const Variant &Made, const KernelView &K,
                      const KernelMetadata &Original);

// Disassemble.cpp

/// The machine code of \p Kernel as text.
llvm::Expected<std::string> disassemble(const CodeObject &Object,
                                        llvm::StringRef Kernel,
                                        const llvm::TargetMachine &Machine);

} // namespace hone

#endif
