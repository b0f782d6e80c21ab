// An SDWA instruction picks a byte or half word from each of its two registers.
// To find equal instructions, LLVM 19 tries swapping the registers, but swaps
// neither the picks nor a subtraction's direction (#106920). It then takes
// `b - a` for `a - b`, and `y[0] * x[1]` for `x[0] * y[1]`. See Faults.h.

#include "jit/passes/Compatibility.h"
#include "jit/passes/analysis/Ids.h"
#include "jit/passes/pins/Opaque.h"
#include "jit/passes/pins/faults/Faults.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/PatternMatch.h"
#include <map>

using namespace llvm;
using namespace llvm::PatternMatch;

namespace hone {
namespace {

/// Where an operand's bytes come from: a value, or memory, whose neighbouring
/// loads the back end may join into one register.
struct Pick {
  const Value *Source;
  int64_t Byte = 0;
  bool IsPart = false;
};

Pick pickOf(const Value *V, const DataLayout &Layout) {
  Pick Found{V};
  while (true) {
    const Value *Inner;
    uint64_t Number;
    Found.IsPart |= V->getType()->getScalarSizeInBits() < 32;
    if (match(V, m_Shr(m_Value(Inner), m_ConstantInt(Number))) &&
        Number % 8 == 0) {
      Found.Byte += Number / 8;
      Found.IsPart = true;
    } else if (match(V, m_And(m_Value(Inner), m_ConstantInt(Number))) &&
               (Number == 0xff || Number == 0xffff)) {
      Found.IsPart = true;
    } else if (match(V, m_ExtractElt(m_Value(Inner), m_ConstantInt(Number)))) {
      Found.Byte += Number * Layout.getTypeStoreSize(V->getType());
    } else if (isa<ZExtInst, SExtInst, TruncInst, BitCastInst, UnaryOperator>(
                   V)) {
      Inner = cast<User>(V)->getOperand(0);
    } else {
      break;
    }
    Found.Source = V = Inner;
  }
  if (const auto *Load = dyn_cast<LoadInst>(V)) {
    int64_t Offset = 0;
    Found.Source = GetPointerBaseWithConstantOffset(Load->getPointerOperand(),
                                                    Offset, Layout);
    Found.Byte += Offset;
  }
  return Found;
}

} // namespace

void avoidSwappedPicks(Function &F) {
  if (hasFixesOfRelease(20))
    return;
  // Swapping the picks moves one operand up by as many bytes as the other moves
  // down, so two candidates have the same sum of positions.
  using Key = std::tuple<unsigned, const Value *, const Value *, int64_t>;
  std::map<Key, SmallVector<std::pair<const Instruction *, int64_t>, 1>> Seen;
  for (Instruction &I : instructions(F)) {
    if ((!isa<BinaryOperator, CmpInst, MinMaxIntrinsic>(I) &&
         intrinsicOf(I) != Intrinsic::minnum &&
         intrinsicOf(I) != Intrinsic::maxnum) ||
        I.getOperand(0)->getType()->isIntOrIntVectorTy(1) ||
        isa<Constant>(I.getOperand(0)) || isa<Constant>(I.getOperand(1)))
      continue;
    Pick A = pickOf(I.getOperand(0), dataLayoutOf(F)),
         B = pickOf(I.getOperand(1), dataLayoutOf(F));
    if (!A.IsPart && !B.IsPart)
      continue;
    if (std::tie(B.Source, B.Byte) < std::tie(A.Source, A.Byte))
      std::swap(A, B);
    auto &Alike = Seen[{I.getOpcode(), A.Source, B.Source, A.Byte + B.Byte}];
    auto MayBeMistaken = [&](std::pair<const Instruction *, int64_t> Earlier) {
      auto [Other, Byte] = Earlier;
      bool IsSame = Other->getOperand(0) == I.getOperand(0) &&
                    Other->getOperand(1) == I.getOperand(1);
      bool IsReversed = Other->getOperand(0) == I.getOperand(1) &&
                        Other->getOperand(1) == I.getOperand(0);
      return std::abs(Byte - A.Byte) < 4 && !IsSame &&
             !(IsReversed && (I.isCommutative() || isa<CmpInst>(I)));
    };
    if (any_of(Alike, MayBeMistaken))
      putBehindAssembly(I.getOperandUse(0));
    else
      Alike.emplace_back(&I, A.Byte);
  }
}

} // namespace hone
