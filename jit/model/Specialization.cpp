#include "jit/model/Specialization.h"

using namespace llvm;

namespace hone {

void Specialization::setGeometry(const Geometry &Launch) {
  transform(Launch.Grid, Grid.begin(), Bounds::exactly);
  transform(Launch.Block, Block.begin(), Bounds::exactly);
  DynamicLds = Bounds::exactly(Launch.DynamicLds);
}

const FieldFact *Specialization::factAt(uint32_t Offset) const {
  auto Found = partition_point(
      Fields, [&](const FieldFact &F) { return F.Offset < Offset; });
  return Found != Fields.end() && Found->Offset == Offset ? &*Found : nullptr;
}

std::optional<uint32_t> Specialization::blockSize() const {
  if (!all_of(Block, std::mem_fn(&Bounds::isExact)))
    return std::nullopt;
  return Block[0].Min * Block[1].Min * Block[2].Min;
}

} // namespace hone
