// Finds what would let a program tell a variant from its original.

#include "jit/passes/pins/Opaque.h"
#include "jit/plugin/Plugin.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"

using namespace llvm;

namespace hone {
namespace {

bool holdsCodeAddress(const Value *V) {
  if (isa<Function, BlockAddress, GlobalAlias, GlobalIFunc>(V))
    return true;
  return isa<ConstantExpr, ConstantAggregate>(V) &&
         any_of(cast<Constant>(V)->operand_values(), holdsCodeAddress);
}

std::string refusalOfFunction(const Function &F) {
  if (F.isDeclaration() || F.isInterposable())
    return formatv("it calls {0}, which is chosen at link time; with "
                   "-fgpu-rdc, build with `hone flags --rdc`",
                   F.getName());
  if (F.hasOptNone())
    return "it is built without optimization (-O0 or optnone)";
  if (F.hasFnAttribute(Attribute::SanitizeAddress))
    return "it is built with a sanitizer";
  if (F.hasFnAttribute(Attribute::StrictFP))
    return "it depends on the floating-point environment";
  return "";
}

StringRef refusalOfInstruction(const Instruction &I) {
  const auto *Call = dyn_cast<CallBase>(&I);
  if (Call && !Call->isInlineAsm() && !Call->getCalledFunction())
    return "it makes an indirect call";
  if (any_of(Call ? Call->args() : I.operands(), holdsCodeAddress))
    return "it takes the address of a function";
  StringRef Callee = Call ? Call->getCalledOperand()->getName() : "";
  if (Callee.starts_with("llvm.amdgcn.s.setreg") ||
      Callee.starts_with("llvm.set.rounding") ||
      Callee.starts_with("llvm.set.fp"))
    return "it changes the floating-point environment";
  if (Callee == "__printf_alloc")
    return "it uses buffered printf, whose formats belong to its code object";
  return "";
}

} // namespace

std::string findRefusal(const Function &Kernel) {
  SmallSetVector<const Function *, 8> Reached;
  Reached.insert(&Kernel);
  for (size_t Next = 0; Next < Reached.size(); ++Next) {
    const Function &F = *Reached[Next];
    if (std::string Reason = refusalOfFunction(F); !Reason.empty())
      return Reason;
    for (const Instruction &I : instructions(F)) {
      if (StringRef Reason = refusalOfInstruction(I); !Reason.empty())
        return Reason.str();
      if (const auto *Call = dyn_cast<CallBase>(&I))
        if (const Function *Callee = Call->getCalledFunction();
            Callee && !Callee->isIntrinsic() && !isMarkerCall(I))
          Reached.insert(Callee);
    }
  }
  return "";
}

} // namespace hone
