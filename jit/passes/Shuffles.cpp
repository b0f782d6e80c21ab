// HIP's shuffles compute a lane number, clamp it to a width, and go through the
// LDS crossbar. Once the width and the distance are constants, the usual
// butterfly patterns have instructions of their own that need no address.

#include "jit/passes/Ids.h"
#include "jit/passes/Likelihood.h"
#include "jit/passes/Passes.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace hone {
namespace {

bool isLaneId(Value *V, const Job &J) {
  auto LowHalf = m_Intrinsic<Intrinsic::amdgcn_mbcnt_lo>(m_AllOnes(), m_Zero());
  return match(V,
               m_Intrinsic<Intrinsic::amdgcn_mbcnt_hi>(m_AllOnes(), LowHalf)) ||
         (J.Limits.WaveSize == 32 && match(V, LowHalf));
}

/// The lane that each lane reads from; empty if that depends on more.
SmallVector<unsigned, 64> sourceLanes(Value *Address, const Job &J) {
  SmallVector<unsigned, 64> Sources;
  for (unsigned Lane = 0; Lane < J.Limits.WaveSize; ++Lane) {
    Evaluator Thread([&](Instruction &I) {
      return isLaneId(&I, J) ? ConstantInt::get(I.getType(), Lane) : nullptr;
    });
    auto *Byte = cast_or_null<ConstantInt>(Thread.valueOf(*Address));
    if (!Byte || Byte->uge(4 * J.Limits.WaveSize))
      return {};
    Sources.push_back(Byte->getZExtValue() / 4);
  }
  return Sources;
}

/// All three kinds of instruction read 0 from a lane that is switched off.
Value *cheaperShuffle(CallInst &Permute, const Job &J) {
  SmallVector<unsigned, 64> Sources = sourceLanes(Permute.getArgOperand(0), J);
  if (Sources.empty() || any_of(enumerate(Sources), [&](auto Entry) {
        return Entry.value() != (Entry.index() ^ Sources[0]);
      }))
    return nullptr;
  IRBuilder<> Builder(&Permute);
  Value *Data = Permute.getArgOperand(1);
  unsigned Flip = Sources[0];
  if ((Flip < 4 || Flip == 8) && J.has("+dpp")) {
    constexpr unsigned QuadIdentity = 0xe4, RotateRowBy8 = 0x128, All = 0xf;
    unsigned Control = Flip == 8 ? RotateRowBy8 : QuadIdentity ^ (Flip * 0x55);
    return Builder.CreateIntrinsic(
        Intrinsic::amdgcn_update_dpp, Data->getType(),
        {Builder.getInt32(0), Data, Builder.getInt32(Control),
         Builder.getInt32(All), Builder.getInt32(All), Builder.getTrue()});
  }
  constexpr unsigned KeepAllBits = 0x1f, XorShift = 10;
  if (Flip < 32)
    return Builder.CreateIntrinsic(
        Intrinsic::amdgcn_ds_swizzle, {},
        {Data, Builder.getInt32(Flip << XorShift | KeepAllBits)});
  return nullptr;
}

} // namespace

void simplifyShuffles(Job &J) {
  for (Instruction &I : make_early_inc_range(instructions(J.Kernel)))
    if (intrinsicOf(I) == Intrinsic::amdgcn_ds_bpermute)
      if (Value *Cheaper = cheaperShuffle(cast<CallInst>(I), J)) {
        I.replaceAllUsesWith(Cheaper);
        I.eraseFromParent();
      }
  J.forgetAnalyses();
}

void boundLaneIds(Job &J) {
  for (Instruction &I : instructions(J.Kernel))
    if (isLaneId(&I, J))
      cast<CallInst>(I).addRangeRetAttr(
          ConstantRange(APInt(32, 0), APInt(32, J.Limits.WaveSize)));
  J.forgetAnalyses();
}

} // namespace hone
