// Decodes the encodings of the vector ALU: VOP1, VOP2 and VOPC with their SDWA
// and DPP extensions, VOP3 and VOP3P.

#include "sim/isa/Decoder.h"
#include "sim/isa/Lanes.h"
#include "sim/isa/Program.h"

using namespace sim;

namespace {

unsigned widthOf(Type As) {
  if (As == Type::B8)
    return 8;
  return As == Type::B16 || As == Type::F16 ? 16 : 32;
}

void setSigns(Operand &O, bool Abs, bool Neg) {
  uint32_t Sign = 1U << (widthOf(O.As) - 1);
  O.Clear = Abs ? Sign : 0;
  O.Flip = Neg ? Sign : 0;
}

/// \p Select is SDWA's: a byte, a half or the whole register.
void selectField(Operand &O, unsigned Select) {
  O.Width = Select < 4 ? 8 : Select < 6 ? 16 : 32;
  O.Shift = Select % 4 * O.Width % 32;
}

void selectUpperHalf(Operand &O) { selectField(O, 5); }

/// The lane that \p Lane reads under a DPP control, or -1 for none.
int shuffleSource(unsigned Control, int Lane) {
  int RowStart = Lane & ~15, Column = Lane & 15, By = Control & 15;
  if (Control < 0x100)
    return (Lane & ~3) + bits(Control, Lane % 4 * 2, 2);
  switch (Control - By) {
  case 0x100: // row_shl
    return Column + By < 16 ? Lane + By : -1;
  case 0x110: // row_shr
    return Column >= By ? Lane - By : -1;
  case 0x120: // row_ror
    return RowStart + ((Column - By) & 15);
  case 0x150: // row_newbcast
    return RowStart + By;
  default:
    break;
  }
  switch (Control) {
  case 0x130: // wave_shl
    return Lane < 63 ? Lane + 1 : -1;
  case 0x134: // wave_rol
    return (Lane + 1) & 63;
  case 0x138: // wave_shr
    return Lane - 1;
  case 0x13C: // wave_ror
    return (Lane - 1) & 63;
  case 0x140: // row_mirror
    return Lane ^ 15;
  case 0x141: // row_half_mirror
    return Lane ^ 7;
  case 0x142: // row_bcast:15
    return RowStart - 1;
  case 0x143: // row_bcast:31
    return Lane >= 32 ? 31 : -1;
  default:
    return -1;
  }
}

} // namespace

void Decoder::decodeShortVector() {
  constexpr unsigned Vopc = 0x3E, Vop1 = 0x3F, Sdwa = 0xF9, Dpp = 0xFA;
  unsigned Opcode = field(25, 6), First = field(0, 9);
  I.Dst = vector(field(17, 8), I.Op->Result, has(WritesAgpr));
  I.FlagDst = scalar(Vcc);
  if (Opcode != Vop1)
    I.Src[1] = vector(field(9, 8), sourceType(1));
  if (First == Sdwa)
    decodeSdwa(Opcode == Vopc);
  else if (First == Dpp)
    decodeDpp();
  else
    I.Src[0] = source(First, sourceType(0));

  // v_fmamk, v_fmaak and their kin have a constant as their third operand.
  if (Mnemonic.contains("mk_f") || Mnemonic.contains("ak_f"))
    I.Src[2] = source(255, sourceType(2));
  addImpliedSources();
  if (Mnemonic.starts_with("v_pk_"))
    splitPacked(0, 7, 0, 0);
  finishVector();
}

void Decoder::decodeSdwa(bool IsCompare) {
  unsigned Codes[] = {field(32, 8), field(9, 8)};
  for (unsigned N = 0; N < 2 && sourceType(N) != Type::None; ++N) {
    unsigned At = 48 + 8 * N;
    I.Src[N] = source(Codes[N] + (flag(At + 7) ? 0 : 256), sourceType(N));
    selectField(I.Src[N], field(At, 3));
    I.Src[N].SignExtend = flag(At + 3);
    setSigns(I.Src[N], flag(At + 5), flag(At + 4));
  }
  if (IsCompare) {
    I.FlagDst = scalar(flag(47) ? field(40, 7) : unsigned(Vcc));
    return;
  }
  selectField(I.Dst, field(40, 3));
  I.Others = Rest(field(43, 2));
  I.Clamp = flag(45);
  I.OutputModifier = field(46, 2);
}

void Decoder::decodeDpp() {
  I.Src[0] = vector(field(32, 8), sourceType(0));
  setSigns(I.Src[0], flag(53), flag(52));
  setSigns(I.Src[1], flag(55), flag(54));
  LaneShuffle Shuffle{.Source = {}, .Enabled = 0, .ZeroIfMissing = flag(51)};
  for (unsigned Lane = 0; Lane < WaveSize; ++Lane) {
    Shuffle.Source[Lane] = shuffleSource(field(40, 9), Lane);
    bool RowAndBankOn = flag(60 + Lane / 16) && flag(56 + Lane / 4 % 4);
    Shuffle.Enabled |= uint64_t(RowAndBankOn) << Lane;
  }
  I.Shuffle = W.Shared->Code.keep(Shuffle);
}

void Decoder::decodeVop3() {
  unsigned Opcode = field(16, 10);
  bool WasVop2 = Opcode >= 0x100 && Opcode < 0x140;
  bool HasResult = I.Op->Result != Type::None;
  // With two results, the mask's register takes the place of abs and op_sel.
  bool TwoResults = HasResult && I.Op->SetsFlag;
  unsigned Abs = TwoResults ? 0 : field(8, 3);
  unsigned Upper = TwoResults ? 0 : field(11, 4);
  I.Dst = vector(field(0, 8), I.Op->Result);
  I.FlagDst = scalar(TwoResults ? field(8, 7) : field(0, 7));
  for (unsigned N = 0; N < 3; ++N) {
    Type As = sourceType(N);
    if (As == Type::LaneId || (N == 2 && WasVop2 && As != Type::Flag))
      continue;
    I.Src[N] = source(field(32 + 9 * N, 9), As);
    setSigns(I.Src[N], bit(Abs, N), flag(61 + N));
    if (bit(Upper, N) && widthOf(As) == 16)
      selectUpperHalf(I.Src[N]);
  }
  if (has(KeepsRest))
    I.Dst.Shift =
        I.Op->Result == Type::B8 ? (Upper >> 2) * 8 : (Upper >> 3) * 16;
  I.Clamp = flag(15) && HasResult;
  I.OutputModifier = field(59, 2);
  addImpliedSources();
  finishVector();
}

void Decoder::decodeVop3p() {
  if (I.Op->Shape.M)
    return decodeMatrix();
  unsigned Low = field(11, 3), High = field(59, 2) | flag(14) << 2;
  unsigned NegLow = field(61, 3), NegHigh = field(8, 3);
  I.Dst = vector(field(0, 8), I.Op->Result, has(WritesAgpr));
  I.Clamp = flag(15);
  for (unsigned N = 0; N < 3; ++N) {
    bool IsHalf = has(MixedPrecision) && bit(High, N);
    I.Src[N] = source(field(32 + 9 * N, 9), IsHalf ? Type::F16 : sourceType(N));
  }
  if (has(MixedPrecision)) {
    selectMixed(Low, High);
  } else if (Mnemonic == "v_pk_mov_b32") {
    // Each half of the result is a move from a source of its own.
    Operand Second = source(field(41, 9), Type::U32);
    splitPacked(Low, Low >> 1, 0, 0);
    I.HighSrc[0] = wordOf(Second, bit(Low, 1));
  } else if (Mnemonic.starts_with("v_pk_")) {
    splitPacked(Low, High, NegLow, NegHigh);
  } else if (Mnemonic.starts_with("v_dot2")) {
    for (unsigned N = 0; N < 2; ++N) {
      I.Src[N].Shift = 16 * bit(Low, N);
      I.Src[N].HighShift = 16 * bit(High, N);
      I.Src[N].Flip = bit(NegLow, N) << 15 | uint32_t(bit(NegHigh, N)) << 31;
    }
    setSigns(I.Src[2], false, bit(NegLow, 2));
  }
  finishVector();
}

/// Bit N of \p Low and \p High picks the half of source N that each half of the
/// result uses.
void Decoder::splitPacked(unsigned Low, unsigned High, unsigned NegLow,
                          unsigned NegHigh) {
  auto HalfOf = [](Operand O, bool Upper, bool Neg) {
    setSigns(O, false, Neg);
    if (widthOf(O.As) == 32)
      return wordOf(O, Upper);
    if (Upper)
      selectUpperHalf(O);
    return O;
  };
  for (unsigned N = 0; N < 3 && I.Src[N]; ++N) {
    I.HighSrc[N] = HalfOf(I.Src[N], bit(High, N), bit(NegHigh, N));
    I.Src[N] = HalfOf(I.Src[N], bit(Low, N), bit(NegLow, N));
  }
  I.Execute = executePacked;
}

void Decoder::selectMixed(unsigned Upper, unsigned IsHalf) {
  for (unsigned N = 0; N < 3; ++N) {
    setSigns(I.Src[N], flag(8 + N), flag(61 + N));
    if (bit(IsHalf, N) && bit(Upper, N))
      selectUpperHalf(I.Src[N]);
  }
  I.Dst.Shift = has(HighHalf) ? 16 : 0;
}

void Decoder::decodeMatrix() {
  bool InAgprs = flag(15);
  I.Class = Unit::Valu;
  I.Dst = vector(field(0, 8), I.Op->Result, InAgprs);
  for (unsigned N = 0; N < 3; ++N) {
    unsigned Code = field(32 + 9 * N, 9);
    I.Src[N] = Code < 256 ? source(Code, I.Op->Result)
                          : vector(Code - 256, Type::U32,
                                   N == 2 ? InAgprs : flag(59 + N));
  }
  if (I.Src[0].From != Operand::Vector || I.Src[1].From != Operand::Vector)
    refuse("matrix operand");
}

/// The sources that have no field: VCC, the lane's number, or the destination
/// of an operation that accumulates.
void Decoder::addImpliedSources() {
  for (unsigned N = 2; N < I.Src.size(); ++N) {
    Type As = sourceType(N);
    if (!I.Src[N] && As != Type::None)
      I.Src[N] =
          As == Type::Flag ? scalar(Vcc, As) : vector(I.Dst.Register, As);
  }
}

void Decoder::finishVector() {
  Type Result = I.Op->Result;
  I.Class = has(Transcendental) ? Unit::Transcendental : Unit::Valu;
  if (I.Clamp && !isFloat(Result)) {
    const Operation *Saturating = Table.find(Mnemonic + OpTable::Clamped);
    if (!Saturating)
      refuse("clamp");
    I.Op = Saturating;
    I.Clamp = false;
  }
  if (has(KeepsRest) && I.Dst.Width == 32 && I.Execute != executePacked) {
    I.Dst.Width = widthOf(Result);
    I.Others = Rest::Keep;
  }
  I.Plain = !I.Clamp && !I.OutputModifier && !I.Shuffle && I.Dst.Width == 32 &&
            !has(NoDenormals) && !has(MixedPrecision) &&
            std::ranges::none_of(I.Src, isModified) &&
            std::ranges::none_of(I.HighSrc, isModified);
  if (!I.Execute)
    I.Execute = executeVector;
}
