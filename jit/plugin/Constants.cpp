// The launch path learns what a `__constant__` variable holds by watching the
// host's copies. That is all there is to watch only if no device code writes
// the variable or lets its address out.

#include "jit/plugin/Plugin.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/Operator.h"
#include "llvm/Support/AMDGPUAddrSpace.h"

using namespace llvm;

namespace hone {
namespace {

/// The values that may point into one variable.
using Addresses = SmallSetVector<const Value *, 16>;

/// Whether \p List ends up nowhere but in LLVM's lists of symbols to keep.
bool onlyKeepsSymbols(const User &List) {
  return isa<ConstantArray>(List) && all_of(List.users(), [](const User *U) {
           return U->getName().starts_with("llvm.");
         });
}

bool followIntoCall(const CallBase &Call, const Use &Address,
                    Addresses &Found) {
  if (const auto *Copy = dyn_cast<MemTransferInst>(&Call))
    return &Address == &Copy->getRawSourceUse() && !Copy->isVolatile();
  const Function *Callee = Call.getCalledFunction();
  if (!Callee || Callee->isDeclaration() || Callee->isInterposable() ||
      Address.getOperandNo() >= Callee->arg_size())
    return false;
  Found.insert(Callee->getArg(Address.getOperandNo()));
  return true;
}

/// Whether this use of an address at most reads, or gives a new one.
bool follow(const Use &Address, Addresses &Found) {
  const User *U = Address.getUser();
  if (isa<GEPOperator, AddrSpaceCastOperator, PHINode, SelectInst>(U)) {
    Found.insert(U);
    return true;
  }
  if (const auto *Call = dyn_cast<CallBase>(U))
    return followIntoCall(*Call, Address, Found);
  if (const auto *Load = dyn_cast<LoadInst>(U))
    return Load->isSimple();
  return isa<ICmpInst>(U) || onlyKeepsSymbols(*U);
}

bool isNeverWrittenHere(const GlobalVariable &Variable) {
  Addresses Found;
  Found.insert(&Variable);
  for (size_t Next = 0; Next < Found.size(); ++Next)
    for (const Use &Address : Found[Next]->uses())
      if (!follow(Address, Found))
        return false;
  return true;
}

} // namespace

Variables findHostConstants(const Module &M) {
  Variables Found;
  for (const GlobalVariable &Variable : M.globals())
    if (Variable.getAddressSpace() == AMDGPUAS::CONSTANT_ADDRESS &&
        Variable.isExternallyInitialized() && isNeverWrittenHere(Variable))
      Found.push_back(&Variable);
  sort(Found, [](auto *A, auto *B) { return A->getName() < B->getName(); });
  return Found;
}

} // namespace hone
