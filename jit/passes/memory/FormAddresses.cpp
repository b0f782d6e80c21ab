// A memory instruction adds up to three things for free: a 64-bit base in
// scalar registers, a 32-bit offset for each lane, and a small constant. LLVM
// seldom knows that an offset fits 32 bits, and computes a 64-bit address for
// each access instead. This pass groups the accesses that differ by a constant
// and computes one offset for each group.
//
// Legality: an offset is cut to 32 bits only if its range proves that it fits,
// or if the guard has found the pointer to be the start of a small allocation
// and the end of no other.

#include "jit/passes/Compatibility.h"
#include "jit/passes/Passes.h"
#include "jit/passes/analysis/Memory.h"
#include "jit/passes/branches/Mask.h"
#include "jit/passes/memory/Sums.h"
#include "jit/passes/pins/Opaque.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Support/AMDGPUAddrSpace.h"
#include "llvm/Transforms/Utils/Local.h"
#include <map>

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
  Instruction *First; ///< The last instruction that comes before all of them.
};

/// The constants that an instruction can encode.
struct Reach {
  int64_t Min, Max;
};

class AddressFormer {
public:
  explicit AddressFormer(KernelView &K)
      : K(K), Forms(K), Compute(K, Forms),
        Uniformity(K.get<UniformityInfoAnalysis>()) {}

  void run() {
    findGroups();

    for (AccessGroup &Group : Groups)
      form(Group);
    for (AccessGroup &Group : Groups)
      shareLoads(Group);
    RecursivelyDeleteTriviallyDeadInstructionsPermissive(Replaced);
  }

private:
  /// How many bases loops may keep in scalar registers, at two each.
  static constexpr unsigned MaxHoistedBases = 20;

  void findGroups() {
    std::map<std::pair<Value *, std::vector<Term>>, size_t> Known;
    for (Instruction &I : instructions(K.Kernel)) {
      assert(!MaskedPointer::of(&I).Mask && "masks must have been lowered");
      Use *Address = addressOf(I);
      if (!Address || !Forms.positionOf(&I))
        continue;
      auto [Base, Offset] = Forms.address(**Address);
      if (Offset.Terms.empty() ||
          Base->getType()->getPointerAddressSpace() > AMDGPUAS::PRIVATE_ADDRESS)
        continue;
      auto [Entry, IsNew] =
          Known.try_emplace({Base, Offset.Terms}, Groups.size());
      if (IsNew)
        Groups.push_back({Base, Offset.Terms, {}, &I});
      GroupsAt[Base] += IsNew;
      AccessGroup &Group = Groups[Entry->second];
      Group.Accesses.push_back({Address, Offset.Constant});
      Group.First = K.get<DominatorTreeAnalysis>().findNearestCommonDominator(
          Group.First, &I);
    }
  }

  bool hasNarrowPointers(const AccessGroup &Group) const {
    return dataLayoutOf(K.Kernel).getIndexTypeSizeInBits(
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
      if (K.has("+gfx10-insts") && !K.has("+gfx11-insts"))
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

  /// An index that is data has no known range, but from the start of an
  /// allocation a valid one stays within that. In a small one, an offset from
  /// 2 GiB before the pointer then fits 32 bits. Moving the base back costs
  /// three instructions, once.
  bool isWorthBiasing(const AccessGroup &Group) {
    const FieldFact *Fact = factOf(*Group.Base->stripPointerCasts(), K);
    return Group.Base->getType()->getPointerAddressSpace() ==
               AMDGPUAS::GLOBAL_ADDRESS &&
           Fact && Fact->Readable && !Fact->Strays &&
           all_of(Group.Terms,
                  [](const Term &T) {
                    return T.Variable->getType()->getIntegerBitWidth() <= 32 &&
                           isInt<31>(T.Scale);
                  }) &&
           isInt<31>(Group.Accesses.front().Constant) &&
           isInt<31>(Group.Accesses.back().Constant) &&
           (GroupsAt[Group.Base] > 2 || Group.Terms.size() > 1 ||
            any_of(Group.Terms,
                   [&](const Term &T) { return Compute.depthOf(T.Variable); }));
  }

  /// The back end would move the constant from the base to each lane's address.
  Value *movedBack(Value *Base, int64_t Bytes) {
    Value *Moved = Compute.advance(Base, -Bytes);
    // Only an argument is sure to be in scalar registers.
    if (!argumentOffsetOf(*Base->stripPointerCasts(), K))
      return Moved;
    Value *&Hidden = MovedBases[Moved];
    if (!Hidden) {
      BasicBlock::iterator Place = Compute.after(Moved, Moved);
      IRBuilder<> Builder(Place->getParent(), Place);
      Hidden = throughRegister(Builder, Moved, /*IsScalar=*/true);
    }
    return Hidden;
  }

  /// The base and offset for the accesses around the constant \p Anchor.
  std::pair<Value *, Value *> anchor(const AccessGroup &Group, int64_t Anchor) {
    Value *Base = Group.Base;
    auto Sum = [&](int64_t Constant) {
      return Compute.of({Group.Terms, Constant}, 32, Group.First);
    };
    if (hasNarrowPointers(Group))
      return {Base, Compute.plus(Sum(0), Anchor)};
    std::optional<int64_t> Low = lowestNarrowOffset(Group);
    if (!Low && isWorthBiasing(Group)) {
      constexpr int64_t Bias = 1LL << 31;
      return {movedBack(Base, Bias), Sum(Bias + Anchor)};
    }
    if (!Low)
      return {
          Compute.advance(Compute.advance(Base, Compute.wide({Group.Terms, 0},
                                                             Group.First)),
                          Anchor),
          nullptr};
    Value *Offset = Sum(0);
    // The device reads the offset as unsigned, so the base takes what would
    // make it negative. In a loop it takes the whole constant, which then costs
    // nothing on each trip.
    int64_t InBase = std::min<int64_t>(*Low + Anchor, 0);
    if (Anchor && *Low >= 0 &&
        Compute.depthOf(Offset) > Compute.depthOf(Base) &&
        HoistedBases++ < MaxHoistedBases)
      InBase = Anchor;
    return {InBase < 0 ? movedBack(Base, -InBase)
                       : Compute.advance(Base, InBase),
            Compute.plus(Offset, Anchor - InBase)};
  }

  /// Adds the two in \p Block, since instruction selection sees one at a time.
  Value *join(Value *Pointer, Value *Offset, BasicBlock *Block) {
    Value *&Sum = Joined[{Block, Pointer, Offset}];
    if (Sum)
      return Sum;
    BasicBlock::iterator Earliest = Compute.after(Pointer, Offset);
    IRBuilder<> Builder(Block, Earliest->getParent() == Block
                                   ? Earliest
                                   : Block->getFirstInsertionPt());
    Type *Index = dataLayoutOf(K.Kernel).getIndexType(Pointer->getType());
    // The back end would widen a select, and then not see a 32-bit offset.
    if (isa<SelectInst>(Offset) && Index->isIntegerTy(64) &&
        Uniformity.isDivergent(Offset))
      Offset = behindAssembly(Builder, Offset);
    return Sum =
               Builder.CreatePtrAdd(Pointer, Builder.CreateZExt(Offset, Index));
  }

  void form(AccessGroup &Group) {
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
      auto [Pointer, Offset] = Anchored;
      auto *User = cast<Instruction>(Address->getUser());
      if (Offset)
        Pointer = join(Pointer, Offset, User->getParent());
      Replaced.emplace_back(Address->get());
      IRBuilder<> Builder(User);
      *Address = Builder.CreatePtrAdd(
          Pointer, Builder.CreateTrunc(Builder.getInt64(Constant - Anchor),
                                       dataLayoutOf(K.Kernel).getIndexType(
                                           Pointer->getType())));
    }
  }

  /// Addresses that were spelled differently may have turned out equal. A
  /// repeat would also keep its neighbours from being loaded together.
  void shareLoads(const AccessGroup &Group) {
    DenseMap<std::tuple<BasicBlock *, int64_t, Type *>, LoadInst *> Earlier;
    for (auto [Address, Constant] : Group.Accesses) {
      auto *Load = dyn_cast<LoadInst>(Address->getUser());
      if (!Load || !Load->hasMetadata(LLVMContext::MD_invariant_load))
        continue;
      auto [Entry, IsFirst] = Earlier.try_emplace(
          {Load->getParent(), Constant, Load->getType()}, Load);
      if (!IsFirst)
        Load->replaceAllUsesWith(Entry->second);
    }
  }

  KernelView &K;
  LinearForms Forms;
  Sums Compute;
  UniformityInfo &Uniformity;
  std::vector<AccessGroup> Groups;
  DenseMap<Value *, unsigned> GroupsAt;
  DenseMap<Value *, Value *> MovedBases;
  DenseMap<std::tuple<BasicBlock *, Value *, Value *>, Value *> Joined;
  SmallVector<WeakTrackingVH> Replaced;
  unsigned HoistedBases = 0;
};

} // namespace

PreservedAnalyses formAddresses(KernelView &K) {
  AddressFormer(K).run();
  return keptBranches(true);
}

} // namespace hone
