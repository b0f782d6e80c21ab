// Prepares specialized IR for the code generator. That already widens odd
// integers, promotes small floats and splits vectors; this covers what it does
// too late, or wrongly.

#include "jit/passes/Memory.h"
#include "jit/passes/Opaque.h"
#include "jit/passes/Passes.h"
#include "llvm/Analysis/UniformityAnalysis.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Support/AMDGPUAddrSpace.h"
#include "llvm/Support/KnownBits.h"

using namespace llvm;

namespace hone {

// A pointer that sat in a private array until it was unrolled is still flat.
// The back end would find its address space, but only after formAddresses.
void resolveFlatPointers(Job &J) {
  if (any_of(instructions(J.Kernel), [](Instruction &I) {
        Use *Address = addressOf(I);
        return Address && (*Address)->getType()->getPointerAddressSpace() ==
                              AMDGPUAS::FLAT_ADDRESS;
      }))
    J.runLlvm("infer-address-spaces");
}

/// For a wide product that the back end would do as a 24-bit one whose factors
/// may lose their masks: whether it reads them as signed.
static std::optional<bool> riskyShortProduct(Instruction &I, Job &J) {
  constexpr unsigned ShortBits = 24;
  if (I.getOpcode() != Instruction::Mul ||
      I.getType()->getScalarSizeInBits() <= 32)
    return std::nullopt;
  unsigned Unsigned = 0, Signed = 0;
  for (Value *Factor : I.operand_values()) {
    Unsigned = std::max(
        Unsigned,
        computeKnownBits(Factor, I.getDataLayout()).countMaxActiveBits());
    Signed =
        std::max(Signed, ComputeMaxSignificantBits(Factor, I.getDataLayout()));
  }
  if (Unsigned < ShortBits || (Unsigned > ShortBits && Signed > ShortBits) ||
      J.get<UniformityInfoAnalysis>().isUniform(&I))
    return std::nullopt;
  return Unsigned > ShortBits;
}

// LLVM 19 drops the masks from `u64(a & 0xffffff) * (b & 0xffffff) + c`, since
// a 24-bit multiply ignores the top bytes, and then selects a 32-bit
// multiply-add, which does not. Hiding how short a factor is costs nothing.
void protectShortProducts(Job &J) {
  SmallVector<std::pair<Instruction *, bool>> Products;
  for (Instruction &I : instructions(J.Kernel))
    if (std::optional<bool> IsSigned = riskyShortProduct(I, J))
      Products.emplace_back(&I, *IsSigned);
  for (auto [Product, IsSigned] : Products) {
    IRBuilder<> Builder(Product);
    Type *Wide = Product->getType();
    Use &Factor = Product->getOperandUse(
        J.get<UniformityInfoAnalysis>().isUniform(Product->getOperand(0)));
    Factor = Builder.CreateIntCast(
        behindAssembly(
            Builder, Builder.CreateTrunc(Factor, Wide->getWithNewBitWidth(32))),
        Wide, IsSigned);
  }
  if (!Products.empty())
    J.forgetAnalyses();
}

} // namespace hone
