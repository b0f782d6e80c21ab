// Turns the fields of an encoding into operands. LLVM does not install the
// tables that name an MCInst's operands, and gfx9's fields are few and fixed.

#ifndef HONE_SIM_ISA_DECODER_H
#define HONE_SIM_ISA_DECODER_H

#include "sim/isa/OpTable.h"

namespace sim {

/// Completes an instruction whose Address, Encoding and Next are set. Faults on
/// anything that the simulator would not execute faithfully.
class Decoder {
public:
  Decoder(const Wave &W, Instruction &I, const OpTable &Table,
          llvm::StringRef Mnemonic)
      : W(W), I(I), Table(Table), Mnemonic(Mnemonic) {}

  void decode();

private:
  uint32_t field(unsigned First, unsigned Count) const {
    return bits(I.Encoding, First, Count);
  }
  bool flag(unsigned Index) const { return bit(I.Encoding, Index); }
  Type sourceType(unsigned N) const { return I.Op->Sources[N]; }
  bool has(Trait Wanted) const { return I.Op->Traits & Wanted; }
  [[noreturn]] void refuse(const llvm::Twine &What) const;

  /// Any operand, from the 9-bit code that most encodings use.
  Operand source(unsigned Code, Type As) const;
  uint64_t constant(unsigned Code, Type As) const;
  static Operand scalar(unsigned Register, Type As = Type::U32) {
    return {.From = Operand::Scalar, .As = As, .Register = uint16_t(Register)};
  }
  static Operand vector(unsigned Register, Type As = Type::U32,
                        bool IsAgpr = false) {
    return {.From = Operand::Vector,
            .As = As,
            .Register = uint16_t(Register + (IsAgpr ? FirstAgprRow : 0))};
  }

  void decodeScalar();
  void decodeImmediate();

  void decodeShortVector();
  void decodeSdwa(bool IsCompare);
  void decodeDpp();
  void decodeVop3();
  void decodeVop3p();
  void decodeMatrix();
  void splitPacked(unsigned Low, unsigned High, unsigned NegLow,
                   unsigned NegHigh);
  void selectMixed(unsigned Upper, unsigned IsHalf);
  void addImpliedSources();
  void finishVector();

  void decodeSmem();
  void decodeLds();
  void decodeFlat();
  void decodeBuffer();
  void finishVectorMemory(unsigned Result, bool IntoLds, bool Returning);

  const Wave &W;
  Instruction &I;
  const OpTable &Table;
  llvm::StringRef Mnemonic;
};

} // namespace sim

#endif
