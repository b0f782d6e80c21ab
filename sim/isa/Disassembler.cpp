#include "sim/isa/Disassembler.h"
#include "llvm/MC/MCAsmInfo.h"
#include "llvm/MC/MCContext.h"
#include "llvm/MC/MCDisassembler/MCDisassembler.h"
#include "llvm/MC/MCInst.h"
#include "llvm/MC/MCInstPrinter.h"
#include "llvm/MC/MCInstrInfo.h"
#include "llvm/MC/MCRegisterInfo.h"
#include "llvm/MC/MCSubtargetInfo.h"
#include "llvm/MC/MCTargetOptions.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Support/TargetSelect.h"

using namespace sim;
using llvm::StringRef;

static const llvm::Target &findTarget(const llvm::Triple &Triple) {
  LLVMInitializeAMDGPUTargetInfo();
  LLVMInitializeAMDGPUTargetMC();
  LLVMInitializeAMDGPUDisassembler();
  std::string Error;
  return *llvm::TargetRegistry::lookupTarget(Triple.str(), Error);
}

struct Disassembler::Parts {
  StringRef Chip;
  llvm::Triple Triple{"amdgcn-amd-amdhsa"};
  const llvm::Target &Target = findTarget(Triple);
  llvm::MCTargetOptions Options{};
  std::unique_ptr<llvm::MCRegisterInfo> Registers{
      Target.createMCRegInfo(Triple.str())};
  std::unique_ptr<llvm::MCAsmInfo> Syntax{
      Target.createMCAsmInfo(*Registers, Triple.str(), Options)};
  std::unique_ptr<llvm::MCInstrInfo> Opcodes{Target.createMCInstrInfo()};
  std::unique_ptr<llvm::MCSubtargetInfo> Subtarget{
      Target.createMCSubtargetInfo(Triple.str(), Chip, "")};
  llvm::MCContext Context{Triple, Syntax.get(), Registers.get(),
                          Subtarget.get()};
  std::unique_ptr<llvm::MCDisassembler> Reader{
      Target.createMCDisassembler(*Subtarget, Context)};
  std::unique_ptr<llvm::MCInstPrinter> Printer{
      Target.createMCInstPrinter(Triple, 0, *Syntax, *Opcodes, *Registers)};
};

Disassembler::Disassembler(StringRef Chip) : Llvm(new Parts{Chip}) {}
Disassembler::~Disassembler() = default;

/// \p Name is LLVM's, such as VGPR4_VGPR5.
static void noteRegister(RegisterLimits &Needs, StringRef Name) {
  StringRef Last = Name.substr(Name.rfind('_') + 1);
  unsigned *Count = Last.consume_front("SGPR")   ? &Needs.Sgprs
                    : Last.consume_front("VGPR") ? &Needs.Vgprs
                    : Last.consume_front("AGPR") ? &Needs.Agprs
                                                 : nullptr;
  unsigned Number;
  if (Count && !Last.getAsInteger(10, Number))
    *Count = std::max(*Count, Number + 1);
}

std::optional<Disassembly>
Disassembler::read(llvm::ArrayRef<uint8_t> Bytes) const {
  llvm::MCInst Inst;
  uint64_t Size;
  if (Llvm->Reader->getInstruction(Inst, Size, Bytes, 0, llvm::nulls()) !=
      llvm::MCDisassembler::Success)
    return std::nullopt;
  std::string Text;
  llvm::raw_string_ostream Stream(Text);
  Llvm->Printer->printInst(&Inst, 0, "", *Llvm->Subtarget, Stream);
  Disassembly Result{unsigned(Size), StringRef(Text).trim().str(), {}};
  for (const llvm::MCOperand &Operand : Inst)
    if (Operand.isReg() && Operand.getReg())
      noteRegister(Result.Needs, Llvm->Registers->getName(Operand.getReg()));
  return Result;
}

StringRef Disassembly::mnemonic() const {
  StringRef Name = StringRef(Text).split(' ').first;
  for (StringRef Suffix : {"_e32", "_e64", "_sdwa", "_dpp"})
    Name.consume_back(Suffix);
  return Name;
}
