#include "jit/passes/arrays/Counters.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace hone {

ConstantRange CounterRanges::distance(Value &V, PHINode *Origin) {
  constexpr unsigned MaxDepth = 256;
  unsigned Width = V.getType()->getIntegerBitWidth();
  if (&V == Origin)
    return APInt(Width, 0);
  if (auto Found = Known.find({&V, Origin}); Found != Known.end())
    return Found->second;

  // This is also the answer inside a cycle.
  ConstantRange Range = Origin ? ConstantRange::getFull(Width) : J.rangeOf(V);
  Known.try_emplace({&V, Origin}, Range);
  auto *I = dyn_cast<Instruction>(&V);
  if (!I || Depth > MaxDepth ||
      (Origin &&
       !J.get<LoopAnalysis>().getLoopFor(Origin->getParent())->contains(I)))
    return Range;
  SaveAndRestore Deeper(Depth, Depth + 1);
  Range = Range.intersectWith(follow(*I, Origin), ConstantRange::Signed);
  return Known.find({&V, Origin})->second = Range;
}

ConstantRange CounterRanges::follow(Instruction &I, PHINode *Origin) {
  unsigned Width = I.getType()->getIntegerBitWidth();
  Value *A, *B;
  if (match(&I, m_AddLike(m_Value(A), m_Value(B)))) {
    if (Origin && distance(*A, Origin).isFullSet())
      std::swap(A, B);
    return distance(*A, Origin).add(rangeOf(*B));
  }
  if (match(&I, m_Sub(m_Value(A), m_Value(B))))
    return distance(*A, Origin).sub(rangeOf(*B));
  if (match(&I, m_Select(m_Value(), m_Value(A), m_Value(B))))
    return distance(*A, Origin).unionWith(distance(*B, Origin));
  if (!Origin && isa<ZExtInst, SExtInst, TruncInst>(I))
    return rangeOf(*I.getOperand(0))
        .castOp(cast<CastInst>(I).getOpcode(), Width);

  auto *Phi = dyn_cast<PHINode>(&I);
  if (!Phi)
    return ConstantRange::getFull(Width);
  Loop *L = J.get<LoopAnalysis>().getLoopFor(I.getParent());
  if (L && L->getHeader() == I.getParent())
    return followCounter(*Phi, *L, Origin);
  ConstantRange Range = ConstantRange::getEmpty(Width);
  for (Value *Incoming : Phi->incoming_values())
    Range = Range.unionWith(distance(*Incoming, Origin));
  return Range;
}

ConstantRange CounterRanges::followCounter(PHINode &Counter, Loop &L,
                                           PHINode *Origin) {
  unsigned Width = Counter.getType()->getIntegerBitWidth();
  if (Origin && Origin->getParent() == L.getHeader())
    return ConstantRange::getFull(Width);
  ConstantRange First = ConstantRange::getEmpty(Width), Growth = First;
  for (auto [From, Incoming] : zip(Counter.blocks(), Counter.incoming_values()))
    if (L.contains(From))
      Growth = Growth.unionWith(distance(*Incoming, &Counter));
    else
      First = First.unionWith(distance(*Incoming, Origin));

  ScalarEvolution &Evolution = J.get<ScalarEvolutionAnalysis>();
  unsigned Trips = Evolution.getSmallConstantMaxTripCount(&L);
  ConstantRange Range = ConstantRange::getFull(Width);
  if (Trips && isUIntN(Width - 1, Trips))
    Range = First.add(Growth.multiply({APInt(Width, 0), APInt(Width, Trips)}));

  // One that counts down without wrapping stays below its start.
  auto *Induction = dyn_cast<SCEVAddRecExpr>(Evolution.getSCEV(&Counter));
  if (Origin || !Induction || !Induction->hasNoSignedWrap() ||
      !Growth.isAllNegative())
    return Range;
  return Range.intersectWith(
      ConstantRange::makeAllowedICmpRegion(CmpInst::ICMP_SLE, First),
      ConstantRange::Signed);
}

} // namespace hone
