// The intrinsics that tell a thread where it is in its launch.

#ifndef HONE_JIT_PASSES_IDS_H
#define HONE_JIT_PASSES_IDS_H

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

} // namespace hone

#endif
