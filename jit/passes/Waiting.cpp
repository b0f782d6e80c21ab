#include "jit/passes/Waiting.h"
#include "jit/passes/Memory.h"
#include "llvm/ADT/SCCIterator.h"
#include "llvm/IR/CFG.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace hone {

bool listensOutside(Instruction &I) {
  if (Use *Address = addressOf(I))
    return !isPlainAccess(I) && (I.isVolatile() || !I.use_empty()) &&
           !isPrivate(*Address) &&
           (*Address)->getType()->getPointerAddressSpace() !=
               AMDGPUAS::LOCAL_ADDRESS;
  const auto *Fence = dyn_cast<FenceInst>(&I);
  LLVMContext &Context = I.getContext();
  return Fence && none_of(ArrayRef<StringRef>{"workgroup", "wavefront"},
                          [&](StringRef Scope) {
                            return Fence->getSyncScopeID() ==
                                   Context.getOrInsertSyncScopeID(Scope);
                          });
}

/// Whether \p I may be a whole wait: assembly, or a barrier across the grid.
static bool mayWaitByItself(const Instruction &I) {
  const auto *Call = dyn_cast<CallBase>(&I);
  if (!Call)
    return false;
  if (const auto *Assembly = dyn_cast<InlineAsm>(Call->getCalledOperand()))
    return Call->mayReadFromMemory() &&
           !StringRef(Assembly->getAsmString()).trim().empty();
  return Call->getCalledOperand()->getName().starts_with("llvm.amdgcn.ds.gws");
}

/// A load of the chip's own, such as a buffer load, may bypass the caches.
static bool mayPoll(Instruction &I) {
  const auto *Call = dyn_cast<IntrinsicInst>(&I);
  return listensOutside(I) ||
         (Call && Call->getCalledFunction()->isTargetIntrinsic() &&
          Call->mayReadFromMemory() && !Call->use_empty());
}

bool mayWaitForOtherBlocks(Function &Kernel) {
  for (Function &F : *Kernel.getParent())
    for (Instruction &I : instructions(F))
      if (mayWaitByItself(I) || (&F != &Kernel && mayPoll(I)))
        return true;
  for (auto Part = scc_begin(&Kernel); !Part.isAtEnd(); ++Part)
    if (Part.hasCycle() && any_of(*Part, [](BasicBlock *Block) {
          return any_of(*Block, mayPoll);
        }))
      return true;
  return false;
}

} // namespace hone
