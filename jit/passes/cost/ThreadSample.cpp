#include "jit/passes/cost/ThreadSample.h"
#include "jit/passes/Compatibility.h"
#include "jit/passes/analysis/Ids.h"
#include "jit/passes/analysis/Memory.h"
#include "jit/passes/cost/Likelihood.h"
#include "jit/passes/pins/Opaque.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/UniformityAnalysis.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/Operator.h"
#include <numeric>

using namespace llvm;

namespace hone {
namespace {

using Column = ThreadSample::Column;

uint64_t scrambled(uint64_t Number) {
  Number = (Number + 1) * 0x9E3779B97F4A7C15;
  return (Number ^ Number >> 29) * 0xBF58476D1CE4E5B9 >> 32;
}

unsigned widthOf(const Value &V) {
  return V.getType()->isIntegerTy()
             ? std::min(V.getType()->getIntegerBitWidth(), 64U)
             : 64;
}

template <typename F> Column zipped(const Column &A, const Column &B, F Join) {
  Column Result{A.Values, A.IsData || B.IsData};
  for (size_t T = 0; T < Result.Values.size(); ++T)
    Result.Values[T] = Join(A.Values[T], B.Values[T]);
  return Result;
}

Column arithmetic(unsigned Opcode, unsigned Width, const Column &A,
                  const Column &B) {
  using U = uint64_t;
  auto Signed = [=](U X) { return SignExtend64(X, Width); };
  // The quotient by -1 may not fit.
  auto Divisor = [=](U X) { return X && Signed(X) != -1 ? Signed(X) : 1; };
  switch (Opcode) {
  case Instruction::Add:
    return zipped(A, B, std::plus());
  case Instruction::Sub:
    return zipped(A, B, std::minus());
  case Instruction::Mul:
    return zipped(A, B, std::multiplies());
  case Instruction::And:
    return zipped(A, B, std::bit_and());
  case Instruction::Or:
    return zipped(A, B, std::bit_or());
  case Instruction::Shl:
    return zipped(A, B, [](U X, U Y) { return X << Y % 64; });
  case Instruction::LShr:
    return zipped(A, B, [](U X, U Y) { return X >> Y % 64; });
  case Instruction::AShr:
    return zipped(A, B, [=](U X, U Y) { return Signed(X) >> Y % 64; });
  case Instruction::UDiv:
    return zipped(A, B, [](U X, U Y) { return Y ? X / Y : 0; });
  case Instruction::URem:
    return zipped(A, B, [](U X, U Y) { return Y ? X % Y : 0; });
  case Instruction::SDiv:
    return zipped(A, B, [=](U X, U Y) { return Signed(X) / Divisor(Y); });
  case Instruction::SRem:
    return zipped(A, B, [=](U X, U Y) { return Signed(X) % Divisor(Y); });
  default:
    return zipped(A, B, std::bit_xor());
  }
}

Column compared(CmpInst::Predicate Relation, unsigned Width, const Column &A,
                const Column &B) {
  uint64_t Flip = ICmpInst::isSigned(Relation) ? 1ULL << (Width - 1) : 0;
  bool IfEqual = CmpInst::isTrueWhenEqual(Relation),
       IsUnequal = Relation == CmpInst::ICMP_NE,
       IfLess =
           IsUnequal || ICmpInst::isLT(Relation) || ICmpInst::isLE(Relation),
       IfMore =
           IsUnequal || ICmpInst::isGT(Relation) || ICmpInst::isGE(Relation);
  return zipped(A, B, [=](uint64_t X, uint64_t Y) {
    return X == Y ? IfEqual : (X ^ Flip) < (Y ^ Flip) ? IfLess : IfMore;
  });
}

Column selected(const Column &Condition, Column IfTrue, const Column &IfFalse) {
  IfTrue.IsData |= Condition.IsData || IfFalse.IsData;
  for (size_t T = 0; T < IfTrue.Values.size(); ++T)
    if (!Condition.Values[T])
      IfTrue.Values[T] = IfFalse.Values[T];
  return IfTrue;
}

} // namespace

Column ThreadSample::same(uint64_t Value, bool IsData) const {
  return {std::vector(Threads.size(), Value), IsData};
}

std::optional<Column> ThreadSample::ofInput(Value &V) {
  // Far from both ends of its array, so that negative offsets stay in it.
  auto ArrayAt = [&](uint64_t Number) {
    return same((2 * Number + 1) << (ArrayBit - 1));
  };
  if (auto *Number = dyn_cast<ConstantInt>(&V))
    return same(Number->getValue().zextOrTrunc(64).getZExtValue());
  if (isa<GlobalVariable, AllocaInst>(V))
    return ArrayAt(Variables.try_emplace(&V, Variables.size()).first->second);
  if (std::optional<uint32_t> Offset = argumentOffsetOf(V, K)) {
    const FieldFact *Fact = K.Spec.factAt(*Offset);
    constexpr uint64_t UsualSize = 1000, FirstArgument = 1 << 16;
    if (!V.getType()->isPointerTy())
      return same(Fact ? Fact->Bits | (UsualSize & ~Fact->Mask) : UsualSize,
                  /*IsData=*/true);
    // Pointers that have no room in one allocation are equal.
    return ArrayAt(Fact && Fact->Allocation && !Fact->Room
                       ? FirstArgument - Fact->Allocation
                       : FirstArgument + *Offset);
  }
  for (unsigned D : seq(3))
    if (bool IsBlock = intrinsicOf(V) == BlockIds[D];
        IsBlock || intrinsicOf(V) == ThreadIds[D]) {
      Column Ids;
      for (const ThreadPlace &Place : Threads)
        Ids.Values.push_back(IsBlock ? Place.Block[D] : Place.Thread[D]);
      return Ids;
    }
  return std::nullopt;
}

Column ThreadSample::madeUp(Value &V, unsigned Depth) {
  constexpr uint64_t DataRange = 1 << 16;
  Column Result = same(1, /*IsData=*/true);
  if (auto *Load = dyn_cast<LoadInst>(&V))
    Result.Values = valuesOf(*Load->getPointerOperand(), Depth).Values;
  else if (K.get<UniformityInfoAnalysis>().isDivergent(&V))
    std::iota(Result.Values.begin(), Result.Values.end(),
              Columns.size() * Threads.size());
  for (uint64_t &Value : Result.Values)
    Value =
        scrambled(Value) % DataRange * (V.getType()->isPointerTy() ? 256 : 1);
  return Result;
}

Column ThreadSample::ofPhi(PHINode &Phi, unsigned Depth) {
  const Loop *L = K.get<LoopAnalysis>().getLoopFor(Phi.getParent());
  bool IsHeader = L && L->getHeader() == Phi.getParent();
  bool HasGoneRound = IsHeader && L == Stepped;
  // A search starts alike in all threads, and then follows its data.
  if (IsHeader && !Stepped && Phi.getType()->isIntegerTy() &&
      mayDependOnData(Phi) && K.get<UniformityInfoAnalysis>().isDivergent(&Phi))
    return madeUp(Phi, Depth);
  std::optional<Column> Result;
  for (auto [From, Incoming] : zip(Phi.blocks(), Phi.incoming_values())) {
    if (IsHeader && L->contains(From) != HasGoneRound)
      continue;
    const Column &Own =
        (HasGoneRound ? Before : this)->valuesOf(*Incoming, Depth);
    if (!Result) {
      Result = Own;
      continue;
    }
    Result->IsData |= Own.IsData;
    for (unsigned T : running(*From).set_bits())
      Result->Values[T] = Own.Values[T];
  }
  return Result.value_or(same(0));
}

Column ThreadSample::ofAddress(Value &Pointer, unsigned Depth) {
  std::optional<AddressStep> Step = stepTo(Pointer, dataLayoutOf(K.Kernel));
  if (!Step)
    return madeUp(Pointer, Depth);
  Column Sum = valuesOf(*Step->Base, Depth);
  for (uint64_t &Address : Sum.Values)
    Address += Step->Constant;
  for (auto [Index, Scale] : Step->Indices)
    Sum = zipped(Sum, valuesOf(*Index, Depth),
                 [Bits = widthOf(*Index),
                  Bytes = uint64_t(Scale)](uint64_t Address, uint64_t Number) {
                   return Address + Bytes * SignExtend64(Number, Bits);
                 });
  return Sum;
}

Column ThreadSample::compute(Value &V, unsigned Depth) {
  constexpr unsigned MaxDepth = 128;
  if (std::optional<Column> Input = ofInput(V))
    return std::move(*Input);
  if (Depth > MaxDepth || !isa<Operator>(V) || !V.getType()->isIntOrPtrTy())
    return isa<Instruction>(V) && !isa<LoadInst>(V) ? madeUp(V, Depth)
                                                    : same(0, true);
  auto &Operation = cast<Operator>(V);
  auto Operand = [&](unsigned N) -> const Column & {
    return valuesOf(*Operation.getOperand(N), Depth);
  };
  if (auto *Phi = dyn_cast<PHINode>(&V))
    return ofPhi(*Phi, Depth);
  if (isa<GEPOperator>(V))
    return ofAddress(V, Depth);
  if (isa<BinaryOperator>(V))
    return arithmetic(Operation.getOpcode(), widthOf(V), Operand(0),
                      Operand(1));
  if (auto *Test = dyn_cast<ICmpInst>(&V))
    return compared(Test->getPredicate(), widthOf(*Test->getOperand(0)),
                    Operand(0), Operand(1));
  if (isa<SelectInst>(V))
    return selected(Operand(0), Operand(1), Operand(2));
  if (auto *Clamp = dyn_cast<MinMaxIntrinsic>(&V))
    return selected(
        compared(Clamp->getPredicate(), widthOf(V), Operand(0), Operand(1)),
        Operand(0), Operand(1));
  if (isa<SExtInst>(V))
    return zipped(Operand(0), Operand(0),
                  [Bits = widthOf(*Operation.getOperand(0))](uint64_t X, auto) {
                    return SignExtend64(X, Bits);
                  });
  if (isa<ZExtInst, TruncInst, FreezeInst, AddrSpaceCastOperator, PtrToIntInst,
          IntToPtrInst>(V) ||
      isMarkerCall(V))
    return Operand(0);
  return madeUp(V, Depth);
}

const Column &ThreadSample::valuesOf(Value &V, unsigned Depth) {
  if (Stepped && Stepped->isLoopInvariant(&V))
    return Before->valuesOf(V, Depth);
  auto [Entry, IsNew] = Columns.try_emplace(&V);
  Column &Result = Entry->second;
  if (!IsNew)
    return Result;
  // This stands in while a loop with several entries leads back here.
  Result = same(0, /*IsData=*/true);
  Result = compute(V, Depth + 1);
  if (widthOf(V) < 64)
    for (uint64_t &Value : Result.Values)
      Value &= maskTrailingOnes<uint64_t>(widthOf(V));
  return Result;
}

const BitVector &ThreadSample::running(const BasicBlock &Block) {
  if (Before)
    return Before->running(Block);
  auto [Entry, IsNew] = Running.try_emplace(&Block, Threads.size());
  BitVector &Reaching = Entry->second;
  if (!IsNew)
    return Reaching;
  if (Block.isEntryBlock())
    for (auto [T, Place] : enumerate(Threads))
      Reaching[T] = Place.Works;
  for (const BasicBlock *From : predecessors(&Block)) {
    if (K.get<DominatorTreeAnalysis>().dominates(&Block, From))
      continue;
    BitVector Taking = running(*From);
    const auto *Branch = dyn_cast<BranchInst>(From->getTerminator());
    const Loop *Left = K.get<LoopAnalysis>().getLoopFor(From);
    // Each thread leaves a loop in the end.
    if (Branch && Branch->isConditional() && (!Left || Left->contains(&Block)))
      if (const Column &Test = valuesOf(*Branch->getCondition()); !Test.IsData)
        for (unsigned T : Taking.set_bits())
          Taking[T] = Branch->getSuccessor(!Test.Values[T]) == &Block;
    Reaching |= Taking;
  }
  return Reaching;
}

std::optional<double> ThreadSample::tripsOf(const Loop &L) {
  ICmpInst *Test = L.getLatchCmpInst();
  if (!Test || running(*L.getLoopLatch()).none())
    return std::nullopt;
  auto GapsIn = [&](ThreadSample &Trip) {
    return arithmetic(Instruction::Sub, 64, Trip.valuesOf(*Test->getOperand(0)),
                      Trip.valuesOf(*Test->getOperand(1)));
  };
  ThreadSample Later(*this, L);
  Column First = GapsIn(*this), Second = GapsIn(Later);
  if (First.IsData || Second.IsData)
    return std::nullopt;
  unsigned Width = widthOf(*Test->getOperand(0));
  double Sum = 0;
  for (unsigned T : running(*L.getLoopLatch()).set_bits()) {
    auto Gap = double(SignExtend64(First.Values[T], Width));
    double Closing = Gap - double(SignExtend64(Second.Values[T], Width));
    if (!Closing)
      return std::nullopt;
    Sum += 1 + std::max(0.0, std::ceil(Gap / Closing));
  }
  return Sum / running(*L.getLoopLatch()).count();
}

} // namespace hone
