#include "jit/passes/merge/SubThreads.h"
#include "jit/passes/Compatibility.h"
#include "jit/passes/analysis/Ids.h"
#include "jit/passes/analysis/Memory.h"
#include "jit/passes/pins/Opaque.h"
#include "jit/passes/waves/LockStep.h"
#include "jit/passes/waves/Shuffle.h"
#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/PostDominators.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Operator.h"
#include "llvm/Support/KnownBits.h"

using namespace llvm;

namespace hone {
namespace {

/// Strides stay small enough to multiply without overflow.
constexpr unsigned MaxStrideBits = 31;

Shape strided(int64_t Stride, unsigned KnownBits, uint64_t Low) {
  KnownBits = std::min(KnownBits, 32U);
  if (!isIntN(MaxStrideBits, Stride))
    return Shape::varying();
  return {false, Stride, KnownBits,
          Low & maskTrailingOnes<uint64_t>(KnownBits)};
}

Shape scaled(const Shape &S, int64_t Factor) {
  if (S.Varies || (S.Stride && !isIntN(MaxStrideBits, Factor)))
    return Shape::varying();
  return strided(S.Stride * Factor, S.KnownBits + countr_zero(uint64_t(Factor)),
                 S.Low * Factor);
}

Shape added(const Shape &A, const Shape &B) {
  if (A.Varies || B.Varies)
    return Shape::varying();
  return strided(A.Stride + B.Stride, std::min(A.KnownBits, B.KnownBits),
                 A.Low + B.Low);
}

Shape either(const Shape &A, const Shape &B) {
  if (A.Varies || B.Varies || A.Stride != B.Stride)
    return Shape::varying();
  return strided(A.Stride,
                 std::min({A.KnownBits, B.KnownBits,
                           unsigned(countr_zero(A.Low ^ B.Low))}),
                 A.Low);
}

/// The shape of a value that all sub-threads share.
Shape shared(const Value &V, const DataLayout &Layout) {
  if (!V.getType()->isIntegerTy())
    return {};
  KnownBits Known = computeKnownBits(&V, Layout);
  return strided(0, (Known.Zero | Known.One).countr_one(),
                 Known.One.zextOrTrunc(64).getZExtValue());
}

BasicBlock *joinAfter(const BasicBlock &Block, KernelView &K) {
  auto *Node = K.get<PostDominatorTreeAnalysis>().getNode(&Block);
  return Node && Node->getIDom() ? Node->getIDom()->getBlock() : nullptr;
}

/// A barrier or shuffle cannot be masked for some of a merged thread's
/// sub-threads.
bool needsAllThreads(const BasicBlock *Block) {
  return any_of(*Block, [](const Instruction &I) {
    return isa<CallBase>(I) && cast<CallBase>(I).isConvergent() &&
           !isWaveBarrier(I);
  });
}

} // namespace

SubThreads::SubThreads(KernelView &K, LinearForms &Forms, MergePlan Plan)
    : Plan(Plan), K(K), Forms(Forms) {
  append_range(Order, ReversePostOrderTraversal(&K.Kernel));
  // Values in loops start as what they enter with, and only get less regular.
  for (bool Changed = true; std::exchange(Changed, false);)
    for (BasicBlock *Block : Order)
      for (Instruction &I : *Block) {
        Shape New = transfer(I);
        auto [Entry, IsNew] = Shapes.try_emplace(&I, New);
        New = either(New, Entry->second);
        Changed |= IsNew || New != Entry->second;
        Entry->second = New;
        if (I.isTerminator() && New.Varies && Parting.insert(Block).second)
          Meeting.insert(joinAfter(*Block, K));
      }
}

Shape SubThreads::shapeOf(const Value &V) const {
  if (isa<Instruction>(V))
    return Shapes.lookup(&V);
  return shared(V, dataLayoutOf(K.Kernel));
}

std::optional<unsigned> SubThreads::windowOf(const Shape &S) const {
  for (unsigned Bits = 0; !S.Varies && Bits <= S.KnownBits; ++Bits)
    if (isUIntN(std::max(Bits, 1U), (S.Low & maskTrailingOnes<uint64_t>(Bits)) +
                                        S.Stride * (Plan.Count - 1)) &&
        (Bits || !S.Stride))
      return Bits;
  return std::nullopt;
}

Shape SubThreads::extended(Value &V, bool IsSigned) const {
  Shape S = shapeOf(V);
  unsigned Width = V.getType()->getIntegerBitWidth();
  S = S.Varies ? S : strided(S.Stride, std::min(S.KnownBits, Width), S.Low);
  if (S.Varies || windowOf(S).value_or(Width) < Width)
    return S;
  ConstantRange Range = Forms.rangeOf(Forms.modular(V));
  unsigned Needed = IsSigned ? Range.getMinSignedBits() : Range.getActiveBits();
  // Two values in the lower half differ by the stride itself, not by one that
  // is equal to it modulo 2^width.
  return Needed < Width && isIntN(Width, S.Stride) ? S : Shape::varying();
}

std::pair<Value *, Shape> SubThreads::offsetOf(Value &Pointer) const {
  auto [Base, Offset] = Forms.address(Pointer);
  unsigned Width =
      dataLayoutOf(K.Kernel).getIndexTypeSizeInBits(Base->getType());
  Shape Sum = strided(0, Width, Offset.Constant);
  for (const Term &T : Offset.Terms)
    Sum = added(Sum, scaled(T.Variable->getType()->getIntegerBitWidth() < Width
                                ? extended(*T.Variable, T.IsSigned)
                                : shapeOf(*T.Variable),
                            T.Scale));
  return {Base, Sum};
}

Shape SubThreads::ofAddress(Value &Pointer) {
  auto [Base, Offset] = offsetOf(Pointer);
  return Base == &Pointer ? Shape::varying() : added(shapeOf(*Base), Offset);
}

Shape SubThreads::ofChoice(ArrayRef<Value *> Choices) const {
  std::optional<Shape> Result;
  for (Value *V : Choices)
    if (!isa<UndefValue>(V) && (!isa<Instruction>(V) || Shapes.contains(V)))
      Result = either(Result.value_or(shapeOf(*V)), shapeOf(*V));
  return Result.value_or(Shape());
}

Shape SubThreads::ofComparison(const ICmpInst &I, Shape A, Shape B) const {
  if (I.isEquality())
    return A.Stride == B.Stride ? Shape() : Shape::varying();
  CmpInst::Predicate Relation = I.getPredicate();
  if (!A.Stride) {
    std::swap(A, B);
    Relation = I.getSwappedPredicate();
  }
  std::optional<unsigned> Window = windowOf(A);
  if (B.Stride || !Window || *Window > B.KnownBits ||
      *Window >= I.getOperand(0)->getType()->getScalarSizeInBits())
    return Shape::varying();
  // The answer changes between Edge - 1 and Edge. That must not be between two
  // sub-threads.
  uint64_t Mask = maskTrailingOnes<uint64_t>(*Window);
  uint64_t Edge =
      (B.Low + (ICmpInst::isLE(Relation) || ICmpInst::isGT(Relation))) & Mask;
  auto [Least, Most] = std::minmax<uint64_t>(
      {A.Low & Mask, (A.Low & Mask) + A.Stride * (Plan.Count - 1)});
  return Edge <= Least || Edge > Most ? Shape() : Shape::varying();
}

Shape SubThreads::ofArithmetic(BinaryOperator &I, Shape A, Shape B) {
  unsigned Opcode = I.getOpcode();
  auto *Or = dyn_cast<PossiblyDisjointInst>(&I);
  if (Opcode == Instruction::Add || (Or && Or->isDisjoint()))
    return added(A, B);
  if (Opcode == Instruction::Sub)
    return added(A, scaled(B, -1));
  auto *Number = dyn_cast<ConstantInt>(I.getOperand(1));
  if (Number && Opcode == Instruction::Mul)
    return scaled(A, Number->getSExtValue());
  if (Number && Opcode == Instruction::Shl && Number->getValue().ult(62))
    return scaled(A, int64_t(1) << Number->getZExtValue());
  if (Number && Opcode == Instruction::Xor && Number->isMinusOne())
    return added(scaled(A, -1), B);
  if (A.isShared() && B.isShared())
    return Opcode == Instruction::Mul && !A.Low && !B.Low
               ? strided(0, A.KnownBits + B.KnownBits, 0)
               : shared(I, dataLayoutOf(K.Kernel));

  // The rest must treat all of the window alike.
  if (I.isCommutative() && !A.Stride)
    std::swap(A, B);
  std::optional<unsigned> Window = windowOf(A);
  if (B.Stride || !Window || *Window >= I.getType()->getIntegerBitWidth())
    return Shape::varying();
  unsigned Zeros = std::min<unsigned>(countr_zero(B.Low), B.KnownBits);
  unsigned Ones = countr_one(B.Low);
  auto KeepsLow = [&](unsigned Bits) {
    return Bits >= *Window
               ? strided(A.Stride, std::min(A.KnownBits, Bits), A.Low)
               : Shape::varying();
  };
  switch (Opcode) {
  case Instruction::And:
    return Zeros >= *Window ? strided(0, Zeros, 0) : KeepsLow(Ones);
  case Instruction::Or:
  case Instruction::Xor:
  case Instruction::URem:
    return KeepsLow(Zeros);
  case Instruction::UDiv:
    return Zeros >= *Window ? Shape() : Shape::varying();
  case Instruction::LShr:
  case Instruction::AShr:
    return Number && Number->uge(*Window) ? Shape() : Shape::varying();
  default:
    return Shape::varying();
  }
}

Shape SubThreads::transfer(Instruction &I) {
  if (intrinsicOf(I) == ThreadIds[Plan.Dimension])
    return strided(1, Log2_32(Plan.Count), 0);
  if (isMarkerCall(I, AnySubThread))
    return {};
  if (auto *Phi = dyn_cast<PHINode>(&I))
    return Meeting.contains(I.getParent())
               ? Shape::varying()
               : ofChoice(to_vector_of<Value *>(Phi->incoming_values()));
  if (isa<GetElementPtrInst>(I) && I.getType()->isPointerTy())
    return ofAddress(I);
  // Each sub-thread has its own turn at an atomic or volatile access.
  if ((addressOf(I) && !isPlainAccess(I)) || isShuffle(I) ||
      any_of(I.operand_values(), [&](Value *V) {
        return isa<Instruction>(V) && shapeOf(*V).Varies;
      }))
    return Shape::varying();

  bool IsInteger =
      I.getType()->isIntegerTy() && I.getType()->getIntegerBitWidth() <= 64;
  auto Operand = [&](unsigned N) { return shapeOf(*I.getOperand(N)); };
  if (auto *Arithmetic = dyn_cast<BinaryOperator>(&I); Arithmetic && IsInteger)
    return ofArithmetic(*Arithmetic, Operand(0), Operand(1));
  if (isa<SelectInst>(I) && Operand(0).isShared())
    return ofChoice({I.getOperand(1), I.getOperand(2)});
  if (isa<ZExtInst, SExtInst>(I) && IsInteger)
    return extended(*I.getOperand(0), isa<SExtInst>(I));
  if (isa<TruncInst>(I) && IsInteger && I.getType()->getIntegerBitWidth() >= 8)
    return Operand(0);
  if (none_of(I.operand_values(), [&](Value *V) {
        return isa<Instruction>(V) && shapeOf(*V).Stride;
      }))
    return shared(I, dataLayoutOf(K.Kernel));
  if (auto *Test = dyn_cast<ICmpInst>(&I))
    return ofComparison(*Test, Operand(0), Operand(1));
  return Shape::varying();
}

std::optional<SmallVector<Fork>> SubThreads::forks() const {
  DominatorTree &Dominators = K.get<DominatorTreeAnalysis>();
  SmallVector<Fork> Found;
  for (BasicBlock *Block : Order) {
    if (!Parting.contains(Block))
      continue;
    Fork F{
        dyn_cast<BranchInst>(Block->getTerminator()), joinAfter(*Block, K), {}};
    if (!F.Branch || !F.Join || K.get<LoopAnalysis>().isLoopHeader(F.Join) ||
        K.get<LoopAnalysis>().getLoopFor(F.Join) !=
            K.get<LoopAnalysis>().getLoopFor(Block))
      return std::nullopt;
    for (auto [First, Side] : zip(successors(Block), F.Sides)) {
      if (First == F.Join)
        continue;
      Dominators.getDescendants(First, Side);
      auto StaysInside = [&, First = First](BasicBlock *Inner) {
        return all_of(successors(Inner), [&](BasicBlock *Next) {
          return Next == F.Join || Dominators.dominates(First, Next);
        });
      };
      if (!First->getSinglePredecessor() || !all_of(Side, StaysInside) ||
          any_of(Side, needsAllThreads))
        return std::nullopt;
    }
    Found.push_back(std::move(F));
  }
  return Found;
}

} // namespace hone
