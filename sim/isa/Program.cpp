#include "sim/isa/Program.h"
#include "sim/isa/Decoder.h"

using namespace sim;
using llvm::Twine;

namespace {

/// Made once and never destroyed: the GPU may still run while the process ends.
struct InstructionSet {
  Disassembler Reader;
  OpTable Operations;

  static const InstructionSet &of(const Gpu &Device) {
    static const auto *Set = new InstructionSet{
        Disassembler(Device.Settings.Gpu->Processor), OpTable(Device.Settings)};
    return *Set;
  }
};

/// The bytes at \p Address that could belong to one instruction.
llvm::ArrayRef<uint8_t> codeAt(const Gpu &Device, uint64_t Address) {
  for (size_t Size : {8, 4})
    if (Device.Pages.allows(Device.Index, Address, Size, false))
      return {reinterpret_cast<const uint8_t *>(Address), Size};
  return {};
}

void checkRegisters(const Wave &W, const Instruction &I,
                    const RegisterLimits &Needs) {
  const RegisterLimits &Has = W.Shared->Code.Limits;
  auto Check = [&](char Kind, unsigned Needed, unsigned Declared) {
    if (Needed > Declared)
      fault(W, I,
            "register " + Twine(Kind) + Twine(Needed - 1) + " is beyond the " +
                Twine(Declared) + " declared");
  };
  Check('s', Needs.Sgprs, Has.Sgprs);
  Check('v', Needs.Vgprs, Has.Vgprs);
  Check('a', Needs.Agprs, Has.Agprs);
}

/// The handler of an instruction that has not run yet. It counts as nothing,
/// and leaves the wave about to run the decoded instruction.
void decodeInPlace(Wave &W, const Instruction &Stub) {
  const Gpu &Device = W.Shared->Device;
  const InstructionSet &Set = InstructionSet::of(Device);
  Instruction &I = W.Shared->Code.at(Stub.Address);
  llvm::ArrayRef<uint8_t> Bytes = codeAt(Device, I.Address);
  if (Bytes.empty())
    fault(W, I, "jump to unmapped memory");
  std::optional<Disassembly> Found = Set.Reader.read(Bytes);
  if (!Found)
    fault(W, I, "illegal instruction");
  checkRegisters(W, I, Found->Needs);
  memcpy(&I.Encoding, Bytes.data(), Found->Size);
  I.Next = &W.Shared->Code.at(I.Address + Found->Size);
  Decoder(W, I, Set.Operations, Found->mnemonic()).decode();
  W.Next = &I;
}

} // namespace

Instruction &Program::at(uint64_t Address) {
  auto [Entry, IsNew] = Instructions.try_emplace(Address);
  if (IsNew) {
    Entry->second.Execute = decodeInPlace;
    Entry->second.Address = Address;
  }
  return Entry->second;
}

std::string Program::text(const Gpu &Device, uint64_t Address) {
  llvm::ArrayRef<uint8_t> Bytes = codeAt(Device, Address);
  if (Bytes.empty())
    return "?";
  if (auto Found = InstructionSet::of(Device).Reader.read(Bytes))
    return Found->Text;
  return ".long " + hex(*reinterpret_cast<const uint32_t *>(Bytes.data()));
}
