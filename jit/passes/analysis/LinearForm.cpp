#include "jit/passes/analysis/LinearForm.h"
#include "jit/passes/Compatibility.h"
#include "jit/passes/analysis/Memory.h"
#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/IR/CFG.h"
#include "llvm/IR/Operator.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace hone {

/// A longer sum is left whole, which keeps the work linear.
static constexpr size_t MaxTerms = 12;

/// A + B * Scale, modulo 2^64.
static int64_t multiplyAdd(int64_t A, int64_t B, int64_t Scale) {
  return int64_t(uint64_t(A) + uint64_t(B) * uint64_t(Scale));
}

LinearForms::LinearForms(KernelView &K) : K(K) {
  unsigned Next = 0;
  for (Argument &Arg : K.Kernel.args())
    Positions[&Arg] = ++Next;
  for (BasicBlock *Block : ReversePostOrderTraversal(&K.Kernel))
    for (Instruction &I : *Block)
      Positions[&I] = ++Next;
}

void LinearForms::add(LinearForm &Sum, const LinearForm &Addend,
                      int64_t Scale) const {
  Sum.Constant = multiplyAdd(Sum.Constant, Addend.Constant, Scale);
  auto Key = [&](const Term &T) {
    return std::tuple(positionOf(T.Variable), T.Variable, T.IsSigned);
  };
  for (const Term &New : Addend.Terms) {
    auto Place = partition_point(
        Sum.Terms, [&](const Term &Old) { return Key(Old) < Key(New); });
    if (Place == Sum.Terms.end() || Key(*Place) != Key(New))
      Place = Sum.Terms.insert(Place, {New.Variable, New.IsSigned, 0});
    Place->Scale = multiplyAdd(Place->Scale, New.Scale, Scale);
    if (!Place->Scale)
      Sum.Terms.erase(Place);
  }
}

ConstantRange LinearForms::rangeOf(const LinearForm &Form) {
  APInt Low(RangeWidth, Form.Constant, /*isSigned=*/true), High = Low;
  for (const Term &T : Form.Terms) {
    ConstantRange Own = K.rangeOf(*T.Variable);
    APInt Scale(RangeWidth, T.Scale, /*isSigned=*/true);
    APInt A = Scale * (T.IsSigned ? Own.getSignedMin().sext(RangeWidth)
                                  : Own.getUnsignedMin().zext(RangeWidth));
    APInt B = Scale * (T.IsSigned ? Own.getSignedMax().sext(RangeWidth)
                                  : Own.getUnsignedMax().zext(RangeWidth));
    Low += APIntOps::smin(A, B);
    High += APIntOps::smax(A, B);
  }
  return {Low, High + 1};
}

bool LinearForms::fits(const LinearForm &Form, unsigned Width, bool IsSigned) {
  ConstantRange Range = rangeOf(Form);
  return (IsSigned ? Range.getMinSignedBits() : Range.getActiveBits()) <= Width;
}

std::optional<LinearForm> LinearForms::takeApart(Value &V, Reading As) {
  auto NumberOf = [&](const APInt &Bits) {
    return As == Reading::Unsigned ? int64_t(Bits.getZExtValue())
                                   : Bits.getSExtValue();
  };
  Value *A, *B;
  const APInt *Number;
  if (match(&V, m_APInt(Number)))
    return LinearForm{{}, NumberOf(*Number)};
  if (match(&V, m_ZExt(m_Value(A))))
    return exact(*A, cast<Instruction>(V).hasNonNeg());
  if (match(&V, m_SExt(m_Value(A))) && As != Reading::Unsigned)
    return exact(*A, true);
  if (match(&V, m_Trunc(m_Value(A))) && As == Reading::Modular &&
      A->getType()->getIntegerBitWidth() <= 64)
    return modular(*A);

  auto *Wrapping = dyn_cast<OverflowingBinaryOperator>(&V);
  if (Wrapping && ((As == Reading::Signed && !Wrapping->hasNoSignedWrap()) ||
                   (As == Reading::Unsigned && !Wrapping->hasNoUnsignedWrap())))
    return std::nullopt;
  LinearForm Sum;
  if (match(&V, m_AddLike(m_Value(A), m_Value(B))) ||
      match(&V, m_Sub(m_Value(A), m_Value(B)))) {
    add(Sum, read(*A, As), 1);
    add(Sum, read(*B, As), isa<SubOperator>(V) ? -1 : 1);
  } else if (match(&V, m_c_Mul(m_Value(A), m_APInt(Number)))) {
    add(Sum, read(*A, As), NumberOf(*Number));
  } else if (match(&V, m_Shl(m_Value(A), m_APInt(Number))) && Number->ult(63)) {
    add(Sum, read(*A, As), int64_t(1) << Number->getZExtValue());
  } else if (match(&V, m_Not(m_Value(A))) && As != Reading::Unsigned) {
    Sum.Constant = -1;
    add(Sum, read(*A, As), -1);
  } else {
    return std::nullopt;
  }
  return Sum.Terms.size() <= MaxTerms ? std::optional(Sum) : std::nullopt;
}

LinearForm LinearForms::read(Value &V, Reading As) {
  std::pair Key(&V, uint8_t(As));
  if (auto Found = Forms.find(Key); Found != Forms.end())
    return Found->second;
  // Ranges may show that nothing wraps where no flag says so.
  if (As != Reading::Modular)
    if (LinearForm Form = modular(V);
        fits(Form, V.getType()->getIntegerBitWidth(), As == Reading::Signed))
      return Forms[Key] = Form;
  LinearForm Whole{{{&V, As != Reading::Unsigned, 1}}, 0};
  LinearForm Form = takeApart(V, As).value_or(Whole);
  return Forms[Key] = Form;
}

LinearForm LinearForms::modular(Value &V) { return read(V, Reading::Modular); }

LinearForm LinearForms::exact(Value &V, bool IsSigned) {
  return read(V, IsSigned ? Reading::Signed : Reading::Unsigned);
}

LinearAddress LinearForms::address(Value &Pointer) {
  const DataLayout &Layout = dataLayoutOf(K.Kernel);
  unsigned Width = Layout.getIndexTypeSizeInBits(Pointer.getType());
  LinearAddress Address{&Pointer, {}};
  while (std::optional<AddressStep> Step = stepTo(*Address.Base, Layout)) {
    add(Address.Offset, {{}, Step->Constant}, 1);
    for (auto [Index, Scale] : Step->Indices)
      add(Address.Offset,
          Index->getType()->getIntegerBitWidth() < Width ? exact(*Index, true)
                                                         : modular(*Index),
          Scale);
    Address.Base = Step->Base;
  }
  Address.Offset.Constant =
      SignExtend64(Address.Offset.Constant, std::min(Width, 64U));
  return Address;
}

} // namespace hone
