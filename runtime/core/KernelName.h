// Kernel names for people. Those of Kokkos, RAJA or rocPRIM run to many lines,
// and what tells them apart is the functor somewhere in the middle.
// KernelFilter accepts every form that is made here.

#ifndef HONE_RUNTIME_CORE_KERNELNAME_H
#define HONE_RUNTIME_CORE_KERNELNAME_H

#include "llvm/ADT/SmallVector.h"
#include "llvm/ADT/StringRef.h"

namespace hone {

/// Stands for what a brief name leaves out.
constexpr llvm::StringLiteral Ellipsis = "...";

/// A kernel's name as its source spells it, without parameters or return type:
/// "ns::scale<float>".
std::string readableName(llvm::StringRef Symbol);

/// \p Name in about 80 characters at most, as in "forall<...Force::Half...>". A
/// launch's number, such as "#2", stays at its end.
std::string briefName(llvm::StringRef Name);

/// The brief form of a readable name.
inline std::string briefNameOf(llvm::StringRef Symbol) {
  return briefName(readableName(Symbol));
}

/// The parts of a fused kernel's name, "a + b"; for any other, just that.
llvm::SmallVector<llvm::StringRef> partsOfName(llvm::StringRef Name);
/// "ns" and "scale<a::b>" for "ns::scale<a::b>".
llvm::SmallVector<llvm::StringRef> scopesOfName(llvm::StringRef Name);
/// The template arguments that say what the kernel \p Name does: its lambdas,
/// or in a long name the classes from outside its own namespace.
llvm::SmallVector<llvm::StringRef> functorsOfName(llvm::StringRef Name);

/// 1 for a bracket that opens, -1 for one that closes, and otherwise 0.
int nestingOf(char C);

} // namespace hone

#endif
