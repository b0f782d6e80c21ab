// The intrinsics that tell a thread where it is in its launch.

#ifndef HONE_JIT_PASSES_ANALYSIS_IDS_H
#define HONE_JIT_PASSES_ANALYSIS_IDS_H

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/IntrinsicsAMDGPU.h"

namespace hone {

inline constexpr std::array<llvm::Intrinsic::ID, 3> ThreadIds = {
    llvm::Intrinsic::amdgcn_workitem_id_x,
    llvm::Intrinsic::amdgcn_workitem_id_y,
    llvm::Intrinsic::amdgcn_workitem_id_z};
inline constexpr std::array<llvm::Intrinsic::ID, 3> BlockIds = {
    llvm::Intrinsic::amdgcn_workgroup_id_x,
    llvm::Intrinsic::amdgcn_workgroup_id_y,
    llvm::Intrinsic::amdgcn_workgroup_id_z};

inline llvm::Intrinsic::ID intrinsicOf(const llvm::Value &V) {
  const auto *Call = llvm::dyn_cast<llvm::IntrinsicInst>(&V);
  return Call ? Call->getIntrinsicID() : llvm::Intrinsic::not_intrinsic;
}

/// Its range is set by the next applyGeometry.
inline llvm::CallInst *readId(llvm::IRBuilderBase &Builder,
                              llvm::Intrinsic::ID Id) {
  return Builder.CreateIntrinsic(Id, llvm::ArrayRef<llvm::Type *>(), {});
}

inline llvm::Value *createLaneId(llvm::IRBuilderBase &Builder) {
  llvm::Value *Lane = Builder.getInt32(0);
  for (llvm::Intrinsic::ID Half :
       {llvm::Intrinsic::amdgcn_mbcnt_lo, llvm::Intrinsic::amdgcn_mbcnt_hi})
    Lane =
        Builder.CreateIntrinsic(Half, {}, {Builder.getInt32(UINT32_MAX), Lane});
  return Lane;
}

} // namespace hone

#endif
