#include "jit/passes/memory/Sums.h"
#include "jit/passes/Compatibility.h"
#include "jit/passes/analysis/Ids.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/PatternMatch.h"
#include <numeric>

using namespace llvm;
using namespace llvm::PatternMatch;

namespace hone {

/// Stands beside LLVM's opcodes for a product of two 24-bit numbers.
static constexpr unsigned ShortProduct = Instruction::OtherOpsEnd;

/// Whether \p V is needed for more than addresses, such as a bounds check.
static bool isLive(const Value &V) {
  return !all_of(usersOf(V), [](const User *U) {
    return isa<ZExtInst, SExtInst, GetElementPtrInst, OverflowingBinaryOperator,
               PossiblyDisjointInst>(U) ||
           match(U, m_Not(m_Value()));
  });
}

/// Divides the scales by their common factor, and returns it.
static int64_t factorOut(MutableArrayRef<Term> Terms) {
  uint64_t Factor = 0;
  for (const Term &T : Terms)
    Factor = std::gcd(Factor, APInt(64, T.Scale).abs().getZExtValue());
  for (Term &T : Terms)
    T.Scale /= int64_t(Factor);
  return Factor;
}

Sums::Sums(KernelView &K, LinearForms &Forms)
    : K(K), Forms(Forms), Uniformity(K.get<UniformityInfoAnalysis>()),
      Builder(K.Kernel.getContext()) {
  findLiveSums();
}

void Sums::findLiveSums() {
  for (Instruction &I : instructions(K.Kernel))
    if (I.getType()->isIntegerTy(32) && Forms.positionOf(&I) && isLive(I))
      if (LinearForm Form = Forms.modular(I);
          Form.Terms.size() > 1 && !Form.Constant)
        LiveSums.emplace_back(&I, std::move(Form.Terms));
  stable_sort(LiveSums, [](auto &A, auto &B) {
    return A.second.size() > B.second.size();
  });
}

void Sums::reuseLiveSums(std::vector<Term> &Terms, Instruction *Place) {
  for (auto &[Sum, Parts] : LiveSums) {
    auto First = find_if(
        Terms, [&](Term &T) { return T.Variable == Parts[0].Variable; });
    if (First == Terms.end() || Parts[0].Scale <= 0)
      continue;
    int64_t Scale = First->Scale / Parts[0].Scale;
    auto Scaled = to_vector(map_range(Parts, [&](Term T) {
      return Term{T.Variable, T.IsSigned, T.Scale * Scale};
    }));
    if (!all_of(Scaled, [&](Term T) { return is_contained(Terms, T); }) ||
        !K.get<DominatorTreeAnalysis>().dominates(Sum, Place))
      continue;
    erase_if(Terms, [&](Term T) { return is_contained(Scaled, T); });
    Terms.push_back({Sum, true, Scale});
  }
}

/// In a tensor's offset, x % d is x - d * (x / d), and that quotient is a term
/// already. Adding up their scales spares computing the remainder.
void Sums::dissolveRemainders(LinearForm &Form) {
  for (size_t Index = Form.Terms.size(); Index--;) {
    Term T = Form.Terms[Index];
    Value *Dividend;
    ConstantInt *Divisor;
    if (!T.Variable->getType()->isIntegerTy(32) || isLive(*T.Variable) ||
        !match(T.Variable, m_URem(m_Value(Dividend), m_ConstantInt(Divisor))))
      continue;
    auto Quotient = find_if(Form.Terms, [&](const Term &Other) {
      return match(Other.Variable,
                   m_UDiv(m_Specific(Dividend), m_Specific(Divisor)));
    });
    if (Quotient == Form.Terms.end())
      continue;
    Forms.add(
        Form,
        {{{Quotient->Variable, Quotient->IsSigned, -Divisor->getSExtValue()}},
         0},
        T.Scale);
    Forms.add(Form, {{T}, 0}, -1);
    Forms.add(Form, Forms.modular(*Dividend), T.Scale);
    Index = Form.Terms.size();
  }
}

unsigned Sums::depthOf(const Value *V) const {
  const auto *I = dyn_cast<Instruction>(V);
  return I ? K.get<LoopAnalysis>().getLoopDepth(I->getParent()) : 0;
}

BasicBlock::iterator Sums::after(Value *A, Value *B) const {
  auto *Last = dyn_cast<Instruction>(A);
  if (auto *Other = dyn_cast<Instruction>(B))
    if (!Last || (Last->getParent() == Other->getParent()
                      ? Last->comesBefore(Other)
                      : K.get<DominatorTreeAnalysis>().dominates(
                            Last->getParent(), Other->getParent())))
      Last = Other;
  return Last ? *Last->getInsertionPointAfterDef()
              : K.Kernel.getEntryBlock().getFirstNonPHIOrDbgOrAlloca();
}

/// Computes `A Opcode B`, or casts A to the type of B.
Value *Sums::compute(unsigned Opcode, Value *A, Value *B) {
  Value *&Result = Computed[{Opcode, A, B}];
  if (Result)
    return Result;
  Builder.SetInsertPoint(after(A, B));
  if (Opcode == ShortProduct)
    return Result = Builder.CreateIntrinsic(Intrinsic::amdgcn_mul_i24,
                                            A->getType(), {A, B});
  if (Opcode == Instruction::GetElementPtr)
    return Result = Builder.CreatePtrAdd(A, B);
  if (Instruction::isCast(Opcode))
    return Result = Builder.CreateIntCast(A, B->getType(),
                                          Opcode == Instruction::SExt);
  return Result = Builder.CreateBinOp(Instruction::BinaryOps(Opcode), A, B);
}

Value *Sums::resize(Value *V, bool IsSigned, Type *Ty) {
  return compute(IsSigned ? Instruction::SExt : Instruction::ZExt, V,
                 PoisonValue::get(Ty));
}

Constant *Sums::number(Type *Ty, int64_t N) {
  return Builder.getInt(APInt(64, N).trunc(Ty->getIntegerBitWidth()));
}

/// \p V is the sum of \p Parts.
Value *Sums::scale(Value *V, int64_t Factor, const std::vector<Term> &Parts) {
  constexpr unsigned ShortBits = 24;
  Type *Ty = V->getType();
  if (Factor == 1)
    return V;
  if (Factor > 0 && isPowerOf2_64(Factor) &&
      Log2_64(Factor) < Ty->getIntegerBitWidth())
    return compute(Instruction::Shl, V, number(Ty, Log2_64(Factor)));
  // The vector unit does these four times as fast, and can add in one go.
  bool IsShort = Ty->isIntegerTy(32) && isInt<ShortBits>(Factor) &&
                 Forms.rangeOf({Parts, 0}).getMinSignedBits() <= ShortBits &&
                 any_of(Parts, [&](const Term &T) {
                   return Uniformity.isDivergent(T.Variable);
                 });
  return compute(IsShort ? ShortProduct : unsigned(Instruction::Mul), V,
                 number(Ty, Factor));
}

Value *Sums::plus(Value *V, int64_t N) {
  return N ? compute(Instruction::Add, V, number(V->getType(), N)) : V;
}

Value *Sums::advance(Value *Pointer, Value *Bytes) {
  return compute(Instruction::GetElementPtr, Pointer, Bytes);
}

Value *Sums::advance(Value *Pointer, int64_t Bytes) {
  Type *Index = dataLayoutOf(K.Kernel).getIndexType(Pointer->getType());
  return Bytes ? advance(Pointer, number(Index, Bytes)) : Pointer;
}

/// Horner's scheme: each step is one multiply-add or shift-add.
Value *Sums::inOrder(std::vector<Term> Terms, Type *Ty) {
  int64_t Factor = factorOut(Terms);
  Term Last = Terms.back();
  Value *Variable = resize(Last.Variable, Last.IsSigned, Ty);
  std::vector<Term> Alone = {{Last.Variable, Last.IsSigned, 1}};
  if (Terms.size() == 1)
    return scale(Variable, Last.Scale * Factor, Alone);
  Value *Rest = inOrder({Terms.begin(), Terms.end() - 1}, Ty);
  return scale(Last.Scale == -1 ? compute(Instruction::Sub, Rest, Variable)
                                : compute(Instruction::Add, Rest,
                                          scale(Variable, Last.Scale, Alone)),
               Factor, Terms);
}

/// What a loop does not change is added up and scaled outside it.
Value *Sums::byDepth(std::vector<Term> Terms, int64_t Constant, Type *Ty) {
  auto Inner = partition_point(Terms, [&](const Term &T) {
    return depthOf(T.Variable) < depthOf(Terms.back().Variable);
  });
  Value *Innermost = inOrder({Inner, Terms.end()}, Ty);
  if (Inner == Terms.begin())
    return plus(Innermost, Constant);
  return compute(Instruction::Add,
                 byDepth({Terms.begin(), Inner}, Constant, Ty), Innermost);
}

Value *Sums::of(LinearForm Form, unsigned Width, Instruction *Place) {
  if (Width == 32) {
    dissolveRemainders(Form);
    reuseLiveSums(Form.Terms, Place);
  }
  Type *Ty = Builder.getIntNTy(Width);
  if (Form.Terms.empty())
    return number(Ty, Form.Constant);
  // What changes least often comes first, so that partial sums are shared.
  auto Rank = [&](const Term &T) {
    auto *I = dyn_cast<Instruction>(T.Variable);
    return std::tuple(depthOf(T.Variable), I && I->mayReadFromMemory(),
                      Uniformity.isDivergent(T.Variable),
                      -std::abs(double(T.Scale)));
  };
  stable_sort(Form.Terms, [&](auto &A, auto &B) { return Rank(A) < Rank(B); });
  return byDepth(Form.Terms, Form.Constant, Ty);
}

Value *Sums::wide(const LinearForm &Form, Instruction *Place) {
  LinearForm Index{Form.Terms, 0};
  int64_t Factor = factorOut(Index.Terms);
  ConstantRange Range = Forms.rangeOf(Index);
  bool IsUnsigned = Range.getActiveBits() <= 32;
  if (!IsUnsigned && Range.getMinSignedBits() > 32)
    return of({Form.Terms, 0}, 64, Place);
  return scale(resize(of(Index, 32, Place), !IsUnsigned, Builder.getInt64Ty()),
               Factor, Index.Terms);
}

} // namespace hone
