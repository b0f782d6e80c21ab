// Turns "these pointers lie in different allocations" into alias scopes on
// plain loads and stores. The `noalias` attribute would say too much: it also
// rules out other threads' writes across a barrier.
//
// Legality: Buffers.h proves which accesses are apart. A load is invariant only
// if no write of the kernel can reach its buffer, and the kernel has no way to
// learn of anyone else's.

#include "jit/passes/Passes.h"
#include "jit/passes/analysis/Buffers.h"
#include "jit/passes/analysis/Memory.h"
#include "llvm/IR/MDBuilder.h"

using namespace llvm;

namespace hone {

using Scopes = DenseMap<const Buffer *, MDNode *>;

static void markBuffer(const Buffer &B, const Buffers &Memory,
                       const Scopes &ScopeOf) {
  LLVMContext &Context = ScopeOf.at(&B)->getContext();
  SmallVector<Metadata *> Apart;
  bool MayChange = Memory.mayAnythingChange();
  for (const Buffer &Other : Memory.all()) {
    if (B.isApartFrom(Other))
      Apart.push_back(ScopeOf.at(&Other));
    else
      MayChange |= Other.IsWritten;
  }
  for (Instruction *I : B.Accesses) {
    if (!isPlainAccess(*I))
      continue;
    auto Add = [&](unsigned Kind, ArrayRef<Metadata *> List) {
      I->setMetadata(Kind, MDNode::concatenate(I->getMetadata(Kind),
                                               MDNode::get(Context, List)));
    };
    Add(LLVMContext::MD_alias_scope, ScopeOf.at(&B));
    Add(LLVMContext::MD_noalias, Apart);
    // This also holds across fences, and lets uniform loads be scalar.
    if (!MayChange)
      I->setMetadata(LLVMContext::MD_invariant_load, MDNode::get(Context, {}));
  }
}

PreservedAnalyses markOverlap(KernelView &K) {
  // Each list names every other buffer, so their size is bounded.
  constexpr size_t MaxBuffers = 64;
  if (!K.Spec.Choices.UseOverlap)
    return PreservedAnalyses::all();
  Buffers Memory(K);
  if (range_size(Memory.all()) > MaxBuffers)
    return PreservedAnalyses::all();
  MDBuilder Builder(K.Kernel.getContext());
  MDNode *Domain = Builder.createAnonymousAliasScopeDomain("hone");
  Scopes ScopeOf;
  for (const Buffer &B : Memory.all())
    ScopeOf[&B] = Builder.createAnonymousAliasScope(Domain);
  for (const Buffer &B : Memory.all())
    markBuffer(B, Memory, ScopeOf);
  return keptBranches(true);
}

} // namespace hone
