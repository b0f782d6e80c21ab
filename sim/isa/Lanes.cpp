#include "sim/isa/Lanes.h"
#include "sim/isa/Floats.h"
#include "sim/isa/Program.h"
#include <cfenv>

using namespace sim;

namespace {

using Sources = std::array<Operand, 4>;

/// Room for operands that are not simply a vector register.
using Temporaries = Row[4][2];

constexpr Row LaneNumbers = [] {
  Row Numbers{};
  for (unsigned Lane = 0; Lane < WaveSize; ++Lane)
    Numbers[Lane] = Lane;
  return Numbers;
}();

/// Rounds to nearest, keeps denormals and does not index registers.
bool hasDefaultMode(const Wave &W) {
  return (W.Mode & (0xFF | 1 << IndexingBit)) == 0xF0;
}

/// The two bits of the mode field at \p First that apply to a type.
unsigned modeBits(const Wave &W, unsigned First, Type As) {
  return bits(W.Mode, First + (As == Type::F32 ? 0 : 2), 2);
}

bool flushes(const Wave &W, const Operation &Op, Type As, bool IsResult) {
  if (!isFloat(As) || (Op.Traits & KeepsDenormals))
    return false;
  return (Op.Traits & NoDenormals) || !bit(modeBits(W, 4, As), IsResult);
}

uint64_t packMask(const Row &Flags) {
  uint32_t Words[2] = {};
  for (unsigned Part = 0; Part < 2; ++Part)
    for (unsigned Lane = 0; Lane < 32; ++Lane)
      Words[Part] |= Flags[32 * Part + Lane] << Lane;
  return join(Words[0], Words[1]);
}

[[gnu::always_inline]] inline LaneInput fetch(const Wave &W, const Operand &O,
                                              Row (&Room)[2]) {
  if (O.As == Type::LaneId)
    return {&LaneNumbers, nullptr};
  if (O.From == Operand::Vector)
    return {&W.V[O.Register], &W.V[O.Register + 1]};
  if (O.As == Type::Flag) {
    expandMask(W.read<uint64_t>(O), Room[0]);
  } else {
    Room[0].fill(W.read<uint32_t>(O));
    if (isWide(O.As))
      Room[1].fill(W.read<uint32_t>(wordOf(O, true)));
  }
  return {&Room[0], &Room[1]};
}

/// Replaces each lane of a float operand by a function of it.
template <typename F>
void mapFloats(Type As, Row &Low, Row &High, const F &Function) {
  if (As == Type::F16) {
    for (uint32_t &Word : Low)
      Word = toBits(Function(fromBits<Half>(Word)));
  } else if (As == Type::F32) {
    for (uint32_t &Word : Low)
      Word = toBits(Function(fromBits<float>(Word)));
  } else {
    for (unsigned Lane = 0; Lane < WaveSize; ++Lane) {
      uint64_t Bits =
          toBits(Function(fromBits<double>(join(Low[Lane], High[Lane]))));
      Low[Lane] = Bits;
      High[Lane] = Bits >> 32;
    }
  }
}

void flushRows(Type As, Row &Low, Row &High) {
  mapFloats(As, Low, High, [](auto X) { return flushed(X); });
}

void selectFields(const Operand &O, Row &Words) {
  unsigned Shift = O.Shift, Width = O.Width, HighShift = O.HighShift;
  if (Width == 32 && (Shift || HighShift != 16)) {
    for (uint32_t &Word : Words)
      Word = (Word >> Shift & 0xFFFF) | Word >> HighShift << 16;
  } else if (O.SignExtend) {
    for (uint32_t &Word : Words)
      Word = extract<int32_t>(Word, Shift, Width);
  } else if (Width != 32) {
    for (uint32_t &Word : Words)
      Word = extract<uint32_t>(Word, Shift, Width);
  }
}

/// Applies an operand's selects and signs, and the denormal mode.
LaneInput prepare(const Wave &W, const Operation &Op, const Operand &O,
                  LaneInput Raw, Row (&Room)[2]) {
  bool Flush = flushes(W, Op, O.As, false);
  bool Widen = (Op.Traits & MixedPrecision) && O.As == Type::F16;
  if (!isModified(O) && !Flush && !Widen)
    return Raw;
  Room[0] = *Raw.Low;
  if (isWide(O.As))
    Room[1] = *Raw.High;
  selectFields(O, Room[0]);
  uint32_t Clear = O.Clear, Flip = O.Flip;
  for (uint32_t &Word : Room[isWide(O.As)])
    Word = (Word & ~Clear) ^ Flip;
  if (Flush)
    flushRows(O.As, Room[0], Room[1]);
  if (Widen)
    for (uint32_t &Word : Room[0])
      Word = toBits(float(fromBits<Half>(Word)));
  return {&Room[0], &Room[1]};
}

/// Fetches a DPP operand, and turns off in \p Mask the lanes that sit it out.
LaneInput shuffle(const Wave &W, const Instruction &I, Row (&Room)[2],
                  uint64_t &Mask) {
  const Row *From = &W.V[I.Src[0].Register];
  Mask &= I.Shuffle->Enabled;
  for (unsigned Lane = 0; Lane < WaveSize; ++Lane) {
    int8_t Source = I.Shuffle->Source[Lane];
    bool Present = Source >= 0 && bit(W.exec(), Source);
    for (unsigned Word = 0; Word <= unsigned(isWide(I.Src[0].As)); ++Word)
      Room[Word][Lane] = Present ? From[Word][Source] : 0;
    if (!Present && !I.Shuffle->ZeroIfMissing)
      Mask &= ~(uint64_t(1) << Lane);
  }
  return {&Room[0], &Room[1]};
}

void computeRounded(const Wave &W, const Operation &Op, const LaneInput *In,
                    LaneOutput &Out) {
  constexpr int Directions[] = {FE_TONEAREST, FE_UPWARD, FE_DOWNWARD,
                                FE_TOWARDZERO};
  bool Rounds = isFloat(Op.Result) && !(Op.Traits & Transcendental);
  unsigned Direction = Rounds ? modeBits(W, 0, Op.Result) : 0;
  if (Direction)
    fesetround(Directions[Direction]);
  Op.Compute(In, &Out);
  if (Direction)
    fesetround(FE_TONEAREST);
}

void modifyResult(const Wave &W, const Instruction &I, LaneOutput &Out) {
  constexpr float Factors[] = {1, 2, 4, 0.5};
  Type As = I.Op->Result;
  if (I.OutputModifier && isFloat(As))
    mapFloats(As, Out.Low, Out.High,
              [By = Factors[I.OutputModifier]]<typename T>(T X) {
                return T(X * T(By));
              });
  if (I.Clamp)
    mapFloats(As, Out.Low, Out.High,
              [KeepNan = !bit(W.Mode, Dx10ClampBit)]<typename T>(T X) {
                if (isNan(X) && KeepNan)
                  return X;
                return X > T(0) ? std::min(X, T(1)) : T(0);
              });
  if (flushes(W, *I.Op, As, true))
    flushRows(As, Out.Low, Out.High);
}

[[gnu::noinline]] void computeModified(const Wave &W, const Instruction &I,
                                       const Sources &Src, LaneOutput &Out,
                                       uint64_t &Mask) {
  Temporaries Room;
  LaneInput In[4];
  for (unsigned N = 0; N < Src.size() && Src[N]; ++N) {
    LaneInput Raw = N == 0 && I.Shuffle ? shuffle(W, I, Room[N], Mask)
                                        : fetch(W, Src[N], Room[N]);
    In[N] = prepare(W, *I.Op, Src[N], Raw, Room[N]);
  }
  computeRounded(W, *I.Op, In, Out);
  modifyResult(W, I, Out);
}

[[gnu::always_inline]] inline void compute(const Wave &W, const Instruction &I,
                                           const Sources &Src, LaneOutput &Out,
                                           uint64_t &Mask) {
  if (!I.Plain || !hasDefaultMode(W))
    return computeModified(W, I, Src, Out, Mask);
  Temporaries Room;
  LaneInput In[4];
  for (unsigned N = 0; N < Src.size() && Src[N]; ++N)
    In[N] = fetch(W, Src[N], Room[N]);
  I.Op->Compute(In, &Out);
}

/// Moves a narrow result into its field of the destination.
void placeField(const Instruction &I, const Row &Old, Row &__restrict New) {
  unsigned Shift = I.Dst.Shift, Width = I.Dst.Width;
  uint32_t Field = lowBits<uint32_t>(Width) << Shift;
  uint32_t Kept = I.Others == Rest::Keep ? ~Field : 0;
  uint32_t Written = I.Others == Rest::SignExtend ? ~0U : Field;
  for (unsigned Lane = 0; Lane < WaveSize; ++Lane) {
    uint32_t Extended = extract<int32_t>(New[Lane], 0, Width);
    New[Lane] = (Extended << Shift & Written) | (Old[Lane] & Kept);
  }
}

/// Executes \p I with M0's index added to the registers that M0 names. An index
/// out of range reads junk, since the compiler may read ahead of a bounds test.
[[gnu::noinline]] void executeIndexed(Wave &W, const Instruction &I) {
  unsigned Index = bits(W.S[M0], 0, 8), Which = bits(W.S[M0], 12, 4);
  const RegisterLimits &Limits = W.Shared->Code.Limits;
  auto Move = [&](Operand &O) {
    unsigned End =
        O.Register < FirstAgprRow ? Limits.Vgprs : FirstAgprRow + Limits.Agprs;
    O.Register += Index;
    return O.Register + unsigned(isWide(O.As)) < End;
  };
  Instruction Moved = I;
  for (unsigned N = 0; N < 3; ++N) {
    Operand &O = Moved.Src[N];
    if (bit(Which, N) && O.From == Operand::Vector && !Move(O)) {
      O.From = Operand::Constant;
      fillWithJunk(&O.Value, sizeof(O.Value));
    }
  }
  if (bit(Which, 3) && I.Op->Result != Type::None && !Move(Moved.Dst) &&
      W.exec())
    fault(W, I,
          "register index " + llvm::Twine(Index) + " is beyond those declared");
  W.Mode ^= 1 << IndexingBit;
  executeVector(W, Moved);
  W.Mode ^= 1 << IndexingBit;
}

} // namespace

void sim::executeVector(Wave &W, const Instruction &I) {
  if (bit(W.Mode, IndexingBit))
    return executeIndexed(W, I);
  const Operation &Op = *I.Op;
  uint64_t Mask = W.exec(), Flags = 0;
  if (Mask) {
    LaneOutput Out;
    compute(W, I, I.Src, Out, Mask);
    Row *Dst = &W.V[I.Dst.Register];
    if (I.Dst.Width != 32)
      placeField(I, *Dst, Out.Low);
    if (Op.Result != Type::None)
      writeRow(Dst[0], Out.Low, Mask);
    if (isWide(Op.Result))
      writeRow(Dst[1], Out.High, Mask);
    if (Op.SetsFlag)
      Flags = packMask(Out.Flag) & Mask;
  }
  if (Op.SetsFlag)
    W.write(I.FlagDst.Register, Flags);
  if (Op.Traits & WritesExec)
    W.setExec(Flags);
}

void sim::executePacked(Wave &W, const Instruction &I) {
  uint64_t Mask = W.exec();
  LaneOutput Lower, Upper;
  compute(W, I, I.Src, Lower, Mask);
  compute(W, I, I.HighSrc, Upper, Mask);
  Row *Dst = &W.V[I.Dst.Register];
  if (I.Op->Result >= Type::U32)
    writeRow(Dst[1], Upper.Low, Mask);
  else
    for (unsigned Lane = 0; Lane < WaveSize; ++Lane)
      Lower.Low[Lane] |= Upper.Low[Lane] << 16;
  writeRow(Dst[0], Lower.Low, Mask);
}
