#include "jit/passes/arrays/Travel.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ScalarEvolution.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace hone {
namespace {

/// Finds by how much values exceed a loop's counter on the same trip.
class Growth {
public:
  Growth(PHINode &Counter, Loop &L, KernelView &K)
      : Counter(Counter), L(L), K(K) {}

  ConstantRange of(Value &V, unsigned Depth = 256) {
    if (&V == &Counter)
      return APInt(width(), 0);
    // This is also the answer inside a cycle.
    auto [Entry, IsNew] =
        Known.try_emplace(&V, ConstantRange::getFull(width()));
    auto *I = dyn_cast<Instruction>(&V);
    if (!IsNew || !I || !Depth || !L.contains(I))
      return Entry->second;
    ConstantRange Range = follow(*I, Depth - 1);
    return Known.find(&V)->second = Range;
  }

private:
  unsigned width() const { return Counter.getType()->getIntegerBitWidth(); }

  ConstantRange follow(Instruction &I, unsigned Depth) {
    Value *A, *B;
    if (match(&I, m_AddLike(m_Value(A), m_Value(B)))) {
      if (of(*A, Depth).isFullSet())
        std::swap(A, B);
      return of(*A, Depth).add(K.rangeOf(*B));
    }
    if (match(&I, m_Sub(m_Value(A), m_Value(B))))
      return of(*A, Depth).sub(K.rangeOf(*B));
    if (match(&I, m_Select(m_Value(), m_Value(A), m_Value(B))))
      return of(*A, Depth).unionWith(of(*B, Depth));
    auto *Phi = dyn_cast<PHINode>(&I);
    if (!Phi || Phi->getParent() == L.getHeader())
      return ConstantRange::getFull(width());

    // That of an inner loop travels from its first value.
    std::optional<ConstantRange> Travel = travelOf(*Phi, K);
    ConstantRange Range = ConstantRange::getEmpty(width());
    for (auto [From, Incoming] : zip(Phi->blocks(), Phi->incoming_values()))
      if (!Travel || !isBackEdge(From, Phi->getParent(), K))
        Range = Range.unionWith(of(*Incoming, Depth));
    return Travel ? Range.add(*Travel) : Range;
  }

  PHINode &Counter;
  Loop &L;
  KernelView &K;
  DenseMap<Value *, ConstantRange> Known;
};

} // namespace

bool isBackEdge(const BasicBlock *From, const BasicBlock *To, KernelView &K) {
  return K.get<DominatorTreeAnalysis>().dominates(To, From);
}

std::optional<ConstantRange> travelOf(PHINode &Counter, KernelView &K) {
  unsigned Width = Counter.getType()->getIntegerBitWidth();
  Loop *L = K.get<LoopAnalysis>().getLoopFor(Counter.getParent());
  if (!L || L->getHeader() != Counter.getParent())
    return std::nullopt;
  unsigned Trips =
      K.get<ScalarEvolutionAnalysis>().getSmallConstantMaxTripCount(L);
  if (!Trips || !isUIntN(Width - 1, Trips))
    return std::nullopt;
  Growth Grown(Counter, *L, K);
  ConstantRange EachTrip = ConstantRange::getEmpty(Width);
  for (auto [From, Incoming] : zip(Counter.blocks(), Counter.incoming_values()))
    if (L->contains(From))
      EachTrip = EachTrip.unionWith(Grown.of(*Incoming));
  return EachTrip.multiply({APInt(Width, 0), APInt(Width, Trips)});
}

} // namespace hone
