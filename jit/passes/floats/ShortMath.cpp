// Gathers independent calls of one math function, such as those of merged
// threads or unrolled iterations. All take the short form, and one test tells
// whether any lane had a rare input. Only then does the wave go on to the whole
// form.
//
// Legality: each short form comes with a witness that shows at run time whether
// it was right; see MathCall.h. It is used only with denormals kept and
// products unfused, for which its steps are the back end's.

#include "jit/passes/Passes.h"
#include "jit/passes/analysis/Ids.h"
#include "jit/passes/branches/Hoist.h"
#include "jit/passes/floats/MathCall.h"
#include "jit/passes/floats/Packed.h"
#include "jit/passes/pins/Opaque.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/MDBuilder.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;

namespace hone {
namespace {

/// More take too many registers.
constexpr size_t MaxGroup = 8;
/// Each call is there twice afterwards.
constexpr size_t MaxCalls = 64;

using Group = SmallVector<MathCall, MaxGroup>;

/// The first of \p Calls, and those near it whose inputs can be known by then.
Group takeGroup(SmallVectorImpl<Instruction *> &Calls) {
  constexpr size_t MaxTried = 3 * MaxGroup;
  Group Taken;
  SmallVector<Instruction *, MaxGroup> Results;
  auto Joins = [&](const MathCall &Call) {
    Instruction &First = *Results.front();
    return Call.Kind == Taken.front().Kind &&
           Call.Result->getParent() == First.getParent() &&
           First.comesBefore(Call.Result) &&
           hoistBefore(Call.Input, First, LoadRule::MayMove, Results);
  };
  for (Instruction *I : ArrayRef(Calls).take_front(MaxTried)) {
    std::optional<MathCall> Call = MathCall::endingIn(*I);
    if (Call && Taken.size() < MaxGroup &&
        !isa<Constant>(behindOpaque(Call->Input)) &&
        (Taken.empty() || Joins(*Call))) {
      Taken.push_back(*Call);
      Results.push_back(I);
    }
  }
  Taken.truncate(Taken.size() < MinMathGroup ? 0 : alignDown(Taken.size(), 2));
  Calls.erase(Calls.begin());
  for (const MathCall &Call : Taken)
    erase(Calls, Call.Result);
  return Taken;
}

Value *needsWholeForm(IRBuilder<> &Builder, ArrayRef<ShortForm> Forms,
                      const KernelView &K) {
  Value *Largest = nullptr;
  for (const ShortForm &Form : Forms)
    for (uint64_t Half : {0, 1}) {
      Value *Size = Builder.CreateUnaryIntrinsic(
          Intrinsic::fabs, Builder.CreateExtractElement(Form.Witness, Half));
      Largest = Largest ? Builder.CreateMaxNum(Largest, Size) : Size;
    }
  Value *IsRare = Builder.CreateFCmpOGT(
      Largest, ConstantFP::get(Builder.getFloatTy(), Forms[0].Limit));
  return Builder.CreateIsNotNull(Builder.CreateIntrinsic(
      Intrinsic::amdgcn_ballot, Builder.getIntNTy(K.Limits.WaveSize), IsRare));
}

void shorten(ArrayRef<MathCall> Calls, const KernelView &K) {
  Instruction *Place = Calls[0].Result;
  BasicBlock *Before = Place->getParent();
  IRBuilder<> Builder(Place);
  SmallVector<ShortForm> Forms;
  for (size_t N = 0; N < Calls.size(); N += 2)
    Forms.push_back(
        createShort(Builder, Calls[N].Kind,
                    createPair(Builder, Calls[N].Input, Calls[N + 1].Input)));
  Instruction *IfRare = SplitBlockAndInsertIfThen(
      needsWholeForm(Builder, Forms, K), Place->getIterator(),
      /*Unreachable=*/false,
      MDBuilder(Builder.getContext()).createUnlikelyBranchWeights());
  for (const ShortForm &Form : Forms) {
    Builder.SetInsertPoint(&Place->getParent()->front());
    PHINode *Both = Builder.CreatePHI(Form.Result->getType(), 2);
    std::array<Value *, 2> Whole;
    for (auto [Half, Call] : enumerate(Calls.take_front(2))) {
      Builder.SetInsertPoint(IfRare);
      Whole[Half] = Call.createWhole(
          Builder, Builder.CreateExtractElement(Form.Result, Half));
      Builder.SetInsertPoint(Place);
      Call.Result->replaceAllUsesWith(Builder.CreateExtractElement(Both, Half));
    }
    Builder.SetInsertPoint(IfRare);
    Both->addIncoming(createPair(Builder, Whole[0], Whole[1]),
                      IfRare->getParent());
    Both->addIncoming(Form.Result, Before);
    Calls = Calls.drop_front(2);
  }
}

} // namespace

PreservedAnalyses shortenMath(KernelView &K) {
  if (!hasShortMath(K))
    return PreservedAnalyses::all();
  SmallVector<Instruction *> Calls;
  for (Instruction &I : instructions(K.Kernel))
    if (MathCall::endingIn(I) && Calls.size() < MaxCalls)
      Calls.push_back(&I);
  bool Changed = false;
  while (Calls.size() >= MinMathGroup)
    if (Group Next = takeGroup(Calls); !Next.empty()) {
      shorten(Next, K);
      Changed = true;
    }
  return changedAnything(Changed);
}

} // namespace hone
