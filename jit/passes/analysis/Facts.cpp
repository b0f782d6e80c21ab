#include "jit/passes/analysis/Facts.h"
#include "llvm/IR/Metadata.h"

using namespace llvm;

namespace hone {

static constexpr StringLiteral LaunchMetadata = "hone.launch";

AnalysisKey FactsAnalysis::Key, GeometryAnalysis::Key;

std::optional<uint32_t> LaunchShape::blockSize() const {
  Specialization Same;
  Same.Block = Block;
  return Same.blockSize();
}

std::optional<Geometry> LaunchShape::exact() const {
  Geometry Sizes;
  for (unsigned D : seq(3)) {
    if (!Grid[D].isExact() || !Block[D].isExact() || !Grid[D].Min)
      return std::nullopt;
    Sizes.Grid[D] = Grid[D].Min;
    Sizes.Block[D] = Block[D].Min;
  }
  return Sizes;
}

void LaunchShape::store(Function &Kernel) const {
  LLVMContext &Context = Kernel.getContext();
  Kernel.setMetadata(
      LaunchMetadata,
      MDNode::get(Context, MDString::get(Context, toJsonText(*this))));
}

bool GeometryAnalysis::Result::invalidate(
    Function &Kernel, const PreservedAnalyses &,
    FunctionAnalysisManager::Invalidator &) const {
  return Kernel.getMetadata(LaunchMetadata) != Source;
}

GeometryAnalysis::Result
GeometryAnalysis::run(Function &Kernel, FunctionAnalysisManager &Analyses) {
  if (const MDNode *Stored = Kernel.getMetadata(LaunchMetadata))
    return {cantFail(fromJsonText<LaunchShape>(
                cast<MDString>(Stored->getOperand(0))->getString())),
            Stored};
  const Specialization &Spec =
      Analyses.getResult<FactsAnalysis>(Kernel).Given.Spec;
  return {{Spec.Grid, Spec.Block}, nullptr};
}

} // namespace hone
