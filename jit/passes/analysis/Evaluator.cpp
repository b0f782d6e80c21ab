#include "jit/passes/analysis/Evaluator.h"
#include "jit/passes/Compatibility.h"
#include "llvm/Analysis/ConstantFolding.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace hone {

Constant *Evaluator::valueOf(Value &V, unsigned Depth) {
  constexpr unsigned MaxDepth = 48;
  auto *I = dyn_cast<Instruction>(&V);
  if (!I || !I->getType()->isIntegerTy() || Depth == MaxDepth)
    return dyn_cast<ConstantInt>(&V);
  if (auto Found = Known.find(I); Found != Known.end())
    return Found->second;
  Constant *Result = Source(*I);
  if (!Result && isa<BinaryOperator, CastInst, ICmpInst, SelectInst, FreezeInst,
                     MinMaxIntrinsic, SaturatingInst>(I)) {
    SmallVector<Constant *, 3> Operands;
    for (Value *Operand : I->operand_values())
      Operands.push_back(isa<Function>(Operand) ? cast<Function>(Operand)
                                                : valueOf(*Operand, Depth + 1));
    if (!is_contained(Operands, nullptr))
      Result = dyn_cast_or_null<ConstantInt>(
          ConstantFoldInstOperands(I, Operands, dataLayoutOf(*I)));
  }
  return Known[I] = Result;
}

} // namespace hone
