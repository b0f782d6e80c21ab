// Takes private arrays out of scratch memory, and reports where each one went.
// LLVM's promotion must assume the declared size and the largest block; here
// the launch gives the real ones. docs/arrays.md has the rules.
//
// Legality: only this thread can reach the array, and each access to it has
// been found. An access outside the array, or a read of an element that was
// never written, has no value to keep.

#include "jit/passes/Passes.h"
#include "jit/passes/arrays/Planner.h"
#include "jit/passes/facts/Geometry.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/SmallSet.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Scalar/InstSimplifyPass.h"

using namespace llvm;

namespace hone {
namespace {

// An alloca's name is all that LLVM hands down to the parts it splits it into.
// So the name holds "row.N." for each position N in Variant::Arrays that the
// alloca belongs to, and a mark if it was a vector.
constexpr StringRef RowPrefix = "row.", WasVector = "vector.";

SmallSetVector<unsigned, 2> rowsOf(const AllocaInst &Alloca, KernelView &K) {
  SmallSetVector<unsigned, 2> Rows;
  for (StringRef Part : drop_begin(split(Alloca.getName(), RowPrefix)))
    if (unsigned Row;
        !Part.consumeInteger(10, Row) && Row < K.report().Arrays.size())
      Rows.insert(Row);
  return Rows;
}

/// The row stands unless the array is still there when promotion runs.
void addRow(KernelView &K, AllocaInst &Alloca, StringRef Mark = "") {
  std::string Type;
  raw_string_ostream OS(Type);
  Alloca.getAllocatedType()->print(OS, false, /*NoDetails=*/true);
  uint64_t Bytes = declaredBytes(Alloca);
  Alloca.getContext().setDiscardValueNames(false);
  Alloca.setName(Mark + RowPrefix + Twine(K.report().Arrays.size()) + ".");
  K.report().Arrays.push_back({Type, Bytes, Bytes, Placement::Registers,
                               "every index became a constant"});
}

class Promoter {
public:
  explicit Promoter(KernelView &K) : K(K), Planner(K) {}

  /// Decides on an array, and changes no IR.
  void plan(const PrivateArray &Array) {
    if (!Array.Obstacle.empty())
      return report(Array, Array.Size, Placement::Scratch, Array.Obstacle);
    ArrayRef<Placement> Wishes = K.Spec.Choices.Arrays;
    unsigned Row = rowsOf(*Array.Alloca, K).front();
    const Resources &Original = K.Original;
    auto [Home, Reason] = Planner.place(
        Array, Row < Wishes.size() ? Wishes[Row] : Placement::Automatic,
        Array.Alloca->getName().contains(WasVector) ||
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
    auto Rows = rowsOf(*Array.Alloca, K);
    for (unsigned Row : Rows) {
      ArrayReport &Entry = K.report().Arrays[Row];
      bool IsFirst = Reported.insert(Row).second;
      if (!Entry.DeclaredBytes)
        Entry.DeclaredBytes = declaredBytes(*Array.Alloca);
      Entry.UsedBytes =
          std::min((IsFirst ? 0 : Entry.UsedBytes) + Bytes / Rows.size(),
                   Entry.DeclaredBytes);
      // An array in several parts is listed under the slowest place.
      if (IsFirst || Place == Placement::Scratch ||
          Entry.Place == Placement::Registers) {
        Entry.Place = Place;
        Entry.Reason = Reason;
      }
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

  KernelView &K;
  ArrayPlanner Planner;
  /// An alloca, so ahead of all users of arrays, and not among Retired.
  Instruction *Start = &K.Kernel.getEntryBlock().front();
  Offers Homes;
  SmallSet<unsigned, 8> Reported;
  std::vector<std::pair<Instruction *, Value *>> Retired;
};

} // namespace

PreservedAnalyses listArrays(KernelView &K) {
  SmallVector<AllocaInst *> Vectors = demoteVectors(K.Kernel);
  SmallVector<AllocaInst *> Allocas = allocasOf(K.Kernel);
  for (AllocaInst *Alloca : Allocas)
    addRow(K, *Alloca, is_contained(Vectors, Alloca) ? WasVector : StringRef());
  return changedAnything(!Allocas.empty());
}

PreservedAnalyses promoteArrays(KernelView &K) {
  SmallVector<AllocaInst *> Allocas = allocasOf(K.Kernel);
  if (Allocas.empty())
    return PreservedAnalyses::all();
  for (AllocaInst *Alloca : Allocas)
    if (rowsOf(*Alloca, K).empty())
      addRow(K, *Alloca);

  if (simplifyPointers(K)) {
    InstSimplifyPass().run(K.Kernel, K.analyses());
    K.invalidate();
  }
  std::vector<PrivateArray> Arrays = findArrays(K);
  bool Changed = expandTransfers(Arrays);
  if (Changed) {
    K.invalidate();
    Arrays = findArrays(K);
  }
  std::vector<std::pair<Urgency, PrivateArray *>> Queue;
  for (PrivateArray &Array : Arrays) {
    shrink(Array);
    Queue.emplace_back(ArrayPlanner::urgency(Array), &Array);
  }
  stable_sort(Queue, [](auto &A, auto &B) { return A.first > B.first; });

  Promoter Mover(K);
  for (PrivateArray *Array : make_second_range(Queue))
    Mover.plan(*Array);
  if (!Mover.moveAll() && !Changed)
    return PreservedAnalyses::all();
  applyGeometry(K, K.launch());
  return changedAnything(true);
}

} // namespace hone
