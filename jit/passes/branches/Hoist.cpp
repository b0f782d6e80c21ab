#include "jit/passes/branches/Hoist.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/IR/Instructions.h"

using namespace llvm;

namespace hone {
namespace {

class Hoister {
public:
  Hoister(Instruction &Place, LoadRule Rule, ArrayRef<Instruction *> Fixed)
      : Place(Place), Rule(Rule), Fixed(Fixed) {}

  /// Lists what must move, operands first.
  bool plan(Value *V) {
    auto *I = dyn_cast<Instruction>(V);
    if (!I || I->getParent() != Place.getParent() || Moves.contains(I) ||
        I->comesBefore(&Place))
      return true;
    if (I == &Place || is_contained(Fixed, I) || ++Visited > MaxMoves ||
        !canMove(*I))
      return false;
    return all_of(I->operand_values(), [&](Value *O) { return plan(O); }) &&
           Moves.insert(I);
  }

  void move() {
    for (Instruction *I : Moves)
      I->moveBefore(*Place.getParent(), Place.getIterator());
  }

private:
  static constexpr unsigned MaxMoves = 64, MaxDistanceOfLoads = 512;

  bool canMove(Instruction &I) const {
    auto *Load = dyn_cast<LoadInst>(&I);
    if (!Load)
      return !I.mayReadFromMemory() && !I.mayHaveSideEffects();
    unsigned Distance = 0;
    return Rule == LoadRule::MayMove && Load->isSimple() &&
           (Load->hasMetadata(LLVMContext::MD_invariant_load) ||
            none_of(make_range(Place.getIterator(), I.getIterator()),
                    [&](Instruction &Between) {
                      return Between.mayWriteToMemory() ||
                             ++Distance > MaxDistanceOfLoads;
                    }));
  }

  Instruction &Place;
  const LoadRule Rule;
  ArrayRef<Instruction *> Fixed;
  SmallSetVector<Instruction *, 8> Moves;
  unsigned Visited = 0;
};

} // namespace

bool hoistBefore(ArrayRef<Value *> Values, Instruction &Place, LoadRule Rule,
                 ArrayRef<Instruction *> Fixed) {
  Hoister Mover(Place, Rule, Fixed);
  if (!all_of(Values, [&](Value *V) { return Mover.plan(V); }))
    return false;
  Mover.move();
  return true;
}

} // namespace hone
