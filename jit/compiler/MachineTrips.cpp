// Reads a loop's trips from the usual three instructions: a move before it, and
// an addition and a comparison inside.

#include "jit/compiler/MachineCode.h"

using namespace llvm;

namespace hone {
namespace {

/// A scalar instruction on one register and a number.
struct CounterUse {
  StringRef Name, Register;
  int64_t Number;
};

/// A pair of registers goes by its first.
StringRef registerOf(StringRef Operand) {
  return Operand.consume_front("s") ? Operand.ltrim('[').split(':').first : "";
}

std::optional<CounterUse> counterUseIn(StringRef Text) {
  auto [Name, Rest] = Text.split(' ');
  SmallVector<StringRef, 3> Operands;
  Rest.split(Operands, ", ");
  int64_t Number;
  if (!Name.starts_with("s_") || Operands.size() < 2 ||
      Operands.back().getAsInteger(0, Number) ||
      (Operands.size() == 3 && Operands[0] != Operands[1]))
    return std::nullopt;
  bool IsShort = Name.contains("k_") && Name.ends_with("i32");
  return CounterUse{Name, registerOf(Operands[0]),
                    SignExtend64(Number, IsShort ? 16 : 32)};
}

/// What the last instruction before \p End that names \p Register first moves
/// into it.
std::optional<int64_t> startOf(StringRef Register,
                               const MachineInstruction *End,
                               ArrayRef<MachineInstruction> Code) {
  for (const MachineInstruction &I : reverse(ArrayRef(Code.begin(), End)))
    if (registerOf(StringRef(I.Text).split(' ').second.split(',').first) ==
        Register) {
      std::optional<CounterUse> Use = counterUseIn(I.Text);
      return Use && Use->Name.starts_with("s_mov") ? std::optional(Use->Number)
                                                   : std::nullopt;
    }
  return std::nullopt;
}

} // namespace

std::optional<int64_t> tripsOf(ArrayRef<const MachineInstruction *> Loop,
                               ArrayRef<MachineInstruction> Code) {
  SmallVector<CounterUse> Steps, Tests;
  for (const MachineInstruction *I : Loop)
    if (std::optional<CounterUse> Use = counterUseIn(I->Text)) {
      if (Use->Name.starts_with("s_add") && !Use->Name.starts_with("s_addc"))
        Steps.push_back(*Use);
      else if (Use->Name.starts_with("s_cmp"))
        Tests.push_back(*Use);
    }
  for (const CounterUse &Test : Tests)
    for (const CounterUse &Step : Steps)
      if (Step.Register == Test.Register && Step.Number)
        if (std::optional<int64_t> Start =
                startOf(Step.Register, Loop.front(), Code);
            Start && (Test.Number - *Start) / Step.Number > 1)
          return (Test.Number - *Start) / Step.Number;
  return std::nullopt;
}

} // namespace hone
