// Tells the encodings apart, and decodes operand codes and scalar instructions.

#include "sim/isa/Decoder.h"
#include "sim/isa/Program.h"

using namespace sim;
using llvm::Twine;

void Decoder::refuse(const Twine &What) const {
  fault(W, I, "unsupported " + What);
}

void Decoder::decode() {
  I.Op = Table.find(Mnemonic);
  if (!I.Op)
    refuse("instruction " + Mnemonic);
  I.Execute = I.Op->Execute;
  if (!flag(31))
    return decodeShortVector();
  if (!flag(30))
    return decodeScalar();
  switch (field(26, 4)) {
  case 0:
    return decodeSmem();
  case 4:
    return field(23, 3) == 7 ? decodeVop3p() : decodeVop3();
  case 6:
    return decodeLds();
  case 7:
    return decodeFlat();
  case 8:
    return decodeBuffer();
  default:
    refuse("encoding");
  }
}

uint64_t Decoder::constant(unsigned Code, Type As) const {
  constexpr double Floats[] = {0.5, -0.5, 1, -1, 2, -2, 4, -4};
  // The hardware's 1/(2 pi) is cut short, not rounded.
  constexpr double InverseTwoPi = fromBits<double>(0x3FC45F306DC9C882);
  if (Code >= 128 && Code <= 208)
    return Code <= 192 ? int64_t(Code) - 128 : 192 - int64_t(Code);
  if (Code >= 235 && Code <= 238)
    return (Code <= 236 ? LdsAperture : ScratchAperture) +
           (Code % 2 ? 0 : UINT32_MAX);
  if (Code >= 240 && Code <= 248) {
    double Value = Code == 248 ? InverseTwoPi : Floats[Code - 240];
    if (As == Type::F16 || As == Type::F16Pair)
      return toBits(Half(Value));
    return isWide(As) ? toBits(Value) : toBits(float(Value));
  }
  if (Code != 255)
    refuse("operand " + Twine(Code));
  uint32_t Literal = field(32, 32);
  if (As == Type::F64)
    return join(0, Literal);
  return As == Type::I64 ? int64_t(int32_t(Literal)) : Literal;
}

Operand Decoder::source(unsigned Code, Type As) const {
  if (As == Type::None)
    return {};
  if (Code >= 256)
    return vector(Code - 256, As, has(ReadsAgpr));
  if (Code < 128)
    return scalar(Code, As);
  return {.From = Operand::Constant, .As = As, .Value = constant(Code, As)};
}

/// SOPK and SOPP: the first operand is a 16-bit constant, or a branch's
/// distance.
void Decoder::decodeImmediate() {
  int32_t Signed = signedBits(I.Encoding, 0, 16);
  I.Src[0] = {.From = Operand::Constant,
              .Value = sourceType(0) == Type::I32 ? Signed : field(0, 16)};
  I.Src[1] = I.Dst;
  if (Mnemonic.contains("branch") || Mnemonic == "s_call_b64")
    I.Target = &W.Shared->Code.at(I.Next->Address + 4 * int64_t(Signed));
}

void Decoder::decodeScalar() {
  constexpr unsigned FirstSopk = 0x60, Sop1 = 0x7D, Sopc = 0x7E;
  I.Class = has(OnlyWaits) ? Unit::Free : Unit::Salu;
  I.Dst = scalar(field(16, 7));
  unsigned Opcode = field(23, 7);
  if (Opcode >= FirstSopk && Opcode != Sop1 && Opcode != Sopc)
    return decodeImmediate();
  I.Src[0] = source(field(0, 8), sourceType(0));
  I.Src[1] = Opcode == Sop1 ? I.Dst : source(field(8, 8), sourceType(1));
}
