// Takes private arrays out of scratch memory, and reports where each one went.
// LLVM's promotion must assume the declared size and the largest block; here
// the launch gives the real ones. docs/arrays.md has the rules.

#include "jit/passes/Passes.h"
#include "jit/passes/arrays/Planner.h"
#include "llvm/ADT/SmallSet.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/ScopedPrinter.h"

using namespace llvm;

namespace hone {
namespace {

// Allocas carry annotations, which InstCombine and cloning keep: this prefix
// with a position in Variant::Arrays, and a mark on those that were vectors.
constexpr StringLiteral RowPrefix = "hone.array.", WasVector = "hone.vector";

SmallVector<StringRef, 2> annotationsOf(const AllocaInst &Alloca) {
  SmallVector<StringRef, 2> Notes;
  if (MDNode *List = Alloca.getMetadata(LLVMContext::MD_annotation))
    for (const MDOperand &Note : List->operands())
      if (auto *Text = dyn_cast<MDString>(Note))
        Notes.push_back(Text->getString());
  return Notes;
}

SmallVector<unsigned, 2> rowsOf(const AllocaInst &Alloca) {
  SmallVector<unsigned, 2> Rows;
  for (StringRef Note : annotationsOf(Alloca))
    if (Note.consume_front(RowPrefix))
      Note.getAsInteger(10, Rows.emplace_back());
  return Rows;
}

/// The row stands unless the array is still there when promotion runs.
void addRow(Job &J, AllocaInst &Alloca) {
  std::string Type;
  raw_string_ostream OS(Type);
  Alloca.getAllocatedType()->print(OS, false, /*NoDetails=*/true);
  uint64_t Bytes = declaredBytes(Alloca);
  Alloca.addAnnotationMetadata(
      (RowPrefix + Twine(J.Result.Arrays.size())).str());
  J.Result.Arrays.push_back({Type, Bytes, Bytes, Placement::Registers,
                             "every index became a constant"});
}

class Promoter {
public:
  explicit Promoter(Job &J) : J(J), Planner(J) {}

  /// Decides on an array, and changes no IR.
  void plan(const PrivateArray &Array) {
    if (!Array.Obstacle.empty())
      return report(Array, Array.Size, Placement::Scratch, Array.Obstacle);
    ArrayRef<Placement> Wishes = J.Spec.Choices.Arrays;
    unsigned Row = rowsOf(*Array.Alloca).front();
    const Resources &Original = J.Result.Before;
    auto [Home, Reason] = Planner.place(
        Array, Row < Wishes.size() ? Wishes[Row] : Placement::Automatic,
        is_contained(annotationsOf(*Array.Alloca), WasVector) ||
            (Original.CodeBytes && !Original.ScratchBytes));
    // A load that strays from scratch memory can fault.
    int64_t Declared = declaredBytes(*Array.Alloca);
    if (Home->Place == Placement::Scratch &&
        (Array.Strays || Array.Size >= Declared))
      return report(Array, Declared, Placement::Scratch, Reason);
    report(Array, Array.Size, Home->Place, Reason);
    Homes.push_back(std::move(Home));
  }

  bool moveAll() {
    for (const std::unique_ptr<Storage> &Home : Homes)
      move(*Home);
    // What one array holds may index another, so old loads go last.
    for (auto [Old, New] : Retired) {
      if (!Old->use_empty())
        Old->replaceAllUsesWith(New ? New
                                    : Constant::getNullValue(Old->getType()));
      Old->eraseFromParent();
    }
    return !Homes.empty();
  }

private:
  void report(const PrivateArray &Array, uint64_t Bytes, Placement Place,
              StringRef Reason) {
    SmallVector<unsigned, 2> Rows = rowsOf(*Array.Alloca);
    for (unsigned Row : Rows) {
      // Merged threads have a copy each; the row shows the slowest place.
      ArrayReport &Entry = J.Result.Arrays[Row];
      if (!Reported.insert(Row).second && Entry.Place >= Place)
        continue;
      if (!Entry.DeclaredBytes)
        Entry.DeclaredBytes = declaredBytes(*Array.Alloca);
      Entry.UsedBytes = std::min(Bytes / Rows.size(), Entry.DeclaredBytes);
      Entry.Place = Place;
      Entry.Reason = Reason;
    }
  }

  void move(Storage &Home) {
    IRBuilder<> Builder(Start);
    Home.create(Builder);
    for (const ArrayAccess &Access : Home.Array.Accesses) {
      Instruction &I = Access.instruction();
      auto *Phi = dyn_cast<PHINode>(&I);
      Builder.SetInsertPoint(
          Phi ? Phi->getIncomingBlock(*Access.Address)->getTerminator() : &I);
      Value *Loaded = Home.redo(Builder, Access);
      if (Access.IsPlain)
        Retired.emplace_back(&I, Loaded);
    }
    for (Instruction *I : Home.Array.Dead)
      Retired.emplace_back(I, nullptr);
    for (Instruction *Marker : Home.Array.Markers)
      Retired.emplace_back(Marker, nullptr);
  }

  Job &J;
  ArrayPlanner Planner;
  /// The array's own alloca is ahead of its users, and outlives them.
  Instruction *Start = &J.Kernel.getEntryBlock().front();
  Offers Homes;
  SmallSet<unsigned, 8> Reported;
  std::vector<std::pair<Instruction *, Value *>> Retired;
};

} // namespace

void listArrays(Job &J) {
  for (AllocaInst *Alloca : demoteVectors(J.Kernel))
    Alloca->addAnnotationMetadata(WasVector);
  SmallVector<AllocaInst *> Allocas = allocasOf(J.Kernel);
  for (AllocaInst *Alloca : Allocas)
    addRow(J, *Alloca);
  if (!Allocas.empty())
    J.forgetAnalyses();
}

void promoteArrays(Job &J) {
  SmallVector<AllocaInst *> Allocas = allocasOf(J.Kernel);
  if (Allocas.empty())
    return;
  // SROA may leave a part of a listed array behind.
  for (AllocaInst *Alloca : Allocas)
    if (rowsOf(*Alloca).empty())
      addRow(J, *Alloca);

  simplifyPointers(J);
  std::vector<PrivateArray> Arrays = findArrays(J);
  bool Changed = expandTransfers(Arrays);
  if (Changed) {
    J.forgetAnalyses();
    Arrays = findArrays(J);
  }
  std::vector<std::pair<std::pair<bool, double>, PrivateArray *>> Queue;
  for (PrivateArray &Array : Arrays) {
    shrink(Array);
    Queue.emplace_back(ArrayPlanner::urgency(Array), &Array);
  }
  stable_sort(Queue, [](auto &A, auto &B) { return A.first > B.first; });

  Promoter Mover(J);
  for (PrivateArray *Array : make_second_range(Queue))
    Mover.plan(*Array);
  if (!Mover.moveAll() && !Changed)
    return;
  applyGeometry(J);
  J.runLlvm("dce,mem2reg,infer-address-spaces,early-cse,"
            "instcombine<no-verify-fixpoint>");
}

} // namespace hone
