// LLVM's disassembler, which knows each encoding's name, length and registers.

#ifndef HONE_SIM_ISA_DISASSEMBLER_H
#define HONE_SIM_ISA_DISASSEMBLER_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"
#include <memory>
#include <optional>

namespace sim {

/// How many registers of each kind, counted from the first.
struct RegisterLimits {
  unsigned Sgprs = 0, Vgprs = 0, Agprs = 0;
};

struct Disassembly {
  unsigned Size;
  std::string Text;
  RegisterLimits Needs;

  /// Without the suffix that names the encoding.
  llvm::StringRef mnemonic() const;
};

class Disassembler {
public:
  explicit Disassembler(llvm::StringRef Chip);
  ~Disassembler();

  /// The instruction at the start of \p Bytes, if it is one on this chip.
  std::optional<Disassembly> read(llvm::ArrayRef<uint8_t> Bytes) const;

private:
  struct Parts;
  std::unique_ptr<Parts> Llvm;
};

} // namespace sim

#endif
