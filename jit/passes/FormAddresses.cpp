// A memory instruction adds up to three things for free: a 64-bit base in
// scalar registers, a 32-bit offset for each lane, and a small constant. LLVM
// seldom knows that an offset fits 32 bits, and computes a 64-bit address for
// each access instead. This pass groups the accesses that differ by a constant
// and computes one offset for each group.

#include "jit/passes/Mask.h"
#include "jit/passes/Memory.h"
#include "jit/passes/Passes.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/UniformityAnalysis.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Support/AMDGPUAddrSpace.h"
#include "llvm/Transforms/Utils/Local.h"
#include <map>
#include <numeric>

using namespace llvm;

namespace hone {
namespace {

struct Access {
  Use *Address;
  int64_t Constant;
};

/// Accesses whose addresses differ by constants alone.
struct AccessGroup {
  Value *Base;
  std::vector<Term> Terms;
  SmallVector<Access> Accesses;
};

/// The constants that an instruction can encode.
struct Reach {
  int64_t Min, Max;
};

class AddressFormer {
public:
  explicit AddressFormer(Job &J)
      : J(J), Forms(J), Dominators(J.get<DominatorTreeAnalysis>()),
        Loops(J.get<LoopAnalysis>()),
        Uniformity(J.get<UniformityInfoAnalysis>()),
        Builder(J.Kernel.getContext()) {}

  void run() {
    findGroups();
    findLiveSums();
    for (AccessGroup &Group : Groups)
      form(Group);
    RecursivelyDeleteTriviallyDeadInstructionsPermissive(Replaced);
  }

private:
  /// How many bases loops may keep in scalar registers, at two each.
  static constexpr unsigned MaxHoistedBases = 20;

  void findGroups() {
    std::map<std::pair<Value *, std::vector<Term>>, size_t> Known;
    for (Instruction &I : instructions(J.Kernel)) {
      Use *Address = addressOf(I);
      if (!Address || !Forms.positionOf(&I))
        continue;
      auto [Base, Offset] = Forms.address(**Address);
      if (Base == *Address ||
          Base->getType()->getPointerAddressSpace() > AMDGPUAS::PRIVATE_ADDRESS)
        continue;
      auto [Entry, IsNew] =
          Known.try_emplace({Base, Offset.Terms}, Groups.size());
      if (IsNew)
        Groups.push_back({Base, Offset.Terms, {}});
      GroupsAt[Base] += IsNew;
      Groups[Entry->second].Accesses.push_back({Address, Offset.Constant});
    }
  }

  /// Finds the sums that the kernel computes anyway, such as an index that it
  /// checks against a bound.
  void findLiveSums() {
    for (Instruction &I : instructions(J.Kernel)) {
      if (!I.getType()->isIntegerTy(32) || !Forms.positionOf(&I) ||
          all_of(I.users(), [](User *U) {
            auto *Arithmetic = dyn_cast<BinaryOperator>(U);
            return isa<ZExtInst, SExtInst, GetElementPtrInst>(U) ||
                   isa<OverflowingBinaryOperator, PossiblyDisjointInst>(U) ||
                   (Arithmetic && Arithmetic->getOpcode() == Instruction::Xor);
          }))
        continue;
      if (LinearForm Form = Forms.modular(I);
          Form.Terms.size() > 1 && !Form.Constant)
        LiveSums.emplace_back(&I, std::move(Form.Terms));
    }
    stable_sort(LiveSums, [](auto &A, auto &B) {
      return A.second.size() > B.second.size();
    });
  }

  /// Rewrites \p Terms, modulo 2^32, to use live sums.
  void reuseLiveSums(std::vector<Term> &Terms, const AccessGroup &Group) {
    for (auto &[Sum, Parts] : LiveSums) {
      auto First = find_if(
          Terms, [&](Term &T) { return T.Variable == Parts[0].Variable; });
      if (First == Terms.end() || Parts[0].Scale <= 0)
        continue;
      int64_t Scale = First->Scale / Parts[0].Scale;
      auto Scaled = to_vector(map_range(Parts, [&](Term T) {
        return Term{T.Variable, T.IsSigned, T.Scale * Scale};
      }));
      if (!all_of(Scaled, [&](Term T) { return is_contained(Terms, T); }) ||
          !all_of(Group.Accesses, [&](Access A) {
            return Dominators.dominates(Sum, *A.Address);
          }))
        continue;
      erase_if(Terms, [&](Term T) { return is_contained(Scaled, T); });
      Terms.push_back({Sum, true, Scale});
    }
  }

  unsigned depthOf(const Value *V) const {
    const auto *I = dyn_cast<Instruction>(V);
    return I ? Loops.getLoopDepth(I->getParent()) : 0;
  }

  /// Moves the builder to where \p A and \p B are first both known, which is
  /// outside any loop that changes neither.
  void moveAfter(Value *A, Value *B = nullptr) {
    auto *Last = dyn_cast<Instruction>(A);
    if (auto *Other = dyn_cast_or_null<Instruction>(B))
      if (!Last || Dominators.dominates(Last, Other) ||
          (Last->getParent() == Other->getParent() && Last->comesBefore(Other)))
        Last = Other;
    Builder.SetInsertPoint(
        Last ? *Last->getInsertionPointAfterDef()
             : J.Kernel.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
  }

  /// Computes `A Opcode B`, or casts A to the type of B, once.
  Value *compute(unsigned Opcode, Value *A, Value *B) {
    Value *&Result = Computed[{Opcode, A, B}];
    if (Result)
      return Result;
    moveAfter(A, B);
    if (Opcode == Instruction::GetElementPtr)
      return Result = Builder.CreatePtrAdd(A, B);
    if (Instruction::isCast(Opcode))
      return Result = Builder.CreateIntCast(A, B->getType(),
                                            Opcode == Instruction::SExt);
    return Result = Builder.CreateBinOp(Instruction::BinaryOps(Opcode), A, B);
  }

  Value *resize(Value *V, bool IsSigned, IntegerType *Ty) {
    return compute(IsSigned ? Instruction::SExt : Instruction::ZExt, V,
                   PoisonValue::get(Ty));
  }

  Constant *number(Type *Ty, int64_t N) {
    return Builder.getInt(APInt(64, N).trunc(Ty->getIntegerBitWidth()));
  }

  Value *scale(Value *V, int64_t Factor) {
    if (Factor == 1)
      return V;
    if (Factor > 0 && isPowerOf2_64(Factor) &&
        Log2_64(Factor) < V->getType()->getIntegerBitWidth())
      return compute(Instruction::Shl, V,
                     number(V->getType(), Log2_64(Factor)));
    return compute(Instruction::Mul, V, number(V->getType(), Factor));
  }

  Value *plus(Value *V, int64_t N) {
    return N ? compute(Instruction::Add, V, number(V->getType(), N)) : V;
  }

  /// Divides the scales by their common factor, and returns it.
  static int64_t factorOut(MutableArrayRef<Term> Terms) {
    uint64_t Factor = 0;
    for (const Term &T : Terms)
      Factor = std::gcd(Factor, APInt(64, T.Scale).abs().getZExtValue());
    for (Term &T : Terms)
      T.Scale /= int64_t(Factor);
    return Factor;
  }

  /// Horner's scheme: each step is one multiply-add or shift-add.
  Value *sumInOrder(std::vector<Term> Terms, IntegerType *Ty) {
    int64_t Factor = factorOut(Terms);
    Term Last = Terms.back();
    Terms.pop_back();
    Value *Variable = resize(Last.Variable, Last.IsSigned, Ty);
    if (Terms.empty())
      return scale(Variable, Last.Scale * Factor);
    Value *Rest = sumInOrder(std::move(Terms), Ty);
    return scale(Last.Scale == -1 ? compute(Instruction::Sub, Rest, Variable)
                                  : compute(Instruction::Add, Rest,
                                            scale(Variable, Last.Scale)),
                 Factor);
  }

  /// Adds what changes least often first, so that partial sums are shared.
  Value *sum(std::vector<Term> Terms, IntegerType *Ty, const AccessGroup &Group,
             int64_t Constant = 0) {
    if (Ty->getBitWidth() == 32)
      reuseLiveSums(Terms, Group);
    auto Rank = [&](const Term &T) {
      auto *I = dyn_cast<Instruction>(T.Variable);
      return std::tuple(depthOf(T.Variable), I && I->mayReadFromMemory(),
                        Uniformity.isDivergent(T.Variable),
                        -std::abs(double(T.Scale)));
    };
    stable_sort(Terms, [&](auto &A, auto &B) { return Rank(A) < Rank(B); });
    // What a loop does not change is scaled outside it.
    auto Inner = partition_point(Terms, [&](const Term &T) {
      return depthOf(T.Variable) < depthOf(Terms.back().Variable);
    });
    Value *Innermost = sumInOrder({Inner, Terms.end()}, Ty);
    if (Inner == Terms.begin())
      return plus(Innermost, Constant);
    return compute(Instruction::Add,
                   sum({Terms.begin(), Inner}, Ty, Group, Constant), Innermost);
  }

  /// An offset that may not fit 32 bits. Its index often does.
  Value *wideOffset(const AccessGroup &Group) {
    std::vector<Term> Terms = Group.Terms;
    int64_t Factor = factorOut(Terms);
    ConstantRange Range = Forms.rangeOf({Terms, 0});
    bool IsUnsigned = Range.getActiveBits() <= 32;
    if (!IsUnsigned && Range.getMinSignedBits() > 32)
      return sum(Group.Terms, Builder.getInt64Ty(), Group);
    return scale(resize(sum(Terms, Builder.getInt32Ty(), Group), !IsUnsigned,
                        Builder.getInt64Ty()),
                 Factor);
  }

  bool hasNarrowPointers(const AccessGroup &Group) const {
    return J.Kernel.getDataLayout().getIndexTypeSizeInBits(
               Group.Base->getType()) == 32;
  }

  Reach reachOf(const AccessGroup &Group) const {
    auto IsUniform = [&](const Term &T) {
      return Uniformity.isUniform(T.Variable);
    };
    switch (Group.Base->getType()->getPointerAddressSpace()) {
    case AMDGPUAS::LOCAL_ADDRESS:
      return {0, 0xffff};
    case AMDGPUAS::GLOBAL_ADDRESS:
    case AMDGPUAS::CONSTANT_ADDRESS:
      if (Uniformity.isUniform(Group.Base) && all_of(Group.Terms, IsUniform))
        return {0, 0xfffff};
      if (J.has("+gfx10-insts") && !J.has("+gfx11-insts"))
        return {-2048, 2047};
      return {-4096, 4095};
    default:
      return {0, 4095};
    }
  }

  /// The lowest value of the group's terms, if their span fits 32 bits with all
  /// of its constants.
  std::optional<int64_t> lowestNarrowOffset(const AccessGroup &Group) {
    unsigned Space = Group.Base->getType()->getPointerAddressSpace();
    ConstantRange Range = Forms.rangeOf({Group.Terms, 0});
    if (Space == AMDGPUAS::FLAT_ADDRESS || Uniformity.isDivergent(Group.Base) ||
        Range.getMinSignedBits() > 40 ||
        !isInt<40>(Group.Accesses.front().Constant) ||
        !isInt<40>(Group.Accesses.back().Constant))
      return std::nullopt;
    int64_t Low = Range.getSignedMin().getSExtValue();
    int64_t High = Range.getSignedMax().getSExtValue() + (1 << 20);
    if (!isUInt<32>(
            High + std::max<int64_t>(Group.Accesses.back().Constant, 0) -
            std::min<int64_t>(Low + Group.Accesses.front().Constant, 0) -
            std::min<int64_t>(Low, 0)))
      return std::nullopt;
    return Low;
  }

  /// An index that is data has no known range, but a valid one stays within its
  /// allocation. In a small one, an offset from 2 GiB before the pointer then
  /// fits 32 bits. Moving the base back costs three instructions, once.
  bool isWorthBiasing(const AccessGroup &Group) {
    return Group.Base->getType()->getPointerAddressSpace() ==
               AMDGPUAS::GLOBAL_ADDRESS &&
           !isa<GlobalVariable>(Group.Base) && readableBytes(*Group.Base, J) &&
           all_of(Group.Terms,
                  [](const Term &T) {
                    return T.Variable->getType()->getIntegerBitWidth() <= 32;
                  }) &&
           (GroupsAt[Group.Base] > 2 || Group.Terms.size() > 1 ||
            any_of(Group.Terms,
                   [&](const Term &T) { return depthOf(T.Variable); }));
  }

  Value *advance(Value *Pointer, int64_t Bytes) {
    Type *Index = J.Kernel.getDataLayout().getIndexType(Pointer->getType());
    return Bytes ? compute(Instruction::GetElementPtr, Pointer,
                           number(Index, Bytes))
                 : Pointer;
  }

  /// The base and offset for the accesses around the constant \p Anchor.
  std::pair<Value *, Value *> anchor(const AccessGroup &Group, int64_t Anchor) {
    Value *Base = Group.Base;
    if (hasNarrowPointers(Group))
      return {Base,
              plus(sum(Group.Terms, Builder.getInt32Ty(), Group), Anchor)};
    std::optional<int64_t> Low = lowestNarrowOffset(Group);
    if (!Low && isWorthBiasing(Group)) {
      constexpr int64_t Bias = 1LL << 31;
      return {advance(Base, -Bias),
              sum(Group.Terms, Builder.getInt32Ty(), Group, Bias + Anchor)};
    }
    if (!Low)
      return {
          advance(compute(Instruction::GetElementPtr, Base, wideOffset(Group)),
                  Anchor),
          nullptr};
    Value *Offset = sum(Group.Terms, Builder.getInt32Ty(), Group);
    // The device reads the offset as unsigned, so the base takes what would
    // make it negative. In a loop it takes the whole constant, which then costs
    // nothing on each trip.
    int64_t InBase = std::min<int64_t>(*Low + Anchor, 0);
    if (Anchor && *Low >= 0 && depthOf(Offset) > depthOf(Base) &&
        HoistedBases++ < MaxHoistedBases)
      InBase = Anchor;
    return {advance(Base, InBase), plus(Offset, Anchor - InBase)};
  }

  void form(AccessGroup &Group) {
    if (Group.Terms.empty())
      return;
    stable_sort(Group.Accesses,
                [](Access A, Access B) { return A.Constant < B.Constant; });
    // The source's own way to a lone wide address is as short as any.
    if (Group.Accesses.size() == 1 && !hasNarrowPointers(Group) &&
        !lowestNarrowOffset(Group) && !isWorthBiasing(Group))
      return;
    Reach Encodes = reachOf(Group);
    int64_t Anchor = 0;
    std::pair<Value *, Value *> Anchored;
    for (auto [Address, Constant] : Group.Accesses) {
      auto Reaches = [&, Constant = Constant](int64_t From) {
        return uint64_t(Constant) - From - Encodes.Min <=
               uint64_t(Encodes.Max - Encodes.Min);
      };
      if (!Anchored.first || !Reaches(Anchor)) {
        Anchor = Reaches(0) ? 0 : uint64_t(Constant) - Encodes.Min;
        Anchored = anchor(Group, Anchor);
      }
      // Instruction selection sees one block at a time.
      auto [Pointer, Offset] = Anchored;
      Builder.SetInsertPoint(cast<Instruction>(Address->getUser()));
      Type *Index = J.Kernel.getDataLayout().getIndexType(Pointer->getType());
      if (Offset) {
        Value *&InBlock = Joined[{Builder.GetInsertBlock(), Pointer, Offset}];
        if (!InBlock) {
          IRBuilder<>::InsertPointGuard Restore(Builder);
          BasicBlock *Block = Builder.GetInsertBlock();
          moveAfter(Pointer, Offset);
          if (Builder.GetInsertBlock() != Block)
            Builder.SetInsertPoint(Block->getFirstInsertionPt());
          InBlock =
              Builder.CreatePtrAdd(Pointer, Builder.CreateZExt(Offset, Index));
        }
        Pointer = InBlock;
      }
      Replaced.emplace_back(Address->get());
      *Address =
          Builder.CreatePtrAdd(Pointer, number(Index, Constant - Anchor));
    }
  }

  Job &J;
  LinearForms Forms;
  DominatorTree &Dominators;
  LoopInfo &Loops;
  UniformityInfo &Uniformity;
  IRBuilder<> Builder;
  std::vector<AccessGroup> Groups;
  DenseMap<Value *, unsigned> GroupsAt;
  std::vector<std::pair<Instruction *, std::vector<Term>>> LiveSums;
  DenseMap<std::tuple<unsigned, Value *, Value *>, Value *> Computed;
  DenseMap<std::tuple<BasicBlock *, Value *, Value *>, Value *> Joined;
  SmallVector<WeakTrackingVH> Replaced;
  unsigned HoistedBases = 0;
};

} // namespace

void formAddresses(Job &J) {
  AddressFormer(J).run();
  J.forgetAnalyses();
}

} // namespace hone
