// A pin settles something that LLVM could decide one way for the original
// kernel and another way for a variant. The plugin sets it before it takes the
// snapshot, so both inherit it, and both go through pinSelection last.

#ifndef HONE_JIT_PASSES_PINS_PINS_H
#define HONE_JIT_PASSES_PINS_PINS_H

#include "llvm/IR/Function.h"
#include "llvm/IR/PassManager.h"

namespace llvm {
class AtomicRMWInst;
} // namespace llvm

namespace hone {

// Selection.cpp

/// Keeps the back end from selecting code that gives other bits. It must follow
/// revealOperands, and nothing that simplifies IR may follow it.
void pinSelection(llvm::Function &F, llvm::FunctionAnalysisManager &Analyses);

// Approximations.cpp

/// Whether IEEE 754 leaves the result of \p I open, as for rcp and exp2.
bool isApproximate(const llvm::Instruction &I);
void hideApproximateOperands(llvm::Function &F);

// PartialOperations.cpp

/// For operations that fold to poison on some inputs but are steady on the
/// device: division by zero, or a float too large for its integer type.
void hidePartialOperands(llvm::Function &F);
/// Reveals those of hidePartialOperands that are now known to be harmless.
bool revealHarmlessOperands(llvm::Function &F);

// Promises.cpp

/// Which indices are still taken not to wrap. A pure one leads to nothing but
/// addresses. The original also keeps one that is compared, as a loop's counter
/// is, since it has no facts that could decide the comparison.
enum class KeepPromises : bool { OfPureIndices, OfComparedIndices };
/// Makes overflows, abs(INT_MIN) and false assumptions mean what they do on the
/// device.
void dropPromises(llvm::Function &F, KeepPromises Which);
/// Gives back to each loop's counter the promise that its bounds prove, which
/// no pass after the snapshot would. Dividing it then needs no test of its
/// sign.
void proveCounters(llvm::Function &F, llvm::FunctionAnalysisManager &Analyses);

// Divisions.cpp

/// Makes a division by 0 one by 1 if its operands or result are short, and
/// hides a literal 0.
void defineShortDivisions(llvm::Function &F);
/// Which divisions get the long sequence in IR. The original keeps the others
/// whole, since under -fgpu-rdc its snapshot is taken again when it is linked.
enum class Expand : bool { Risky, All };
/// Leaves the back end only the integer divisions that it gets right. It must
/// follow revealOperands before anything that simplifies IR.
void pinDivisions(llvm::Function &F, Expand Which);

// Denormals.cpp

/// Whether \p F computes with denormal floats, rather than flush them to 0.
bool keepsDenormals(const llvm::Function &F);
/// Spells out where the device flushes denormals, so that folding does too.
void spellOutFlushes(llvm::Function &F);
/// Removes those that the instructions around still do.
void dropRedundantFlushes(llvm::Function &F);

// AtomicOrder.cpp

/// How the back end combines the updates of a wave's lanes to one address.
enum class Combining : uint8_t {
  None,    ///< Each lane makes its own.
  Sum,     ///< The operands are added up in the order of the lanes.
  Multiple ///< All lanes have one float, which is multiplied by their number.
};
Combining combiningOf(const llvm::AtomicRMWInst &Update);
void setCombining(llvm::AtomicRMWInst &Update, Combining Way);
/// Records on each atomic whose order shows how it would be combined now.
void noteCombining(llvm::Function &F, llvm::FunctionAnalysisManager &Analyses);
/// Makes the back end do as noteCombining has recorded.
void pinCombining(llvm::Function &F, llvm::FunctionAnalysisManager &Analyses);

// Rounding.cpp

/// The attribute of a function whose back end fuses any product into any sum,
/// as under -ffp-contract=fast and -ffast-math.
inline constexpr llvm::StringLiteral FusesAnyProduct = "hone-fuses-any-product";
/// Makes one operation of \p Conversion to half and the product or fused
/// multiply-add that it converts, which is then rounded just once.
void fuseHalfConversion(llvm::Instruction &Conversion);
/// Makes the back end fuse those operations, and no others.
void pinRounding(llvm::Function &F);

// faults/

/// Must precede the SLP vectorizer.
void avoidVectorizerFaults(llvm::Function &F);
/// Must precede InstCombine, after the snapshot and after each new permute.
void hidePermutedLanes(llvm::Function &F);
/// Steers the code generator round its known faults.
void avoidBackEndFaults(llvm::Function &F);
/// The names and values of LLVM's options that do the same for a variant.
llvm::ArrayRef<std::pair<llvm::StringRef, llvm::StringRef>>
optionsAgainstFaults();

} // namespace hone

#endif
