#include "jit/model/Fusion.h"

namespace hone {

Geometry Fusion::geometry() const {
  if (Chains.size() == 1)
    return Chains[0].Shape;
  Geometry All{{0, 1, 1}, {1, 1, 1}};
  for (const FusedChain &Chain : Chains) {
    All.Grid[0] += volumeOf(Chain.Shape.Grid);
    All.Block[0] =
        std::max<uint32_t>(All.Block[0], volumeOf(Chain.Shape.Block));
  }
  return All;
}

Effects Fusion::effects() const {
  Effects All;
  for (const FusedChain &Chain : Chains)
    for (const FusedPart &Part : Chain.Parts) {
      if (All.Unrepeatable.empty())
        All.Unrepeatable = Part.Code.Does.Unrepeatable;
      for (const PointerUse &Use : Part.Code.Does.Pointers)
        All.Pointers.emplace_back(Use).Offset += Part.Offset;
    }
  return All;
}

Resources Fusion::resources() const {
  Resources All;
  for (const FusedChain &Chain : Chains)
    for (const FusedPart &Part : Chain.Parts)
      All = combined(All, Part.Code.Used);
  return All;
}

Resources combined(const Resources &A, const Resources &B) {
  return {std::max(A.Vgprs, B.Vgprs), std::max(A.Sgprs, B.Sgprs),
          A.Spills + B.Spills,        A.ScratchBytes + B.ScratchBytes,
          A.LdsBytes + B.LdsBytes,    A.CodeBytes + B.CodeBytes};
}

} // namespace hone
