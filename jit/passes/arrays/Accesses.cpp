// Finds each access to a private array, and the bytes that it can reach in this
// launch.

#include "jit/passes/Compatibility.h"
#include "jit/passes/analysis/Ids.h"
#include "jit/passes/analysis/Memory.h"
#include "jit/passes/arrays/Array.h"
#include "jit/passes/arrays/IndexRanges.h"
#include "jit/passes/cost/Likelihood.h"
#include "llvm/Analysis/UniformityAnalysis.h"
#include "llvm/Support/AMDGPUAddrSpace.h"
#include <numeric>

using namespace llvm;

namespace hone {
namespace {

class AccessFinder {
public:
  explicit AccessFinder(KernelView &K)
      : K(K), Layout(dataLayoutOf(K.Kernel)), Forms(K), Ranges(K) {}

  PrivateArray describe(AllocaInst &Alloca) {
    PrivateArray Array{};
    Array.Alloca = &Alloca;
    Array.Size = declaredBytes(Alloca);
    if (!Alloca.isStaticAlloca()) {
      Array.Obstacle = "it is allocated while the kernel runs";
      return Array;
    }
    for (Use *U : finalUsesOf(Alloca))
      if (cast<Instruction>(U->getUser())->isLifetimeStartOrEnd())
        Array.Markers.push_back(cast<IntrinsicInst>(U->getUser()));
      else
        addAccess(Array, *U);
    sort(Array.Accesses, [&](const ArrayAccess &A, const ArrayAccess &B) {
      return Forms.positionOf(&A.instruction()) <
             Forms.positionOf(&B.instruction());
    });
    return Array;
  }

private:
  Interval valuesOf(Value &V, bool IsSigned, Instruction &Place) {
    ConstantRange Range = Ranges.rangeAt(V, Place);
    if (Range.isEmptySet())
      return {-Interval::Far, Interval::Far};
    Range = IsSigned ? Range.signExtend(128) : Range.zeroExtend(128);
    auto Bound = [](const APInt &Limit, int64_t Otherwise) {
      return Limit.isSignedIntN(33) ? Limit.getSExtValue() : Otherwise;
    };
    return {Bound(Range.getSignedMin(), -Interval::Far),
            Bound(Range.getSignedMax(), Interval::Far)};
  }

  /// Fills in the values of the terms, and returns those of the whole. Parts
  /// of a sum may wrap unless it \p IsInBounds.
  Interval evaluate(Offset &At, Instruction &Place, bool IsInBounds) {
    constexpr Interval Unknown{-Interval::Far, Interval::Far};
    Interval Sum{At.Constant, At.Constant};
    for (Subscript &T : At.Terms) {
      if (std::abs(T.Scale) >= Offset::MaxScale)
        return Unknown;
      T.Values = valuesOf(*T.Variable, T.IsSigned, Place);
      Sum = Sum.plus(T.Values, T.Scale);
    }
    IsInBounds |=
        At.Terms.size() == 1 && std::abs(At.Constant) < Offset::MaxScale;
    return IsInBounds || (isInt<32>(Sum.Low) && isInt<32>(Sum.High)) ? Sum
                                                                     : Unknown;
  }

  /// The offsets going by the indices as written. A check on an index says
  /// nothing of the terms that it is made of.
  Interval evaluateAsWritten(Value *Pointer, Instruction &Place) {
    Offset Sum;
    bool IsInBounds = true;
    for (; !isa<AllocaInst>(Pointer);
         Pointer = cast<Instruction>(Pointer)->getOperand(0)) {
      std::optional<AddressStep> Step = stepTo(*Pointer, Layout);
      if (!Step)
        continue;
      IsInBounds &= cast<GEPOperator>(Pointer)->isInBounds();
      Sum.Constant += SignExtend64<32>(Step->Constant);
      for (auto [Index, Scale] : Step->Indices)
        Sum.Terms.push_back({{Index, true, Scale}});
    }
    return evaluate(Sum, Place, IsInBounds);
  }

  void classify(PrivateArray &Array, ArrayAccess &Access) {
    Instruction &I = Access.instruction();
    if (addressOf(I) == Access.Address) {
      Type *Ty = isa<LoadInst>(I)
                     ? I.getType()
                     : I.getOperand(isa<StoreInst>(I) ? 0 : 1)->getType();
      Access.Size = Layout.getTypeStoreSize(Ty);
      Access.Reads = I.mayReadFromMemory();
      Access.Writes = I.mayWriteToMemory();
      Access.IsPlain =
          isPlainAccess(I) && Ty->isSingleValueType() &&
          (Ty->isIntegerTy() || Layout.typeSizeEqualsStoreSize(Ty));
      return;
    }
    if (auto *Transfer = dyn_cast<MemIntrinsic>(&I)) {
      Access.Size = std::clamp<int64_t>(
          valuesOf(*Transfer->getLength(), false, I).High, 1, Interval::Far);
      Access.Writes = Access.Address == &Transfer->getRawDestUse();
      Access.Reads = !Access.Writes;
      return;
    }
    Access.Size = Array.Size;
    Access.Reads = Access.Writes = Array.Escapes = true;
    if ((*Access.Address)->getType()->getPointerAddressSpace() !=
            AMDGPUAS::FLAT_ADDRESS ||
        intrinsicOf(I) == Intrinsic::amdgcn_is_private ||
        intrinsicOf(I) == Intrinsic::amdgcn_is_shared)
      Array.Obstacle = "the code depends on its address being private";
  }

  void locate(ArrayAccess &Access, const PrivateArray &Array) {
    Instruction &I = Access.instruction();
    Offset &At = Access.At;
    // Only a load or store is sure to use its whole size.
    Interval Inside{0, Array.Size - (Access.IsPlain ? Access.Size : 0)};
    if (At.isConstant()) {
      At.Range = Inside.meet({At.Constant, At.Constant});
      return;
    }
    At.Step = At.unit();
    if (Access.IsPlain) {
      Align Known =
          std::min(getLoadStoreAlignment(&I), Array.Alloca->getAlign());
      At.Step = std::lcm(At.Step,
                         int64_t(commonAlignment(Known, At.Constant).value()));
    }
    At.Range =
        evaluate(At, I, false).meet(evaluateAsWritten(*Access.Address, I));
    Access.IsBounded = At.Range.Low >= 0 && At.Range.High <= Inside.High;
    At.restrict(Inside);
    Access.IsPerLane = any_of(At.Terms, [&](const Subscript &T) {
      return K.get<UniformityInfoAnalysis>().isDivergent(T.Variable);
    });
  }

  void addAccess(PrivateArray &Array, Use &Address) {
    auto [Base, At] = splitPointer(*Address, Forms);
    if (Base != Array.Alloca) {
      Array.Obstacle = "an address in it cannot be followed";
      return;
    }
    ArrayAccess Access{&Address, At};
    Instruction &I = Access.instruction();
    Access.Weight = tripsAround(*I.getParent(), K);
    classify(Array, Access);
    if (Array.Escapes && !Access.IsPlain)
      Access.At.Range = {0, 0};
    else
      locate(Access, Array);
    if (Access.At.Range.empty() && Access.IsPlain)
      return Array.Dead.push_back(&I);
    if (Access.At.Range.empty())
      Array.Obstacle = "it is accessed out of bounds";
    Array.Accesses.push_back(std::move(Access));
  }

  KernelView &K;
  const DataLayout &Layout;
  LinearForms Forms;
  IndexRanges Ranges;
};

} // namespace

std::vector<PrivateArray> findArrays(KernelView &K) {
  AccessFinder Finder(K);
  std::vector<PrivateArray> Arrays;
  for (AllocaInst *Alloca : allocasOf(K.Kernel))
    Arrays.push_back(Finder.describe(*Alloca));
  return Arrays;
}

} // namespace hone
