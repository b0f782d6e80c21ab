#include "sim/isa/OpTable.h"

using namespace sim;
using llvm::Twine;

OpTable::OpTable(const Options &Settings) {
  addScalarOps(*this);
  addControlOps(*this);
  addIntegerOps(*this);
  addFloatOps(*this, Settings.SkewApprox);
  addDivideOps(*this);
  addConvertOps(*this);
  addCrossLaneOps(*this);
  addMatrixOps(*this);
  addMemoryOps(*this);
  addAtomicOps(*this, Settings.isGfx90a());
}

void OpTable::add(const Twine &Name, const Operation &Op) {
  Rows[Name.str()] = Op;
}

void OpTable::alias(const Twine &Name, const Twine &Existing, unsigned Traits) {
  if (!find(Existing))
    stop("the opcode table has no " + Existing);
  for (const char *Suffix : {"", Clamped}) {
    if (const Operation *Found = find(Existing + Suffix)) {
      Operation Copy = *Found;
      Copy.Traits |= Traits;
      add(Name + Suffix, Copy);
    }
  }
}

const Operation *OpTable::find(const Twine &Name) const {
  auto Found = Rows.find(Name.str());
  return Found == Rows.end() ? nullptr : &Found->second;
}
