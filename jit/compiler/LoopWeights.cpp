// Weighs machine code by its loops. Where the facts leave a kernel's loops as
// they were, this tells whether the variant is any shorter where it counts.

#include "jit/compiler/Steps.h"
#include "llvm/IR/CycleInfo.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/Module.h"
#include <map>

using namespace llvm;

namespace hone {

/// The address that \p I may jump to.
static std::optional<uint64_t> targetOf(const MachineInstruction &I) {
  auto [Name, Operand] = StringRef(I.Text).split(' ');
  int Words;
  if (!(Name == "s_branch" || Name.starts_with("s_cbranch")) ||
      Operand.getAsInteger(0, Words))
    return std::nullopt;
  return I.Address + 4 + 4LL * int16_t(Words);
}

static bool fallsThrough(const MachineInstruction &I) {
  return !StringRef(I.Text).starts_with("s_branch") && I.Text != "s_endpgm";
}

static bool onlyWaits(const MachineInstruction &I) {
  StringRef Text = I.Text;
  return Text.starts_with("s_wait") || Text.starts_with("s_nop") ||
         Text.starts_with("s_delay");
}

std::optional<CodeWeight> weigh(ArrayRef<MachineInstruction> Code) {
  constexpr double Trips = 16;
  if (Code.empty() || any_of(Code, [](const MachineInstruction &I) {
        return StringRef(I.Text).contains("pc_b64") &&
               !StringRef(I.Text).starts_with("s_getpc");
      }))
    return std::nullopt;

  // LLVM finds the loops in a function of empty blocks with the same jumps.
  LLVMContext Context;
  Module Scratch("", Context);
  IRBuilder<> Builder(Context);
  Function *Shape =
      Function::Create(FunctionType::get(Builder.getVoidTy(), false),
                       GlobalValue::InternalLinkage, "", Scratch);
  Builder.SetInsertPoint(BasicBlock::Create(Context, "", Shape));
  std::map<uint64_t, BasicBlock *> Blocks;
  auto BlockAt = [&](uint64_t Address) {
    BasicBlock *&Block = Blocks[Address];
    return Block = Block ? Block : BasicBlock::Create(Context, "", Shape);
  };
  Builder.CreateBr(BlockAt(Code.front().Address));
  for (auto [I, Next] : zip(Code, Code.drop_front()))
    if (targetOf(I) || !fallsThrough(I))
      BlockAt(Next.Address);
  for (const MachineInstruction &I : Code)
    if (std::optional<uint64_t> Target = targetOf(I))
      BlockAt(*Target);

  DenseMap<BasicBlock *, unsigned> Lengths;
  for (const MachineInstruction &I : Code) {
    auto After = Blocks.upper_bound(I.Address);
    BasicBlock *Block = std::prev(After)->second;
    Lengths[Block] += !onlyWaits(I);
    if (&I != &Code.back() &&
        (After == Blocks.end() || After->first > (&I + 1)->Address))
      continue;
    SmallVector<BasicBlock *, 2> Next;
    if (std::optional<uint64_t> Target = targetOf(I))
      Next.push_back(Blocks[*Target]);
    if (fallsThrough(I) && After != Blocks.end())
      Next.push_back(After->second);
    Builder.SetInsertPoint(Block);
    IndirectBrInst *Jump =
        Builder.CreateIndirectBr(PoisonValue::get(Builder.getPtrTy()));
    for (BasicBlock *Successor : Next)
      Jump->addDestination(Successor);
  }
  if (!all_of(*Shape, [](BasicBlock &Block) { return Block.getTerminator(); }))
    return std::nullopt;

  CycleInfo Loops;
  Loops.compute(*Shape);
  CodeWeight Weight;
  for (BasicBlock &Block : *Shape) {
    unsigned Depth = Loops.getCycleDepth(&Block);
    Weight.Loops += Depth && Loops.getCycle(&Block)->getHeader() == &Block;
    Weight.Nested += Lengths[&Block] * std::pow(Trips, Depth);
    Weight.Flat += Lengths[&Block] * (Depth ? Trips : 1);
  }
  return Weight;
}

} // namespace hone
