#include "jit/passes/arrays/Offset.h"
#include <numeric>

using namespace llvm;

namespace hone {

static Value *times(IRBuilder<> &Builder, Value *V, int64_t Factor) {
  return Factor == 1 ? V : Builder.CreateMul(V, Builder.getInt32(Factor));
}

int64_t Offset::unit() const {
  int64_t Unit = 0;
  for (const Subscript &T : Terms)
    Unit = std::gcd(Unit, T.Scale);
  return Unit;
}

Align Offset::alignment() const {
  return commonAlignment(Align(16), isConstant() ? Constant : Constant | Step);
}

Offset Offset::plus(int64_t Bytes) const {
  Offset Moved = *this;
  Moved.Constant += Bytes;
  Moved.Range = {Range.Low + Bytes, Range.High + Bytes};
  return Moved;
}

void Offset::restrict(Interval Limits) {
  Range = Range.meet(Limits);
  Range = {Range.Low + mod(Constant - Range.Low, Step),
           Range.High - mod(Range.High - Constant, Step)};
}

Value *Offset::emitKey(IRBuilder<> &Builder) const {
  int64_t Unit = unit();
  Value *Key = nullptr;
  for (const Subscript &T : Terms) {
    Value *Part = times(
        Builder,
        Builder.CreateIntCast(T.Variable, Builder.getInt32Ty(), T.IsSigned),
        T.Scale / Unit);
    Key = Key ? Builder.CreateAdd(Key, Part) : Part;
  }
  if (!IsClamped)
    return Key;
  return Builder.CreateBinaryIntrinsic(
      Intrinsic::smin, Key, Builder.getInt32((Range.High - Constant) / Unit));
}

Value *Offset::emit(IRBuilder<> &Builder, int64_t Factor,
                    int64_t Divisor) const {
  if (isConstant())
    return Builder.getInt32(Constant * Factor / Divisor);
  int64_t Scale = unit() * Factor, Start = Constant * Factor;
  int64_t Common = std::gcd(std::gcd(Scale, Start), Divisor);
  Value *Sum = times(Builder, emitKey(Builder), Scale / Common);
  if (Start)
    Sum = Builder.CreateAdd(Sum, Builder.getInt32(Start / Common));
  return Common == Divisor
             ? Sum
             : Builder.CreateExactSDiv(Sum, Builder.getInt32(Divisor / Common));
}

std::pair<Value *, Offset> splitPointer(Value &Pointer, LinearForms &Forms) {
  Offset Sum;
  for (Value *Next = &Pointer;;) {
    auto [Base, Part] = Forms.address(*Next);
    // Private addresses have 32 bits, also behind a flat pointer.
    Sum.Constant = SignExtend64<32>(uint64_t(Sum.Constant) + Part.Constant);
    for (Term T : Part.Terms)
      if (T.Scale = SignExtend64<32>(T.Scale); T.Scale)
        Sum.Terms.push_back({T});
    auto *Cast = dyn_cast<AddrSpaceCastInst>(Base);
    if (!Cast)
      return {Base, Sum};
    Next = Cast->getPointerOperand();
  }
}

} // namespace hone
