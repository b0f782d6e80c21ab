#include "jit/passes/arrays/IndexRanges.h"
#include "jit/passes/analysis/Memory.h"
#include "jit/passes/arrays/Array.h"
#include "jit/passes/arrays/Travel.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace hone {

static ConstantRange both(const ConstantRange &A, const ConstantRange &B) {
  return A.intersectWith(B, ConstantRange::Signed);
}

/// Whether a load or store is of one whole, aligned integer.
static bool isWholeInteger(Instruction &Access, unsigned Width) {
  return isPlainAccess(Access) &&
         getLoadStoreType(&Access)->isIntegerTy(Width) && Width % 8 == 0 &&
         isPowerOf2_32(Width) &&
         8 * getLoadStoreAlignment(&Access).value() >= Width;
}

ConstantRange IndexRanges::Input::range() const {
  ConstantRange Range = Source->Range;
  for (const auto &[Test, Bound] : Passed)
    Range = both(Range, ConstantRange::makeAllowedICmpRegion(Test.Predicate,
                                                             Bound->Range)
                            .subtract(Test.Shift));
  return Addend ? Range.add(APInt(Range.getBitWidth(), Addend, true)) : Range;
}

ConstantRange IndexRanges::Node::evaluate(bool Widens) const {
  unsigned Width = Limit.getBitWidth();
  if (auto *Cast = dyn_cast<CastInst>(Subject))
    return both(Limit, Inputs[0].range().castOp(Cast->getOpcode(), Width));
  if (auto *Extreme = dyn_cast<MinMaxIntrinsic>(Subject))
    return both(Limit, ConstantRange::intrinsic(
                           Extreme->getIntrinsicID(),
                           {Inputs[0].range(), Inputs[1].range()}));
  if (!IsChoice)
    return both(Limit, Inputs[0].range().binaryOp(
                           cast<BinaryOperator>(Subject)->getOpcode(),
                           Inputs[1].range()));

  ConstantRange First = ConstantRange::getEmpty(Width), Any = First;
  for (const Input &In : Inputs) {
    ConstantRange Arriving = In.range();
    Any = Any.unionWith(Arriving, ConstantRange::Signed);
    if (!In.IsRepeat)
      First = First.unionWith(Arriving, ConstantRange::Signed);
  }
  Any = Widens ? Limit : both(Limit, Any);
  return Travel ? both(Any, First.add(*Travel)) : Any;
}

IndexRanges::Node &IndexRanges::nodeOf(Value &V, unsigned Width) {
  constexpr unsigned MaxDepth = 200;
  if (Node *Found = Known.lookup({&V, Width}))
    return *Found;
  ConstantRange Limit =
      isa<AllocaInst>(V) ? ConstantRange::getFull(Width) : K.rangeOf(V);
  Node &N = Nodes.emplace_back(Node{&V, Limit, Limit});
  Known[{&V, Width}] = &N;
  SaveAndRestore Deeper(Depth, Depth + 1);
  if (Depth < MaxDepth)
    connect(N);
  if (!N.Inputs.empty()) {
    N.Range = ConstantRange::getEmpty(Width);
    Open.push_back(&N);
  }
  return N;
}

IndexRanges::Input IndexRanges::inputOf(Value &V, const UseSite &Site) {
  unsigned Width = V.getType()->getIntegerBitWidth();
  Input In{&nodeOf(V, Width), {}};
  for (const PassedComparison &Test : comparisonsPassedBy(V, Site, K))
    In.Passed.emplace_back(Test, &nodeOf(*Test.Bound, Width));
  return In;
}

void IndexRanges::connect(Node &N) {
  auto *I = dyn_cast<Instruction>(N.Subject);
  if (!I)
    return;
  BasicBlock *Block = I->getParent();
  unsigned Width = N.Limit.getBitWidth();
  Value *Test, *A, *B;
  if (auto *Array = dyn_cast<AllocaInst>(I)) {
    connectContents(N, *Array);
  } else if (auto *Load = dyn_cast<LoadInst>(I)) {
    Value *Object = getUnderlyingObject(Load->getPointerOperand(), 0);
    if (isa<AllocaInst>(Object) && isWholeInteger(*Load, Width))
      N.Inputs.push_back({&nodeOf(*Object, Width), {}});
  } else if (auto *Phi = dyn_cast<PHINode>(I)) {
    N.Travel = travelOf(*Phi, K);
    for (auto [From, Incoming] : zip(Phi->blocks(), Phi->incoming_values())) {
      N.Inputs.push_back(inputOf(*Incoming, {From, Block}));
      N.Inputs.back().IsRepeat = isBackEdge(From, Block, K);
    }
  } else if (match(I, m_Select(m_Value(Test), m_Value(A), m_Value(B)))) {
    N.Inputs = {inputOf(*A, {Block, nullptr, Test, true}),
                inputOf(*B, {Block, nullptr, Test, false})};
  } else if (match(I,
                   m_c_Add(m_Value(A), m_CombineAnd(m_ZExtOrSExt(m_Value(Test)),
                                                    m_Value(B)))) &&
             Test->getType()->isIntegerTy(1)) {
    // InstCombine's spelling of `Test ? A + 1 : A`.
    N.Inputs = {inputOf(*A, {Block, nullptr, Test, true}),
                inputOf(*A, {Block, nullptr, Test, false})};
    N.Inputs[0].Addend = isa<ZExtInst>(B) ? 1 : -1;
  } else if (isa<BinaryOperator, MinMaxIntrinsic, ZExtInst, SExtInst,
                 TruncInst>(I)) {
    N.IsChoice = false;
    for (unsigned Operand = 0; Operand < (isa<CastInst>(I) ? 1 : 2); ++Operand)
      N.Inputs.push_back(inputOf(*I->getOperand(Operand), {Block}));
  }
}

/// A load gives what some store put there; anything else is uninitialized.
void IndexRanges::connectContents(Node &N, AllocaInst &Array) {
  unsigned Width = N.Limit.getBitWidth();
  SmallVector<std::pair<Value *, BasicBlock *>> Stored;
  for (Use *U : finalUsesOf(Array)) {
    auto &I = *cast<Instruction>(U->getUser());
    if (isa<StoreInst>(I) && addressOf(I) == U && isWholeInteger(I, Width))
      Stored.emplace_back(I.getOperand(0), I.getParent());
    else if (!isa<LoadInst>(I) && !I.isLifetimeStartOrEnd())
      return;
  }
  for (auto [Value, Block] : Stored)
    N.Inputs.push_back(inputOf(*Value, {Block}));
}

void IndexRanges::solve() {
  // A range that still grows after this many rounds is too long to matter.
  constexpr unsigned PatientRounds = 70;
  unsigned Round = 0;
  for (bool Changed = true; std::exchange(Changed, false); ++Round)
    for (Node *N : Open) {
      if (N->Range.contains(N->evaluate(false)))
        continue;
      Changed = true;
      N->Range = Round > 2 * PatientRounds
                     ? ConstantRange::getFull(N->Limit.getBitWidth())
                     : N->Range.unionWith(
                           N->evaluate(Round > PatientRounds &&
                                       isa<PHINode, AllocaInst>(N->Subject)),
                           ConstantRange::Signed);
    }
  // Comparisons take back some of what giving up has added.
  for (unsigned Pass = 0; Round > PatientRounds && Pass < 2; ++Pass)
    for (Node *N : Open)
      N->Range = both(N->Range, N->evaluate(false));
  Open.clear();
}

ConstantRange IndexRanges::rangeAt(Value &V, Instruction &Place) {
  Input In = inputOf(V, {Place.getParent()});
  solve();
  return both(In.range(), K.rangeAt(V, Place));
}

} // namespace hone
