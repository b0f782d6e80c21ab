// Gives fields the names that the source has for them. Clang keeps those of
// parameters under -fhip-kernel-arg-name, and those of members under -g.

#include "jit/plugin/Plugin.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/BinaryFormat/Dwarf.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace hone {
namespace {

/// A parameter or a variable.
struct Declared {
  std::string Name;
  const DIType *Type = nullptr;
  uint64_t Size = 0;
};

const DIType *withoutAliases(const DIType *Type) {
  while (isa_and_nonnull<DIDerivedType>(Type) &&
         is_contained({dwarf::DW_TAG_typedef, dwarf::DW_TAG_const_type,
                       dwarf::DW_TAG_volatile_type},
                      Type->getTag()))
    Type = cast<DIDerivedType>(Type)->getBaseType();
  return Type;
}

/// Narrows \p Whole to its element or member that holds the byte at \p Offset,
/// which then counts from there. False if the debug information shows none.
bool enterPart(Declared &Whole, uint64_t &Offset) {
  const auto *Parts =
      dyn_cast_or_null<DICompositeType>(withoutAliases(Whole.Type));
  if (!Parts)
    return false;
  auto Enter = [&](const Twine &Step, const DIType *Type, uint64_t Start) {
    Whole = {Whole.Name + Step.str(), Type, Type->getSizeInBits() / 8};
    Offset -= Start;
    return true;
  };
  if (Parts->getTag() == dwarf::DW_TAG_array_type) {
    const DIType *Element = withoutAliases(Parts->getBaseType());
    uint64_t Size = Element ? Element->getSizeInBits() / 8 : 0;
    return Size && Parts->getElements().size() == 1 &&
           Enter("[" + Twine(Offset / Size) + "]", Element,
                 Offset / Size * Size);
  }
  // An empty base class shares its byte with a member, which comes after it.
  for (unsigned Index = Parts->getElements().size(); Index--;) {
    const auto *Part = dyn_cast<DIDerivedType>(Parts->getElements()[Index]);
    if (!Part || Part->isStaticMember() || Part->isBitField() ||
        !is_contained({dwarf::DW_TAG_member, dwarf::DW_TAG_inheritance},
                      Part->getTag()))
      continue;
    const DIType *Type = withoutAliases(Part->getBaseType());
    uint64_t Start = Part->getOffsetInBits() / 8;
    if (Type && Offset - Start < Type->getSizeInBits() / 8)
      return Enter((Part->getName().empty() ? "" : ".") + Part->getName(), Type,
                   Start);
  }
  return false;
}

std::string nameOfPart(Declared Whole, uint64_t Offset, uint64_t Size) {
  while (enterPart(Whole, Offset))
    ;
  return Size == Whole.Size ? Whole.Name : Whole.Name + "+" + utostr(Offset);
}

std::vector<Declared> parametersOf(const Function &Kernel,
                                   ArrayRef<ArgumentSlot> Slots) {
  std::vector<Declared> All;
  const MDNode *Names = Kernel.getMetadata("kernel_arg_name");
  for (auto [Index, Slot] : enumerate(Slots)) {
    const auto *Name = Names && Index < Names->getNumOperands()
                           ? dyn_cast<MDString>(Names->getOperand(Index))
                           : nullptr;
    All.push_back({Name ? Name->getString().str() : "", nullptr, Slot.Size});
  }
  // An empty struct may be no argument, and then the numbers do not agree.
  if (const DISubprogram *Debug = Kernel.getSubprogram();
      Debug && Debug->getType()->getTypeArray().size() == All.size() + 1)
    for (const auto *Node : Debug->getRetainedNodes())
      if (const auto *Local = dyn_cast<DILocalVariable>(Node);
          Local && Local->getArg() && Local->getArg() <= All.size()) {
        All[Local->getArg() - 1].Name = Local->getName();
        All[Local->getArg() - 1].Type = Local->getType();
      }

  // The parameters of a pack all have its name.
  StringMap<unsigned> Totals, Seen;
  for (const Declared &One : All)
    ++Totals[One.Name];
  for (Declared &One : All)
    if (!One.Name.empty() && Totals[One.Name] > 1)
      One.Name += "[" + utostr(Seen[One.Name]++) + "]";
  return All;
}

Declared declarationOf(const GlobalVariable &Variable) {
  SmallVector<DIGlobalVariableExpression *> Debug;
  Variable.getDebugInfo(Debug);
  // A static variable's symbol ends in a dot and its file's identity.
  return {demangle(Variable.getName().split('.').first),
          Debug.empty() ? nullptr : Debug[0]->getVariable()->getType(),
          Variable.getParent()->getDataLayout().getTypeAllocSize(
              Variable.getValueType())};
}

} // namespace

void nameFields(const Function &Kernel, KernelInfo &Info) {
  std::vector<Declared> Holders = parametersOf(Kernel, Info.Arguments);
  for (const ConstantSlot &Constant : Info.Constants)
    Holders.push_back(
        declarationOf(*Kernel.getParent()->getNamedGlobal(Constant.Symbol)));
  for (Field &F : Info.Fields)
    if (const Declared &Holder = Holders[F.Argument]; !Holder.Name.empty())
      F.Name = json::fixUTF8(
          nameOfPart(Holder, F.Offset - Info.slotOf(F).Offset, F.Size));
}

} // namespace hone
