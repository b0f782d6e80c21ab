// A pattern may cover more addresses than the access has, never fewer. Whatever
// is not understood becomes an index with its range, or leaves no pattern.

#include "jit/worker/FindAccesses.h"
#include "jit/passes/analysis/Ids.h"
#include "jit/passes/analysis/Memory.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace hone {
namespace {

/// Takes the offset of one access apart.
class PatternBuilder {
public:
  /// If \p SplitsCounters, a loop's counter is its first value plus its steps.
  /// That shows which thread it belongs to, but loses the loop's bound.
  PatternBuilder(KernelView &K, LinearForms &Forms, Instruction &Access,
                 bool SplitsCounters)
      : K(K), Forms(Forms), Access(Access), SplitsCounters(SplitsCounters) {}

  std::optional<AddressPattern> build(const LinearForm &Offset) {
    addForm(Offset, 1, 0);
    return IsTooLarge ? std::nullopt : std::optional(Result);
  }

private:
  int64_t times(int64_t A, int64_t B) {
    int64_t Product;
    IsTooLarge |= MulOverflow(A, B, Product) ||
                  Product > AddressPattern::MaxTerm ||
                  Product < -AddressPattern::MaxTerm;
    return IsTooLarge ? 0 : Product;
  }

  void addIndex(int64_t Scale, const APInt &Min, const APInt &Max) {
    IsTooLarge |= !Min.isSignedIntN(64) || !Max.isSignedIntN(64);
    if (IsTooLarge)
      return;
    ScaledIndex New{Scale, Min.getSExtValue(), Max.getSExtValue()};
    times(Scale, New.Min), times(Scale, New.Max);
    Result.Others.push_back(New);
  }

  bool addId(Value &V, int64_t Scale) {
    for (unsigned D : seq(3))
      if (bool IsBlock = intrinsicOf(V) == BlockIds[D];
          IsBlock || intrinsicOf(V) == ThreadIds[D]) {
        times(Scale, (IsBlock ? K.launch().Grid : K.launch().Block)[D].Max);
        (IsBlock ? Result.PerBlock : Result.PerThread)[D] += Scale;
        return true;
      }
    return false;
  }

  bool addCounter(Value &V, int64_t Scale, unsigned Depth) {
    auto *Phi = dyn_cast<PHINode>(&V);
    if (!Phi || !SplitsCounters)
      return false;
    auto &Evolution = K.get<ScalarEvolutionAnalysis>();
    const auto *Course = dyn_cast<SCEVAddRecExpr>(Evolution.getSCEV(Phi));
    const Loop *L = Course ? Course->getLoop() : nullptr;
    if (!L || L->getHeader() != Phi->getParent() || !L->getLoopPredecessor())
      return false;
    const auto *Step =
        dyn_cast<SCEVConstant>(Course->getStepRecurrence(Evolution));
    unsigned Trips = Evolution.getSmallConstantMaxTripCount(L);
    if (!Step || !Trips)
      return false;
    LinearForm Start = Forms.exact(
        *Phi->getIncomingValueForBlock(L->getLoopPredecessor()), true);
    APInt Last(LinearForms::RangeWidth, Trips - 1);
    ConstantRange All = Forms.rangeOf(Start).add(
        ConstantRange(APInt::getZero(Last.getBitWidth()), Last + 1)
            .multiply(Step->getAPInt().sext(Last.getBitWidth())));
    // It neither wraps nor depends on how its sign is read.
    if (All.getActiveBits() >= V.getType()->getIntegerBitWidth())
      return false;
    addIndex(times(Scale, Step->getAPInt().getSExtValue()), APInt(), Last);
    addForm(Start, Scale, Depth + 1);
    return true;
  }

  /// (C * A + B) / C is A + B / C, as in the number of a thread's wave.
  bool addQuotient(Value &V, int64_t Scale, unsigned Depth) {
    Value *Dividend;
    const APInt *By;
    bool IsShift = match(&V, m_Shr(m_Value(Dividend), m_APInt(By)));
    if ((IsShift ? By->uge(31)
                 : !match(&V, m_IDiv(m_Value(Dividend), m_APInt(By))) ||
                       !By->isStrictlyPositive() || !By->isIntN(31)) ||
        !K.rangeOf(*Dividend).isAllNonNegative())
      return false;
    int64_t Divisor = IsShift ? 1 << By->getZExtValue() : By->getSExtValue();
    LinearForm Whole, Rest = Forms.exact(*Dividend, true);
    erase_if(Rest.Terms, [&](const Term &T) {
      if (T.Scale % Divisor == 0)
        Whole.Terms.push_back({T.Variable, T.IsSigned, T.Scale / Divisor});
      return T.Scale % Divisor == 0;
    });
    if (Whole.Terms.empty())
      return false;
    ConstantRange Range = Forms.rangeOf(Rest);
    auto Divided = [&](const APInt &N) {
      return APIntOps::RoundingSDiv(N, APInt(N.getBitWidth(), Divisor),
                                    APInt::Rounding::DOWN);
    };
    addIndex(Scale, Divided(Range.getSignedMin()),
             Divided(Range.getSignedMax()));
    addForm(Whole, Scale, Depth + 1);
    return true;
  }

  void addForm(const LinearForm &Form, int64_t Scale, unsigned Depth) {
    constexpr unsigned MaxDepth = 4, Wide = LinearForms::RangeWidth;
    Result.Constant += times(Form.Constant, Scale);
    for (const Term &T : Form.Terms) {
      Value &V = *T.Variable;
      int64_t Own = times(T.Scale, Scale);
      if (IsTooLarge || addId(V, Own) ||
          (Depth < MaxDepth &&
           (addCounter(V, Own, Depth) || addQuotient(V, Own, Depth))))
        continue;
      ConstantRange Range = K.rangeAt(V, Access);
      IsTooLarge |= Range.isEmptySet();
      Range = T.IsSigned ? Range.signExtend(Wide) : Range.zeroExtend(Wide);
      addIndex(Own, Range.getSignedMin(), Range.getSignedMax());
    }
  }

  KernelView &K;
  LinearForms &Forms;
  Instruction &Access;
  const bool SplitsCounters;
  AddressPattern Result;
  bool IsTooLarge = false;
};

class AccessFinder {
public:
  explicit AccessFinder(KernelView &K)
      : K(K), Forms(K), Shape(*K.launch().exact()) {
    constexpr size_t MaxSums = 48;
    for (Instruction &I : instructions(K.Kernel))
      for (unsigned D : seq(3)) {
        if (intrinsicOf(I) == ThreadIds[D])
          Bounded.push_back({&I, &AccessPattern::Threads, D, 0});
        if (intrinsicOf(I) == BlockIds[D])
          Bounded.push_back({&I, &AccessPattern::Blocks, D, 0});
        if (auto Distance = distanceFromGlobalId(I, D, Forms, Shape);
            Distance && Bounded.size() < MaxSums)
          Bounded.push_back({&I, &AccessPattern::GlobalIds, D, *Distance});
      }
  }

  std::vector<AccessPattern> run() {
    for (Instruction &I : instructions(K.Kernel))
      if (Forms.positionOf(&I))
        visit(I);
    // The planner compares each access of a launch with each of another.
    constexpr size_t MaxAccesses = 48;
    if (Found.size() > MaxAccesses)
      for (const AccessPattern &One : std::exchange(Found, {}))
        add(inAllThreads(One.Pointer, One.Writes));
    return Found;
  }

private:
  /// A value whose range bounds one of a thread's ids.
  struct IdValue {
    Instruction *I;
    std::array<Bounds, 3> AccessPattern::*Id;
    unsigned Dimension;
    int64_t Distance;
  };

  AccessPattern inAllThreads(std::optional<uint32_t> Pointer, bool Writes) {
    AccessPattern All{Pointer, Writes};
    for (unsigned D : seq(3)) {
      All.Threads[D] = {0, Shape.Block[D] - 1};
      All.Blocks[D] = {0, Shape.Grid[D] - 1};
      All.GlobalIds[D] = {0, Shape.Grid[D] * Shape.Block[D] - 1};
    }
    return All;
  }

  /// Applies the conditions that lead to \p Access.
  void boundIds(AccessPattern &To, Instruction &Access) {
    auto Narrow = [](Bounds &Id, int64_t Min, int64_t Max) {
      Min = std::max<int64_t>(Min, Id.Min);
      Max = std::min<int64_t>(Max, Id.Max);
      if (Min <= Max)
        Id = {uint32_t(Min), uint32_t(Max)};
    };
    for (const auto &[I, Id, D, Distance] : Bounded) {
      if (!K.get<DominatorTreeAnalysis>().dominates(I, &Access))
        continue;
      ConstantRange Range = K.rangeAt(*I, Access);
      if (!Range.isEmptySet() && Range.getMinSignedBits() <= 48)
        Narrow((To.*Id)[D], Range.getSignedMin().getSExtValue() - Distance,
               Range.getSignedMax().getSExtValue() - Distance);
    }
    for (auto [Thread, Block, Global, Size] :
         zip(To.Threads, To.Blocks, To.GlobalIds, Shape.Block)) {
      Narrow(Global, Block.Min * Size + Thread.Min,
             Block.Max * Size + Thread.Max);
      Narrow(Block, Global.Min / Size, Global.Max / Size);
      if (Block.isExact())
        Narrow(Thread, int64_t(Global.Min) - int64_t(Block.Min) * Size,
               int64_t(Global.Max) - int64_t(Block.Min) * Size);
    }
  }

  /// Accesses to neighbouring bytes count as one.
  void add(const AccessPattern &New) {
    for (AccessPattern &Old : Found) {
      if (Old.Patterns.size() != New.Patterns.size())
        continue;
      AccessPattern Moved = New;
      int64_t Gap = New.Patterns.empty()
                        ? 0
                        : New.Patterns[0].Constant - Old.Patterns[0].Constant;
      for (AddressPattern &Pattern : Moved.Patterns)
        Pattern.Constant -= Gap;
      Moved.Size = Old.Size;
      if (Moved == Old && Gap >= 0 && Gap <= Old.Size) {
        Old.Size = std::max<uint32_t>(Old.Size, Gap + New.Size);
        return;
      }
    }
    Found.push_back(New);
  }

  /// \p Size is 0 if it is not known.
  void note(Instruction &Access, Value &Address, bool Writes, uint64_t Size) {
    auto [Base, Offset] = Forms.address(*Address.stripPointerCasts());
    for (const Value *Object : objectsOf(&Address)) {
      unsigned Space = Object->getType()->getPointerAddressSpace();
      const auto *Arg = dyn_cast<Argument>(Object);
      if (Space == AMDGPUAS::LOCAL_ADDRESS ||
          Space == AMDGPUAS::PRIVATE_ADDRESS || (Arg && Arg->hasByRefAttr()) ||
          (isa<GlobalVariable>(Object) && !Writes))
        continue;
      std::optional<uint32_t> Pointer = argumentOffsetOf(*Object, K);
      const Field *F = Pointer ? K.Info.fieldAt(*Pointer) : nullptr;
      if (!F || F->Kind != FieldKind::Pointer || K.Info.constantBitOf(*F))
        Pointer.reset();
      AccessPattern New = inAllThreads(Pointer, Writes);
      boundIds(New, Access);
      if (Pointer && Size && isUInt<24>(Size) &&
          Base->stripPointerCasts() == Object) {
        New.Size = Size;
        for (bool SplitsCounters : {true, false})
          if (auto Pattern = PatternBuilder(K, Forms, Access, SplitsCounters)
                                 .build(Offset);
              Pattern && !is_contained(New.Patterns, *Pattern))
            New.Patterns.push_back(*Pattern);
      }
      add(New);
    }
  }

  void visit(Instruction &I) {
    if (Use *Address = addressOf(I))
      return note(I, **Address, !isa<LoadInst>(I), sizeOfAccess(I));
    auto *Call = dyn_cast<IntrinsicInst>(&I);
    if (!Call || Call->isAssumeLikeIntrinsic() || Call->doesNotAccessMemory())
      return;
    auto *Fill = dyn_cast<MemIntrinsic>(Call);
    auto *Length = Fill ? dyn_cast<ConstantInt>(Fill->getLength()) : nullptr;
    for (Use &Operand : Call->args())
      if (Operand->getType()->isPointerTy())
        note(I, *Operand, !Fill || Operand.getOperandNo() == 0,
             Length ? Length->getZExtValue() : 0);
  }

  KernelView &K;
  LinearForms Forms;
  const Geometry Shape;
  std::vector<IdValue> Bounded;
  std::vector<AccessPattern> Found;
};

} // namespace

std::optional<int64_t> distanceFromGlobalId(Instruction &I, unsigned D,
                                            LinearForms &Forms,
                                            const Geometry &Shape) {
  if (!I.getType()->isIntegerTy(32) && !I.getType()->isIntegerTy(64))
    return std::nullopt;
  LinearForm Form = Forms.exact(I, /*IsSigned=*/true);
  // An id that is always 0 has been folded.
  int64_t PerThread = Shape.Block[D] > 1,
          PerBlock = Shape.Grid[D] > 1 ? Shape.Block[D] : 0;
  for (const Term &T : Form.Terms)
    if (intrinsicOf(*T.Variable) == ThreadIds[D])
      PerThread -= T.Scale;
    else if (intrinsicOf(*T.Variable) == BlockIds[D])
      PerBlock -= T.Scale;
    else
      return std::nullopt;
  if (Form.Terms.empty() || PerThread || PerBlock || !isInt<32>(Form.Constant))
    return std::nullopt;
  return Form.Constant;
}

std::vector<AccessPattern> findAccesses(KernelView &K) {
  return AccessFinder(K).run();
}

} // namespace hone
