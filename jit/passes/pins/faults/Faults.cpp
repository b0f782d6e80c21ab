// The faults that concern a function's control or options, and the list of all;
// see Faults.h.

#include "jit/passes/pins/faults/Faults.h"
#include "jit/passes/analysis/Ids.h"
#include "jit/passes/pins/Opaque.h"
#include "jit/passes/pins/Pins.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/InstIterator.h"

using namespace llvm;

namespace hone {
namespace {

/// Empty assembly before \p Place that claims to change \p Clobbers.
void createClobber(Instruction &Place, StringRef Clobbers) {
  IRBuilder<> Builder(&Place);
  CallInst *Call = Builder.CreateCall(
      InlineAsm::get(FunctionType::get(Builder.getVoidTy(), false), "",
                     Clobbers, /*hasSideEffects=*/true));
  Call->setOnlyAccessesInaccessibleMemory();
  Call->setDoesNotThrow();
}

/// LLVM 19 sinks a load into the block that uses it even past a barrier, unless
/// something that stores lies between. To the back end, this assembly does.
void holdLoadsAtFence(Instruction &I) {
  if (isa<FenceInst>(I) &&
      cast<FenceInst>(I).getOrdering() != AtomicOrdering::Acquire)
    createClobber(I, "~{memory}");
}

/// A branch and a select share the instruction that turns a vector comparison
/// into a scalar one, which is then deleted for the branch's sake (#215829;
/// LLVM 19 to 22). That needs the comparison to be in vcc.
void protectSharedCondition(Instruction &I) {
  auto *Branch = dyn_cast<BranchInst>(&I);
  auto *Test = Branch && Branch->isConditional()
                   ? dyn_cast<CmpInst>(Branch->getCondition())
                   : nullptr;
  if (Test && any_of(Test->users(), IsaPred<SelectInst>) &&
      (isa<FCmpInst>(Test) ||
       (Test->getOperand(0)->getType()->getScalarSizeInBits() != 32 &&
        !Test->isEquality())))
    createClobber(I, "~{vcc}");
}

/// A negative 64-bit constant on its way into assembly becomes a literal of 32
/// bits, which the device extends with zeros (LLVM 22). Its halves are safe.
void splitAssemblyConstants(Instruction &I) {
  auto *Call = dyn_cast<CallInst>(&I);
  if (LLVM_VERSION_MAJOR == 19 || !Call || !Call->isInlineAsm())
    return;
  auto IsScalarOrTied = [](StringRef Code) {
    return isDigit(Code[0]) || Code == "s" || Code == "r" ||
           Code.starts_with("{s");
  };
  Use *Operand = Call->arg_begin();
  for (const InlineAsm::ConstraintInfo &Constraint :
       cast<InlineAsm>(Call->getCalledOperand())->ParseConstraints()) {
    if (!Constraint.hasArg())
      continue;
    const auto *Number = dyn_cast<ConstantInt>(*Operand);
    if (Number && Number->getType()->isIntegerTy(64) && Number->isNegative() &&
        Number->getValue().isSignedIntN(32) &&
        all_of(Constraint.Codes, IsScalarOrTied)) {
      IRBuilder<> Builder(Call);
      Value *Halves = Builder.CreateInsertElement(
          Builder.CreateVectorSplat(2, Builder.getInt32(~0U)),
          behindAssembly(Builder,
                         Builder.getInt32(Lo_32(Number->getZExtValue()))),
          uint64_t(0));
      *Operand = Builder.CreateBitCast(Halves, Number->getType());
    }
    ++Operand;
  }
}

} // namespace

// A permute reads 0 from a lane that is switched off. LLVM 22 makes one from a
// known lane a v_readlane, which reads what that lane has left behind, and
// takes one of a constant for that constant.
void hidePermutedLanes(Function &F) {
  for (Instruction &I : instructions(F))
    if (LLVM_VERSION_MAJOR > 19 &&
        intrinsicOf(I) == Intrinsic::amdgcn_ds_bpermute)
      for_each(cast<CallInst>(I).args(), hideOperand);
}

void avoidBackEndFaults(Function &F) {
  avoidDotProducts(F);
  avoidSwappedPicks(F);
  for (Instruction &I : make_early_inc_range(instructions(F)))
    for (auto *Avoid : {avoidFloatFaults, avoidIntegerFaults, holdLoadsAtFence,
                        protectSharedCondition})
      Avoid(I);
  // The others add assembly too.
  for_each(instructions(F), splitAssemblyConstants);
}

ArrayRef<std::pair<StringRef, StringRef>> optionsAgainstFaults() {
  static constexpr std::pair<StringRef, StringRef> Options[] = {
      // When only part of a spilled value fits in accumulation registers, LLVM
      // 19 can lose one of the copies that reload it.
      {"amdgpu-spill-vgpr-to-agpr", "false"}};
  return Options;
}

} // namespace hone
