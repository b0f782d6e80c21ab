// Weighs machine code by its loops. Where the facts tell nothing new of their
// trips, this tells whether the variant is any shorter where it counts.

#include "jit/compiler/MachineCode.h"
#include "llvm/ADT/MapVector.h"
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

static bool leavesFunction(const MachineInstruction &I) {
  return StringRef(I.Text).starts_with("s_swappc") ||
         StringRef(I.Text).starts_with("s_setpc");
}

namespace {

/// A function of empty blocks with the jumps of some machine code, in which
/// LLVM can find the loops.
class ControlFlow {
public:
  explicit ControlFlow(ArrayRef<MachineInstruction> Code) {
    Builder.SetInsertPoint(BasicBlock::Create(Context, "", Shape));
    Builder.CreateBr(blockAt(Code.front().Address));
    for (const MachineInstruction &I : Code) {
      if (std::optional<uint64_t> Target = targetOf(I))
        blockAt(*Target);
      if (&I != &Code.back() && (targetOf(I) || !fallsThrough(I)))
        blockAt(std::next(&I)->Address);
    }
    for (const MachineInstruction &I : Code)
      Contents[std::prev(Blocks.upper_bound(I.Address))->second].push_back(&I);
    for (auto Entry = Blocks.begin(); Entry != Blocks.end(); ++Entry)
      connect(*Entry->second, std::next(Entry) == Blocks.end()
                                  ? nullptr
                                  : std::next(Entry)->second);
  }

private:
  LLVMContext Context;
  Module Scratch{"", Context};
  IRBuilder<> Builder{Context};

public:
  Function *const Shape =
      Function::Create(FunctionType::get(Builder.getVoidTy(), false),
                       GlobalValue::InternalLinkage, "", Scratch);
  MapVector<BasicBlock *, SmallVector<const MachineInstruction *>> Contents;
  bool JumpsOutside = false;

private:
  BasicBlock *blockAt(uint64_t Address) {
    BasicBlock *&Block = Blocks[Address];
    return Block = Block ? Block : BasicBlock::Create(Context, "", Shape);
  }

  void connect(BasicBlock &Block, BasicBlock *Next) {
    Builder.SetInsertPoint(&Block);
    IndirectBrInst *Jump =
        Builder.CreateIndirectBr(PoisonValue::get(Builder.getPtrTy()));
    if (!Contents.contains(&Block)) {
      JumpsOutside = true;
      return;
    }
    const MachineInstruction &Last = *Contents[&Block].back();
    if (std::optional<uint64_t> Target = targetOf(Last))
      Jump->addDestination(Blocks[*Target]);
    if (fallsThrough(Last) && Next)
      Jump->addDestination(Next);
  }

  std::map<uint64_t, BasicBlock *> Blocks;
};

} // namespace

std::optional<CodeWeight> weigh(ArrayRef<MachineInstruction> Code) {
  constexpr int64_t UsualTrips = 16;
  if (Code.empty() || any_of(Code, leavesFunction))
    return std::nullopt;
  ControlFlow Flow(Code);
  if (Flow.JumpsOutside)
    return std::nullopt;
  CycleInfo Loops;
  Loops.compute(*Flow.Shape);
  MapVector<const Cycle *, SmallVector<const MachineInstruction *>> Bodies;
  for (auto &[Block, Contents] : Flow.Contents)
    append_range(Bodies[Loops.getCycle(Block)], Contents);

  CodeWeight Weight;
  DenseMap<const Cycle *, int64_t> Trips;
  for (auto &[Loop, Body] : Bodies)
    if (Loop) {
      std::optional<int64_t> Counted = tripsOf(Body, Code);
      Trips[Loop] = Counted.value_or(UsualTrips);
      ++Weight.Loops;
      Weight.UncountedLoops += !Counted;
    }
  for (auto &[Loop, Body] : Bodies) {
    double Runs = count_if(Body, [](const auto *I) { return !onlyWaits(*I); });
    Weight.Flat += Runs * (Loop ? UsualTrips : 1);
    for (const Cycle *Around = Loop; Around; Around = Around->getParentCycle())
      Runs *= double(Trips[Around]);
    Weight.Nested += Runs;
  }
  return Weight;
}

} // namespace hone
